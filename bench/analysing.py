"""How long the analyses take, and how that grows with the trace."""

from collections.abc import Iterator
from pathlib import Path

from measure import (BUILD, CLEW, GENERATE, RING, RING_MODEL, Command, Figure, best, find_archive,
                     mpirun, recorded, run, traced)

RANKS = 4
TOKEN_MODEL = "pch hop = W @ R onsome PROCS; match token = < hop* > end;"


def record_ring(folder: Path, steps: int) -> Path:
    trace = folder / f"ring-{steps}.trace"
    run(recorded(trace, mpirun(RANKS, RING, steps)))
    return trace


def matching(trace: Path, *model: str | Path) -> Command:
    """It fails unless the model takes every event, and all are paired."""
    return [CLEW, "match", "--strict", trace, *model]


def match(folder: Path) -> Iterator[Figure]:
    steps = 100_000
    run(traced(folder / "eztrace", RANKS, RING, steps))
    clew, decoder = best([matching(record_ring(folder, steps), RING_MODEL),
                          ["otf2-print", "--silent", find_archive(folder / "eztrace")]], 15)
    yield Figure("clew match / otf2-print --silent", clew.seconds, decoder.seconds, "s", 1.0)


def events(folder: Path) -> Iterator[Figure]:
    """A step is five events on each rank."""
    traces = [record_ring(folder, steps) for steps in (100_000, 1_000_000)]
    short, long = best([matching(trace, RING_MODEL) for trace in traces], 7)
    yield Figure("match, 20 / 2 million events", long.seconds, short.seconds, "s", 12)
    for millions, usage in (2, short), (20, long):
        yield Figure(f"  memory for each of {millions} million / the reach",
                     usage.peak_bytes / (millions * 1e6), 80, "B", 1.0)
    short, long = best([[CLEW, "loops", trace] for trace in traces], 3)
    yield Figure("loops, 20 / 2 million events", long.seconds, short.seconds, "s")
    yield Figure("  memory", long.peak_bytes / 1e6, short.peak_bytes / 1e6, "MB")


def ranks(folder: Path) -> Iterator[Figure]:
    models: dict[str, Command] = {"ring": [RING_MODEL], "token": ["-e", TOKEN_MODEL]}
    for program, model in models.items():
        traces = {count: folder / f"{program}-{count}.xml" for count in (10_000, 100_000)}
        for count, trace in traces.items():
            run([GENERATE, program, count, 2, trace])
        few, many = best([matching(trace, *map(str, model)) for trace in traces.values()], 5)
        yield Figure(f"match, {program}, 100,000 / 10,000 ranks", many.seconds, few.seconds, "s",
                     13)


def checks(folder: Path) -> Iterator[Figure]:
    def record_random(rounds: int) -> Path:
        trace = folder / f"random-{rounds}.trace"
        program = BUILD / "tests" / "acceptance" / "random-program"
        run(recorded(trace, mpirun(RANKS, program, 1, rounds, folder)))
        return trace

    for name, traces in (("ring", [record_ring(folder, 10_000), record_ring(folder, 100_000)]),
                         ("random program", [record_random(1_000), record_random(10_000)])):
        for command in "check", "waits":
            short, long = best([[CLEW, command, trace] for trace in traces], 3)
            yield Figure(f"{command}, {name}, ten times as long / once", long.seconds,
                         short.seconds, "s")
