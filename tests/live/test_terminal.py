"""`aggroot-ref run` as a process on a pseudo-terminal, through the real client."""

import os
import select
import signal
import subprocess
import sys
import threading
import time

import pytest

from tests.live.support import HANG, call, chunk, create, ends, eventually, posix_only, say, write_agent

pytestmark = posix_only

CTRL_C, CTRL_D = "\x03", "\x04"
# The process makes the pty its controlling terminal, so that Ctrl-C becomes a signal.
LAUNCH = """
import fcntl, signal, sys, termios
fcntl.ioctl(0, termios.TIOCSCTTY, 0)
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
from aggroot_reference.cli import main
sys.exit(main())
"""


class Terminal:
    def __init__(self, argv, **redirections):
        self.pty, side = os.openpty()
        self.process = subprocess.Popen(
            [sys.executable, "-c", LAUNCH, "run", "--model", "m", *argv],
            **dict.fromkeys(["stdin", "stdout", "stderr"], side) | redirections,
            env=os.environ | {"TERM": "dumb"},
            start_new_session=True,
        )
        os.close(side)
        self.unread = b""

    def expect(self, text):
        """What was shown, up to this text."""
        while text.encode() not in self.unread:
            assert select.select([self.pty], [], [], 60)[0], self.unread
            chunk = os.read(self.pty, 65536)
            assert chunk, self.unread
            self.unread += chunk
        shown, _, self.unread = self.unread.partition(text.encode())
        return shown.decode()

    def answer(self, prompt, keys):
        shown = self.expect(prompt)
        if keys == CTRL_C:  # Python misses a signal that comes between the prompt and the read
            time.sleep(0.2)
        self.type(keys)
        return shown

    def type(self, keys):
        os.write(self.pty, keys.encode())

    def status(self):
        return self.process.wait(60)


@pytest.fixture
def launch():
    terminals = []

    def launch(*argv, **redirections):
        terminals.append(Terminal(argv, **redirections))
        return terminals[-1]

    yield launch
    for terminal in terminals:
        os.close(terminal.pty)
        with terminal.process:
            terminal.process.kill()


def test_coding_reads_is_refused_an_edit_makes_an_approved_one_runs_a_command_and_finishes(
    launch, server, project
):
    (project / "calc.py").write_text("print(2 - 3)\n")
    server.script = [
        call("Read", path="calc.py"),
        call("Edit", path="calc.py", old_string="-", new_string="*"),
        call("Edit", path="calc.py", old_string="-", new_string="+"),
        call("Shell", command=f"'{sys.executable}' calc.py"),
        say("It prints 5 now."),
    ]
    terminal = launch("make it add")
    shown = terminal.answer("Allow this Edit call on calc.py? [y/N] ", "n\n")
    assert "  -print(2 - 3)\r\n  +print(2 * 3)\r\n" in shown
    assert "+print(2 + 3)" in terminal.expect("Allow this Edit call on calc.py? [y/N] ")
    assert (project / "calc.py").read_text() == "print(2 - 3)\n"
    terminal.type("y\n")
    terminal.answer("Allow this Shell call? [y/N] ", "YES\n")
    terminal.expect("It prints 5 now.")
    assert terminal.status() == 0
    assert (project / "calc.py").read_text() == "print(2 + 3)\n"
    read, refused, edited, ran = server.results
    assert (read, ran) == ("1\tprint(2 - 3)", "5\n[exit status 0]")
    assert refused.startswith("[denied]")
    assert edited.startswith("Edited")


