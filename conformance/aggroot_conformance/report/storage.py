"""Reading and writing the files that users keep."""

import os
import re
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import msgspec

if TYPE_CHECKING:  # every command imports this module, and few need the rules
    from aggroot_conformance.engine.baseline import Baseline

T = TypeVar("T")
_NEWEST_FORMATS = {"report": 1, "baseline": 2}


class Unreadable(Exception):
    """A stored file cannot be used; the message says why."""


class _Versioned(msgspec.Struct):
    format: int


def read(path: Path, kind: type[T]) -> T:
    name = kind.__name__.lower()
    try:
        text = path.read_text(encoding="utf-8-sig")
        if (version := msgspec.json.decode(text, type=_Versioned).format) > _NEWEST_FORMATS[name]:
            raise Unreadable(
                f"{path} has format {version}, which is newer than this release; upgrade the suite"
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


def as_reviewable_json(baseline: "Baseline") -> str:
    """One line for each member of an entry, however large its case."""

    def line(name: str, value: object) -> str:
        return f'   "{name}": {msgspec.json.format(msgspec.json.encode(value), indent=0).decode()}'

    entries = (",\n".join(starmap(line, msgspec.to_builtins(each).items())) for each in baseline.entries)
    listed = ",".join(f"\n  {{\n{entry}\n  }}" for entry in entries)
    return f'{{\n "format": {baseline.format},\n "entries": [{listed}\n ]\n}}\n'


def is_stream(path: Path) -> bool:
    """A pipe or a device, which can be written but not replaced. `/dev/stdout` may lead to a plain file."""
    is_special = os.path.exists(path) and not (path.is_file() or path.is_dir())  # noqa: PTH110  # never raises
    return is_special or path.parent in (Path("/dev"), Path("/dev/fd"))


def write(path: Path, text: str) -> None:
    """Replace the file in one step, so that an interrupted run never leaves half of it."""
    if is_stream(path):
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
