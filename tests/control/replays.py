"""What the tests of replays share."""

import os

from support import BUILD, clew, mpirun

# Open MPI would pause for two seconds whenever a job fails.
os.environ["OMPI_MCA_odls_base_sigkill_timeout"] = "0"

FICKLE = BUILD / "tests" / "control" / "fickle-openmpi"


def fickle(ranks, *arguments):
    return mpirun(ranks, FICKLE, *arguments)


def record_job(folder, job, *options, **keywords):
    """Returns the recording's path, and what the job printed."""
    trace = folder / "run.trace"
    return trace, clew("record", "-o", trace, *options, "--", *job, **keywords).stdout


def replay(trace, job, *options, **keywords):
    return clew("replay", trace, *options, "--", *job, **keywords)
