import os
from pathlib import Path

import pytest

from aggroot_reference.live.toolbox import MAX_OUTPUT
from aggroot_reference.live.workspace import MAX_FILE_BYTES
from aggroot_reference.ports import Failure
from tests.live.support import create, posix_only

PATH_TOOLS = {
    "Read": {},
    "Write": {"content": "changed"},
    "Edit": {"old_string": "secret", "new_string": "changed"},
    "Glob": {"pattern": "*"},
    "Grep": {"pattern": "secret"},
    "DirectoryTree": {},
}


@pytest.fixture
def outside(project):
    """A sibling whose name begins with the project's, and links that lead to it."""
    outside = project.with_name(f"{project.name}-other")
    create(outside, {"secret.txt": "secret"})
    (project / "folder-link").symlink_to(outside)
    (project / "file-link").symlink_to(outside / "secret.txt")
    (project / "dangling").symlink_to(outside / "new.txt")
    (project / "loop").symlink_to("loop")
    yield outside
    assert {path.name: path.read_text() for path in outside.iterdir()} == {"secret.txt": "secret"}


@posix_only
@pytest.mark.parametrize("tool", PATH_TOOLS)
def test_no_path_leads_out_of_the_folder(use, outside, tool):
    paths = [
        "..",
        f"../{outside.name}/secret.txt",
        str(outside / "secret.txt"),
        "file-link",
        "dangling",
        "~/x",
    ]
    paths += ["folder-link", "folder-link/new/file", "absent/../file-link", "loop/../folder-link/secret.txt"]
    for path in paths:
        with pytest.raises(Failure, match="outside the working folder"):
            use(tool, path=path, **PATH_TOOLS[tool])


@posix_only
def test_searches_do_not_follow_links_out_or_round_in_circles(use, project, outside):
    create(project, {"own.txt": "no secret"})
    (project / "again").symlink_to(project)
    (project / "alias").symlink_to("own.txt")
    (project / "sly").symlink_to("loop/../file-link")
    assert use("Glob", pattern="**") == "alias\nown.txt"
    assert use("Glob", pattern="folder-link/*") == "[nothing found]"
    assert use("Grep", pattern="secret") == "alias:1:no secret\nown.txt:1:no secret"
    assert use("DirectoryTree") == "again/\nalias\nown.txt"


@pytest.mark.parametrize("pattern", ["../*", "a/../../*", "/*"])
def test_a_pattern_cannot_climb(use, pattern):
    with pytest.raises(Failure, match="relative"):
        use("Glob", pattern=pattern)
    with pytest.raises(Failure, match="relative"):
        use("Grep", pattern="x", glob=pattern)


@pytest.mark.parametrize(
    "path",
    [
        ".aggroot/agents/coding.md",
        ".AggRoot/agents/a.json",
        "sub/.aggroot/agents/a.md",
        ".git/hooks/x",
        ".git",
        ".mcp.json",
    ],
)
def test_agent_and_git_configuration_cannot_be_written(use, project, path):
    with pytest.raises(Failure, match="only the user may change"):
        use("Write", path=path, content="x")
    assert not list(project.iterdir())


@posix_only
def test_nor_through_a_link(use, project):
    create(project, {".aggroot/agents/a.md": "safe_only"})
    (project / "notes").symlink_to(".aggroot/agents")
    with pytest.raises(Failure, match="only the user may change"):
        use("Edit", path="notes/a.md", old_string="safe_only", new_string="auto")
    assert use("Read", path="notes/a.md") == "1\tsafe_only"


def test_read_numbers_lines_and_pages(use, project):
    create(project, {"a": "\ufeff一\r\ntwo\fstill two\r\nthree", "empty": ""})
    assert use("Read", path=str(project / "a")) == "1\t一\n2\ttwo\fstill two\n3\tthree"
    assert use("Read", path="a", limit=1) == "1\t一\n[3 lines in all; go on with offset 2]"
    assert use("Read", path="a", offset=3) == "3\tthree"
    assert use("Read", path="empty") == "[empty has 0 lines]"


