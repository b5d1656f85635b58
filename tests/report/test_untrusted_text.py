"""Whatever a report says, each view has the structure that it has for a plain word, and shows the text."""

import json
import re
from xml.etree.ElementTree import fromstring

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from aggroot_conformance.report import badge, compare, gfm, html, junit, markdown, terminal
from aggroot_conformance.report.text import printable, without_ci_commands
from tests.report.parsers import Page, as_html, tables
from tests.report.samples import saying

PIECES = [
    *"`|\\*_~#<>&\"'[]()!$:@-+=. a1\r\t\0\x1b\x7f\x85\x9b\u2028\u202e\u200b\ufffe\ud800助",
    *("```", "~~~", "    ", "1. ", "&amp;", "]]>", "<!--", "</details>", "</title>", "<script>x</script>"),
    *('" onload="x', "{{ 7 * 7 }}", "![a](b)", "www.example.org", "https://example.org", "a@example.org"),
    *(":smile:", "\x1b[2J", "::error::", "##[error]", "##vso[task.complete]"),
]
PLAIN = saying("word")


def texts(*more):
    pieces = st.lists(st.sampled_from([*PIECES, *more]) | st.characters(), min_size=1, max_size=6)
    return pieces.map("".join).filter(str.strip)


def for_any(strategy, examples=150):
    seeded = settings(derandomize=True, database=None, deadline=None, max_examples=examples)
    return lambda test: seeded(given(strategy)(test))


def as_logged(text):
    return " ".join(without_ci_commands(printable(text)).split())


def structure(page):
    return [tag for tag in page.markup if tag[0] not in ("code", "/code")]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('é 助手 🙂 "a\\b"', 'é 助手 🙂 "a\\b"'),
        ("a\r\nb\t", r"a\r\nb\t"),
        ("\x1b[2J\x9b\x7f\0", r"\x1b[2J\x9b\x7f\x00"),
        ("\u202e\u2066\u200b\ufeff\u2028", r"\u202e\u2066\u200b\ufeff\u2028"),
        ("\xa0\u3000\u3164\ufe0f\u2800", r"\xa0\u3000\u3164\ufe0f\u2800"),
        ("\ud800\uffff\U000e0041\U000e0100", r"\ud800\uffff\U000e0041\U000e0100"),
    ],
)
def test_only_invisible_characters_become_escapes(text, shown):
    assert printable(text) == shown


@for_any(texts("\n"))
@example("::error::a\n  ::stop-commands::b ##[error]")
def test_what_goes_to_a_log_has_no_control_characters_or_ci_commands(text):
    report = saying(text)
    coloured = terminal.render(report, replay=str, colour=True)
    for output in (
        terminal.render(report, replay=str, colour=False),
        re.sub(r"\x1b\[[0-9;]+m", "", coloured),
        terminal.counterexample(text, report.requirements[0].counterexample, colour=False),
        markdown.render(report),
        compare.render([report], every=True),
    ):
        for line in output.split("\n"):
            assert line.isprintable()
            assert not line.lstrip().startswith("::")
            assert "##[" not in line
            assert "##vso[" not in line
    plain = terminal.render(PLAIN, replay=str, colour=True)
    assert coloured.count("\x1b") == plain.count("\x1b")


@for_any(texts("\n"))
def test_junit(text):
    root = fromstring(junit.render(saying(text)).encode())
    assert [node.tag for node in root.iter()] == [node.tag for node in fromstring(junit.render(PLAIN)).iter()]
    assert root.find(".//failure").get("message") == printable(text)
    assert f"<- {printable(text)}" in root.find(".//failure").text


@for_any(texts(), examples=40)
@example("".join(PIECES))
def test_html(text):
    source = html.render(saying(text))
    page = Page(source)
    assert page.markup == Page(html.render(PLAIN)).markup
    assert {("li", printable(text)), ("code", printable(text))} <= set(page.pieces)
    assert source.replace("\n", "").isprintable()


@for_any(texts("\n"))
def test_markdown(text):
    page = Page(as_html(markdown.render(saying(text))))
    assert structure(page) == structure(Page(as_html(markdown.render(PLAIN))))
    assert f"Note: {as_logged(text)}\n" in page.text


@for_any(texts("\n"))
def test_compare(text):
    certificates, matrix = tables(compare.render([saying(text)], every=True))
    assert matrix[1] == [as_logged(text), "core", "FAIL", as_logged(text)]
    assert (len(certificates), len(matrix)) == (2, 4)


@for_any(texts("\n"), examples=500)
def test_inline_text_is_one_paragraph_of_that_text(text):
    page = Page(as_html(gfm.inline(text)))
    assert structure(page) == [("p",), ("/p",)]
    assert page.text == as_logged(text) + "\n"


@pytest.mark.parametrize(
    "word", ["www.example.org", "www.1", "https://x", "a@b.org", "@a", "#1", ":smile:", "$a$"]
)
def test_what_github_would_link_or_replace_is_code(word):
    assert gfm.inline(f"see {word} here") == f"see `{word}` here"


@for_any(texts("\n"))
def test_badge(text):
    assert json.loads(badge.render(saying(text)).encode())["message"] == f"{printable(text)} core"
