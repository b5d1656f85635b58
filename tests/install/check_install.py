"""Installs in each way into a new environment, and certifies from outside the checkout: `tox -e install`."""

import json
import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    built = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "--outdir", built, ROOT], check=True, capture_output=True)
    return {
        "wheel": next(built.glob("*.whl")),
        "sdist": next(built.glob("*.tar.gz")),
        "git": f"git+{ROOT.as_uri()}",
    }


def certified_from(source, folder, **settings):
    venv.create(folder / "环境 env")
    scripts = folder / "环境 env" / ("Scripts" if sys.platform == "win32" else "bin")
    subprocess.run(
        [sys.executable, "-m", "pip", "--python", scripts / "python", "install", "-q", source], check=True
    )
    (project := folder / "我的 project").mkdir()
    (project / "conftest.py").write_text("raise SystemExit(9)")
    (project / "pytest.ini").write_text("[pytest]\naddopts = --no-such-option")
    environment = os.environ | settings | {"PATH": f"{scripts}{os.pathsep}{os.environ['PATH']}"}
    certify = [scripts / "aggroot-conformance", "certify", "--level=strict", "--json", folder / "report.json"]
    subprocess.run([*certify, "--", "aggroot-ref", "adapter"], cwd=project, env=environment, check=True)
    assert sorted(path.name for path in project.iterdir()) == ["conftest.py", "pytest.ini"]
    return json.loads((folder / "report.json").read_bytes())


@pytest.fixture(scope="module")
def from_wheel(sources, tmp_path_factory):
    return certified_from(sources["wheel"], tmp_path_factory.mktemp("wheel"))


def test_the_wheel_certifies_the_reference(from_wheel):
    assert set(from_wheel["certified"].values()) == {"strict"}
    assert from_wheel["cases"]["total"] >= 5000
    assert from_wheel["cases"]["generated"] >= 3000


@pytest.mark.parametrize("kind", ["sdist", "git"])
def test_other_sources_give_the_same_report_in_the_c_locale(sources, from_wheel, tmp_path, kind):
    """The git URL installs the last commit, so commit first."""
    assert certified_from(sources[kind], tmp_path, LANG="C", LC_ALL="C") == from_wheel