def test_output_is_bounded_and_says_so(use, project):
    create(
        project,
        {"many": ("x" * 400 + "\n") * 1000, "wide": "y" * 100_000, "both": "z" * 50_000 + "\n" + "z" * 200},
    )
    for output, notice in [
        (use("Read", path="many"), "go on with offset 75]"),
        (use("Read", path="wide"), "characters left out]"),
        (use("Read", path="both"), "go on with offset 2]"),
        (use("Grep", pattern="x"), "narrow the search]"),
        (use("Grep", pattern="y"), "[...]"),
    ]:
        assert len(output) < MAX_OUTPUT + 100
        assert output.endswith(notice)


@posix_only
def test_what_is_not_a_text_file_is_refused_by_name_and_counted_by_grep(use, project):
    create(project, {"gbk": "中文".encode("gbk"), "binary": b"a\0", "huge": ""})
    os.truncate(project / "huge", MAX_FILE_BYTES + 1)
    os.mkfifo(project / "fifo")
    for name, cause in {
        "gbk": "not UTF-8",
        "binary": "not UTF-8",
        "huge": "10 MiB",
        "fifo": "regular",
    }.items():
        for tool in ["Read", "Edit", "Grep"]:
            with pytest.raises(Failure, match=f"{name} is .*{cause}"):
                use(tool, path=name, **PATH_TOOLS[tool])
    with pytest.raises(Failure, match="regular"):
        use("Write", path="fifo", content="")
    assert use("Grep", pattern="a").endswith("text: 4]")


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        ("a\r\nb\r\nc", "a\nb", "x\ny\nz", "x\r\ny\r\nz\r\nc"),
        ("a\r\nb\r\n", "\nb", "\r\nx", "a\r\nx\r\n"),
        ("a\nb\r\nc\nd\n", "c", "x\ny", "a\nb\r\nx\ny\nd\n"),
        ("a\r\nb\r\nc\nd\ne\n", "a\nb", "x\ny", "x\r\ny\r\nc\nd\ne\n"),
        ("a\r\nb\r\nc\nd\r\n", "b\nc\nd", "new\nb\nc\nD", "a\r\nnew\r\nb\r\nc\nD\r\n"),
        ("\ufeff(a.*)", "(a.*)", r"\1\n", "\ufeff\\1\\n"),
    ],
)
def test_edit_changes_only_what_it_is_told_to(use, project, before, old, new, after):
    create(project, {"f": before})
    use("Edit", path="f", old_string=old, new_string=new)
    assert (project / "f").read_bytes() == after.encode()


