"""From what a certification has found so far to its report: each status, the certificates and the gate."""

from collections.abc import Iterable, Iterator
from importlib.metadata import version

from aggroot_conformance.engine.attribution import fold, in_order
from aggroot_conformance.engine.certification import Certification
from aggroot_conformance.engine.result import Outcome, Report, Status, Versions, blocks_gate
from aggroot_conformance.spec.features import METHODS
from aggroot_conformance.spec.requirements import PROFILES, REQUIREMENTS, VERSION, Level, includes, select


def report_of(run: Certification) -> Report:
    plan, outcomes = run.plan, tuple(_outcomes(run))
    stale = run.replays.stale(run.tested) if run.is_complete else ()
    stale_notes = [f"the baseline entry {entry.requirement} {why}; remove it" for entry, why in stale]
    is_blocked = any(includes(plan.level, skip.level) for skip in run.tally.skipped) or any(
        blocks_gate(outcome, plan.level) for outcome in outcomes
    )
    return Report(
        format=1,
        implementation=run.implementation,
        versions=Versions(VERSION, version("aggroot-conformance"), version("hypothesis")),
        seed=plan.seed,
        scale=plan.scale,
        level=plan.level,
        passed=run.is_complete and not stale_notes and not is_blocked,
        complete=run.is_complete,
        certified={profile: _certified(run, profile, outcomes) for profile in PROFILES},
        cases=run.tally.counts,
        notes=tuple(dict.fromkeys([*_remarks(run), *stale_notes])),
        requirements=outcomes,
    )


def _outcomes(run: Certification) -> Iterator[Outcome]:
    unknown, reported = run.unknown(), run.plan.reported
    new = {name: findings[0].counterexample for name, findings in unknown.items()} | run.shrunk
    seen = {name: findings[0].counterexample for name, findings in run.tally.findings().items()}
    known = seen | run.replays.failing()
    follows = fold((name, finding.suspects) for name in unknown if new[name] for finding in unknown[name])
    may_be_untested = {entry.requirement for entry in run.plan.baseline.entries if not entry.case}
    for name, requirement in REQUIREMENTS.items():
        example = new.get(name) or known.get(name)
        if name not in (reported if example else run.plan.chosen):
            continue
        exercised = max(run.tally.exercised[name], 1 if example else 0)
        status: Status = "fail" if example else "pass" if exercised else "untested"
        if run.lacks(name) and not example:
            status = "not applicable"
        is_excused = not new.get(name) if example else status == "untested" and name in may_be_untested
        area, level, title = requirement.area, requirement.level, requirement.title
        yield Outcome(name, area, level, title, status, exercised, is_excused, example, follows.get(name, ()))


def _certified(run: Certification, profile: str, outcomes: Iterable[Outcome]) -> Level | None:
    needed = {requirement.id for requirement in select([profile])}
    if not (run.is_complete and run.plan.has_all_cases and needed <= run.plan.chosen):
        return None
    # What does not apply is no obstacle only if it is about the adapter, and not the implementation.
    unproven = (o for o in outcomes if o.falls_short or (o.status != "pass" and o.area != "protocol"))
    short = {outcome.level for outcome in unproven if outcome.id in needed}
    short |= {skip.level for skip in run.tally.skipped if skip.method == METHODS[profile]}
    return None if "core" in short else "core" if short else "strict"


def _remarks(run: Certification) -> Iterator[str]:
    for method in sorted(run.plan.methods - run.support.methods):
        called = "`open` or `run`" if method == "run" else f"`{method}`"
        yield f"the adapter has no {called}, so the requirements that need it are untested"
    for skip, count in sorted(run.tally.skipped.items()):
        given_up = f"`{skip.method}` kept hanging or crashing"
        cause = f"this system cannot make their files ({skip.obstacle})" if skip.obstacle else given_up
        yield f"skipped {count:,} of the cases: {cause} at {skip.level}, which no baseline excuses"
    findings = run.tally.findings()
    listed = {entry.requirement for entry in run.plan.baseline.entries if entry.case}
    for name in in_order(listed & {name for name, example in run.shrunk.items() if example}):
        yield f"{name} also fails outside the conditions of its baseline entries"
    if others := {name for name in findings.keys() - run.plan.reported if name not in listed}:
        yield f"outside --only, and so outside the gate, these failed too: {', '.join(in_order(others))}"
    if not run.plan.has_all_cases:
        yield "this run had fewer cases than a certificate needs"
    yield from run.replays.remarks(findings.keys())