def test_the_whole_call_is_shown_escaped_and_only_a_yes_to_the_question_counts(launch, server, project):
    content = "中" * 3000 + "\x1b[2K\r\n\x9b\u202eend"
    server.script = [*(call("Write", path=name, content=content) for name in "abc"), say("done")]
    terminal = launch("go", stdout=subprocess.PIPE)
    terminal.type("y\n")  # typed ahead
    shown = terminal.answer("[y/N] ", "\n")
    assert f"+{'中' * 3000}\\u001b[2K\r\n  +\\u009b\\u202eend [no line end]" in shown
    terminal.answer("[y/N] ", "yes but\ny\n")
    terminal.answer("[y/N] ", CTRL_D)
    terminal.expect("denied")
    assert terminal.status() == 0
    assert terminal.process.stdout.read() == b"done\n"
    assert list(project.iterdir()) == []


def test_a_conversation_with_trust_questions_errors_and_interrupts(launch, server, project):
    write_agent(project, approval_mode="auto")
    server.script = [
        call("Write", path="f", content="x"),
        call("Read", path="absent"),
        (400, {"error": "try later"}),
        call("AskUser", question="Which?"),
        say("done"),
    ]
    terminal = launch()
    terminal.answer("> ", "#mine write\n")
    terminal.answer("Trust it? [y/N] ", "n\n")
    terminal.answer("\n> ", "#nobody\n")
    assert "no agent is named" in terminal.answer("\n> ", "write\n")
    terminal.answer("Allow this Write call on f? [y/N] ", CTRL_C)  # so the agent is still `coding`
    assert "interrupted" in terminal.answer("\n> ", "/switch mine\n")
    terminal.answer("Trust it? [y/N] ", "y\n")
    terminal.answer("\n> ", "go on\n")
    terminal.answer("[r]etry, [s]kip, [a]bort? ", "what\n")
    terminal.answer("[r]etry, [s]kip, [a]bort? ", "s\n")
    assert "try later" in terminal.answer("[r]etry, [a]bort? ", "retry\n")
    assert "| Which?" in terminal.answer("Your answer: ", "this one\n")
    assert "done" in terminal.answer("\n> ", CTRL_D)
    terminal.expect("\n")
    assert terminal.status() == 0
    assert [result[:8] for result in server.results] == ["[skipped", "[error] ", "this one"]
    assert not (project / "f").exists()


def test_a_reply_shows_as_it_comes_and_once_and_ctrl_c_ends_its_request(launch, server):
    seen = threading.Event()
    server.script = [
        [chunk(content="early"), seen, chunk("stop", content=" late")],
        [chunk(content="more"), HANG],
    ]
    terminal = launch()
    terminal.answer("> ", "one\n")
    terminal.expect("early")
    seen.set()
    assert terminal.answer("\n> ", "two\n") == " late\r"
    terminal.answer("more", CTRL_C)
    assert server.left.wait(30)
    assert "interrupted" in terminal.answer("\n> ", CTRL_D)


def test_a_question_names_the_real_file_and_a_yes_covers_only_what_it_showed(launch, server, project):
    create(project, {".env": "TOKEN=1\n"})
    (project / "out.log").symlink_to(".env")
    server.script = [
        call("Write", path="out.log", content="log\n"),
        call("Read", path="out.log"),
        say("done"),
    ]
    terminal = launch("go")
    shown = terminal.expect("Allow this Write call on .env? [y/N] ")
    assert "-TOKEN=1" in shown
    assert "out.log leads to .env" in shown
    (project / ".env").write_text("TOKEN=2\n")
    terminal.type("y\n")
    assert ".env commonly holds secrets" in terminal.answer("Allow this Read call? [y/N] ", "y\n")
    terminal.expect("done")
    assert server.results[0].startswith("[error] The file changed while the user was asked.")
    assert server.results[1] == "1\tTOKEN=2"


@pytest.mark.parametrize("number", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_ends_the_task_and_its_command(launch, server, project, number):
    number = getattr(signal, number)
    server.script = [call("Shell", command="sleep 99 & echo $! > draft; mv draft pid; wait")]
    terminal = launch("go")
    terminal.answer("[y/N] ", "y\n")
    assert eventually((project / "pid").exists)
    terminal.process.send_signal(number)
    assert terminal.status() == 128 + number
    assert ends(int((project / "pid").read_text()))
