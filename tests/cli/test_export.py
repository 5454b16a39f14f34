import subprocess
import sys
from pathlib import Path

import pytest

import tallybayes as tb

TABLE = "size,colour,label\n0,red,a\n2,red,a\n4,blue,b\n6,red,b\n"


@pytest.mark.parametrize(
    "options", [{"to": "sql", "dialect": "sqlite", "table": "t"}, {"to": "onnx"}, {"to": "python"}]
)
def test_the_command_writes_what_the_method_does(shell, options):
    shell.train(TABLE)
    flags = [part for name, value in options.items() for part in (f"--{name}", value)]
    shell.ok("export", "model.tb", "-o", "by-command", *flags)
    tb.load("model.tb").export("by-method", **options)
    assert Path("by-command").read_bytes() == Path("by-method").read_bytes()


def test_mistakes_are_named(shell):
    shell.train(TABLE)
    assert "also read" in shell.error("export", "model.tb", "--to", "sql", "-o", "model.tb")
    assert "for SQL" in shell.error("export", "model.tb", "--to", "onnx", "--table", "t", "-o", "x")


@pytest.mark.skipif(sys.platform == "win32", reason="needs /dev/stdout")
def test_a_pipe_gets_the_export_and_nothing_else(shell):
    shell.train(TABLE)
    tb.load("model.tb").export("model.py", "python")
    command = [sys.executable, "-m", "tallybayes", "export", "model.tb", "--to", "python"]
    piped = subprocess.check_output([*command, "-o", "/dev/stdout"])
    assert piped == Path("model.py").read_bytes()
