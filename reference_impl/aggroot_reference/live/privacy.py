"""Which files stay away from the model unless the user says yes."""

import fnmatch
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from .ignore_rules import IgnoreRules

# fmt: off
_SECRET_NAMES = (
    ".env", ".env[._-]*", "*.env", ".envrc", ".flaskenv", ".dev.vars",
    "*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx", "*.ovpn",
    "id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*",
    ".git", ".hg", ".svn", ".git-credentials", ".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker",
    "[._]netrc", ".npmrc", ".yarnrc.yml", ".pypirc", ".pgpass", ".my.cnf", ".s3cfg", ".htpasswd",
    ".*_history", "*kubeconfig", ".vault-token", ".dockercfg",
    "*.tfstate", "*.tfstate.*", "*.tfvars", "*.tfvars.json",
    "secrets", ".secrets", "*.secret", "credentials", ".credentials", "mcp.json", ".mcp.json",
    "auth.json", "token.json", "*service[_-]account*.json", "wp-config.php",
    *(
        f"*{word}*.{suffix}"
        for word in ("secret", "credential")
        for suffix in ("json", "yaml", "yml", "toml", "ini", "conf", "properties", "xml", "csv", "txt")
    ),
)
# fmt: on
_SECRET = re.compile("|".join(map(fnmatch.translate, _SECRET_NAMES)))
_BACKUP = re.compile(r"^#|(~|#|\.(bak|backup|old|orig|save|swp))+$")
_SAMPLES = (".example", ".sample", ".template", ".dist", ".pub")

DEPENDENCIES = frozenset({".tox", ".venv", "__pycache__", "node_modules"})
"""Folders that no search enters by itself."""


class Privacy:
    """It remembers what it has read, so make a new one for each call."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def reason(self, path: Path) -> str:
        """Why this path in the working folder is private, or nothing."""
        if self._is_secret(path):
            return "commonly holds secrets"
        return "is ignored by git" if self._ignored.covers(path) else ""

    def hides_below(self, start: Path) -> Callable[[Path], bool]:
        """For a walk, which has tested each entry's folder. A yes to `start` lifts that one reason."""
        hides_secrets, hides_ignored = not self._is_secret(start), not self._ignored.covers(start)
        return lambda path: (
            (hides_secrets and (_is_secret_name(path.name) or self._is_hard_link_to_secret(path)))
            or (hides_ignored and self._ignored.matches(path))
        )

    @cached_property
    def _ignored(self) -> IgnoreRules:
        return IgnoreRules(self._root)

    def _is_secret(self, path: Path) -> bool:
        return self._has_secret_name(path) or self._is_hard_link_to_secret(path)

    def _has_secret_name(self, path: Path) -> bool:
        return any(map(_is_secret_name, [self._root.name, *path.relative_to(self._root).parts]))

    def _is_hard_link_to_secret(self, path: Path) -> bool:
        return bool(identity := _shared_identity(path)) and identity in self._secret_identities

    @cached_property
    def _secret_identities(self) -> set[tuple[int, int] | None]:
        found = set()
        for folder, folders, names in os.walk(self._root):
            folders[:] = set(folders) - DEPENDENCIES
            found |= {_shared_identity(p) for name in names if self._has_secret_name(p := Path(folder, name))}
        return found


def _is_secret_name(name: str) -> bool:
    return bool(_SECRET.match(name := _BACKUP.sub("", folded(name)))) and not name.endswith(_SAMPLES)


def _shared_identity(path: Path) -> tuple[int, int] | None:
    """Of a file that has several names."""
    with suppress(OSError):
        if (status := path.stat()).st_nlink > 1 and path.is_file():
            return status.st_dev, status.st_ino
    return None


def folded(name: str) -> str:
    """As macOS and Windows compare names."""
    return name.casefold().rstrip(". ")
