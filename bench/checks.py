#!/usr/bin/env python3
"""How `clew check` and `clew waits` grow with the trace: two sizes, ten times apart."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from measure import BUILD, CLEW, Command, best_times, mpirun, run

RANKS = 4

PROGRAMS: dict[str, Callable[[int], Command]] = {
    "ring exchange": lambda scale: [BUILD / "examples" / "ring", 10_000 * scale],
    "random program": lambda scale: [BUILD / "tests" / "acceptance" / "random-program", 1,
                                     1_000 * scale, "."],
}


def main() -> None:
    for name, program in PROGRAMS.items():
        with tempfile.TemporaryDirectory() as folder:
            traces = [Path(folder, f"{scale}.trace") for scale in (1, 10)]
            for trace, scale in zip(traces, (1, 10)):
                run([CLEW, "record", "-o", trace, "--", *mpirun(RANKS), "--wdir", folder,
                     *program(scale)])
            for command in ("check", "waits"):
                small, large = best_times([[CLEW, command, trace] for trace in traces])
                print(f"{name}, {command}: {small:.3f} s and {large:.3f} s, "
                      f"{large / small:.1f} times as long")


if __name__ == "__main__":
    main()
