"""A whole certification: greet, replay the baseline, survey, blame, shrink."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from queue import SimpleQueue
from typing import Protocol, get_args

from aggroot_conformance.campaigns import engine
from aggroot_conformance.campaigns.catalogue import METHODS
from aggroot_conformance.campaigns.findings import Findings
from aggroot_conformance.campaigns.greeting import greet, try_methods
from aggroot_conformance.campaigns.plan import Plan
from aggroot_conformance.campaigns.plugin import Assignment
from aggroot_conformance.campaigns.sealing import sealed
from aggroot_conformance.campaigns.shrinking import Shrinker
from aggroot_conformance.campaigns.survey import Failure, Survey, Tally
from aggroot_conformance.cases.model import Probe, Probing
from aggroot_conformance.world.player import Player
from aggroot_conformance.world.process import kill_tagged


class Progress(Protocol):
    def __call__(self, activity: str, done: int, total: int) -> None: ...


def certify(plan: Plan, progress: Progress) -> Findings:
    """Raises `NoAdapter`. An interrupt gives the findings so far."""
    with sealed(plan.launch.tag), closing(Player(plan.launch)) as player:
        certification = _Certification(plan, player, progress)
        try:
            certification.run()
        except KeyboardInterrupt:
            certification.halt()
        except engine.EngineFailure as failure:
            certification.findings.notes.append(f"the suite could not finish its campaigns: {failure}")
            certification.halt()
        return certification.findings


class _Certification:
    def __init__(self, plan: Plan, player: Player, progress: Progress) -> None:
        self._began = time.time()
        self._plan = plan
        self._player = player
        self._progress = progress
        self._halted = threading.Event()
        self.findings = Findings(plan, greet(player))

    def halt(self) -> None:
        self._halted.set()
        for _ in range(2):  # a worker may start an adapter while the first sweep is under way
            kill_tagged(self._plan.launch.tag, self._began)

    def run(self) -> None:
        survey = Survey(self._player)
        self._probe(survey)
        self.findings.known.replay(self._player, self._plan.methods)
        self._survey(survey)
        self._shrink()
        self.findings.complete = True

    def _probe(self, survey: Survey) -> None:
        chosen = {requirement.id: requirement for requirement in self._plan.chosen}
        needed = self._plan.methods
        tallies = try_methods(survey, sorted(needed | {"run"} if "PROTOCOL-3" in chosen else needed))
        self.findings.missing = sorted(needed - tallies.keys())
        for tally in tallies.values():
            self.findings.ledger.add(tally)
        if any(requirement.area == "protocol" for requirement in chosen.values()):
            self.findings.ledger.add(survey.run("probes", map(Probe, get_args(Probing))))

    def _survey(self, survey: Survey) -> None:
        plan, ledger, lacking = self._plan, self.findings.ledger, self._player.lacking
        names = tuple(name for name, each in plan.campaigns.items() if METHODS[each.subject] not in lacking)
        if not names:
            return

        def on_tally(tally: Tally) -> None:
            ledger.add(tally)
            self._progress(f"{ledger.counts.total:,} cases", len(ledger.finished & {*names}), len(names))

        jobs = min(plan.jobs, len(names))
        workers = [*["popen"] * jobs, *plan.remote_workers] if jobs > 1 or plan.remote_workers else []
        assignment = Assignment(
            plan.launch, plan.seed, plan.scale, names, frozenset(lacking), survey.patience
        )
        self._progress("starting", 0, len(names))
        engine.run(assignment, workers=workers, survey=survey, on_tally=on_tally, halt=self.halt)

    def _shrink(self) -> None:
        failures = self.findings.blame().failures
        jobs = min(max(self._plan.jobs, 1), len(failures))
        players = [Player(self._plan.launch, self._player.lacking, self._halted) for _ in range(jobs)]
        idle: SimpleQueue[Player] = SimpleQueue()
        for player in players:
            idle.put(player)

        def shrink(failure: Failure) -> None:
            player = idle.get()
            try:
                example = Shrinker(player, failure, self._plan.campaigns).counterexample()
                if not self._halted.is_set():  # or it may rest on an adapter that we killed
                    self.findings.shrunk[failure.suspects[0]] = example
            finally:
                idle.put(player)

        with ThreadPoolExecutor(jobs or 1) as pool:
            try:
                for done, _ in enumerate(pool.map(shrink, failures.values()), 1):
                    self._progress("shrinking failures", done, len(failures))
            except KeyboardInterrupt:
                self.halt()
                raise
            finally:
                pool.shutdown(cancel_futures=True)
                for player in players:
                    player.close()
