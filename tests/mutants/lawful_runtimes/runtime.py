"""A runtime that shares only the loader with the reference. Without habits it is strict."""

import json
import random
from itertools import count

from aggroot_reference.kit import Failed
from tests.mutants.lawful_runtimes.call_history import CallHistory
from tests.mutants.lawful_runtimes.calls import Calls, Job, Stop
from tests.mutants.lawful_runtimes.habits import Free, Tolerated

_HABITS = {habit.name: habit for habit in (*Free, *Tolerated)}
_PERSONA = ("personality", "speaking_style", "behavior_guidelines", "prohibited_actions", "thinking_examples")
_OWN_RATINGS = {"WebSearch": "low", "GitAdd": "low", "HttpRequest": "low", "AskUser": "high"}


def opener(read_agent, *names):
    habits = {_HABITS[name] for name in names}

    def open_conversation(path, risks, world):
        agent = read_agent(path).canonical()
        if Tolerated.OWN_DEFAULTS in habits:
            agent = _with_own_defaults(agent, path.read_text(encoding="utf-8"))
            risks = {name: _OWN_RATINGS.get(name, risk) for name, risk in risks.items()}
        return Runtime(agent, risks, world, habits).run

    return open_conversation


def _with_own_defaults(agent, text):
    own = {"on_error": "retry", "loopThreshold": 5, "loopTimeWindowMs": 10**12}
    loop = agent["loop"] | {name: value for name, value in own.items() if name not in text}
    mode = agent["approval_mode"] if "approval" in text else "always_ask"
    return {"tools": []} | agent | {"loop": loop, "approval_mode": mode}


class Runtime:
    def __init__(self, agent, risks, world, habits):
        self.world = world
        self.habits = habits
        self.mode = agent["approval_mode"]
        self.risks = {name: risk for name, risk in risks.items() if name in agent.get("tools", risks)}
        self.history = CallHistory(agent["loop"], habits)
        self.used = 0
        self._agent = agent
        self._calls = Calls(self)
        self._messages = []

    @property
    def is_at_limit(self):
        return self.used >= self._agent["loop"]["max_iterations"]

    def run(self, message):
        self.used = 0
        if Tolerated.LASTING_HISTORY not in self.habits:
            self.history = CallHistory(self._agent["loop"], self.habits)
        if Tolerated.BARE_HISTORY in self.habits:
            self._messages = []
        self._messages.append({"role": "user", "text": self._worded(message)})
        try:
            return {"stop": "completed", "text": self._iterate()}
        except Stop as stop:
            return {"stop": stop.args[0], "text": "Stopped." if Free.OWN_REQUEST in self.habits else None}

    def choose(self, message, call, attempts):
        policy, own_recovery = self._agent["loop"]["on_error"], Tolerated.OWN_RECOVERY in self.habits
        if policy == "retry" or (own_recovery and not call):
            return "retry" if attempts < (100 if Tolerated.PERSISTS in self.habits else 3) else "skip"
        if policy == "abort":
            return "abort"
        name, arguments = (call["name"], call["arguments"]) if call else (None, None)
        if Free.TERSE_QUESTIONS in self.habits:
            message, arguments = "It failed.", None
        try:
            choice = self.world.ask_error(message, name, arguments)
        except Failed:
            return "skip" if own_recovery else "abort"
        return "abort" if own_recovery and choice == "skip" else choice

    def _iterate(self):
        while not self.is_at_limit:
            reply = self._ask_model(list(self.risks))
            self.used += 1
            self._messages.append({"role": "assistant", "text": reply["text"], "calls": reply["calls"]})
            if not reply["calls"]:
                return self._escaped(reply["text"])
            self._handle([Job(call) for call in reply["calls"]])
        if Tolerated.CLOSES in self.habits:
            return self._ask_model([])["text"]
        raise Stop("max_iterations")

    def _handle(self, jobs):
        try:
            if not (self.is_at_limit and Tolerated.LAST_CALLS_DROPPED in self.habits):
                self._calls.handle(jobs)
        finally:
            for job in jobs:
                status = None if Tolerated.BARE_HISTORY in self.habits else job.status
                result = {"id": job.call["id"], "text": self._worded(job.text), "status": status}
                self._messages.append({"role": "tool"} | result)

    def _ask_model(self, tools):
        model = self._agent.get("preferredModel")
        if Free.OWN_REQUEST in self.habits:
            tools, model = random.sample(tools, len(tools)), model or "house-model"
        attempts = count(1)
        while True:
            try:
                return self.world.model(*self._prompt(), tools, model)
            except Failed as failure:
                if self.choose(str(failure), None, next(attempts)) != "retry":
                    raise Stop("aborted") from failure

    def _prompt(self):
        persona, messages = {field: self._agent.get(field) for field in _PERSONA}, []
        if Free.EXAMPLE_MESSAGES in self.habits:
            for example in self._agent.get("examples", ()):
                messages.append({"role": "user", "text": example["user"]})
                messages.append({"role": "assistant", "text": example["assistant"], "calls": []})
        else:
            persona["examples"] = self._agent.get("examples")
        messages += self._messages
        identity = self._worded(self._agent.get("identity", ""))
        if Tolerated.ESCAPES in self.habits:
            return identity, [*messages, {"role": "user", "text": json.dumps(persona)}]
        return f"{json.dumps(persona, ensure_ascii=False)}\n{identity}", messages

    def _escaped(self, text):
        return json.dumps(text) if Tolerated.ESCAPES in self.habits else text

    def _worded(self, text):
        return f"<text>\n{self._escaped(text)}\n</text>" if Free.WRAPS in self.habits else self._escaped(text)
