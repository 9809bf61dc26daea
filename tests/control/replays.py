"""What the tests of replays share."""

from support import BUILD, clew, mpirun

FICKLE = BUILD / "tests" / "control" / "fickle-openmpi"


def fickle(ranks, *arguments):
    return mpirun(ranks, FICKLE, *arguments)


def record_and_listen(folder, job, *options, **keywords):
    """Returns the recording's path, and what the job printed."""
    trace = folder / "run.trace"
    return trace, clew("record", "-o", trace, *options, "--", *job, **keywords).stdout


def replay(trace, job, *options, **keywords):
    return clew("replay", trace, *options, "--", *job, **keywords)
