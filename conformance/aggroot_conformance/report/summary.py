"""What every view says about a report, worded once. Text taken from the report comes back printable."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, get_args

from aggroot_conformance.engine.result import Outcome, Report, Status
from aggroot_conformance.report.text import counted, printable
from aggroot_conformance.spec.requirements import PROFILES, REQUIREMENTS, VERSION, Level, select

_LONGEST_NAME = 100


class ProfileVerdict(NamedTuple):
    profile: str
    level: Level | None
    ran: bool
    counts: str
    obstacles: str
    """What stands between the profile and the next level."""

    @property
    def word(self) -> str:
        return self.level or ("not certified" if self.ran else "not run")


def verdicts(report: Report) -> list[ProfileVerdict]:
    """One for each profile. The level is the report's own: a view explains it, and never works it out."""
    return [_verdict(report, profile) for profile in {**PROFILES, **report.certified}]


def _verdict(report: Report, profile: str) -> ProfileVerdict:
    level = report.certified.get(profile)
    if profile not in PROFILES:  # from a later specification
        return ProfileVerdict(printable(profile), level, ran=True, counts="", obstacles="")
    # The protocol belongs to every profile, so it alone does not show that this one was chosen.
    if not any(outcome.area in PROFILES[profile] for outcome in report.requirements):
        return ProfileVerdict(profile, level, ran=False, counts="", obstacles="")
    outcomes = [o for o in report.requirements if o.area in (*PROFILES[profile], "protocol")]
    obstacles = "" if level == "strict" else ", ".join(_obstacles(report, profile, outcomes))
    return ProfileVerdict(profile, level, ran=True, counts=tally(outcomes), obstacles=obstacles)


def _obstacles(report: Report, profile: str, outcomes: Sequence[Outcome]) -> Iterator[str]:
    goal = "strict" if report.certified.get(profile) else "core"
    if short := [outcome for outcome in outcomes if outcome.level == goal and outcome.status != "pass"]:
        excused = sum(outcome.excused for outcome in short)
        yield f"{tally(short)} at {goal}" + (f" ({excused} excused)" if excused else "")
    left_out = {requirement.id for requirement in select([profile])} - {outcome.id for outcome in outcomes}
    if left_out and report.versions.spec == VERSION:  # another version has other requirements
        yield "ran in part"
    if not report.complete:
        yield "interrupted"


def tally(outcomes: Iterable[Outcome]) -> str:
    count = Counter(outcome.status for outcome in outcomes)
    words = {"pass": "passed", "fail": "failed"}
    return ", ".join(f"{count[each]} {words.get(each, each)}" for each in get_args(Status) if count[each])


def blocking(report: Report) -> list[Outcome]:
    return [outcome for outcome in report.requirements if report.blocks_gate(outcome)]


def failures(report: Report) -> list[Outcome]:
    """Those that block the gate come first, and of them those that follow no other."""
    failed = (outcome for outcome in report.requirements if outcome.status == "fail")
    return sorted(failed, key=lambda outcome: (not report.blocks_gate(outcome), bool(outcome.follows)))


def waiver(report: Report, outcome: Outcome) -> str:
    """Why a requirement that did not pass leaves the gate alone; empty if it passed or blocks."""
    if outcome.status == "pass" or report.blocks_gate(outcome):
        return ""
    if outcome.status == "not applicable":
        return outcome.status
    return "excused by the baseline" if outcome.excused else "not gated at core"


def untested(report: Report) -> dict[str, str]:
    """The untested ids, such as `LOOPS-1..3, LOOPS-7`, by their effect on the gate."""
    groups: dict[str, list[str]] = {}
    for outcome in report.requirements:
        if outcome.status in ("untested", "not applicable"):
            groups.setdefault(waiver(report, outcome) or "blocking the gate", []).append(outcome.id)
    return {effect: printable(_ranges(ids)) for effect, ids in groups.items()}


def _ranges(ids: Iterable[str]) -> str:
    runs: list[list[str]] = []
    successor = None
    for name in ids:
        if name == successor:
            runs[-1].append(name)
        else:
            runs.append([name])
        area, _, number = name.partition("-")
        successor = f"{area}-{int(number) + 1}" if name in REQUIREMENTS else None
    return ", ".join(run[0] if len(run) == 1 else f"{run[0]}..{run[-1].partition('-')[2]}" for run in runs)


def gate(report: Report) -> str:
    if report.passed:
        excused = sum(outcome.excused for outcome in report.requirements)
        aside = f", with {counted(excused, 'requirement')} excused by the baseline" if excused else ""
        return f"Gate passed at {report.level}{aside}."
    causes = [tally(blocking(report)), "" if report.complete else "the run was interrupted"]
    return f"Gate failed at {report.level}: {'; '.join(filter(None, causes)) or 'see the notes'}."


def cases(report: Report) -> str:
    skipped = f", {report.cases.skipped:,} skipped" if report.cases.skipped else ""
    scale = f", scale {report.scale:g}" if report.scale != 1 else ""
    total = counted(report.cases.total, "case")
    return f"{total} ({report.cases.generated:,} generated){skipped}, seed {report.seed}{scale}"


def versions(report: Report) -> str:
    used = report.versions
    return printable(f"specification {used.spec}, suite {used.suite}, Hypothesis {used.hypothesis}")


def implementation(report: Report) -> str:
    return f"{shortened(report.implementation.name)} {shortened(report.implementation.version)}".strip()


def shortened(name: str) -> str:
    return printable(name if len(name) <= _LONGEST_NAME else name[:_LONGEST_NAME] + "...")


def link(requirement_id: str) -> str:
    """Where the requirement stands; empty if this release does not have it."""
    return REQUIREMENTS[requirement_id].link if requirement_id in REQUIREMENTS else ""
