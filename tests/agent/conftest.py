import contextlib

import pytest
from patients import Job


@pytest.fixture
def sockets(tmp_path, monkeypatch):
    """The folder of this test's own sockets, so that it sees no other jobs."""
    monkeypatch.setenv("CLEW_RUNTIME_DIR", str(tmp_path / "sockets"))
    return tmp_path / "sockets"


@pytest.fixture
def start(tmp_path, sockets):
    """Starts a Job."""
    with contextlib.ExitStack() as stack:
        yield lambda command, **options: Job(tmp_path, stack, command, **options)
