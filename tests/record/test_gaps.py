"""What a recording misses is noted and said, and nothing else is."""

import subprocess

import pytest
from jobs import PROGRAMS, Recording, line_of, record_job
from support import BUILD, CLEW, clew, clew_json, each_mpi, launch, mpirun, need, run, wait_for

# A library with calls that Clew does not record.
EXTENSION = BUILD / "tests" / "record" / "libextension.so"
WITH_EXTENSION = [f"-L{EXTENSION.parent}", f"-Wl,-rpath,{EXTENSION.parent}", "-lextension"]


def build(mpi, program, *arguments, **options):
    need(mpi)
    run(f"mpicc.{mpi}", "-g", "-D_GNU_SOURCE", *arguments, *WITH_EXTENSION, "-o", program,
        **options)
    return program


@pytest.fixture(scope="module")
def gaps(tmp_path_factory):
    """Returns programs/gaps.c, built for an MPI."""
    folder = tmp_path_factory.mktemp("gaps")

    def get(mpi):
        program = folder / mpi
        return program if program.exists() else build(mpi, program, PROGRAMS / "gaps.c")
    return get


def notes_of(recording):
    return [note["text"] for note in recording.info["notes"] if note["kind"] == "lacks-records"]


def place(name, mark):
    return f"first at {name}:{line_of(name, mark)})"


def assert_one_gap(recording, *parts):
    """The first part is the call that `record` names."""
    (note,) = notes_of(recording)
    assert [part for part in parts if part not in note] == [], note
    (said,) = [line for line in recording.done.stderr.splitlines() if line.startswith("clew:")]
    assert parts[0] in said and "cannot be checked in full" in said
    assert recording.done.stdout == "7\n"
    assert recording.info["complete"]


def assert_no_gap(recording):
    recording.assert_whole()
    assert "clew:" not in recording.done.stderr


def findings_of(recording):
    return clew_json("check", recording.path, status=None)["findings"]


@each_mpi
def test_importing_a_call_is_not_using_it(tmp_path, gaps, mpi):
    assert_no_gap(record_job(tmp_path, launch(mpi, 2, gaps(mpi), "plain")))


@pytest.mark.parametrize("mpi, flags", [
    ("openmpi", "-Wl,-z,lazy"),
    ("openmpi", "-Wl,-z,relro,-z,now"),
    ("mpich", "-fno-plt -Wl,-z,relro,-z,now"),
    ("mpich", "-no-pie -fno-pie"),
])
def test_a_call_that_is_not_recorded(tmp_path, mpi, flags):
    program = build(mpi, tmp_path / "app", PROGRAMS / "gaps.c", *flags.split())
    recording = record_job(tmp_path, launch(mpi, 2, program, "unknown"))
    assert_one_gap(recording, "MPIX_Share", "ranks 0,1", place("gaps.c", "/* unknown */"))
    assert findings_of(recording) == []


def test_every_command_tells_of_the_gap(tmp_path, gaps):
    # Under MPICH, UCX may print a warning about the message that is never received.
    job = mpirun(2, gaps("openmpi"), "several")
    recording = record_job(tmp_path, job)
    assert_one_gap(recording, "MPIX_Sum", "MPIX_Sum, MPIX_Share, which")
    assert findings_of(recording) == []
    (note,) = notes_of(recording)
    assert note in clew("info", recording.path).stdout
    for command in [["infer"], ["loops"], ["diff", recording.path]]:
        assert note in clew(*command, recording.path).stderr
    assert [(each.get("kind"), each.get("text")) for each in recording.xml.findall("note")] == [
        ("lacks-records", note)]
    replay = clew("replay", recording.path, "--", *job)
    assert replay.stdout == "7\n"
    assert replay.stderr.count("the replay may differ from the recorded run") == 1
    # A new run into the same folder is told again.
    assert "MPIX_Sum" in record_job(tmp_path, job, "--force").done.stderr


def test_the_note_is_written_before_a_call_that_hangs(tmp_path, gaps):
    path = tmp_path / "run.trace"
    job = launch("mpich", 2, gaps("mpich"), "hang")
    with subprocess.Popen([CLEW, "record", "-o", path, "--", *job]) as process:
        try:
            wait_for(lambda: "(ranks 0,1, first" in clew("info", path, status=None).stdout)
        finally:
            process.terminate()
    (note,) = notes_of(Recording(path))
    assert "MPIX_Hang" in note and place("gaps.c", "/* hang */") in note


@each_mpi
def test_a_library_that_is_loaded_after_mpi_init(tmp_path, gaps, mpi):
    library = build(mpi, tmp_path / "late.so", "-shared", "-fPIC", PROGRAMS / "gaps.c")
    recording = record_job(tmp_path, launch(mpi, 2, gaps(mpi), library, "unknown"))
    assert_one_gap(recording, "MPIX_Share", place("gaps.c", "/* unknown */"))


def test_python_loads_mpi_late(tmp_path):
    library = build("openmpi", tmp_path / "late.so", "-shared", "-fPIC", PROGRAMS / "gaps.c")
    script = f"""if True:
        import ctypes
        ctypes.CDLL("{EXTENSION}")
        from mpi4py import MPI
        rank = MPI.COMM_WORLD.rank
        value = ctypes.CDLL("{library}").unknown(rank, 7 - 7 * rank)
        if rank == 1:
            print(value)
    """
    assert_one_gap(record_job(tmp_path, mpirun(2, "/usr/bin/python3", "-c", script)),
                   "MPIX_Share")


