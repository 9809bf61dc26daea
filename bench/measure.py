"""Records and times runs for the benchmarks."""

import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

BUILD = Path(__file__).resolve().parent.parent / "build"
CLEW = BUILD / "clew"
REPEATS = 5

Command = Sequence[str | int | Path]

if os.geteuid() == 0:
    os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")


def mpirun(ranks: int) -> Command:
    return ["mpirun.openmpi", "--timeout", 600, "--oversubscribe", "--mca", "btl", "self,vader",
            "--mca", "oob_tcp_if_include", "lo", "-n", ranks]


def run(command: Command) -> float:
    """Returns the seconds that the command took."""
    start = time.perf_counter()
    subprocess.run([str(word) for word in command], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def best_times(commands: Sequence[Command]) -> list[float]:
    """The commands take turns, so that a busy spell harms them alike."""
    rounds = [[run(command) for command in commands] for _ in range(REPEATS)]
    return [min(times) for times in zip(*rounds)]
