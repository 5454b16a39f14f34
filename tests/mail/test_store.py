"""The store among several processes."""

import stat
import subprocess

import letters
import pytest
from commands import posix
from letters import COMMAND, NEW_SPAM, contents, query, totals

from tallybayes.mail import SpamFilter


@posix
@pytest.mark.parametrize("exists", [False, True])
def test_only_its_owner_can_read_it(run, tmp_path, exists):
    path = tmp_path / "odd ?name#%41.db"
    if exists:
        path.touch(mode=0o644)
    assert run("learn", "--db", path, "--spam", "-", given=NEW_SPAM).status == 0
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert query(path, "PRAGMA user_version") == [(2,)]


def test_learners_that_start_together_all_count(store, tmp_path):
    folder = letters.write_folder(tmp_path / "spam", letters.SPAM[:6])
    learners = [subprocess.Popen([*COMMAND, "learn", "--spam", file]) for file in folder.iterdir()]
    assert [learner.wait() for learner in learners] == [0] * 6
    assert totals(store) == (6, 0)


def test_deliveries_read_during_learning_and_a_kill_leaves_the_store_whole(trained, store):
    before, result = contents(store), trained.check(NEW_SPAM)
    messages = [*letters.SPAM, *(letters.ham(f"n{n} " + "filler " * 9000) for n in range(400))]
    command = [*COMMAND, "learn", "--ham", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as learner:
        # Once the pipe has taken all this, the learner has written much of it, and waits for more.
        learner.stdin.write(letters.mbox(messages))
        learner.stdin.flush()
        assert trained.check(NEW_SPAM) == result
        learner.kill()
        learner.communicate(timeout=30)  # Its output closes only if its workers end too.
    assert query(store, "PRAGMA integrity_check") == [("ok",)]
    assert contents(store) == before
    assert SpamFilter().learn(NEW_SPAM, spam=True) == 1