def test_a_name_that_no_mpi_has_yet(tmp_path):
    library = build("openmpi", tmp_path / "libnext.so", "-shared", "-fPIC", "-xc", "-", input="""
        int PMPI_Teleport (int a, double b) { return a * b; }
        int MPI_Teleport (int a, double b) __attribute__ ((weak, alias ("PMPI_Teleport")));
    """)
    helper = build("openmpi", tmp_path / "libhelp.so", "-shared", "-fPIC", "-xc", "-",
                   input="double MPI_My_half (double x) { return x / 2; }")
    program = build("openmpi", tmp_path / "app", "-xc", "-", "-xnone", library, helper, input="""
        #include <mpi.h>
        #include <stdio.h>
        int MPI_Teleport (int, double);
        double MPI_My_half (double);
        int MPI_Absent (void) __attribute__ ((weak));
        int main (void) {
          MPI_Init (0, 0);
          printf ("%d\\n", MPI_Absent ? MPI_Absent () : MPI_Teleport (2, MPI_My_half (7)));
          return MPI_Finalize ();
        }
    """)
    assert_one_gap(record_job(tmp_path, mpirun(1, program)), "calls MPI_Teleport, which")


def record_fortran(folder, mpi, macro, way):
    need(mpi)
    run(f"mpif90.{mpi}", "-g", f"-D{macro}", "-fallow-argument-mismatch", PROGRAMS / "gaps.F90",
        *WITH_EXTENSION, cwd=folder)
    return record_job(folder, launch(mpi, 2, folder / "a.out", way))


@each_mpi
def test_wrappers_in_fortran(tmp_path, mpi):
    recording = record_fortran(tmp_path, mpi, "LAYER", "plain")
    assert_no_gap(recording)
    assert recording.on(1, "name", "line") == [("R_bcast", line_of("gaps.F90", "! plain"))]
    assert recording.done.stderr.count("the layer saw") == 2


@each_mpi
@pytest.mark.parametrize("binding", ["MPIF_H", "USE_MPI", "USE_MPI_F08"])
def test_fortran(tmp_path, mpi, binding):
    recording = record_fortran(tmp_path, mpi, binding, "gaps")
    assert_one_gap(recording, "MPIX_Share", place("gaps.F90", "! new"))
    assert recording.on(0, "name", "line")[-1] == ("C_barrier", line_of("gaps.F90", "! direct"))


@each_mpi
@pytest.mark.parametrize("case, call, mark", [
    ("direct", "MPI_Send", "/* direct */"),
    ("looked-up", "MPI_Bcast", "/* looked up */"),
])
def test_a_call_that_avoids_the_mpi_name_is_recorded(tmp_path, gaps, mpi, case, call, mark):
    recording = record_job(tmp_path, launch(mpi, 2, gaps(mpi), case))
    assert_no_gap(recording)
    assert recording.on(0, "call", "line") == [(call, line_of("gaps.c", mark))]


def test_romio_inside_open_mpi_is_no_layer(tmp_path):
    program = build("openmpi", tmp_path / "app", "-xc", "-", input="""
        #include <mpi.h>
        int main (int argc, char **argv) {
          MPI_File file;
          MPI_Init (0, 0);
          MPI_File_open (MPI_COMM_WORLD, argv[1], MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL,
                         &file);
          MPI_File_write_ordered (file, "ab", 2, MPI_CHAR, MPI_STATUS_IGNORE);
          MPI_File_close (&file);
          return MPI_Finalize ();
        }
    """)
    job = mpirun(2, "--mca", "io", "romio321", program, tmp_path / "data")
    assert_no_gap(record_job(tmp_path, job))
    assert (tmp_path / "data").read_text() == "abab"


def test_fences_alone_lack_no_order(tmp_path):
    program = build("openmpi", tmp_path / "app", "-xc", "-", input="""
        #include <mpi.h>
        int main (void) {
          int *base, one = 1;
          MPI_Win window;
          MPI_Init (0, 0);
          MPI_Win_allocate (sizeof one, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &window);
          MPI_Win_fence (0, window);
          MPI_Put (&one, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
          MPI_Win_fence (0, window);
          MPI_Win_free (&window);
          return MPI_Finalize ();
        }
    """)
    recording = record_job(tmp_path, mpirun(1, program))
    assert_no_gap(recording)
    assert "one-sided" in recording.notes


@pytest.mark.parametrize("extra", [
    "int PMPI_Abi_get_version (int *major, int *minor) { *major = 2; return *minor = 0; }"
    "void MPIR_Dup_fn (void) {}", ""], ids=["next-standard", "unknown"])
def test_an_mpich_with_another_binary_interface_runs_unrecorded(tmp_path, extra):
    cause = "with its binary interface"
    run("cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "libmpi_abi.so", input=extra + """
        #include <string.h>
        int PMPI_Get_library_version (char *text, int *n) { strcpy (text, "MPICH 5"); return 0; }
        int PMPI_Comm_rank (long *comm, int *rank) { return *rank = *comm; }
        int MPI_Init (int *argc, char ***argv) { return 3; }
        int MPI_Barrier (long *comm) { return *comm; }
    """)
    run("cc", "-xc", "-", "-xnone", tmp_path / "libmpi_abi.so", "-o", tmp_path / "app", input="""
        int MPI_Init (int *, char ***);
        int MPI_Barrier (long *);
        int main (void) { return MPI_Init (0, 0) + MPI_Barrier (&(long){ 30 }); }
    """)
    recording = record_job(tmp_path, [tmp_path / "app"], status=33)
    assert recording.done.stderr.count(f"(MPICH 5) {cause}, so it runs unrecorded") == 1
    assert cause in clew("info", recording.path, status=2).stderr
