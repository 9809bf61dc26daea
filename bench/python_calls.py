"""What recording, with the script's frames, costs a call from Python."""

from collections.abc import Iterator
from pathlib import Path

from measure import SOURCE, Figure, mpirun, recorded, run

CALLS = 1_000_000
LIMIT = 500  # nanoseconds


def call(folder: Path) -> Iterator[Figure]:
    """The script times its own loop, so starting and finishing do not count."""
    job = mpirun(1, "/usr/bin/python3", SOURCE / "bench" / "self_send.py", CALLS)
    jobs = [job, recorded(folder / "python.trace", job)]
    rounds = [[float(run(each).output.split(" ns a call")[0].split()[-1]) for each in jobs]
              for _ in range(7)]
    plain, clew = (min(times) for times in zip(*rounds))
    yield Figure("an mpi4py call, recorded / plain", clew, plain, "ns")
    yield Figure("time added to an mpi4py call / 0.5 us", clew - plain, LIMIT, "ns", 1)
