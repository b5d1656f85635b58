import io
import sys
import threading

import pytest

from aggroot_reference.live import command
from aggroot_reference.live.host import standard_tools
from aggroot_reference.live.toolbox import Toolbox
from aggroot_reference.live.workspace import Workspace
from aggroot_reference.ports import Call
from tests.live.support import KEY, Server


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """Automatic, so that no test here can reach any other endpoint."""
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("no_proxy", "*")
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    home = tmp_path / "home"
    home.mkdir()
    for variable in ["HOME", "USERPROFILE"]:
        monkeypatch.setenv(variable, str(home))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    return home


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    project = tmp_path / "my 项目"
    project.mkdir()
    monkeypatch.chdir(project)
    return project


@pytest.fixture
def toolbox(project):
    return Toolbox(*standard_tools(Workspace(project)))


@pytest.fixture
def use(toolbox):
    """Execute one of the standard tools in the project."""
    return lambda name, **arguments: toolbox.execute(Call("id", name, arguments))


@pytest.fixture
def pauses(monkeypatch):
    """The waits between requests, on a clock that stands still."""
    pauses = []
    monkeypatch.setattr("aggroot_reference.live.endpoint.sleep", pauses.append)
    monkeypatch.setattr("aggroot_reference.live.endpoint.monotonic", lambda: 0)
    return pauses


@pytest.fixture
def run(monkeypatch, capsys, pauses):
    def run(*argv, stdin="", model=("--model", "m")):
        monkeypatch.setattr(sys, "stdin", io.StringIO(stdin))
        return command.main("run", [*model, *argv]), *capsys.readouterr()

    return run
