"""Untrusted text made safe to show, and a counterexample as plain lines."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from aggroot_conformance.engine.result import Counterexample, Step

# Fillers, variation selectors and the blank Braille cell draw nothing, yet Python calls them printable.
_BLANK = re.compile(
    r"[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)
_CI_COMMAND = re.compile(r"^( *):(?=:)|(##(?:vso)?)\[", re.MULTILINE | re.IGNORECASE)


class Line(NamedTuple):
    text: str
    remark: str = ""
    """What is wrong here. It follows the text, and a view may highlight it."""


def printable(text: str) -> str:
    """The text on one line, with each control, bidi or otherwise invisible character as an escape."""
    return "".join(
        char if char.isprintable() and not _BLANK.match(char) else char.encode("unicode_escape").decode()
        for char in text
    )


def without_ci_commands(output: str) -> str:
    """Defuse printable lines that a CI runner would obey: a leading `::`, or `##[` anywhere."""
    return _CI_COMMAND.sub(lambda found: rf"{found[2]}\x5b" if found[2] else rf"{found[1]}\x3a", output)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def caveats(example: Counterexample) -> Iterator[str]:
    """What someone who wants to see the failure again must know."""
    if example.before:
        yield f"it fails only after {counted(len(example.before), 'earlier case')} in the same process"
    if example.flaky:
        yield "flaky: it failed once, and not when it was tried again"


def stderr_tail(example: Counterexample) -> str:
    return example.stderr.replace("\r\n", "\n").rstrip()


def lines(example: Counterexample) -> list[Line]:
    """The timeline in columns, then the rest of the counterexample. Every line is printable."""
    found = list(_timeline(example.timeline))
    if not any(step.note for step in example.timeline):
        found.append(Line("problem: ", printable(example.message)))
    found += map(Line, caveats(example))
    if tail := stderr_tail(example):
        found += _block("stderr  ", tail)
    return found


def as_text(example: Counterexample) -> str:
    return "\n".join(line.text + line.remark for line in lines(example))


def _timeline(steps: Sequence[Step]) -> Iterator[Line]:
    digits = max((len(str(step.number)) for step in steps), default=0)
    heads = [(f"{step.number:>{digits}}  " if step.number else "") + printable(step.label) for step in steps]
    widths = {True: 0, False: 0}  # events line up with events, and the set-up with the set-up
    for step, head in zip(steps, heads, strict=True):
        widths[bool(step.number)] = max(widths[bool(step.number)], len(head) + 2)
    for step, head in zip(steps, heads, strict=True):
        width = widths[bool(step.number)]
        block = _block(head.ljust(width), step.text)
        remark = f"<- {printable(step.note)}"
        if not step.note:
            yield from block
        elif len(block) == 1:
            yield Line(block[0].text + "   ", remark)
        else:
            yield from (*block, Line(" " * width, remark))


def _block(head: str, text: str) -> list[Line]:
    """Several lines get a margin, which shows their indentation and keeps them from posing as steps."""
    first, *rest = map(printable, text.split("\n"))
    if not rest:
        return [Line(head + first)]
    indent = " " * len(head)
    return [Line(f"{head}| {first}"), *(Line(f"{indent}| {line}") for line in rest)]
