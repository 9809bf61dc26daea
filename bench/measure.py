"""Records and times runs for the benchmarks."""

import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

SOURCE = Path(__file__).resolve().parent.parent
BUILD = SOURCE / "build"
CLEW = BUILD / "clew"
GENERATE = BUILD / "bench" / "generate"
RING = BUILD / "examples" / "ring"
RING_MODEL = SOURCE / "examples" / "ring" / "ring.clew"

Command = Sequence[str | int | Path]

if os.geteuid() == 0:
    os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")


class Figure(NamedTuple):
    work: str
    own: float
    peer: float
    unit: str
    reach: float | None = None  # the greatest ratio that is good enough


class Usage(NamedTuple):
    seconds: float
    peak_bytes: int
    output: str


def words(command: Command) -> list[str]:
    return [str(word) for word in command]


def mpirun(ranks: int, *command: str | int | Path) -> Command:
    return ["mpirun.openmpi", "--timeout", 600, "--oversubscribe", "--mca", "btl", "self,vader",
            "--mca", "oob_tcp_if_include", "lo", "-n", ranks, *command]


def recorded(trace: Path, job: Command) -> Command:
    return [CLEW, "record", "--force", "-o", trace, "--", *job]


def traced(folder: Path, ranks: int, *program: str | int | Path) -> Command:
    """The job under EZTrace, which writes a new archive below `folder`."""
    return mpirun(ranks, "eztrace", "-t", "openmpi", "-o", folder, *program)


def find_archive(folder: Path) -> Path:
    (anchor,) = folder.rglob("*.otf2")
    return anchor


def run(command: Command) -> Usage:
    """A command that fails ends the benchmark, since its time would mean nothing."""
    # The peak of a child of this process would start from Python's own.
    start = time.perf_counter()
    done = subprocess.run(["time", "--format", "\n%M", *words(command)], stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        raise SystemExit(f"{done.stdout[-2000:]}\nThis failed: {' '.join(words(command))}")
    return Usage(seconds, 1024 * int(done.stdout.split()[-1]), done.stdout)


def best(commands: Sequence[Command], rounds: int = 5) -> list[Usage]:
    """Returns each command's quickest run. They take turns, so a busy spell harms them alike, and
    each round starts with another, since a run may suffer from the one before."""
    runs: list[list[Usage]] = [[] for _ in commands]
    for first in range(rounds):
        for turn in range(first, first + len(commands)):
            runs[turn % len(commands)].append(run(commands[turn % len(commands)]))
    return [min(usages) for usages in runs]
