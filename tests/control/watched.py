"""Runs watched.c under Clew, for the tests of the monitor."""

import contextlib
import os
import subprocess
import time
from pathlib import Path

from support import BUILD, CLEW, SOURCE, mpirun

PROGRAM = BUILD / "tests" / "control" / "watched"
PATIENCE = 90


def line_of(remark):
    lines = (SOURCE / "tests" / "control" / "watched.c").read_text().splitlines()
    (number,) = [i for i, line in enumerate(lines, 1) if f"/* {remark} */" in line]
    return number


def wait_for(condition):
    """Returns the first true value of condition()."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def kernel_stat(pid):
    """Returns the fields of /proc/PID/stat from the state on."""
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()


def kernel_niceness(pid):
    return int(kernel_stat(pid)[16])


@contextlib.contextmanager
def running(command, stop_file, **options):
    """Yields the process once its job is ready. Afterwards, .output is the rest of what it said."""
    job = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE,
                           stderr=subprocess.STDOUT, text=True, **options)
    try:
        first = job.stdout.readline()
        assert first == "ready\n", first + job.stdout.read()
        yield job
    finally:
        stop_file.touch()
        job.output = job.stdout.read()
        job.wait()
    assert job.returncode == 0, job.output


@contextlib.contextmanager
def watched(folder, ranks, mode, *options):
    """Yields a job that works in `folder`, with its name as .name."""
    name = f"{mode}-{os.getpid()}"
    command = [CLEW, "record", "--name", name, *(options or ["--monitor-only"]), "--",
               *mpirun(ranks, PROGRAM, mode, folder / "stop")]
    with running(command, folder / "stop", cwd=folder) as job:
        job.name = name
        yield job
