"""The working folder: the only place where the file tools read and write."""

import os
import stat
import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ..ports import Failure

MAX_FILE_BYTES = 10 * 1024 * 1024

# A write in these would raise the agent's own rights: a new approval mode, or a Git hook.
_PROTECTED = frozenset({".aggroot", ".git"})
_NOT_ENTERED = frozenset({".git", ".hg", ".svn", ".tox", ".venv", "__pycache__", "node_modules"})


class Workspace:
    """`protected` names further files and folders that may be read but not written."""

    def __init__(self, root: Path, protected: Iterable[Path] = ()) -> None:
        self.root = _real(root)
        self._protected = [_folded(_real(self.root / path)) for path in [*map(Path, _PROTECTED), *protected]]

    def locate(self, path: str) -> Path:
        """Where the path really leads, which must be inside the folder."""
        given = self.root / path
        # Windows contacts the host of a network path merely to resolve it, so compare drives first.
        if given.drive.casefold() == self.root.drive.casefold() and self._holds(real := _real(given)):
            return real
        raise Failure(f"{path} is outside the working folder")

    def name(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def read(self, file: Path) -> str:
        """The text exactly as stored, with its BOM and line ends."""
        if self._status(file).st_size > MAX_FILE_BYTES:
            raise Failure(f"{self.name(file)} is larger than {MAX_FILE_BYTES >> 20} MiB")
        with suppress(UnicodeDecodeError):
            if "\0" not in (text := file.read_bytes().decode()):
                return text
        raise Failure(f"{self.name(file)} is not UTF-8 text")

    def write(self, file: Path, text: str) -> None:
        """Create or replace a file in one step, keeping its mode and owner."""
        self._check_unprotected(file)
        before = self._status(file) if file.exists() else None
        if before and not (before.st_mode & 0o222 and os.access(file, os.W_OK)):
            raise Failure(f"{self.name(file)} is read-only")
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_name(f".{uuid.uuid4().hex}.tmp")
        try:
            draft.touch(0o600 if before else 0o666, exist_ok=False)
            with draft.open("wb") as stream:
                stream.write(text.encode())
                stream.flush()
                os.fsync(stream.fileno())
            if before:
                if hasattr(os, "chown"):
                    with suppress(PermissionError):  # only root may give a file away
                        os.chown(draft, before.st_uid, before.st_gid)
                draft.chmod(stat.S_IMODE(before.st_mode))
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)

    def walk(self, folder: Path, depth: float = float("inf")) -> Iterator[Path]:
        """What lies below a folder, in order. Links out are left out, and linked folders are not entered."""
        pending = sorted(folder.iterdir(), reverse=True)
        while pending:
            path = pending.pop()
            linked = _is_link(path)
            if linked and not self._holds(_real(path)):
                continue
            yield path
            if not linked and path.name not in _NOT_ENTERED and len(path.parts) - len(folder.parts) < depth:
                with suppress(OSError):  # a file, or a folder that we may not read
                    pending += sorted(path.iterdir(), reverse=True)

    def _holds(self, real: Path) -> bool:
        # `realpath` gives up at a link that loops and leaves the rest unresolved, as in `loop/../link-out`.
        return real.is_relative_to(self.root) and not any(map(os.path.islink, [real, *real.parents]))

    def _status(self, file: Path) -> os.stat_result:
        status = file.stat()
        if not stat.S_ISREG(status.st_mode):  # opening a FIFO would block for ever
            raise Failure(f"{self.name(file)} is not a regular file")
        return status

    def _check_unprotected(self, file: Path) -> None:
        parts = _folded(file)
        if _PROTECTED.intersection(parts) or any(parts[: len(each)] == each for each in self._protected):
            raise Failure(f"{self.name(file)} is agent or Git configuration, which only the user may change")


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _is_link(path: Path) -> bool:
    """Windows does not count junctions as links, but resolves them."""
    return os.path.islink(path) or (os.name == "nt" and _real(path) != path)  # noqa: PTH114 - never raises


def _folded(path: Path) -> list[str]:
    """The parts as macOS and Windows compare them."""
    return [part.casefold().rstrip(". ") for part in path.parts]
