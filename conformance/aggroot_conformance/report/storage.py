"""Reading and writing the files that users keep."""

import os
import re
from pathlib import Path
from typing import TypeVar

import msgspec

T = TypeVar("T")


class Unreadable(Exception):
    """A stored file cannot be used; the message says why."""


class _Versioned(msgspec.Struct):
    format: int


def read(path: Path, kind: type[T]) -> T:
    name = kind.__name__.lower()
    try:
        text = path.read_text(encoding="utf-8-sig")
        if (version := msgspec.json.decode(text, type=_Versioned).format) != 1:
            raise Unreadable(
                f"{path} has format {version}; this release reads format 1, so upgrade the suite"
            )
        return msgspec.json.decode(text, type=kind)
    except OSError as error:
        raise Unreadable(f"cannot read the {name} {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise Unreadable(f"{path} is not UTF-8 (byte {error.start}); save the file as UTF-8") from error
    except (msgspec.DecodeError, RecursionError) as error:
        raise Unreadable(f"{path} is not a {name}: {_with_line(str(error), text)}") from error


def _with_line(problem: str, text: str) -> str:
    def line(offset: re.Match[str]) -> str:
        number = text.encode().count(b"\n", 0, int(offset[1])) + 1
        return f"(line {number})"

    return re.sub(r"\(byte ([0-9]+)\)$", line, problem)


def as_json(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=1).decode() + "\n"


def write(path: Path, text: str) -> None:
    """Replace the file in one step, so that an interrupted run never leaves half of it."""
    if path.exists() and not path.is_file():  # a pipe or a device, such as /dev/stdout
        path.write_bytes(text.encode())
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.write_bytes(text.encode())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
