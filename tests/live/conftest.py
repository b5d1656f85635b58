import threading

import pytest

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
    return home


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    project = tmp_path / "my 项目"
    project.mkdir()
    monkeypatch.chdir(project)
    return project


@pytest.fixture
def use(project):
    """Execute one of the standard tools in the project."""
    toolbox = Toolbox(*standard_tools(Workspace(project)))
    return lambda name, **arguments: toolbox.execute(Call("id", name, arguments))
