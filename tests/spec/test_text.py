"""The specification is consistent with itself, and the suite reads all of it."""

import re
from itertools import groupby

import pytest

from aggroot_conformance.spec.requirements import CHAPTERS, PROFILES, REQUIREMENTS
from tests.fixtures.support import ROOT
from tests.spec.support import PAGES, SPEC

AREAS = {"protocol", *(area for areas in PROFILES.values() for area in areas)}
ID = re.compile(rf"\b(?:{'|'.join(sorted(AREAS)).upper()})-[0-9]+\b")


def prose(path):
    return re.sub(r"^```.*?^```$", "", path.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors(path):
    headings = re.findall(r"^#+ (.+)", prose(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_heading_of_a_requirement_is_parsed_once():
    assert set(CHAPTERS) == PAGES.keys() - {"README.md"}
    headings = [each for name in CHAPTERS for each in re.findall(r"^### (.*)", PAGES[name], re.MULTILINE)]
    assert headings == list(REQUIREMENTS)


def test_the_ids_of_each_area_are_consecutive():
    areas = {area: [r.id for r in group] for area, group in groupby(REQUIREMENTS.values(), lambda r: r.area)}
    assert areas.keys() == AREAS
    for area, ids in areas.items():
        assert ids == [f"{area.upper()}-{number}" for number in range(1, len(ids) + 1)]


def test_exactly_the_core_requirements_rest_on_a_documented_fact():
    assert [r.id for r in REQUIREMENTS.values() if bool(r.documented) != (r.level == "core")] == []


def test_no_part_of_a_requirement_runs_into_the_next():
    for each in REQUIREMENTS.values():
        assert not re.search(r"###|\*Why:|\*Documented:", each.statement + each.reason + each.documented)


def test_the_link_of_each_requirement_resolves():
    found = {f"spec/{name}#{anchor}" for name in CHAPTERS for anchor in anchors(SPEC / name)}
    assert {each.link for each in REQUIREMENTS.values()} <= found


@pytest.mark.parametrize("page", [*(f"spec/{name}" for name in PAGES), "fixtures/README.md"])
def test_links_and_anchors_resolve(page):
    for target, anchor in re.findall(r"\]\((?!https://)([^)#]*)#?([^)]*)\)", prose(ROOT / page)):
        path = (ROOT / page).parent / target if target else ROOT / page
        assert path.exists()
        assert not anchor or anchor in anchors(path)


def test_every_id_that_is_mentioned_exists():
    texts = (path.read_text(encoding="utf-8") for path in (*SPEC.rglob("*.md"), *SPEC.rglob("*.json")))
    assert {each for text in texts for each in ID.findall(text)} == REQUIREMENTS.keys()
