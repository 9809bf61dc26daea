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


def call(folder: Path) -> Iterator[Figure]:
    """The program times its own loop, so starting and finishing count for neither tracer."""
    trace, archive = folder / "self.trace", folder / "eztrace"
    job = mpirun(1, SELF_SEND, CALLS)
    jobs = [job, recorded(trace, job), traced(archive, 1, SELF_SEND, CALLS)]
    rounds = []
    for _ in range(7):
        shutil.rmtree(archive, ignore_errors=True)
        rounds.append([float(run(each).output.split(" ns a call")[0].split()[-1]) for each in jobs])
    plain, clew, eztrace = (float(min(times)) for times in zip(*rounds))
    yield Figure("time added to a call / EZTrace", clew - plain, eztrace - plain, "ns", 0.4)
    yield Figure("bytes for each call / EZTrace", bytes_in(trace) / CALLS,
                 bytes_in(archive) / CALLS, "B", 1 / 8)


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
