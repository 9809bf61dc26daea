"""Records the programs of faults.c."""

import subprocess

from support import BUILD, CLEW, PATIENCE, SOURCE, clew, find_line, mpirun, wait_for

PROGRAM = BUILD / "tests" / "analysis" / "faults"


def line_of(comment):
    return find_line(SOURCE / "tests" / "analysis" / "faults.c", f"/* {comment} */")


def record_until(trace, arguments, is_ready):
    """Records a job that never ends, until `is_ready` likes what `clew` says of it."""
    def ask(*command):
        return clew(*command, trace, status=None).stdout

    job = subprocess.Popen([CLEW, "record", "-o", trace, "--", *mpirun(4, PROGRAM, *arguments)],
                           stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        wait_for(lambda: is_ready(ask), lambda: ask("check"))
    finally:
        job.terminate()
        job.wait(PATIENCE)
