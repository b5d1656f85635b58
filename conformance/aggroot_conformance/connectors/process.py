"""An adapter's process: lines in and out with a deadline, and nothing left running afterwards."""

import math
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress

import psutil
from msgspec import Struct, field

from aggroot_conformance.world.incident import Incident

MAX_LINE = 32 * 1024 * 1024
_STDERR_KEPT = 8 * 1024
_TICK = 0.05
_TAG = "AGGROOT_CONFORMANCE_PROCESS"
"""Children inherit this variable, so they can be found after their parent has died."""


class Launch(Struct, frozen=True):
    command: tuple[str, ...]
    timeout: float = 10
    environment: dict[str, str] | None = None
    wire_log: str | None = None
    check: Callable[[object, str], str] | None = None
    """Says what is wrong with a message, given the method of our outstanding request."""
    tag: str = field(default_factory=lambda: uuid.uuid4().hex)
    """Marks all the processes of one certification, for `kill_tagged`."""


def kill_tagged(tag: str, since: float) -> None:
    """Kill every process started from `since` on whose tag begins with this one."""
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            # Start times are derived from the boot time, which is kept in whole seconds.
            if process.create_time() >= since - 2 and process.environ().get(_TAG, "").startswith(tag):
                process.kill()


class AdapterProcess:
    """Reads and writes block the caller, which is fastest; a watchdog ends them by killing the process."""

    def __init__(self, launch: Launch) -> None:
        self._tag = launch.tag + uuid.uuid4().hex
        self._started = time.time()
        environment = (launch.environment or dict(os.environ)) | {_TAG: self._tag}
        # Windows finds `npx.cmd` only by its full name.
        program = shutil.which(launch.command[0], path=environment.get("PATH")) or launch.command[0]
        # We keep the writing end too, to wake a reader even if a stray child still holds the pipe.
        reading, self._waking = os.pipe()
        try:
            self._popen = subprocess.Popen(
                [program, *launch.command[1:]],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=self._waking,
                stderr=subprocess.PIPE,
                env=environment,
                start_new_session=True,
            )
        except OSError as error:
            os.close(reading)
            os.close(self._waking)
            quoted = len(launch.command) == 1 and " " in program and isinstance(error, FileNotFoundError)
            hint = "; give a command and its arguments without quotes around them all" if quoted else ""
            raise Incident("crash", f"cannot start {launch.command[0]!r}: {error.strerror}{hint}") from error
        assert self._popen.stdin
        self._stdin = self._popen.stdin
        self._stdout = os.fdopen(reading, "rb", buffering=1 << 16)
        self._stderr = b""
        self._read_deadline = self._write_deadline = math.inf  # a timer may write while the caller reads
        self._clock = 0.0
        """Seconds that the suite has been awake. While it is stopped, the adapter is not being silent."""
        self._hung = False
        self._ended = threading.Event()
        self.timeout = launch.timeout
        self._threads = [
            threading.Thread(target=job, daemon=True) for job in (self._drain, self._reap, self._watch)
        ]
        for thread in self._threads:
            thread.start()

    def write(self, data: bytes) -> None:
        """If the adapter is gone, the next `read` says so, after what it had still written."""
        self._write_deadline = self._clock + self.timeout
        with suppress(OSError, ValueError):
            while data := data[self._stdin.write(data) :]:
                pass
        self._write_deadline = math.inf
        if data and self._hung:
            raise Incident("hang", f"the adapter did not read its stdin for {self.timeout:g} s")

    def read(self) -> bytes:
        self._read_deadline = self._clock + self.timeout
        line = self._stdout.readline(MAX_LINE + 1)
        self._read_deadline = math.inf
        if line.endswith(b"\0\n") or not line:
            unfinished = f", after writing {line[:-2][:200]!r} without a line end" if line[:-2] else ""
            if self._hung:
                raise Incident("hang", f"the adapter sent nothing for {self.timeout:g} s{unfinished}")
            if self._ended.is_set():
                raise Incident("crash", f"the adapter {self._ending()}{unfinished}")
        if len(line) > MAX_LINE:
            raise Incident("malformed", f"the adapter sent a line of more than {MAX_LINE >> 20} MiB")
        return line

    def exits_at_end_of_input(self, seconds: float) -> bool:
        self._stdin.close()
        return any(self._ended.wait(_TICK) for _ in range(math.ceil(seconds / _TICK)))

    def stderr(self) -> str:
        """The end of what it has written there so far."""
        return self._stderr.decode(errors="replace")

    def stop(self) -> str:
        """Kill it and all that it started. Returns the end of its stderr."""
        self._kill()
        self._stdin.close()
        self._stdout.close()
        for thread in self._threads:
            thread.join(1)
        return self.stderr()

    def _ending(self) -> str:
        code = self._popen.returncode
        return f"was killed by signal {-code}" if code < 0 else f"exited with status {code}"

    def _kill(self) -> None:
        if self._popen.returncode is None:
            with suppress(psutil.Error):
                for child in psutil.Process(self._popen.pid).children(recursive=True):
                    with suppress(psutil.Error):
                        child.kill()
            self._popen.kill()

    def _drain(self) -> None:
        assert self._popen.stderr
        with self._popen.stderr as stream:
            while chunk := stream.read(1 << 16):
                self._stderr = (self._stderr + chunk)[-_STDERR_KEPT:]

    def _reap(self) -> None:
        self._popen.wait()
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self._popen.pid, signal.SIGKILL)
        kill_tagged(self._tag, self._started)
        self._ended.set()
        with suppress(OSError):
            os.write(self._waking, b"\0\n")
        os.close(self._waking)

    def _watch(self) -> None:
        last = time.monotonic()
        while not self._ended.wait(_TICK):
            self._clock += min((now := time.monotonic()) - last, 2 * _TICK)
            last = now
            if self._clock > min(self._read_deadline, self._write_deadline) + _TICK:
                self._hung = True
                self._kill()
