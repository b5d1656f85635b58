"""Keeps the user's project and the suite's own pytest and Hypothesis apart, in both directions."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

import platformdirs

from aggroot_conformance.world.process import TAG


def seal_hypothesis() -> None:
    """Call before it is imported. A fresh folder for its storage would cost a second in every run."""
    storage = platformdirs.user_cache_dir("aggroot-conformance")
    os.environ.update(HYPOTHESIS_NO_PLUGINS="1", HYPOTHESIS_STORAGE_DIRECTORY=storage)


@contextmanager
def sealed(tag: str) -> Iterator[None]:
    """Work in a temporary folder, without the user's settings. Workers started inside inherit that."""
    environment, import_path, temporary = dict(os.environ), list(sys.path), tempfile.tempdir
    sys.path[:] = [entry for entry in import_path if Path(entry).resolve() != Path.cwd()]
    with tempfile.TemporaryDirectory(prefix="aggroot-", ignore_cleanup_errors=True) as folder, chdir(folder):
        for name in environment:
            if name.startswith(("PYTEST_", "HYPOTHESIS_")):
                del os.environ[name]
        tempfile.tempdir = folder  # so that a killed job leaves no files either
        os.environ.update({TAG: tag, "TMPDIR": folder})
        seal_hypothesis()
        try:
            yield
        finally:
            os.environ.clear()
            os.environ.update(environment)
            sys.path[:], tempfile.tempdir = import_path, temporary
