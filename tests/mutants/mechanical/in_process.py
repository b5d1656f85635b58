"""Plays the suite's cases against an edited reference in a forked process, with no pipes in between.

The cases, the world and the rules are those of `certify`. Only starting Python and the round trips are saved.
"""

import importlib
import os
import pickle
import resource
import sys
import traceback
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import SimpleNamespace

import msgspec

from aggroot_conformance.world.client import decode
from aggroot_conformance.world.player import Player
from aggroot_conformance.world.process import Launch
from aggroot_conformance.world.transcript import Incident

_MEMORY = 2 << 30


class _Callbacks:
    """Stands in for the suite's client, and for the kit that would serve these callbacks."""

    def __init__(self, kit, callbacks):
        self._kit, self._callbacks = kit, callbacks
        self._run = self._serve = self._incident = None

    def request(self, method, params, kind, serve=None):
        self._serve, self._incident = serve, None
        try:
            result = msgspec.json.encode(self._result(method, params), enc_hook=os.fspath)
        except Exception as error:
            raise self._incident or Incident("error", repr(error)) from error
        return decode(result, kind, method)

    def _result(self, method, params):
        if method == "run":
            return self._run(params["message"])
        if method == "discover":
            return self._callbacks.discover(Path(params["project"]), Path(params["home"]))
        try:
            if method == "load":
                return {"agent": self._callbacks.load(Path(params["path"]))}
            risks = {tool["name"]: tool["risk"] for tool in params["tools"]}
            self._run = self._callbacks.open(Path(params["path"]), risks, self._kit.World(self._ask))
        except self._kit.Refused as refusal:
            return {"errors": refusal.errors}
        return {}

    def _ask(self, method, params):
        try:
            answer = self._serve(method, msgspec.Raw(msgspec.json.encode(params)), False)
        except Incident as incident:
            self._incident = incident
            raise
        if answer.result is None:
            raise self._kit.Failed(answer.failure)
        return msgspec.json.decode(msgspec.json.encode(answer.result))

    def close(self):
        pass


def player_for(sources):
    """Imports the reference afresh, with these sources by path. Call it only in a forked process."""
    get_code = SourceFileLoader.get_code
    SourceFileLoader.get_code = lambda loader, name: (
        compile(sources[loader.path], loader.path, "exec")
        if loader.path in sources
        else get_code(loader, name)
    )
    for name in [name for name in sys.modules if name.startswith("aggroot_reference")]:
        del sys.modules[name]
    adapter = importlib.import_module("aggroot_reference.adapter")
    callbacks = SimpleNamespace(load=adapter.load, discover=adapter.discover, open=adapter.open_conversation)
    player = Player(Launch(()))
    player.adapter = _Callbacks(adapter.kit, callbacks)
    return player


def forked(job):
    """What the job returns in a child process, or None if the child is killed."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
            with os.fdopen(writing, "wb") as pipe:
                pickle.dump(job(), pipe)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        result = pipe.read()
    os.waitpid(child, 0)
    return pickle.loads(result) if result else None
