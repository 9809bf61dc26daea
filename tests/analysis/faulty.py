"""Records the programs of faults.c."""

import subprocess
import time

from support import BUILD, CLEW, SOURCE, clew, mpirun

PROGRAM = BUILD / "tests" / "analysis" / "faults"


def line_of(comment):
    lines = (SOURCE / "tests" / "analysis" / "faults.c").read_text().splitlines()
    (number,) = [i + 1 for i, line in enumerate(lines) if f"/* {comment} */" in line]
    return number


def record_until(trace, arguments, is_ready):
    """Records a job that never ends, until `is_ready` likes what `clew` says of it."""
    job = subprocess.Popen([CLEW, "record", "-o", trace, "--", *mpirun(4, PROGRAM, *arguments)],
                           stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        deadline = time.monotonic() + 60
        while not is_ready(lambda *command: clew(*command, trace, status=None).stdout):
            assert time.monotonic() < deadline, clew("check", trace, status=None).stdout
            time.sleep(0.1)
    finally:
        job.terminate()
        job.wait(60)
