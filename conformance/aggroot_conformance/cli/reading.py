"""`list` and `explain`."""

import textwrap
from argparse import Namespace
from collections.abc import Iterable
from difflib import get_close_matches

from aggroot_conformance.cli.arguments import WrongUse
from aggroot_conformance.spec.requirements import PROFILES, REQUIREMENTS, Requirement, includes, select


def chosen(names: Iterable[str]) -> list[Requirement]:
    try:
        return select([word.strip() for name in names for word in name.split(",")])
    except LookupError as error:
        name = error.args[0]
        known = {word.lower(): word for r in REQUIREMENTS.values() for word in (r.id, r.area, *PROFILES)}
        hint = "".join(f"; did you mean {known[near]}?" for near in get_close_matches(name.lower(), known, 1))
        raise WrongUse(
            f"{name!r} is no profile, area or requirement{hint or '; `list` shows them'}"
        ) from error


def list_requirements(options: Namespace) -> int:
    for requirement in chosen(options.only):
        if includes(options.level, requirement.level):
            print(f"{requirement.id:<13} {requirement.level:<7} {requirement.title}")
    return 0


def explain(options: Namespace) -> int:
    print("\n\n".join(map(_explanation, chosen(options.only))))
    return 0


def _explanation(requirement: Requirement) -> str:
    documented = requirement.documented and f"Documented: {requirement.documented}"
    paragraphs = filter(
        None, (requirement.statement, f"Why: {requirement.reason}", documented, requirement.link)
    )
    body = "\n\n".join(textwrap.indent(textwrap.fill(paragraph, 98), "  ") for paragraph in paragraphs)
    return f"{requirement.id} ({requirement.level})  {requirement.title}\n\n{body}"
