"""Runs jobs that end badly, and asks for their verdicts."""

import json
import struct
import subprocess
from pathlib import Path

from support import CLEW, CURRENT_MPIS, PATIENCE, clew, find_line, wait_for

HERE = Path(__file__).parent
STATUSES = {"clean": 0, "fault": 1, "unfinished": 0, "unknown": 3}

# Each way of ways.c that ends a rank: its kind of finding, its line, and a phrase of its text.
DEATHS = {
    "segfault": ("crash", "segfault", "SIGSEGV at"),
    "segfault_on_thread": ("crash", "segfault", "the invalid address 0x0"),
    "overflow": ("crash", "overflow", "its stack overflowed"),
    "overflow_on_thread": ("crash", "overflow", "its stack overflowed"),
    "call_nowhere": ("crash", "null call", "SIGSEGV"),
    "crash_in_library": ("crash", "in libc", "SIGSEGV"),
    "divide": ("crash", "arithmetic", "SIGFPE"),
    "fail_assertion": ("crash", "assertion", "SIGABRT"),
    "segfault_into_handler": ("crash", "segfault", "called from segfault_into_handler"),
    "abort_past_handler": ("crash", "abort past a handler", "SIGABRT"),
    "be_killed": ("crash", "the last call", "vanished after MPI_Barrier"),
    "call_abort": ("abort", "MPI_Abort", "with code 11"),
    "call_exit": ("early-exit", "exit", "with status 3"),
    "call_exit_now": ("early-exit", "_exit", "with status 4"),
    "send_badly": ("invalid-argument", "bad rank", "count=0, dest=99, tag=5"),
    "send_badly_into_handler": ("invalid-argument", "bad rank", "MPI_Send raised MPI_ERR_RANK"),
    # MPICH 5 leaves no frame of that call on the stack.
    "commit_badly": ("invalid-argument", "unrecorded call",
                     "raised MPI_ERR_COUNT" if CURRENT_MPIS else "MPI_Type_contiguous raised"),
    "receive_too_much": ("truncation", "short receive", "has room for 8 bytes"),
    "open_nothing": ("mpi-error", "no file", "MPI_ERR_NO_SUCH_FILE"),
}


def at(file, comment):
    return f"{file}:{find_line(HERE / file, f'/* {comment} */')}"


def check(trace):
    """The report of `clew check`, whose exit status must be that of its verdict."""
    done = clew("check", trace, "--json", status=None)
    report = json.loads(done.stdout)
    assert done.returncode == STATUSES[report["verdict"]]
    return report


def kinds(report):
    return [finding["kind"] for finding in report["findings"]]


def without_races(report):
    return [finding for finding in report["findings"] if finding["kind"] != "race"]


def assert_death(finding, way, rank):
    kind, comment, phrase = DEATHS[way]
    place = finding["places"][0]
    assert (finding["kind"], finding["severity"], finding["ranks"]) == (kind, "error", [rank])
    assert f"{Path(place['file']).name}:{place['line']}" == at("ways.c", comment)
    assert at("ways.c", comment) in finding["text"].splitlines()[0] and phrase in finding["text"]


def pid_of(trace, rank):
    return struct.unpack_from("<I", (trace / f"rank-{rank}.rec").read_bytes(), 20)[0]


class Job:
    """A job that is being recorded, and is ended on leaving the `with` if it has not ended."""

    def __init__(self, trace, command):
        self.trace, self.log = trace, trace.with_suffix(".log")
        with self.log.open("w") as log:
            self.process = subprocess.Popen([CLEW, "record", "-o", trace, "--", *command],
                                            stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.terminate()
        self.process.wait(PATIENCE)

    def ask(self, command):
        """What `clew COMMAND --json` says of the job so far, or {} before it has begun."""
        return json.loads(clew(command, self.trace, "--json", status=None).stdout or "{}")

    def wait_until(self, command, condition):
        """Waits until the job ends, or until `condition` likes what the command says of it."""
        wait_for(lambda: self.process.poll() is not None
                 or ((answer := self.ask(command)) and condition(answer)),
                 lambda: self.ask(command))

    def wait_for_kind(self, *wanted):
        self.wait_until("check", lambda report: set(wanted) & set(kinds(report)))
