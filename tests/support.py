"""Runs the built programs as a user would."""

import json
import os
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("CLEW_BUILD", SOURCE / "build")).resolve()
CLEW = BUILD / "clew"
CONFORMANCE = SOURCE / "tests" / "conformance"
SANITIZED = "CLEW_SANITIZED" in os.environ

# hwloc's plugins open every X display, and a rank dies if a test closes one just then. Its search
# for devices takes half of a short job's time.
os.environ.update(HWLOC_PLUGINS_PATH=os.devnull, HWLOC_COMPONENTS="-linuxio")

# Naming what Open MPI would choose anyway spares each process from loading the alternatives.
os.environ.update(OMPI_MCA_pml="ob1", OMPI_MCA_coll="basic,inter,libnbc,self,tuned",
                  OMPI_MCA_osc="rdma,sm", OMPI_MCA_schizo="ompi,orte", OMPI_MCA_shmem="mmap")

if os.geteuid() == 0:
    os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")


def count_seeds(usual):
    """How many seeds a random test tries: CLEW_SEEDS, or fewer than usual under the sanitizers."""
    few = min(usual, max(usual // 6, 2))
    return int(os.environ.get("CLEW_SEEDS", few if SANITIZED else usual))


def clew(*arguments, status=0, timeout=180, **options):
    """Runs clew, checks its exit status (unless None), and returns the finished process."""
    done = subprocess.run([CLEW, *map(str, arguments)], capture_output=True, text=True,
                          timeout=timeout, **options)
    assert status is None or done.returncode == status, done.stdout[-2000:] + done.stderr[-2000:]
    return done


def clew_json(*arguments, **options):
    return json.loads(clew(*arguments, "--json", **options).stdout)


def assert_folds_alike(recording, xml):
    """A recording folds as a stream, and the XML that it converts to as a whole trace."""
    assert clew_json("loops", recording) == clew_json("loops", xml)


def mpirun(ranks, *command, seconds=150):
    """The command line of a time-limited Open MPI job on this machine."""
    return ["mpirun.openmpi", "--timeout", str(seconds), "--oversubscribe", "--bind-to", "none",
            "--mca", "mpi_yield_when_idle", "1", "--mca", "btl", "self,vader",
            "--mca", "oob_tcp_if_include", "lo", "-n", str(ranks), *map(str, command)]


def record(trace, ranks, *command, **options):
    """Records a job into the folder `trace`, and returns the finished process."""
    return clew("record", "-o", trace, "--", *mpirun(ranks, *command), **options)


def prefix_of_moved_installation(folder):
    """Installs this build under `folder`, and moves it to a path with a space and an accent."""
    subprocess.run(["meson", "install", "-C", BUILD, "--no-rebuild", "--quiet", "--destdir",
                    folder / "staged"], check=True)
    (program,) = (folder / "staged").glob("**/bin/clew")
    prefix = program.parent.parent.rename(folder / "déjà moved")
    assert all(path.is_dir() for path in (folder / "staged").rglob("*")), "files outside the prefix"
    return prefix


def is_running(pid):
    """Whether the process is there, and no zombie."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def ranks_in(text):
    """The ranks in "0,2,5..9"."""
    bounds = [[int(bound) for bound in part.split("..")] for part in text.split(",")]
    return [rank for part in bounds for rank in range(part[0], part[-1] + 1)]
