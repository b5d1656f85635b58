"""How the lawful runtime handles the calls of one reply."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from aggroot_reference.kit import Failed
from tests.mutants.lawful_runtimes.call_history import spelled
from tests.mutants.lawful_runtimes.habits import Free, Tolerated

_THREADS = ThreadPoolExecutor(4)


class Stop(Exception):
    """Ends the run with this stop."""


@dataclass
class Job:
    call: dict
    status: str = "skipped"
    text: str = ""
    approved: bool | None = None
    attempts: int = 0


def _at_once(step, jobs):
    """Every job finishes before a stop is passed on, and an abort comes before other stops."""

    def jittered(job):
        time.sleep(random.random() / 5000)
        step(job)

    futures = [_THREADS.submit(jittered, job) for job in jobs]
    errors = [error for future in futures if (error := future.exception())]
    if errors:
        raise max(errors, key=lambda error: (not isinstance(error, Stop), error.args == ("aborted",)))


class Calls:
    def __init__(self, runtime):
        self._runtime = runtime
        self._world = runtime.world
        self._habits = runtime.habits
        self._denied = set()
        self._failed = set()

    def handle(self, jobs):
        if Tolerated.REVERSES in self._habits:
            jobs = jobs[::-1]
        if Free.CONCURRENT_APPROVALS in self._habits and len(jobs) > 1:
            _at_once(self._is_approved, jobs)
        elif Free.BATCH_APPROVALS in self._habits:
            for job in jobs:
                self._is_approved(job)
        if Tolerated.CONCURRENT in self._habits and len(jobs) > 1:
            _at_once(self._start, [job for job in jobs if self._is_no_loop(job)])
        else:
            self._one_by_one(jobs)
        for job in jobs if Tolerated.FAILURES_LAST in self._habits else ():
            self._recover(job)

    def _one_by_one(self, jobs):
        for job in filter(self._is_no_loop, jobs):
            self._start(job)
            if job.status == "ok" and self._runtime.risks[job.call["name"]] != "low":
                self._runtime.history.note_change()
            if job.status == "denied" and Tolerated.DENIAL_ENDS_REPLY in self._habits:
                return

    def _is_no_loop(self, job):
        if not self._runtime.history.is_loop(job.call, self._world.now_ms):
            return True
        if Tolerated.ALARM_ASKS in self._habits:
            return self._ask(job.call)
        if Tolerated.ALARM_SKIPS in self._habits:
            return False
        raise Stop("loop_detected")

    def _ask(self, call):
        if Tolerated.REMEMBERS_DENIALS in self._habits and spelled(call) in self._denied:
            return False
        try:
            if self._world.approve(call["name"], call["arguments"]):
                return True
        except Failed:
            pass
        self._denied.add(spelled(call))
        return False

    def _is_approved(self, job):
        if job.approved is None:
            mode, risk = self._runtime.mode, self._runtime.risks.get(job.call["name"])
            is_waived = mode == "auto" or (mode == "safe_only" and risk == "low")
            asks = not is_waived if risk else Tolerated.ASKS_UNAVAILABLE in self._habits
            job.approved = not asks or self._ask(job.call)
        return job.approved

    def _start(self, job):
        is_approved = self._is_approved(job)
        if job.call["name"] not in self._runtime.risks:
            self._refuse(job, "unavailable", aborts=Tolerated.UNAVAILABLE_ABORTS in self._habits)
        elif not is_approved:
            self._refuse(job, "denied", aborts=Tolerated.DENIAL_ABORTS in self._habits)
        else:
            self._execute(job)
            if Tolerated.FAILURES_LAST not in self._habits:
                self._recover(job)

    def _refuse(self, job, status, *, aborts):
        job.status = job.text = status
        if Tolerated.REFUSALS_FAIL in self._habits:
            aborts = self._runtime.choose(status, job.call, 1) == "abort" or aborts
        if aborts:
            raise Stop("aborted")

    def _execute(self, job):
        job.attempts += 1
        try:
            job.status, job.text = "ok", self._world.tool(job.call["name"], job.call["arguments"])
        except Failed as failure:
            job.status, job.text = "error", str(failure)

    def _recover(self, job):
        while job.status == "error":
            if Tolerated.GIVES_UP in self._habits and spelled(job.call) in self._failed:
                raise Stop("aborted")
            self._failed.add(spelled(job.call))
            choice = self._runtime.choose(job.text, job.call, job.attempts)
            if choice == "abort":
                raise Stop("aborted")
            self._runtime.used += Tolerated.COUNTS_ATTEMPTS in self._habits
            if choice == "skip" or not self._may_attempt_again(job):
                return
            self._execute(job)

    def _may_attempt_again(self, job):
        if Tolerated.MODEL_RETRIES in self._habits:
            return False
        if Tolerated.COUNTS_ATTEMPTS in self._habits and self._runtime.is_at_limit:
            return False
        if Tolerated.APPROVES_RETRIES in self._habits:
            job.approved = None
        return self._is_approved(job) and (
            Tolerated.RECORDS_ATTEMPTS not in self._habits or self._is_no_loop(job)
        )
