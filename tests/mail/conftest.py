import io
import sys
from types import SimpleNamespace

import pytest
from letters import HAM, SPAM, contents, write_folder

from tallybayes.cli import bogofilter, main
from tallybayes.mail import SpamFilter


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    """No test may touch the user's own store."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.delenv("BOGOFILTER_DIR", raising=False)
    return tmp_path / "data"


@pytest.fixture
def store(data_folder):
    return data_folder / "tallybayes" / "mail.db"


@pytest.fixture
def trained(tmp_path):
    """A filter on the default store, which has learnt `SPAM` and `HAM`."""
    spam_filter = SpamFilter()
    spam_filter.learn(write_folder(tmp_path / "spam", SPAM), spam=True)
    spam_filter.learn(write_folder(tmp_path / "ham", HAM), spam=False)
    return spam_filter


@pytest.fixture
def run(capsysbinary, monkeypatch):
    """Run `tallybayes mail` in this process."""

    def run(*arguments, given=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given)))
        status = main(["mail", *map(str, arguments)])
        raw, errors = capsysbinary.readouterr()
        output = raw.decode(errors="replace")
        return SimpleNamespace(status=status, raw=raw, output=output, errors=errors.decode())

    return run


@pytest.fixture
def bogo(capsysbinary, monkeypatch):
    """Run `tallybayes-bogofilter` in this process."""

    def bogo(*arguments, given=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given)))
        status = bogofilter.main([*map(str, arguments)])
        raw, errors = capsysbinary.readouterr()
        output = raw.decode(errors="replace")
        return SimpleNamespace(status=status, raw=raw, output=output, errors=errors.decode())

    return bogo


@pytest.fixture
def holds(run, tmp_path):
    """Whether learning these paths gives, without a warning, the store that the messages give."""

    def holds(messages, *paths):
        found, expected = tmp_path / "found.db", tmp_path / "expected.db"
        errors = run("learn", "--db", found, "--ham", *paths).errors
        assert [line for line in errors.splitlines() if "unsure until" not in line] == []
        for message in messages:
            SpamFilter(expected).learn(message, spam=False)
        return contents(found) == contents(expected)

    return holds


@pytest.fixture
def tokens(trained):
    def tokens(message):
        trained.learn(message, spam=True)
        return {clue.token for clue in trained.explain(message)}

    return tokens
