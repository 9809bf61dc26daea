"""A breakpoint never changes a result: where it would, the ranks stop at the nearest other cut."""

import os

import pytest
from replays import record_and_listen, replay
from support import OPTIONAL, built_for, each_mpi, launch


def stop(tmp_path, mpi, variant, rank, *places):
    """Replays to each of `places`, in which `all.one[i]` is an event of `rank`, and checks the
    results. Returns the stop reports, and what Clew said."""
    job = launch(mpi, 3, built_for(mpi, "control/splitting"), variant)
    trace, output = record_and_listen(tmp_path, job)
    model = f"ch one = any; pch round = one onsome {{{rank}}}; match all = round*;"
    done = replay(trace, job, "-e", model + "".join(f"break {place};" for place in places),
                  input="continue\n" * len(places))
    lines = done.stdout.splitlines()
    results = [line for line in lines if line.startswith("result")]
    assert sorted(results) == sorted(output.splitlines())
    assert "starts again" not in done.stderr
    return "\n".join(line for line in lines if line.startswith("Process")), done.stderr


@each_mpi
@pytest.mark.parametrize("variant, rank, reason", [
    ("own-reduce", 2, "MPI_Reduce at splitting.c"),
    ("own-ireduce", 2, None),
    ("own-scan", 0, "the program's own"),
    ("scan", 1, "could change its rounding"),
    ("reduce-free", 2, "a communicator could be freed while MPI_Reduce"),
    ("send-free", 1, "a communicator could be freed while MPI_Send"),
])
def test_the_cut_moves_on(tmp_path, mpi, variant, rank, reason):
    _, said = stop(tmp_path, mpi, variant, rank, "after all.one[2]")
    # The others need only start a nonblocking one, which is no event.
    assert "nearest" not in said if reason is None else reason in said and "nearest later" in said


def test_a_break_before_moves_back(tmp_path):
    report, said = stop(tmp_path, "openmpi", "own-reduce", 2, "before all.one[2]")
    assert "nearest earlier" in said
    assert "Process 2 stopped before" in report and "reduce" in report


def test_a_breakpoint_behind_a_moved_one_does_not_go_back(tmp_path):
    report, said = stop(tmp_path, "openmpi", "own-reduce", 2, "after all.one[1]",
                        "before all.one[2]")
    assert "already gone past" in said and "before" in report


@each_mpi
@pytest.mark.parametrize("variant, rank, place", [
    ("reduce", 2, "after all.one[2]"),
    ("integer-iscan", 1, "after all.one[2]"),
    ("send-free", 1, "after all.one[1]"),
])
def test_what_can_be_split_is(tmp_path, mpi, variant, rank, place):
    assert "nearest" not in stop(tmp_path, mpi, variant, rank, place)[1]


@each_mpi
@pytest.mark.parametrize("call", ["bcast", "gather", "reduce", "alltoallv", "neighbours"])
def test_a_rank_passes_a_collective_that_brings_it_nothing(tmp_path, mpi, call):
    report, _ = stop(tmp_path, mpi, f"empty-{call}", 0, "after all.one[2]")
    assert report.startswith("Process 0") and "stopped after" in report.splitlines()[0]


@pytest.mark.skipif("CLEW_LARGE" not in os.environ,
                    reason=OPTIONAL + "it takes 4 GiB of memory and 20 seconds; set CLEW_LARGE")
def test_a_copy_of_over_2_gib(tmp_path):
    assert "nearest" not in stop(tmp_path, "openmpi", "much", 1, "after all.one[2]")[1]
