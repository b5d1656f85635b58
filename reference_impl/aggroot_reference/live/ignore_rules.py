"""What git ignores in a working folder."""

import codecs
import io
import os
from contextlib import suppress
from pathlib import Path

from dulwich.config import StackedConfig
from dulwich.errors import NotGitRepository
from dulwich.ignore import IgnoreFilter, default_user_ignore_filter_path, read_ignore_patterns
from dulwich.repo import Repo


class IgnoreRules:
    """Each file is read once, so make new rules for each call.

    dulwich's own manager would lose the first pattern of a file with a byte order mark, which git allows.
    """

    def __init__(self, root: Path) -> None:
        self._top, config, general = root, StackedConfig.default(), []
        with suppress(NotGitRepository), Repo.discover(root) as repo:
            self._top, config = Path(repo.path), repo.get_config_stack()
            general.append(Path(repo.commondir(), "info", "exclude"))
        general.append(Path(default_user_ignore_filter_path(config)).expanduser())
        self._ignores_case = bool(config.get_boolean("core", "ignorecase"))
        self._general = [each for file in general for each in self._read(file)]
        self._filters: dict[Path, list[tuple[str, IgnoreFilter]]] = {}
        if self.covers(root):  # as in a home folder whose repository ignores `*`
            self._top, self._general, self._filters = root, [], {}

    def covers(self, path: Path) -> bool:
        """Whether it, or a folder above it, is ignored."""
        return any(self.matches(each) for each in (path, *path.parents) if self._top in each.parents)

    def matches(self, path: Path) -> bool:
        """The last pattern that matches, in the nearest file that has one, decides."""
        filters = self._filters_in(path.parent)
        name = path.name + ("/" if filters and os.path.isdir(path) else "")  # noqa: PTH112 - never raises
        for prefix, patterns in filters:
            if matching := list(patterns.find_matching(os.fsencode(prefix + name))):
                return matching[-1].is_exclude
        return False

    def _filters_in(self, folder: Path) -> list[tuple[str, IgnoreFilter]]:
        """Nearest first, each with the way from its own folder to this one."""
        if folder not in self._filters:
            if self._top in folder.parents:
                above = [
                    (f"{prefix}{folder.name}/", each) for prefix, each in self._filters_in(folder.parent)
                ]
            else:
                above = self._general
            self._filters[folder] = self._read(folder / ".gitignore") + above
        return self._filters[folder]

    def _read(self, file: Path) -> list[tuple[str, IgnoreFilter]]:
        if not os.path.isfile(file):  # noqa: PTH113 - never raises
            return []
        content = io.BytesIO(file.read_bytes().removeprefix(codecs.BOM_UTF8))
        return [("", IgnoreFilter(read_ignore_patterns(content), self._ignores_case))]
