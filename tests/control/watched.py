"""Runs watched.c under Clew, for the tests of the monitor."""

import contextlib
import os
import subprocess

from support import BUILD, CLEW, SOURCE, clew_json, find_line, kernel_stat, mpirun, wait_for

PROGRAM = BUILD / "tests" / "control" / "watched"


def line_of(remark):
    return find_line(SOURCE / "tests" / "control" / "watched.c", f"/* {remark} */")


def kernel_niceness(pid):
    return int(kernel_stat(pid)[16])


def top(job, *options):
    """Returns the first sample in which every rank answers, however busy this machine is."""
    def take():
        sample = clew_json("top", job.name, *options)
        return all(rank.get("window", 0) >= 0.4 for rank in sample["ranks"]) and sample

    return wait_for(take)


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
    name = f"{mode}-{os.getpid()}-job"
    command = [CLEW, "record", "--name", name, *(options or ["--monitor-only"]), "--",
               *mpirun(ranks, PROGRAM, mode, folder / "stop")]
    with running(command, folder / "stop", cwd=folder) as job:
        job.name = name
        yield job
