"""A replay repeats its recording, or says where it departs."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from replays import FICKLE, fickle, record_and_listen, replay
from support import (CLEW, CONFORMANCE, built_for, clew, clew_json, each_mpi, each_mpi4py,
                     find_line, launch, mpirun, python_for)

SOURCE = Path(__file__).parent.with_name("fickle.c")


def place(mark):
    return f"{SOURCE}:{find_line(SOURCE, f'/* {mark} */')}"


def check_repeats(folder, job, times=1):
    trace, output = record_and_listen(folder, job)
    assert output
    for _ in range(times):
        done = replay(trace, job)
        assert (done.stdout, done.stderr) == (output, "")
    return trace, output


def test_twenty_replays_print_the_same(tmp_path):
    job = fickle(4, "everything")
    trace, output = check_repeats(tmp_path, job, 19)
    assert subprocess.check_output(job, text=True) != output

    subprocess.run(["mpicc.openmpi", "-O2", SOURCE, "-o", tmp_path / "rebuilt"], check=True)
    again = tmp_path / "again.trace"
    rebuilt = mpirun(4, tmp_path / "rebuilt", "everything")
    assert replay(trace, rebuilt, "-o", again).stdout == output
    assert clew_json("info", again)["calls"] == clew_json("info", trace)["calls"]


def test_mpich(tmp_path):
    check_repeats(tmp_path, launch("mpich", 3, built_for("mpich", "control/fickle"), "everything"))


@each_mpi
def test_a_persistent_wildcard_outlives_its_communicator(tmp_path, mpi):
    check_repeats(tmp_path, launch(mpi, 3, built_for(mpi, "control/fickle"), "orphan"))


def test_fortran(tmp_path):
    subprocess.run(["mpif90.openmpi", SOURCE.with_suffix(".f90")], cwd=tmp_path, check=True)
    check_repeats(tmp_path, mpirun(4, tmp_path / "a.out"))


@each_mpi4py
def test_mpi4py(tmp_path, mpi):
    check_repeats(tmp_path, launch(mpi, 3, python_for(mpi), "-c", """if True:
        from mpi4py import MPI
        world = MPI.COMM_WORLD
        for round in range(10):
            if world.rank > 0:
                world.send((world.rank, MPI.Wtime()), dest=0)
                continue
            request, polls = world.irecv(), 0
            while not (answer := request.test())[0]:
                polls += 1
            print(answer, polls, world.recv())
    """))


def test_a_hung_run(tmp_path):
    trace, job = tmp_path / "run.trace", fickle(4, "mishap")
    with subprocess.Popen([CLEW, "record", "-o", trace, "--", *job], stdout=subprocess.PIPE,
                          text=True) as recorder:
        output = "".join(recorder.stdout.readline() for _ in range(3))
        recorder.terminate()
    done = replay(trace, job)
    assert done.stdout == output and "the end of its recording" in done.stderr


@pytest.mark.parametrize("variant, status", [("crash", 137), ("abort", 7)])
def test_a_run_that_died(tmp_path, variant, status):
    job = fickle(4, "mishap", variant)
    trace, output = record_and_listen(tmp_path, job, status=status)
    assert replay(trace, job, status=status).stdout == output


def test_a_recording_that_was_cut_short(tmp_path):
    job = fickle(4, "everything")
    trace, output = record_and_listen(tmp_path, job, "--max-size", "8k")
    done = replay(trace, job)
    assert "runs free" in done.stderr and len(done.stdout.splitlines()) == 20
    # How much more fits depends on how often the ranks had to poll.
    assert done.stdout.splitlines()[0] == output.splitlines()[0]


@pytest.fixture(scope="module")
def straight(tmp_path_factory):
    return record_and_listen(tmp_path_factory.mktemp("straight"), fickle(2, "stray"))[0]


SEND = f"MPI_Send to rank 0, tag 5, 4 bytes, at {place('send')}"


@pytest.mark.parametrize("job, rank, expected, found", [
    (fickle(2, "stray", "tag"), 1, SEND, SEND.replace("tag 5", "tag 6")),
    (fickle(2, "stray", "clock"), 1, SEND, f"MPI_Wtime, at {place('clock')}"),
    (fickle(2, "stray", "exit"), 1, SEND, "the rank exited"),
    (fickle(2, "stray", "crash"), 1, SEND, "the rank crashed or was killed"),
    (fickle(2, "stray", "order"), "", f"of the ranks 0 1, at {place('split')}", "ranks 1 0"),
    (fickle(3, "stray"), "", "a job of 2 ranks", "a job of 3 ranks"),
    (["true"], 0, "MPI_Init", "never came through it"),
])
def test_departures(straight, job, rank, expected, found):
    lines = replay(straight, job, status=125).stderr.splitlines()[-3:]
    assert lines[0].startswith(f"clew: the replay departs from the recording on rank {rank}")
    assert lines[1].startswith("  expected: ") and expected in lines[1].replace("/build/../", "/")
    assert lines[2].startswith("  found: ") and found in lines[2].replace("/build/../", "/")


def test_a_stripped_program_is_named_where_it_departs(straight, tmp_path):
    subprocess.run(["strip", FICKLE, "-o", tmp_path / "bare"], check=True)
    done = replay(straight, mpirun(2, tmp_path / "bare", "stray", "tag"), status=125)
    assert done.stderr.endswith(f"tag 6, 4 bytes, in {tmp_path / 'bare'}\n")


def test_a_departure_is_told_though_the_recording_has_gone(straight, tmp_path):
    trace = shutil.copytree(straight, tmp_path / "doomed.trace")
    job = ["sh", "-c", 'rm -r "$0" && exec "$@"', trace, *fickle(2, "stray", "tag")]
    lines = replay(trace, job, status=125).stderr.splitlines()
    assert lines[-2] == "  expected: MPI_Send to rank 0, tag 5, 4 bytes"


def test_a_replay_that_blocks_is_ended(tmp_path):
    trace, _ = record_and_listen(tmp_path, fickle(2, "swap"))
    unbuffered = {**os.environ, "OMPI_MCA_btl_vader_eager_limit": "512"}
    done = replay(trace, fickle(2, "swap"), env=unbuffered, status=125)
    assert "expected: MPI_Send" in done.stderr and "does not return" in done.stderr


def test_input_and_status(tmp_path):
    job = fickle(1, "echo", "status")
    trace, _ = record_and_listen(tmp_path, job, input="recorded", status=3)
    (tmp_path / "input").write_text("from the file")
    cache = {**os.environ, "XDG_CACHE_HOME": str(tmp_path)}
    assert replay(trace, job, input="typed", env=cache, status=3).stdout == ""
    assert list((tmp_path / "clew").iterdir()) == []
    assert replay(trace, job, "--stdin", tmp_path / "input", status=3).stdout == "from the file"
    piped = replay(trace, job, "--stdin", "/dev/stdin", input="piped", status=3)
    assert piped.stdout == "piped" and "--stdin" not in piped.stderr
    with open(tmp_path / "input") as unread:
        assert "--stdin /dev/stdin" in replay(trace, job, stdin=unread, status=3).stderr


def test_the_recorded_command_runs_only_if_confirmed(tmp_path):
    job = ["sh", "-c", 'touch ran; exec "$@"', "\033[2K", *fickle(3, "race")]
    trace, output = record_and_listen(tmp_path, job, cwd=tmp_path)
    (tmp_path / "ran").unlink()
    for answer in "", "\n", "n\n", "yesterday\n":
        question = clew("replay", trace, input=answer, status=2).stderr
        assert "touch ran" in question and str(tmp_path) in question and "\033" not in question
        assert not (tmp_path / "ran").exists()
    assert clew("replay", trace, input="y\n").stdout == output
    assert (tmp_path / "ran").exists()


def test_refusals(straight):
    for arguments, reason in [([CONFORMANCE / "traces" / "ring.xml"], "cannot be replayed"),
                              ([straight, "model", "extra"], "usage"),
                              ([straight, "--stdin", straight / "none"], "cannot read"),
                              ([straight, "-o", straight, "--force"], "another folder")]:
        assert reason in clew("replay", *arguments, "--", "true", status=2).stderr
