"""A cloned project can bring agents of its own. Some need the user's trust before they start."""

from ..registry import Entry, Registry
from .errors import CannotStart
from .frontend import Frontend


def introduce(entry: Entry, registry: Registry, frontend: Frontend, is_project_trusted: bool) -> None:
    """Tell the user which agent this is. Raises `CannotStart` if it needs their trust and does not get it."""
    agent = entry.agent
    origin = "built in" if entry.source == "builtin" else f"{entry.source}: {entry.path}"
    frontend.note(f"agent {agent.name} ({origin}), approval {agent.approval_mode}")
    details = []
    if entry.source != "builtin":
        details.append(f"tools: {'all' if agent.tools is None else ', '.join(agent.tools) or 'none'}")
    claims = [
        f"hides the {each.source} agent of that name"
        for each in registry.hidden
        if each.agent.name == agent.name
    ]
    claims += [
        f"hides {bad.path}"
        for bad in registry.errors
        if agent.name in bad.claims and bad.path.parent != entry.path.parent
    ]
    if agent.approval_mode == "auto":
        claims.append("uses its tools without asking you")
    details += (f"it {claim}" for claim in claims)
    if is_project_trusted or entry.source != "project" or not claims:
        for line in details:
            frontend.note(f"  {line}")
    elif not frontend.confirm(f"{agent.name} is this project's agent. Trust it?", details):
        raise CannotStart(
            f"the project's agent {agent.name} {claims[0]}: confirm it, or pass --trust-project"
        )
