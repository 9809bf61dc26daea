"""Runs the built programs as a user would."""

import json
import os
import re
import shutil
import subprocess
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("CLEW_BUILD", SOURCE / "build")).resolve()
CLEW = BUILD / "clew"
CONFORMANCE = SOURCE / "tests" / "conformance"
PUBLIC_TRACES = SOURCE.parent / "shared" / "traces"
SANITIZED = "CLEW_SANITIZED" in os.environ

# Under scripts/test-current-mpis, "openmpi" is Open MPI 5 and "mpich" is MPICH 5: the PATH leads to
# their mpicc.openmpi, mpirun.mpich and so on. They are installed in this folder.
CURRENT_MPIS = os.environ.get("CLEW_CURRENT_MPIS")
# There, C and C++ programs for "mpich" may be built for the standard ABI.
USES_ABI = "CLEW_STANDARD_ABI" in os.environ

# Seconds to wait for what should come at once.
PATIENCE = 120

# Starts the reason of a skip that no package can prevent. In CI, any other skip is a failure.
OPTIONAL = "optional: "

# AddressSanitizer is not in the ranks, so under it a second MPI would show little.
each_mpi = pytest.mark.parametrize("mpi", ["openmpi"] if SANITIZED else ["openmpi", "mpich"])
each_mpi4py = pytest.mark.parametrize("mpi", ["openmpi", "mpich"] if CURRENT_MPIS else ["openmpi"])
needs_mpi = pytest.mark.skipif(not (BUILD / "examples" / "ring").exists(),
                               reason="built without Open MPI")
needs_public_traces = pytest.mark.skipif(not PUBLIC_TRACES.is_dir(),
                                         reason=f"{OPTIONAL}{PUBLIC_TRACES} is absent")

# hwloc's plugins open every X display, and a rank dies if a test closes one just then. Its search
# for devices takes half of a short job's time.
os.environ.update(HWLOC_PLUGINS_PATH=os.devnull, HWLOC_COMPONENTS="-linuxio")

# Naming what Open MPI would choose anyway spares each process from loading the alternatives.
os.environ.update(OMPI_MCA_pml="ob1", OMPI_MCA_coll="basic,inter,libnbc,self,tuned",
                  OMPI_MCA_osc="rdma,sm", OMPI_MCA_schizo="ompi,orte", OMPI_MCA_shmem="mmap")

# Open MPI would let the ranks of a job that it ends spin for a second or two more.
os.environ.update(OMPI_MCA_odls_base_sigkill_timeout="0")

os.environ.update(CLEW_BUILD=str(BUILD))

# No test may reach for a real host.
os.environ.update(CLEW_REMOTE_SHELL="false")

if os.geteuid() == 0:
    os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")


