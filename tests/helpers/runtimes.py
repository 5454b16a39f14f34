"""Running an export on a pandas frame, in each runtime, as its users would."""

import os
import runpy
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

ENGINES = ["sqlite", "duckdb", "postgres"]
RUNTIMES = [*ENGINES, "onnx", "python"]


def quoted(name):
    return '"' + str(name).replace('"', '""') + '"'


def cells_of(table):
    """Rows of plain values, with None for a gap."""
    rows = table.astype(object).where(table.notna(), None).to_numpy().tolist()
    return [[v.to_pydatetime() if isinstance(v, pd.Timestamp) else v for v in row] for row in rows]


def sql_type(column):
    types = {"boolean": "boolean", "integer": "bigint", "floating": "double precision"}
    types |= {"datetime64": "timestamp", "datetime": "timestamp"}
    return types.get(pd.api.types.infer_dtype(column), "text")


class Runtimes:
    def __init__(self, folder, request):
        self.path, self._request = folder / "exported", request

    def check(self, model, table, runtime, **options):
        """The export gives the model's probabilities, and its decisions where there is no tie."""
        labels, probabilities = self.run(model, table, runtime, **options)
        assert_allclose(probabilities, model.predict_proba(table), rtol=0, atol=1e-9)
        risks = np.sort(np.pad(model.predict_risk(table), ((0, 0), (0, 1)), constant_values=np.inf))
        is_clear = risks[:, 1] - risks[:, 0] > 1e-9
        assert (
            np.array(labels, object)[is_clear].tolist() == model.predict(table)[is_clear].tolist()
        )

    def run(self, model, table, runtime, name="data"):
        if runtime in ENGINES:
            model.export(self.path, "sql", runtime, name)
            headings, rows = self.query(runtime, table, self.path.read_bytes().decode(), name)
            outputs = ["prediction", *(f"p_{label}" for label in model.classes_)]
            assert headings == ["row_number", *map(str, table.columns), *outputs]
            assert [row[0] for row in rows] == list(range(len(table)))
            at = 1 + table.shape[1]
            return [row[at] for row in rows], np.array([row[at + 1 :] for row in rows], float)
        model.export(self.path, runtime)
        return self.in_onnx(table) if runtime == "onnx" else self.in_python(model, table)

    def query(self, engine, table, statement, name="data"):
        columns = ", ".join(f"{quoted(each)} {sql_type(table[each])}" for each in table)
        rows = [[number, *row] for number, row in enumerate(cells_of(table))]
        if engine == "sqlite":
            rows = [[v.isoformat() if isinstance(v, datetime) else v for v in row] for row in rows]
        with self.cursor(engine) as cursor:
            cursor.execute(f"CREATE TEMP TABLE {quoted(name)} (row_number integer, {columns})")
            self._insert(engine, cursor, quoted(name), rows)
            cursor.execute(statement)
            return [each[0] for each in cursor.description], sorted(cursor.fetchall())

    def in_onnx(self, table):
        import onnx

        onnxruntime = pytest.importorskip("onnxruntime")  # It lags behind new Pythons.
        onnx.checker.check_model(self.path, full_check=True)
        assert {node.domain for node in onnx.load(self.path).graph.node} <= {"", "ai.onnx.ml"}
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(self.path, options)
        columns, feed = {str(name): table[name] for name in table}, {}
        for each in session.get_inputs():
            column = columns[each.name]
            if each.type == "tensor(string)":
                cells = column.astype(object).where(column.notna(), "").to_numpy(object)
            elif column.dtype.kind == "M":
                cells = (column - pd.Timestamp(0)).dt.total_seconds().to_numpy()
            else:
                cells = column.to_numpy(float, na_value=np.nan)
            feed[each.name] = cells.reshape(-1, 1)
        labels, probabilities = session.run(["label", "probabilities"], feed)
        return labels.tolist(), probabilities

    def in_python(self, model, table):
        module = runpy.run_path(str(self.path))
        assert module["CLASSES"] == model.classes_.tolist()
        rows = [dict(zip(table.columns, row, strict=True)) for row in cells_of(table)]
        shares = [module["predict_proba"](row) for row in rows]
        by_class = [[own[label] for label in module["CLASSES"]] for own in shares]
        return [module["predict"](row) for row in rows], np.array(by_class)

    @contextmanager
    def cursor(self, engine):
        with closing(self._connect(engine)) as database:
            yield database.cursor()

    def _connect(self, engine):
        if engine == "sqlite":
            return sqlite3.connect(":memory:")
        if engine == "duckdb":
            import duckdb

            return duckdb.connect(config={"threads": 1})
        import psycopg

        return psycopg.connect(self._request.getfixturevalue("postgres"))

    def _insert(self, engine, cursor, table, rows):
        if engine == "postgres":
            with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
            cursor.execute(f"ANALYZE {table}")
            return
        places = f"({', '.join('?' * len(rows[0]))})"
        if engine == "sqlite":
            cursor.executemany(f"INSERT INTO {table} VALUES {places}", rows)
        else:
            cells = [cell for row in rows for cell in row]
            cursor.execute(f"INSERT INTO {table} VALUES {', '.join([places] * len(rows))}", cells)


def postgres_programs():
    """The folder of the server's programs. Debian keeps it off the PATH."""
    found = [
        *filter(None, [shutil.which("initdb")]),
        *Path("/usr/lib/postgresql").glob("*/bin/initdb"),
    ]
    return Path(found[0]).parent if found else None


@contextmanager
def postgres_server():
    """A new server on loopback, and its address. It does not run as root."""
    user = "postgres" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *arguments):
            command = [postgres_programs() / program, "-D", "data", *arguments]
            # The server hangs at its start under the sanitiser that `make checked-test` preloads.
            options = {"user": user, "cwd": folder, "env": os.environ | {"LD_PRELOAD": ""}}
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL, timeout=120, **options)

        if user:
            shutil.chown(folder, user)
        run("initdb", "-U", "tester", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k '' -F", "-w", "start")
        try:
            yield f"host=127.0.0.1 port={port} user=tester dbname=postgres"
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture(scope="session")
def postgres():
    if postgres_programs() is None:
        pytest.skip("PostgreSQL is not installed")
    with postgres_server() as address:
        yield address


@pytest.fixture
def runtimes(tmp_path, request):
    return Runtimes(tmp_path, request)
