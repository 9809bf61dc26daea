"""The calls that MPI 4 added. The random programs try them in combination."""

import pytest
from jobs import PROGRAMS, line_of, record_job
from support import (OPTIONAL, built_for, clew, clew_json, each_mpi, launch, mpi_has, need_call,
                     run)


def job_of(mpi, scenario):
    need_call(mpi, "MPI_Session_init")
    return launch(mpi, 2, built_for(mpi, "record/mpi4"), scenario)


def record_clean(folder, job):
    recording = record_job(folder, job)
    recording.assert_whole()
    report = clew_json("check", recording.path)
    assert (report["verdict"], report["findings"]) == ("clean", [])
    return recording


def stop_at(recording, job, rank, *places):
    """Returns the reports of a replay to `places`, where `all.one[i]` is an event of `rank`."""
    model = f"ch one = any; pch round = one onsome {{{rank}}}; match all = round*;"
    done = clew("replay", recording.path, "-e", model + "".join(f"break {at};" for at in places),
                "--", *job, input="continue\n" * len(places))
    lines = done.stdout.splitlines()
    assert [line for line in lines if line.startswith("got")] == recording.done.stdout.splitlines()
    assert "nearest" not in done.stderr
    return [line for line in lines if line.startswith(f"Process {rank}")]


@each_mpi
def test_every_form_of_a_collective_has_the_same_sizes(tmp_path, mpi):
    recording = record_clean(tmp_path, job_of(mpi, "collectives"))
    for rank in range(2):
        events = [each for each in recording.elements(rank, "*")
                  if each.tag in ("coll", "multicast", "recv")]
        # Each blocking call is followed by the creation of its persistent form, and by a start.
        triples = [events[i:i + 3] for i in range(4, len(events) - 1, 3)]
        assert len(triples) == 21 * (1 + mpi_has(mpi, "MPI_Bcast_c"))
        for i, (blocking, creation, start) in enumerate(triples):
            word = blocking.get("op") or blocking.get("tag")
            assert (creation.get("op"), start.get("op")) == (word + "_init", "i" + word)
            assert start.get("sizes") == blocking.get("sizes") == triples[i % 21][0].get("sizes")
            assert creation.get("comm") == blocking.get("comm") != start.get("comm")
    assert recording.on(1, "name", "size")[4:10:3] == [("M_bcast", 12), ("R_scatter", 8)]
    assert [each.get("size") for each in recording.elements(0, "aside[@kind='null-peer']")] == [
        "20000000000"] * mpi_has(mpi, "MPI_Send_c")


@each_mpi
def test_persistent_collectives_may_start_in_any_order(tmp_path, mpi):
    job = job_of(mpi, "crosswise")
    recording = record_clean(tmp_path, job)
    assert recording.done.stdout == "got 2 20\n"
    for rank in range(2):
        assert recording.on(rank, "name", "size", "comm")[3:5] == [("C_iallreduce", 4, 2),
                                                                   ("C_iallreduce", 8, 3)]
    (report,) = stop_at(recording, job, 0, "after all.one[3]")
    assert "after collective iallreduce" in report


@each_mpi
def test_any_thread_may_mark_a_partition(tmp_path, mpi):
    job = job_of(mpi, "threads")
    recording = record_clean(tmp_path, job)
    assert recording.done.stdout == "got 1\ngot 2\ngot 3\n"
    assert recording.on(0, "name", "size", "call")[1:4] == [("W_5", 48, "MPI_Pready")] * 3
    assert recording.on(1, "name", "size")[1:4] == [("R_5", 48)] * 3
    before, after = stop_at(recording, job, 0, "before all.one[1]", "after all.one[1]")
    assert "before sending" in before and "after sending" in after