def count_seeds(usual):
    """How many seeds a random test tries: CLEW_SEEDS, or fewer than usual under the sanitizers."""
    few = min(usual, max(usual // 6, 2))
    return int(os.environ.get("CLEW_SEEDS", few if SANITIZED else usual))


def wait_for(condition, what="the condition"):
    """Returns the first true value of condition(). `what` may be a function, called on failure."""
    deadline, pause = time.monotonic() + PATIENCE, 0.03
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up on {what() if callable(what) else what}"
        time.sleep(pause)
        pause = min(1.3 * pause, 0.25)  # Asking takes time from what is being waited for.
    return value


def run(*command, status=0, timeout=180, **options):
    """Runs a command, checks its exit status (unless None), and returns the finished process."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=timeout,
                          **options)
    assert status is None or done.returncode == status, done.stdout[-2000:] + done.stderr[-2000:]
    return done


def output(*command, **options):
    return run(*command, **options).stdout


def clew(*arguments, **options):
    return run(CLEW, *arguments, **options)


def clew_json(*arguments, **options):
    return json.loads(clew(*arguments, "--json", **options).stdout)


def write_trace(path, ranks):
    """Writes an XML trace from each rank's elements, as a list or as one text."""
    body = "".join(f'<rank id="{i}">{"".join(rank)}</rank>\n' for i, rank in enumerate(ranks))
    path.write_text(f'<trace version="1" ranks="{len(ranks)}">\n{body}</trace>\n')
    return path


def assert_folds_alike(recording, xml):
    """A recording folds as a stream, and the XML that it converts to as a whole trace."""
    assert clew_json("loops", recording) == clew_json("loops", xml)


def mpirun(ranks, *command):
    """The command line of a time-limited Open MPI job on this machine."""
    # Open MPI 5 refuses to be held to loopback, so its tests have a network namespace instead.
    loopback = [] if CURRENT_MPIS else ["--mca", "oob_tcp_if_include", "lo"]
    return ["mpirun.openmpi", "--timeout", "150", "--oversubscribe", "--bind-to", "none",
            "--mca", "mpi_yield_when_idle", "1", "--mca", "btl", "self,vader",
            *loopback, "-n", str(ranks), *map(str, command)]


def launch(mpi, ranks, *command):
    """The same under either MPI."""
    if mpi == "openmpi":
        return mpirun(ranks, *command)
    return ["env", "MPIEXEC_TIMEOUT=150", "mpirun.mpich", "-n", str(ranks), *map(str, command)]


def built_for(mpi, program):
    """The path of one of the tests' MPI programs, such as "record/scenario"."""
    need(mpi)
    return BUILD / "tests" / f"{program}-{'abi' if USES_ABI and mpi == 'mpich' else mpi}"


def python_for(mpi="openmpi"):
    """The interpreter whose mpi4py uses that MPI. Debian has one only for Open MPI."""
    return f"{CURRENT_MPIS}/{mpi}5/bin/python3" if CURRENT_MPIS else "/usr/bin/python3"


def example(name, *arguments):
    """The command of an example. A race, unless fixed, is in a build that is sure to lose it."""
    if name in ("gauss", "probe") and "--fixed" not in arguments:
        return [BUILD / "tests" / "examples" / f"{name}-stalled", *arguments]
    return [BUILD / "examples" / name, *arguments]


def need(mpi):
    if not (BUILD / "src" / "record" / f"libclew-{mpi}.so").exists():
        pytest.skip(f"no recorder was built for {mpi}")


@cache
def read_mpi_header(mpi):
    return output(f"mpicc.{mpi}", "-E", "-xc", "/dev/stdin", input="#include <mpi.h>")


def mpi_has(mpi, call):
    need(mpi)
    return re.search(rf"\b{call} *\(", read_mpi_header(mpi)) is not None


def need_call(mpi, call):
    if not mpi_has(mpi, call):
        pytest.skip(f"{OPTIONAL}this {mpi} lacks {call}")


def need_programs(*names):
    for name in names:
        if shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin:/sbin") is None:
            pytest.skip(f"{name} is not installed")


def record(trace, ranks, *command, **options):
    """Records a job into the folder `trace`, and returns the finished process."""
    return clew("record", "-o", trace, "--", *mpirun(ranks, *command), **options)


def record_stalled(trace, job, question, is_ready):
    """Records a job in which a rank waits for its standard input, and returns the job's output.

    The rank goes on once `is_ready` accepts the JSON that `clew QUESTION` gives for the recording.
    """
    def ask():
        assert recorder.poll() is None, "the job ended too soon"
        done = clew(question, trace, "--json", status=None)
        return done.returncode == 0 and is_ready(json.loads(done.stdout))

    with subprocess.Popen([CLEW, "record", "-o", trace, "--", *job], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, text=True) as recorder:
        try:
            wait_for(ask, "the ranks that are not stalled")
        finally:
            printed, _ = recorder.communicate("\n")
    assert recorder.returncode == 0
    return printed


def prefix_of_moved_installation(folder):
    """Installs this build under `folder`, and moves it to a path with a space and an accent."""
    run("meson", "install", "-C", BUILD, "--no-rebuild", "--quiet", "--destdir", folder / "staged")
    (program,) = (folder / "staged").glob("**/bin/clew")
    prefix = program.parent.parent.rename(folder / "déjà moved")
    assert all(path.is_dir() for path in (folder / "staged").rglob("*")), "files outside the prefix"
    return prefix


def kernel_stat(pid):
    """The fields of /proc/PID/stat from the state on."""
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()


def is_running(pid):
    """Whether the process is there, and no zombie."""
    try:
        return kernel_stat(pid)[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def children_of(pid):
    found = []
    with suppress(FileNotFoundError, ProcessLookupError):
        for task in Path(f"/proc/{pid}/task").iterdir():
            with suppress(FileNotFoundError, ProcessLookupError):
                found += map(int, (task / "children").read_text().split())
    return found


def descendants(pid):
    return [each for child in children_of(pid) for each in (child, *descendants(child))]


def find_line(path, text):
    """The number of the file's one line that holds `text`."""
    (number,) = [i for i, line in enumerate(path.read_text().splitlines(), 1) if text in line]
    return number


def ranks_in(text):
    """The ranks in "0,2,5..9"."""
    bounds = [[int(bound) for bound in part.split("..")] for part in text.split(",")]
    return [rank for part in bounds for rank in range(part[0], part[-1] + 1)]
