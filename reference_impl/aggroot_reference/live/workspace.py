"""The working folder: the only place where the file tools read and write."""

import os
import shutil
import stat
import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ..ports import Failure
from .background import check_cancelled
from .preview import Preview
from .privacy import DEPENDENCIES, Privacy, folded

MAX_FILE_BYTES = 10 * 1024 * 1024

# A write in these would raise the agent's own rights: a new approval mode, a Git hook or a server.
_PROTECTED = frozenset({".aggroot", ".git", ".mcp.json"})


class Workspace:
    """`protected` names further files and folders that may be read but not written."""

    def __init__(self, root: Path, protected: Iterable[Path] = ()) -> None:
        self.root = _real(root)
        self._protected = [_folded(_real(self.root / path)) for path in [*map(Path, _PROTECTED), *protected]]

    def locate(self, path: str) -> Path:
        """Where the path really leads, which must be inside the folder."""
        given = self.root / (Path(path).expanduser() if path.startswith("~/") else path)
        # Windows contacts the host of a network path merely to resolve it, so compare drives first.
        if given.drive.casefold() == self.root.drive.casefold() and self._holds(real := _real(given)):
            return real
        raise Failure(f"{path} is outside the working folder")

    def name(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def detour(self, path: str) -> tuple[str, ...]:
        """A note for the user, if a link makes the path lead elsewhere than it says."""
        real = self.locate(path)
        return () if real == self._as_written(path) else (f"{path} leads to {self.name(real)}",)

    def preview_reading(self, path: str, **_: object) -> Preview:
        real = self.locate(path)
        places = [each for each in (real, self._as_written(path)) if each.is_relative_to(self.root)]
        privacy = Privacy(self.root)
        for place in places:
            if reason := privacy.reason(place):
                return Preview((*self.detour(path), f"{self.name(place)} {reason}"), is_private=True)
        return Preview(self.detour(path))

    def read(self, file: Path) -> str:
        """The text exactly as stored, with its BOM and line ends."""
        if self._status(file).st_size > MAX_FILE_BYTES:
            raise Failure(f"{self.name(file)} is larger than {MAX_FILE_BYTES >> 20} MiB")
        with suppress(UnicodeDecodeError):
            if "\0" not in (text := file.read_bytes().decode()):
                return text
        raise Failure(f"{self.name(file)} is not UTF-8 text")

    def check_writable(self, file: Path) -> None:
        parts = _folded(file)
        if _PROTECTED.intersection(parts) or any(parts[: len(each)] == each for each in self._protected):
            raise Failure(f"{self.name(file)} is agent or Git configuration, which only the user may change")
        if not file.exists():
            return
        if not ((status := self._status(file)).st_mode & 0o222 and os.access(file, os.W_OK)):
            raise Failure(f"{self.name(file)} is read-only")
        if status.st_nlink > 1:
            raise Failure(f"{self.name(file)} is a hard link: a write would split it, or change files unseen")

    def write(self, file: Path, text: str) -> None:
        """Create or replace a writable file in one step, keeping its mode, owner and extended attributes."""
        before = file.stat() if file.exists() else None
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
                shutil.copystat(file, draft)
                draft.touch()  # that copied the times too
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)

    def walk(self, folder: Path, passed_over: list[Path], depth: float = float("inf")) -> Iterator[Path]:
        """What lies below a folder, in order, less links out and what is private. No link is entered."""
        privacy = Privacy(self.root)
        is_private = privacy.hides_below(folder)
        pending = sorted(folder.iterdir(), reverse=True)
        while pending:
            check_cancelled()
            path = pending.pop()
            linked = _is_link(path)
            if linked and not self._holds(_real(path)):
                continue
            if is_private(path) or (linked and privacy.reason(_real(path))):
                passed_over.append(path)
                continue
            yield path
            if not linked and path.name not in DEPENDENCIES and len(path.parts) - len(folder.parts) < depth:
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

    def _as_written(self, path: str) -> Path:
        return Path(os.path.normpath(self.root / path))


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _is_link(path: Path) -> bool:
    """Windows does not count junctions as links, but resolves them."""
    return os.path.islink(path) or (os.name == "nt" and _real(path) != path)  # noqa: PTH114 - never raises


def _folded(path: Path) -> list[str]:
    return list(map(folded, path.parts))