@each_mpi
def test_mpi_starts_again(tmp_path, mpi):
    job = job_of(mpi, "restart")
    if run(*job, status=None).stdout != "got 8\ngot 8\n":
        pytest.skip(f"{OPTIONAL}this {mpi} cannot start again")
    recording = record_clean(tmp_path, job)
    assert recording.on(0, "name")[:6] == ["C_comm_create_from_group", "W_0", "R_1"] * 2
    assert len(stop_at(recording, job, 0, "before all.one[3]", "after all.one[4]")) == 2


@each_mpi
def test_an_error_in_a_session(tmp_path, mpi):
    recording = record_job(tmp_path, job_of(mpi, "error"), status=None)
    (finding,) = clew_json("check", recording.path, status=1)["findings"]
    assert finding["kind"] == "invalid-argument" and "count=-3" in finding["text"]
    assert f"mpi4.c:{line_of('mpi4.c', '/* bad count */')}" in finding["text"]


@each_mpi
def test_buffers(tmp_path, mpi):
    need_call(mpi, "MPI_Comm_flush_buffer")
    job = job_of(mpi, "buffers")
    recording = record_clean(tmp_path, job)
    assert {each.get("name") for each in recording.elements(0, "call")} >= {
        f"MPI_{owner}_{verb}_buffer" for owner in ("Comm", "Session")
        for verb in ("attach", "flush", "iflush", "detach")}
    assert len(stop_at(recording, job, 0, "after all.one[1]")) == 1


@each_mpi
@pytest.mark.parametrize("binding", ["MPIF_H", "USE_MPI", "USE_MPI_F08"])
def test_fortran(tmp_path, mpi, binding):
    need_call(mpi, "MPI_Session_init")
    is_large = binding == "USE_MPI_F08" and mpi_has(mpi, "MPI_Send_c")
    # In Open MPI 5's mpi_f08, the partitioned calls lack an argument.
    has_parts = (mpi, binding) != ("openmpi", "USE_MPI_F08")
    run(f"mpif90.{mpi}", "-g", f"-D{binding}", *["-DLARGE"] * is_large,
        *["-DPARTITIONED"] * has_parts, "-fallow-argument-mismatch",
        "-ffree-line-length-none", PROGRAMS / "mpi4.F90", cwd=tmp_path)
    recording = record_clean(tmp_path, launch(mpi, 2, tmp_path / "a.out"))
    assert recording.done.stdout == "sum 3\n"
    assert recording.on(0, "name", "size") == [
        ("C_comm_create_from_group", 0), ("W_3", 8), ("R_3", 8), ("C_allreduce_init", 0),
        ("C_iallreduce", 4), *[("W_4", 8)] * has_parts, *[("C_allreduce", 4)] * is_large]
    assert set(recording.on(0, "file")) == {str(PROGRAMS / "mpi4.F90")}
    assert set(recording.on(0, "line")) >= {
        line_of("mpi4.F90", f"! {mark}") for mark in ["exchange", "prepare", *["large"] * is_large]}


@each_mpi
def test_a_program_sees_only_the_calls_of_its_own_mpi(tmp_path, mpi):
    names = ["MPI_Send_c", "MPI_Buffer_flush"]
    run(f"mpicc.{mpi}", "-D_GNU_SOURCE", "-xc", "-", "-o", tmp_path / "app", input="""
        #include <dlfcn.h>
        #include <stdio.h>
        int MPI_Init (void *, void *), MPI_Finalize (void);
        __attribute__ ((weak)) int MPI_Send_c (void), MPI_Buffer_flush (void);
        int main (void) {
          printf ("%d %d ", MPI_Send_c != 0, MPI_Buffer_flush != 0);
          printf ("%d\\n", dlsym (RTLD_DEFAULT, "PMPI_Buffer_flush") != 0);
          MPI_Init (0, 0);
          return MPI_Finalize ();
        }
    """)
    printed = record_job(tmp_path, launch(mpi, 1, tmp_path / "app")).done.stdout
    assert printed.split() == [f"{mpi_has(mpi, name):d}" for name in [*names, names[1]]]
