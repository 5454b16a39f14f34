import io
import sys
from types import SimpleNamespace

import pytest
from mail.letters import HAM, SPAM, write_folder

from tallybayes.cli import main
from tallybayes.mail import SpamFilter


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    """No test may touch the user's own store."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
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
