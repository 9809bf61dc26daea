"""Runs stuck.c, and reads what `clew stacks` says of it."""

import contextlib
import subprocess
from pathlib import Path
from types import SimpleNamespace

from support import PATIENCE, built_for, find_line, kernel_stat, launch, wait_for

PROGRAM = Path(__file__).with_suffix(".c")


def line_of(text):
    return find_line(PROGRAM, f"/* {text} */")


@contextlib.contextmanager
def running(command, n_ranks, release, status=0):
    """Yields a job once its ranks are ready. At the end it is released, and must be unharmed."""
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as launcher:
        try:
            ready = [launcher.stdout.readline().split() for _ in range(n_ranks)]
            yield SimpleNamespace(pid=launcher.pid, pids={int(rank): int(pid)
                                                          for _, rank, pid in ready})
        finally:
            release.touch()
            launcher.wait(PATIENCE)
    assert status is None or launcher.returncode == status


def stuck(folder, mpi, n_ranks, *ways, around=(), wrapper=(), status=0):
    program = [*wrapper, built_for(mpi, "control/stuck"), folder / "release", *ways]
    return running([*around, *launch(mpi, n_ranks, *program)], n_ranks, folder / "release", status)


def await_state(pid, state):
    wait_for(lambda: kernel_stat(pid)[0] == state, f"the state {state}")


def own_frames(group):
    """The frames of a group that are in stuck.c, as (function, line)."""
    return [(frame["function"], frame["line"]) for frame in group["frames"]
            if frame["file"] == str(PROGRAM)]


def group_of(stacks, rank, thread=0):
    (group,) = [group for group in stacks["groups"]
                if rank in group["ranks"] and group["thread"] == thread]
    return group


def calls(stacks):
    """The MPI call that each rank's main thread is in."""
    return {rank: group["frames"][0]["function"] for group in stacks["groups"]
            for rank in group["ranks"] if group["thread"] == 0 and group["frames"]
            and (group["frames"][0]["function"] or "").startswith("MPI_")}
