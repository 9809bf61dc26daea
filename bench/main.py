"""Runs rows of the benchmark, and prints each figure beside its peer's."""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import analysing
import frames
import opening
import python_calls
import recording
import stacks
from measure import Figure

ROWS: dict[str, Callable[[Path], Iterator[Figure]]] = {
    "call": recording.call,
    "callers": recording.stacks,
    "python": python_calls.call,
    "melt": recording.melt,
    "replay": recording.replay,
    "match": analysing.match,
    "open": opening.first_picture,
    "frames": frames.frames,
    "events": analysing.events,
    "ranks": analysing.ranks,
    "checks": analysing.checks,
    "stacks": stacks.stacks,
}

LINE = "{:<52} {:>10} {:>10} {:>7}  {}"


def show(amount: float, unit: str) -> str:
    return f"{amount:.{0 if amount >= 100 else 1 if amount >= 10 else 2}f} {unit}"


def describe(figure: Figure) -> str:
    ratio = figure.own / figure.peer
    verdict = ""
    if figure.reach is not None:
        verdict = f"{figure.reach:.3g}, {'held' if ratio <= figure.reach else 'MISSED'}"
    return LINE.format(figure.work, show(figure.own, figure.unit), show(figure.peer, figure.unit),
                       f"{ratio:.3f}", verdict)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"of {', '.join(ROWS)}")
    rows = parser.parse_args().rows or list(ROWS)
    if unknown := [row for row in rows if row not in ROWS]:
        parser.error(f"there is no row {unknown[0]!r}; the rows are {', '.join(ROWS)}")

    print(LINE.format("work", "Clew", "peer", "ratio", "reach"))
    for row in rows:
        with tempfile.TemporaryDirectory(prefix="clew-bench-") as folder:
            for figure in ROWS[row](Path(folder)):
                print(describe(figure), flush=True)


if __name__ == "__main__":
    main()
