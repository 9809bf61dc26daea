"""`clew record` itself: its two forms, its folder, its status and its explanations."""

import os

import pytest
from jobs import Recording, record_job, scenario
from support import CLEW, SOURCE, clew, each_mpi, launch, mpirun, prefix_of_moved_installation, run


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_a_recording_is_replaced_only_by_force(tmp_path):
    first = record_job(tmp_path, mpirun(3, scenario(), "ring", 1))
    (first.path / "remarks.txt").write_text("mine")
    before = contents(first.path)
    refused = record_job(tmp_path, mpirun(2, scenario(), "ring", 2), status=2).done
    assert "--force" in refused.stderr and refused.stdout == ""
    assert contents(first.path) == before

    second = record_job(tmp_path, mpirun(2, scenario(), "ring", 2), "--force")
    second.assert_whole()
    assert (second.info["ranks"], second.info["messages"]) == (2, 4)
    assert sorted(contents(second.path)) == [
        "lines.ini", "rank-0.rec", "rank-1.rec", "recording.ini", "remarks.txt"]


@each_mpi
def test_under_the_launcher_siblings_share_the_folder(tmp_path, mpi):
    trace = tmp_path / "a run é.trace"

    def job(ranks, *options):
        record = [CLEW, "record", *options, "-o", trace, "--"]
        return launch(mpi, ranks, *record, scenario(mpi), "ring", 1)

    assert run(*job(3)).stdout == "token 2\n"
    Recording(trace).assert_whole()
    before = contents(trace)
    assert run(*job(2), status=None).returncode != 0
    assert contents(trace) == before

    run(*job(2, "--force"))
    replaced = Recording(trace)
    replaced.assert_whole()
    assert replaced.info["command"].endswith("ring 1") and "-n 2" in replaced.info["command"]


def test_ranks_may_be_left_out(tmp_path):
    trace = tmp_path / "run.trace"
    program = [scenario(), "ring", 1]
    done = run(*mpirun(1, CLEW, "record", "-o", trace, "--", *program, ":", "-n", 1, *program))
    assert done.stdout == "token 1\n" and "missing rank 1" in done.stderr
    assert "missing rank 1" in Recording(trace).notes


def test_the_users_own_preload_and_exports_are_kept(tmp_path):
    job = mpirun(1, "-x", "LD_PRELOAD=libm.so.6", "sh", "-c", 'echo $LD_PRELOAD; exec "$@"', "sh",
                 scenario(), "ring", 1)
    kept = record_job(tmp_path, job)
    assert kept.done.stdout.startswith("libm.so.6:")
    kept.assert_whole()


@pytest.mark.parametrize("option", ["--wdir", "--path"])
def test_mpirun_finds_a_program_where_it_would_without_clew(tmp_path, option):
    job = mpirun(1, option, scenario().parent, scenario().name, "ring", 1)
    assert record_job(tmp_path, job).info["messages"] == 1


def test_timeout_under_the_launcher(tmp_path):
    job = mpirun(2, CLEW, "record", "--timeout", 0.2, "-o", tmp_path / "a", "--", "sleep", 100)
    assert run(*job, status=None).returncode == 124


def test_a_moved_clew_in_a_path_with_spaces(tmp_path):
    home = prefix_of_moved_installation(tmp_path) / "bin"
    run(home / "clew", "record", "-o", "run.trace", "--", *mpirun(2, scenario(), "ring", 1),
        cwd=tmp_path)
    Recording(tmp_path / "run.trace").assert_whole()


def test_input_output_and_status_are_the_programs(tmp_path):
    done = clew("record", "-o", tmp_path / "a", "sh", "-c", "cat; exit 7", status=7, input="hi")
    assert done.stdout == "hi"
    clew("record", "-o", tmp_path / "a", "sh", "-c", "kill -KILL $$", status=137)


def assert_empty(recording, cause):
    assert recording.done.stderr.count(cause) == 1
    assert cause in clew("info", recording.path, status=2).stderr


def test_a_program_without_mpi(tmp_path):
    assert_empty(record_job(tmp_path, mpirun(2, "true")), "never called MPI_Init")


def test_a_static_program(tmp_path):
    source = '#include <clew.h>\nint main (void) { clew_event ("alone"); return 0; }'
    run("cc", "-static", "-std=c99", "-pedantic", "-Werror", f"-I{SOURCE / 'include'}", "-xc", "-",
        "-o", tmp_path / "app", input=source)
    assert_empty(record_job(tmp_path, mpirun(1, tmp_path / "app")), "linked statically")


def test_a_program_with_another_mpi_still_runs(tmp_path):
    run("cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "libmpi.so", input="""
        #include <string.h>
        int PMPI_Get_library_version (char *text, int *n) { strcpy (text, "Tiny MPI 1"); return 0; }
        int MPI_Init (int *argc, char ***argv) { return 3; }
        int MPI_Recv (void *b, int n, int t, int s, int tag, int c, int *z) { return *z + tag; }
    """)
    run("cc", "-xc", "-", "-xnone", tmp_path / "libmpi.so", "-o", tmp_path / "app", input="""
        int MPI_Init (int *, char ***);
        int MPI_Recv (void *, int, int, int, int, int, int *);
        int main (void) { return MPI_Init (0, 0) + MPI_Recv (0, 0, 0, 0, 10, 0, &(int){ 20 }); }
    """)
    assert_empty(record_job(tmp_path, [tmp_path / "app"], status=33),
                 "no recorder was built for this program's MPI (Tiny MPI 1)")


@pytest.mark.parametrize("arguments, cause", [
    (["-o", "", "true"], "-o"),
    (["./absent"], "./absent"),
    (["--watchdog", "0", "true"], "--watchdog"),
    (["--watchdog", "1", "--monitor-only", "true"], "--watchdog"),
    (["-o", "a"], "usage"),
    (["-o", "a", "./absent"], "./absent"),
    (["-o", "a", "--stack", "1025", "true"], "--stack"),
    (["-o", "a", "--timeout", "soon", "true"], "--timeout"),
    (["-o", "a", "--max-size", "5x", "true"], "--max-size"),
])
def test_bad_usage_leaves_nothing_behind(tmp_path, arguments, cause):
    assert cause in clew("record", *arguments, status=2, cwd=tmp_path).stderr
    assert os.listdir(tmp_path) == []
