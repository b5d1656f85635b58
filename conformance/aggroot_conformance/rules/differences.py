"""How a loaded agent differs from the one that its file means."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from aggroot_conformance.spec.agents import with_defaults
from aggroot_conformance.spec.values import Json, fingerprint, shown

Path = tuple[str | int, ...]
_ABSENT: Any = object()


class Difference(NamedTuple):
    path: Path
    wanted: Any
    got: Any
    at_core: bool
    """The file states this value, and core sees the difference too."""

    def __str__(self) -> str:
        wanted, got = ("absent" if value is _ABSENT else shown(value) for value in (self.wanted, self.got))
        return f"{'.'.join(map(str, self.path))} is {got}, and should be {wanted}"


def differences(stated: Json, got: Json, *, has_body: bool) -> list[Difference]:
    wanted = with_defaults(stated)
    if fingerprint(wanted) == fingerprint(got):
        return []
    found = []
    for path, one, other in _unequal((), wanted, got):
        only_edges = has_body and path == ("identity",) and _trimmed(one) == _trimmed(other)
        found.append(Difference(path, one, other, _states(stated, path) and not only_edges))
    return found


def _states(stated: Any, path: Path) -> bool:
    for step in path:
        if isinstance(stated, dict) and step not in stated:
            return False
        stated = stated[step]
    return bool(stated != {})


def _trimmed(text: Any) -> Any:
    return text.strip() if isinstance(text, str) else text


def _unequal(path: Path, wanted: Any, got: Any) -> Iterator[tuple[Path, Any, Any]]:
    if isinstance(wanted, dict) and (isinstance(got, dict) or (wanted and got in (_ABSENT, None))):
        members = got if isinstance(got, dict) else {}
        for key in wanted | members:
            yield from _unequal((*path, key), wanted.get(key, _ABSENT), members.get(key, _ABSENT))
    elif isinstance(wanted, list) and isinstance(got, list) and len(wanted) == len(got):
        for index, pair in enumerate(zip(wanted, got, strict=True)):
            yield from _unequal((*path, index), *pair)
    elif wanted is _ABSENT or got is _ABSENT or fingerprint(wanted) != fingerprint(got):
        yield path, wanted, got
