"""What recording and replaying cost a program."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from measure import (BUILD, CLEW, RING, SOURCE, Command, Figure, best, mpirun, recorded, run,
                     traced)

SELF_SEND = BUILD / "bench" / "self-send"
CALLS = 4_000_000


def bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def cost(folder: Path, what: str, reach: float, *arguments: str) -> Iterator[Figure]:
    """The program times its own loop, so starting and finishing count for neither tracer."""
    trace, archive = folder / "self.trace", folder / "eztrace"
    job = mpirun(1, SELF_SEND, CALLS, *arguments)
    jobs = [job, recorded(trace, job), traced(archive, 1, SELF_SEND, CALLS, *arguments)]
    rounds = []
    for _ in range(7):
        shutil.rmtree(archive, ignore_errors=True)
        rounds.append([float(run(each).output.split(" ns a call")[0].split()[-1]) for each in jobs])
    plain, clew, eztrace = (float(min(times)) for times in zip(*rounds))
    yield Figure(f"time added to a {what} / EZTrace", clew - plain, eztrace - plain, "ns", reach)
    yield Figure(f"bytes for each {what} / EZTrace", bytes_in(trace) / CALLS,
                 bytes_in(archive) / CALLS, "B", 1 / 8)


def call(folder: Path) -> Iterator[Figure]:
    return cost(folder, "call", 0.4)


def stacks(folder: Path) -> Iterator[Figure]:
    return cost(folder, "call ten frames deep", 0.45, "deep")


def lammps(steps: int) -> Command:
    return mpirun(2, "lmp", "-in", SOURCE / "examples" / "lammps" / "in.melt", "-var", "steps",
                  steps, "-log", "none")


def melt(folder: Path) -> Iterator[Figure]:
    job = lammps(15_000)
    plain, clew, again = best([job, recorded(folder / "melt.trace", job), job], 9)
    yield Figure("LAMMPS melt, recorded / plain", clew.seconds, plain.seconds, "s", 1.02)
    yield Figure("  the noise: plain / plain", again.seconds, plain.seconds, "s")


def replay(folder: Path) -> Iterator[Figure]:
    """The ring does nothing but call MPI, which is the worst case."""
    for name, job in ("LAMMPS melt", lammps(5_000)), ("ring", mpirun(2, RING, 500_000)):
        trace = folder / "run.trace"
        first, again = best([recorded(trace, job), [CLEW, "replay", trace, "--", *job]], 7)
        yield Figure(f"{name}, replayed / recorded", again.seconds, first.seconds, "s", 1.2)