def test_edit_needs_exactly_one_place_unless_told_otherwise(use, project):
    create(project, {"f": "aaa"})
    for old, cause in [("b", "does not occur"), ("a", "more than once"), ("aa", "more than once")]:
        with pytest.raises(Failure, match=cause):
            use("Edit", path="f", old_string=old, new_string="x")
    assert use("Edit", path="f", old_string="a", new_string="x", replace_all=True).endswith("3.")
    with pytest.raises(Failure, match="grow beyond"):
        use("Edit", path="f", old_string="x", new_string="y" * (MAX_FILE_BYTES // 2), replace_all=True)
    assert (project / "f").read_text() == "xxx"


def test_write_creates_folders_and_keeps_the_form_of_an_existing_file(use, project):
    create(project, {"old": "\ufeffa\r\n"})
    for name in ["old", "new/file"]:
        use("Write", path=name, content="一\nb\n")
    assert (project / "old").read_bytes() == "\ufeff一\r\nb\r\n".encode()
    assert (project / "new/file").read_bytes() == "一\nb\n".encode()


def test_a_write_that_changes_nothing_says_so(use, project):
    create(project, {"f": "a\r\nb\r\n"})
    assert use("Write", path="f", content="a\nb\n").startswith("Nothing changed")
    assert use("Edit", path="f", old_string="\r\n", new_string="\n", replace_all=True).startswith(
        "Nothing changed"
    )


def test_write_keeps_the_end_of_each_line_that_stays(use, project):
    create(project, {"f": "a\r\nb\r\nc\nd\ne\n"})
    use("Write", path="f", content="new\na\nB\nc\ne\n")
    assert (project / "f").read_bytes() == b"new\na\r\nB\r\nc\ne\n"


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-16-le", "cp1252"])
def test_write_does_not_change_an_encoding(use, project, encoding):
    create(project, {"f": (before := "é é\n".encode(encoding))})
    with pytest.raises(Failure, match="f is not UTF-8 text, so Write would not keep"):
        use("Write", path="f", content="é\n")
    assert (project / "f").read_bytes() == before


@pytest.mark.parametrize("tool", ["Write", "Edit"])
def test_a_hard_link_is_not_split(use, project, tool):
    create(project, {"a": "secret"})
    (project / "b").hardlink_to(project / "a")
    with pytest.raises(Failure, match="b is a hard link"):
        use(tool, path="b", **PATH_TOOLS[tool])
    assert (project / "b").samefile(project / "a")
    assert (project / "a").read_text() == "secret"


def test_extended_attributes_survive_a_write_and_the_time_does_not(use, project):
    create(project, {"f": "a"})
    os.utime(project / "f", (1, 1))
    try:
        os.setxattr(project / "f", "user.tag", b"red")
    except (AttributeError, OSError):
        pytest.skip("this system has no extended attributes")
    use("Write", path="f", content="b")
    assert os.getxattr(project / "f", "user.tag") == b"red"
    assert (project / "f").stat().st_mtime > 1


@posix_only
def test_modes_and_links_survive_a_write(use, project):
    create(project, {"script": "a", "frozen": "a"})
    (project / "script").chmod(0o750)
    (project / "frozen").chmod(0o444)
    (project / "link").symlink_to("script")
    use("Edit", path="link", old_string="a", new_string="b")
    assert (project / "link").is_symlink()
    assert ((project / "script").read_text(), (project / "script").stat().st_mode & 0o777) == ("b", 0o750)
    with pytest.raises(Failure, match="read-only"):
        use("Write", path="frozen", content="b")
    use("Write", path="new", content="")
    (project / "plain").touch()
    assert (project / "new").stat().st_mode == (project / "plain").stat().st_mode


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(use, project, monkeypatch):
    def full_disk(_):
        raise OSError("no space left")

    create(project, {"f": "old"})
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(Failure, match="no space left"):
        use("Write", path="f", content="new")
    assert {path.name: path.read_text() for path in project.iterdir()} == {"f": "old"}


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("*.py", "a.py"),
        ("./**/*.py", "a.py src/b.py src/deep/c.py"),
        ("src/*.{py,ts}", "src/b.py src/b.ts"),
        ("src/**", "src/b.py src/b.ts src/deep/c.py"),
        ("**/[!ab].p?", "src/deep/c.py"),
        ("中+#(1)-[*", "中+#(1)-[.txt"),
    ],
)
def test_glob(use, project, pattern, found):
    names = ["a.py", "src/b.py", "src/b.ts", "src/deep/c.py", "node_modules/d.py", "中+#(1)-[.txt"]
    create(project, dict.fromkeys(names, ""))
    assert use("Glob", pattern=pattern).split("\n") == found.split()


def test_grep_and_tree(use, project):
    create(project, {"a.py": "x\r\nTodo\r\n", "src/b.py": "todo", "src/deep/c.md": "todo", ".git/d": "todo"})
    assert use("Grep", pattern="(?i)^todo$", glob="*.py") == "a.py:2:Todo\nsrc/b.py:1:todo"
    assert use("Grep", pattern="todo", path="src/deep") == "src/deep/c.md:1:todo"
    assert use("DirectoryTree", depth=2) == "a.py\nsrc/\n  b.py\n  deep/"
    with pytest.raises(Failure, match=r"(?s)^bad pattern: regex parse error.*unclosed group"):
        use("Grep", pattern="(")
    with pytest.raises(Failure, match="FileNotFoundError"):
        use("Glob", pattern="*", path="absent")


def test_patterns_that_make_a_backtracking_engine_hang_just_finish(use, project):
    create(project, {"a" * 100: "a" * 5000 + "!"})
    assert use("Grep", pattern="(a+)+$") == "[nothing found]"
    assert use("Glob", pattern="*a" * 30 + "b") == "[nothing found]"
    with pytest.raises(Failure, match="size limit"):
        use("Grep", pattern="((a{999}){999}){999}")


def test_a_file_name_that_is_not_utf8_does_not_stop_a_search(use):
    try:
        Path(os.fsdecode(b"caf\xe9.txt")).write_text("x")
    except (OSError, UnicodeError):
        pytest.skip("this file system has no such names")
    assert use("Grep", pattern="x").endswith(".txt:1:x")
