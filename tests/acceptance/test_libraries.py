"""A collective call that one rank makes alone is reported at the user's line, through libraries."""

import json
import subprocess
from pathlib import Path

import pytest
from support import (CLEW, PATIENCE, assert_folds_alike, clew, clew_json, find_line, mpirun, run,
                     wait_for)

HERE = Path(__file__).parent

# Debian tells Python where petsc4py is only in a package that brings all of its documentation.
PETSC4PY = """\
import glob, sys
sys.path += glob.glob("/usr/lib/petscdir/*/*-real/lib/python3/dist-packages")
from petsc4py import PETSc
vector = PETSc.Vec().createMPI(8)
vector.setRandom()
if PETSc.COMM_WORLD.rank == 0:
    vector.norm()  # alone
for step in range(3):
    vector.sum()
"""

H5PY = """\
import h5py
from mpi4py import MPI
if MPI.COMM_WORLD.rank == 0:
    file = h5py.File("out.h5", "w", driver="mpio", comm=MPI.COMM_WORLD)  # alone
MPI.COMM_WORLD.bcast(None, root=0)
"""


def first_finding(trace, *options):
    report = json.loads(clew("check", trace, "--json", *options, status=None).stdout or "{}")
    return next(iter(report.get("findings", [])), {})


class HungJob:
    """A job on two ranks, which has come to its hang within the `with`."""

    def __init__(self, folder, *command):
        self.trace = folder / "run.trace"
        self.process = subprocess.Popen(
            [CLEW, "record", "-o", self.trace, "--", *mpirun(2, *command)], cwd=folder,
            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)

    def __enter__(self):
        wait_for(lambda: self.process.poll() is not None or "groups" in first_finding(self.trace))
        return self

    def __exit__(self, *exception):
        self.process.terminate()
        self.process.wait(PATIENCE)


def test_petsc(tmp_path, monkeypatch):
    source = HERE / "petsc-norm.c"
    libraries = sorted(Path("/usr/lib").glob("*/libpetsc_real.so.*"))
    if not libraries:
        pytest.skip("PETSc is not installed")
    run("mpicc.openmpi", "-g", "-O2", source, libraries[0], "-o", tmp_path / "app")
    alone = f"petsc-norm.c:{find_line(source, '/* alone */')}, in VecNorm"
    last = find_line(source, "VecSum (vector, &result)")
    monkeypatch.setenv("CLEW_RUNTIME_DIR", str(tmp_path / "sockets"))

    with HungJob(tmp_path, tmp_path / "app") as job:
        name = clew_json("ps")["jobs"][0]["job"]
        rank = wait_for(lambda: [rank for rank in clew_json("top", name)["ranks"][:1]
                                 if rank.get("line")])[0]
        assert (rank["line"], rank["entry"]) == (last, "VecSum")
        assert (f"petsc-norm.c:{last} (main), in VecSum"
                in clew("attach", name, input="where\n").stdout)

    finding = first_finding(job.trace)
    assert finding["text"].startswith(f"rank 0 called MPI_Allreduce at {alone}, but rank 1")
    stack = [frame["function"] for frame in finding["places"][0]["stack"]]
    assert stack[stack.index("main") - 1] == "VecNorm"
    assert "petsc-norm.c" not in first_finding(
        job.trace, "--library", "main", "--not-library", "libpetsc_real")["text"]

    departure = clew("replay", job.trace, "--", *mpirun(2, tmp_path / "app", "fixed"), status=125)
    expected, found = departure.stderr.split("expected:")[1].splitlines()[:2]
    assert expected.endswith(f"petsc-norm.c:{last}, in VecSum")
    assert found.endswith(f"petsc-norm.c:{last + 1}, in PetscFinalize")

    clew("convert", job.trace, "-o", tmp_path / "run.xml")
    assert first_finding(tmp_path / "run.xml") == finding
    assert_folds_alike(job.trace, tmp_path / "run.xml")
    clew("loops", job.trace, "-o", tmp_path / "run.loops")
    for command, path in ("loops", tmp_path / "run.loops"), ("events", job.trace):
        assert alone in clew(command, path).stdout


@pytest.mark.parametrize("script, installed, entry", [
    (PETSC4PY, "petscdir/*/*-real/lib/python3/dist-packages/petsc4py", "VecNorm"),
    (H5PY, "python3/dist-packages/h5py/_debian_h5py_mpi", "__init__"),
], ids=["petsc4py", "h5py"])
def test_python(tmp_path, script, installed, entry):
    if not list(Path("/usr/lib").glob(installed)):
        pytest.skip(f"/usr/lib/{installed} is not installed")
    (tmp_path / "app.py").write_text(script)
    with HungJob(tmp_path, "/usr/bin/python3", "app.py") as job:
        finding = first_finding(job.trace)
    place = finding["places"][0]
    assert (place["rank"], place["line"]) == (0, find_line(tmp_path / "app.py", "# alone"))
    assert place["entry"].endswith(entry)
    assert f"app.py:{place['line']}, in {place['entry']}" in finding["text"].splitlines()[0]
