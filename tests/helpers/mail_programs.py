"""Other people's mail programs, set up on scratch files, and the recipes of the manual."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

OURS = Path(sys.executable).with_name("tallybayes-bogofilter")
DOVECOT = Path("/usr/lib/dovecot")


def needs(*programs):
    """Skip a test unless these programs, and our command that they call, are installed."""
    absent = [str(name) for name in (*programs, OURS) if not _is_installed(name)]
    return pytest.mark.skipif(bool(absent), reason=f"needs {', '.join(absent)}")


def _is_installed(program):
    return sys.platform != "win32" and (shutil.which(program) or Path(program).is_file())


def recipe(page, file_name):
    """The block of a page that begins with this file's name as a comment."""
    manual = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    return re.search(rf"```text\n(# \S*/{re.escape(file_name)}\n.*?)```", manual, re.DOTALL)[1]


def deliver(agent, rules, message, home):
    """Have procmail or maildrop deliver a message by these rules. Returns its exit status."""
    rules_file = home / "rules"
    rules_file.write_text(f"MAILDIR=$HOME\n{rules}".replace("$HOME", str(home)))
    rules_file.chmod(0o600)
    command = ["procmail", "-m"] if agent == "procmail" else ["maildrop"]
    return subprocess.run([*command, rules_file], input=message, cwd=home).returncode


class Dovecot:
    """Dovecot's programs, run with no server, on a home folder of their own."""

    def __init__(self, home, location, settings=""):
        self.home = home
        self._configuration = home / "dovecot.conf"
        self._configuration.write_text(
            f"base_dir = {home}/run\nstate_dir = {home}/run\nlog_path = /dev/stderr\nssl = no\n"
            "stats_writer_socket_path =\npostmaster_address = postmaster@example.org\n"
            f"sendmail_path = /bin/false\nmail_location = {location}\n{settings}"
        )

    def deliver(self, message):
        self._run("dovecot-lda", message)

    def imap(self, *commands):
        """Give the commands one at a time, as a client does."""
        with self._start("imap") as session:
            for command in commands:
                session.stdin.write(f"tag {command}\r\n".encode())
                session.stdin.flush()
                reply = next(line for line in session.stdout if line.startswith(b"tag "))
                assert reply.startswith(b"tag OK"), reply
            session.communicate(b"tag LOGOUT\r\n", timeout=60)

    def _run(self, program, given):
        with self._start(program) as process:
            process.communicate(given, timeout=60)
        assert process.returncode == 0

    def _start(self, program):
        user = {}
        if os.getuid() == 0:  # Dovecot will not touch mail as root.
            user = {"user": 65534, "group": 65534, "extra_groups": []}
            subprocess.run(["chown", "-R", "65534:65534", self.home], check=True)
        return subprocess.Popen(
            [DOVECOT / program, "-c", self._configuration],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"HOME": str(self.home), "USER": "nobody", "PATH": os.defpath},
            cwd=self.home,
            **user,
        )
