"""The Shell tool."""

import codecs
import locale
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Annotated

import psutil
from pydantic import Field

from . import api_key, background
from .toolbox import MAX_OUTPUT

_KEPT_AT_EACH_END = MAX_OUTPUT // 2 - 100


@dataclass
class Shell:
    folder: Path

    def run(self, command: str, timeout_seconds: Annotated[float, Field(gt=0, le=600)] = 120) -> str:
        """Run a command in the system shell, in the working folder, without input.

        When it ends or times out, what it left running in the background is stopped too.
        """
        process = subprocess.Popen(
            command,
            shell=True,
            cwd=self.folder,
            env=api_key.environment_without(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            start_new_session=True,  # a group that can be killed, with no terminal to read or draw on
        )
        # A command that ran has had its effects. Were a bad ending a failure, `retry` would repeat them.
        try:
            output = _Output()
            reader = threading.Thread(target=output.drain, args=[process.stdout], daemon=True)
            reader.start()
            if background.wait_until(partial(_ends, process), timeout_seconds):
                ending = f"exit status {process.returncode}"
            else:
                ending = f"timed out after {timeout_seconds:g} s and was killed"
        finally:
            _kill_all(process)
        reader.join(2)  # a daemon that got away may hold the pipe open
        return f"{output}\n[{ending}]".lstrip("\n")


class _Output:
    """The start and the end of a stream, in bounded memory."""

    def __init__(self) -> None:
        self._head = self._tail = b""
        self._size = 0

    def drain(self, stream: IO[bytes]) -> None:
        with stream:
            while chunk := stream.read(65536):
                room = _KEPT_AT_EACH_END - len(self._head)
                self._head += chunk[:room]
                self._tail = (self._tail + chunk[room:])[-_KEPT_AT_EACH_END:]
                self._size += len(chunk)

    def __str__(self) -> str:
        missing = self._size - len(self._head) - len(self._tail)
        gap = b"\n[%d bytes left out]\n" % missing if missing > 0 else b""
        return (self._head + gap + self._tail).decode(_system_encoding(), "replace").rstrip()


def _system_encoding() -> str:
    encoding = "oem" if sys.platform == "win32" else locale.getencoding()
    return "utf-8" if codecs.lookup(encoding).name == "ascii" else encoding  # the C locale says nothing


def _ends(process: subprocess.Popen[bytes], seconds: float) -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    return process.returncode is not None


def _kill_all(process: subprocess.Popen[bytes]) -> None:
    descendants = []
    if process.poll() is None:  # they may have left the group, and Windows has none
        with suppress(psutil.Error):
            descendants = psutil.Process(process.pid).children(recursive=True)
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):  # macOS says the latter of a group of zombies
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    for descendant in descendants:
        with suppress(psutil.Error):
            descendant.kill()
    process.wait()
