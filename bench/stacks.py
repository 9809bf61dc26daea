"""`clew stacks` on 64 ranks that were started without Clew, beside gdb on each in turn."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

from measure import BUILD, CLEW, Figure, best, mpirun, run, words

RANKS = 64
GDB = ["gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", "-ex", "thread apply all bt"]


def stacks(folder: Path) -> Iterator[Figure]:
    """The ranks sleep between polls. If they spun, gdb would wait far longer for a processor."""
    release = folder / "release"
    job = mpirun(RANKS, BUILD / "bench" / "hung", release)
    with subprocess.Popen(words(job), stdout=subprocess.PIPE, text=True) as launcher:
        try:
            assert launcher.stdout is not None
            pids = [int(launcher.stdout.readline()) for _ in range(RANKS)]
            (own,) = best([[CLEW, "stacks", "--pid", launcher.pid]], rounds=3)
            if f"ranks 0..{RANKS - 1}" not in own.output or "no stack" in own.output:
                raise SystemExit(f"{own.output}\nclew stacks missed some ranks")
            peer = sum(run([*GDB, "-p", pid]).seconds for pid in pids)
        finally:
            release.touch()
    yield Figure(f"stacks of {RANKS} ranks, beside gdb on each", own.seconds, peer, "s", 0.1)
