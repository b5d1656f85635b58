from msgspec.structs import replace
from rich.cells import cell_len

from aggroot_conformance.report import compare
from aggroot_conformance.spec.requirements import REQUIREMENTS
from tests.report.parsers import tables
from tests.report.samples import CLEAN, MIXED, UNASKED, report, saying

LOOPS = report(name="助手", only=["loops"], failed={"LOOPS-2": UNASKED})


def test_certificates_come_first():
    certificates, _ = tables(compare.render([MIXED, replace(LOOPS, complete=False)], every=False))
    assert [row[:5] for row in certificates] == [
        ["implementation", "version", "loader", "registry", "runtime"],
        ["demo", "1.2.0", "core", "strict", "not certified"],
        ["助手", "1.2.0", "not run", "not run", "not certified"],
    ]
    assert certificates[2][5].endswith("1 failed (interrupted)")


def test_a_row_needs_someone_who_did_not_pass():
    _, matrix = tables(compare.render([LOOPS, MIXED], every=False))
    assert [row[:-1] for row in matrix] == [
        ["requirement", "level", "助手", "demo"],
        ["MARKDOWN-6", "strict", "-", "FAIL"],
        ["APPROVAL-1", "core", "-", "FAIL"],
        ["APPROVAL-4", "core", "-", "FAIL"],
        ["LOOPS-1", "core", "pass", "untested"],
        ["LOOPS-2", "core", "FAIL", "untested"],
        ["LOOPS-3", "core", "pass", "untested"],
        ["LOOPS-7", "strict", "pass", "untested"],
    ]


def test_every_row_follows_the_specification_and_unknown_ids_come_last():
    _, matrix = tables(compare.render([saying("X-1"), LOOPS, CLEAN], every=True))
    assert [row[0] for row in matrix[1:]] == [*REQUIREMENTS, "X-1", "X-12", "X-13"]


def test_reports_with_one_name_are_numbered():
    certificates, matrix = tables(compare.render([CLEAN, MIXED], every=False))
    assert [row[0] for row in certificates[1:]] == matrix[0][2:4] == ["demo (1)", "demo (2)"]


def test_without_failures_there_is_no_empty_table():
    assert compare.render([CLEAN], every=False).endswith("|\n\nNo requirement failed or went untested.\n")


def test_columns_line_up_in_a_terminal():
    for table in compare.render([LOOPS, MIXED], every=False).split("\n\n")[:2]:
        assert len({tuple(map(cell_len, line.split("|"))) for line in table.splitlines()}) == 1
