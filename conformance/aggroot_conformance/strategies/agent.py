"""Agents that are valid at core, with awkward text."""

from collections.abc import Sequence
from operator import or_

from hypothesis import strategies as st

from aggroot_conformance.cases import agents as parts
from aggroot_conformance.spec.agents import CORE_RANGES, EXAMPLE_PARTS, MODES, POLICIES, RISKS
from aggroot_conformance.spec.files import Syntax
from aggroot_conformance.spec.values import Json
from aggroot_conformance.strategies.sampling import pool, weighted

_SCRIPTS = (range(0x21, 0x7F), range(0xA1, 0x180), range(0x4E00, 0x4F00), range(0x1F600, 0x1F650))
# Hypothesis also draws strings of up to 20 characters from imported code, which would change a seed's cases.
_FREE = st.text([chr(code) for script in _SCRIPTS for code in script], min_size=21, max_size=24)
_WORDS = pool(("plain", *parts.AWKWARD))
_PHRASES = st.builds(str.format, pool(("{} {}", " {}", "{} ", "{}\n", "{} {}\n")), _WORDS, _WORDS)
_LINES = pool(line + "\n" * ends for line in (*parts.LINES * 6, *parts.AWKWARD) for ends in (1, 1, 2, 4))
PROSE = st.lists(_LINES, min_size=2, max_size=4).map(lambda lines: "".join(lines).strip())
_TEXTS = weighted((12, _WORDS), (4, _PHRASES), (3, PROSE), (1, _FREE))
_NUMBERS = (1, 2, 3, 7, 50, 99, 100, 101, 255, 256, 1000, 32_768, 60_000, 65_536, 99_999, 100_000, 86_400_000)
_INTEGERS = {name: pool(n for n in _NUMBERS if n in allowed) for name, allowed in CORE_RANGES.items()}
_NAMES = ("a", "helper", "doc-writer")  # few, so that an implementation that remembers them meets one again


def texts() -> st.SearchStrategy[str]:
    """Text that is not blank, and often looks like syntax."""
    return _TEXTS


def loop_settings(*, texts: st.SearchStrategy[str] = _TEXTS) -> st.SearchStrategy[Json]:
    """An agent's `loop`. Core has the threshold and the history stated together or not at all."""
    alone: Json = {name: _INTEGERS[name] for name in ("max_iterations", "loopTimeWindowMs")}
    alone |= {"on_error": pool(POLICIES), "hooks": st.lists(texts, max_size=3)}
    sizes = st.lists(_INTEGERS["loopThreshold"], min_size=2, max_size=2, unique=True)
    together = sizes.map(lambda pair: {"loopThreshold": min(pair), "maxCallHistory": max(pair)})
    return st.builds(or_, st.fixed_dictionaries({}, optional=alone), st.just({}) | together)


def agents(
    *,
    syntax: Syntax = "json",
    fields: Sequence[str] = tuple(parts.SAMPLE),
    texts: st.SearchStrategy[str] = _TEXTS,
    max_items: int = 3,
) -> st.SearchStrategy[Json]:
    """A canonical agent without its defaults: a name, and up to six of the fields that the syntax has."""
    memory: Json = dict.fromkeys(("sensorySize", "shortTermSize"), _INTEGERS["maxCallHistory"])
    values: Json = dict.fromkeys(parts.SAMPLE, st.lists(texts, max_size=max_items)) | {
        # In JSON, odd names have a requirement of their own.
        "name": pool((*_NAMES * 25, *parts.ODD_NAMES) if syntax == "md" else _NAMES),
        "version": st.builds("{}.{}.{}".format, *[pool((0, 1, 10, 2027))] * 3),
        "description": texts,
        "agent_type": pool(("task_oriented", "conversational")),
        "approval_mode": pool(MODES),
        "tools": st.lists(pool(RISKS), max_size=6, unique=True),
        "loop": loop_settings(texts=texts),
        "identity": texts.map(parts.as_body) if syntax == "md" else texts,
        "memory": st.fixed_dictionaries({}, optional=memory | {"enableVectorSearch": st.booleans()}),
        "preferredModel": texts,
    }
    for field, keys in EXAMPLE_PARTS.items():
        values[field] = st.lists(st.fixed_dictionaries(dict.fromkeys(keys, texts)), max_size=max_items)
    allowed = [field for field in parts.FIELDS[syntax] if field in ("name", *fields)]
    some_fields = st.lists(st.sampled_from(allowed), max_size=6, unique=True)

    @st.composite
    def stated(draw: st.DrawFn) -> Json:
        chosen = draw(some_fields)
        return {field: draw(values[field]) for field in (chosen if "name" in chosen else ("name", *chosen))}

    return stated()
