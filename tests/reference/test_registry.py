import json
import os

import pytest

from aggroot_reference import discover

BUILT_IN = dict.fromkeys(
    ["coding", "explore", "plan", "code-reviewer", "risk-control", "verification"], "builtin"
)
posix = pytest.mark.skipif(os.name != "posix", reason="needs links")


@pytest.fixture
def put(tmp_path):
    def put(root, file, text="broken", **fields):
        path = tmp_path / root / ".aggroot" / "agents" / file
        path.parent.mkdir(parents=True, exist_ok=True)
        if fields:  # JSON is YAML too
            text = json.dumps(fields) if file.endswith(".json") else f"---\n{json.dumps(fields)}\n---\n"
        path.write_text(text, encoding="utf-8")
        return path

    return put


@pytest.fixture
def found(tmp_path):
    return lambda: discover(tmp_path / "project", tmp_path / "home")


def sources(registry):
    return {name: entry.source for name, entry in registry.agents.items()}


def without(*names):
    return {name: source for name, source in BUILT_IN.items() if name not in names}


def test_missing_folders_leave_the_built_in_agents(found):
    registry = found()
    assert (sources(registry), registry.default, registry.errors) == (BUILT_IN, "coding", [])


def test_agents_are_found_under_their_names_and_nothing_else_is_read(put, found):
    path = put("project", "one.md", name="审查员")
    put("home", "two.json", name="mine")
    for file in [".coding.md", "coding.MD", "coding.md.bak", "old/coding.md", "coding.md/a.md"]:
        put("project" if file != "coding.md/a.md" else "home", file)
    registry = found()
    assert sources(registry) == {"审查员": "project", "mine": "global", **BUILT_IN}
    assert (registry.agents["审查员"].path, registry.errors) == (path, [])


def test_a_higher_layer_hides_a_lower_one_whole(put, found):
    put("project", "a.md", name="coding")
    put("home", "b.md", name="coding", description="not inherited")
    registry = found()
    assert registry.agents["coding"].agent.description is None
    assert [entry.source for entry in registry.hidden] == ["global", "builtin"]


def test_the_home_folder_can_be_the_project(put, tmp_path):
    put("home", "a.md", name="a")
    put("home", "bad.md")
    registry = discover(tmp_path / "home", tmp_path / "home")
    assert (registry.agents["a"].source, len(registry.errors), registry.hidden) == ("project", 1, [])


def test_a_bad_file_withholds_its_stem_and_its_name_from_the_layers_below(put, found):
    bad = put("project", "coding.md", name="plan", tols="Read")
    put("home", "a.md", name="plan")
    registry = found()
    assert (sources(registry), registry.default) == (without("coding", "plan"), None)
    assert {name: file.path for name, file in registry.withheld.items()} == {"coding": bad, "plan": bad}
    assert "`tols`" in registry.errors[0].message


def test_a_bad_file_withholds_nothing_in_its_own_layer_or_above(put, found):
    put("project", "a.md", name="above")
    put("home", "b.md", name="beside")
    bad = [put("home", "above.md"), put("home", "beside.json")]
    registry = found()
    assert sources(registry) == {"above": "project", "beside": "global", **BUILT_IN}
    assert ([file.path for file in registry.errors], registry.withheld) == (bad, {})


def test_files_that_share_a_name_are_all_reported_and_withhold_only_that_name(put, found):
    paths = [put("project", file, name="plan") for file in ["a.json", "b.md", "coding.md"]]
    registry = found()
    assert sources(registry) == without("plan")
    assert [file.path for file in registry.errors] == paths
    assert registry.errors[0].message == "the name `plan` is also used by b.md"


@posix
def test_links_are_followed_and_a_dangling_one_is_a_bad_file(put, found):
    folder = put("project", "notes.txt").parent
    (folder / "link.md").symlink_to(put("elsewhere", "a.md", name="linked"))
    (folder / "plan.md").symlink_to("nowhere")
    (folder / "circle.md").symlink_to("circle.md")
    registry = found()
    assert sources(registry) == {"linked": "project", **without("plan")}
    assert [file.path for file in registry.errors] == [folder / "circle.md", folder / "plan.md"]


@posix
def test_a_folder_that_cannot_be_listed_is_reported(tmp_path, found):
    folder = tmp_path / "project" / ".aggroot" / "agents"
    folder.parent.mkdir(parents=True)
    folder.symlink_to("agents")
    assert [file.path for file in found().errors] == [folder]


def test_nothing_survives_from_an_earlier_discovery(put, found):
    path = put("project", "coding.md")
    found().agents.clear()
    path.unlink()
    assert sources(found()) == BUILT_IN
