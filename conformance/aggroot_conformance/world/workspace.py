"""Puts a case's files on disk, in a temporary folder."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from aggroot_conformance.cases.model import TreeCase
from aggroot_conformance.spec.files import Place, Syntax, TreeFile
from aggroot_conformance.world.incident import CannotWrite

_AGENTS = ".aggroot/agents"


class Workspace:
    """Cases reuse its paths, which shows up a cache that is never refreshed.

    Each write gets a new modification time, so that a cache which does check it is not misled.
    """

    def __init__(self, parent: str | None = None) -> None:
        with _writing():
            self._folder = tempfile.TemporaryDirectory(
                prefix="aggroot ", dir=parent, ignore_cleanup_errors=True
            )
        self.root = Path(self._folder.name).resolve()
        self._modified = int(time.time()) - 10_000_000
        self._agent_paths = {syntax: str(self.root / f"agent.{syntax}") for syntax in ("json", "md")}
        self._files: set[Path] = set()
        self._folders: dict[Path, None] = {}
        self._spares: list[Path] = []

    def close(self) -> None:
        self._folder.cleanup()

    def agent_file(self, syntax: Syntax, content: bytes) -> str:
        path = self._agent_paths[syntax]
        with _writing():
            self._write(path, content)
        return path

    def tree(self, case: TreeCase, *, utf8_names: bool = False) -> dict[Place, Path]:
        """Returns the folder of each place. Names are in the locale's encoding, unless in UTF-8."""
        top = self.root / "tree"
        self._clear()
        home = top / "home"
        work = home / "work" if case.layout == "project in home" else top / "work"
        project = home if case.layout == "project is home" else work / "this project"
        folders: dict[Place, Path] = {
            "global": home,
            "project": project,
            "above": project.parent,
            "beside": project.parent / "other project",
            "inside": project / "vendor",
        }
        with _writing():
            for folder in (home, project):
                self._make(folder / case.made)
            for number, file in enumerate(case.files):
                name = os.fsdecode(file.path.encode()) if utf8_names else file.path
                self._place(file, folders[file.place] / _AGENTS / name, top / f"target {number}.txt")
        return folders

    def _clear(self) -> None:
        """Empty folders are moved aside for the next case: removing one can take milliseconds."""
        while self._files:
            with suppress(OSError, UnicodeEncodeError):  # it may never have been made
                self._files.pop().unlink()
        while self._folders:
            folder = self._folders.popitem()[0]  # the last made, so it has none inside
            if folder.is_dir() and not any(folder.iterdir()):
                self._spares.append(folder.rename(self.root / f"spare {len(self._spares)}"))
            else:  # the adapter has been writing here
                shutil.rmtree(folder, ignore_errors=True)

    def _make(self, folder: Path) -> None:
        if folder != self.root and folder not in self._folders:
            self._make(folder.parent)
            if self._spares:
                self._spares.pop().rename(folder)
            else:
                folder.mkdir(exist_ok=True)
            self._folders[folder] = None

    def _place(self, file: TreeFile, path: Path, target: Path) -> None:
        self._make(path.parent)
        self._files.update([path] if file.link == "no" else [path, target])
        if file.link != "no":
            path.symlink_to(os.path.relpath(target, path.parent))
        if file.link != "dangling":
            self._write(str(path if file.link == "no" else target), file.text.encode(file.encoding))

    def _write(self, path: str, content: bytes) -> None:
        # Overwrite and then cut: emptying first makes some file systems flush, which is far slower.
        with os.fdopen(
            os.open(path, os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o644), "wb"
        ) as file:
            file.write(content)
            file.truncate()
        self._modified += 2
        os.utime(path, (self._modified, self._modified))


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CannotWrite(error.strerror) from error
    except UnicodeEncodeError as error:
        raise CannotWrite("the locale cannot encode a file's name") from error


def place_of(path: str, folders: dict[Place, Path]) -> str:
    """A reported path as `PLACE/PATH`, or unchanged if it is in no agent folder."""
    for place in ("project", "global", "above", "beside", "inside"):
        if Path(path).is_relative_to(agents := folders[place] / _AGENTS):
            return f"{place}/{Path(path).relative_to(agents).as_posix()}"
    return path
