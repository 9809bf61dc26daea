"""A replay with a prompt stops where the run hung, and wherever a rank is about to die."""

import subprocess

import pytest
from replays import replay
from stops import MODEL, Replay
from support import CLEW, SOURCE, built_for, clew, each_mpi, find_line, launch, wait_for

PROGRAM = SOURCE / "tests" / "control" / "dying.c"


def at(text):
    return f"dying.c:{find_line(PROGRAM, text)} "


def record(tmp_path, mpi, way):
    """Returns the recording, its command and its status."""
    trace, job = tmp_path / "run.trace", launch(mpi, 2, built_for(mpi, "control/dying"), way)
    if way != "loop":
        return trace, job, clew("record", "-o", trace, "--", *job, status=None).returncode
    with subprocess.Popen([CLEW, "record", "-o", trace, "--", *job]) as recorder:
        wait_for(lambda: (text := clew("events", trace, status=None).stdout).count("C_barrier") == 2
                 and "MPI_Allreduce" in text)
        recorder.terminate()
    return trace, job, recorder.returncode


@each_mpi
def test_a_hang(tmp_path, mpi):
    trace, command, _ = record(tmp_path, mpi, "loop")
    with Replay(2, trace, "--stop-at-end", "--", *command) as job:
        waiting, looping = job.ask("")
        assert f"stopped inside MPI_Allreduce, {at('MPI_Allreduce')}" in waiting
        assert f"stopped outside MPI, {at('/* loop */')}" in looping
        assert job.ask("where") == [waiting, looping]
        turns = job.read("n_turns")
        assert turns[1] > 0 and job.read("n_turns") == turns
        output = job.finish("read 0 rank\nread 1 local\nbacktrace all\ncontinue")
    assert "rank 0: 0" in output and "rank 1: 42" in output
    assert f"#0  main, {at('MPI_Allreduce').strip()}" in output and "#0  end_badly" in output


CRASHES = {
    "fault": "about to die of SIGSEGV (Segmentation fault), " + at("/* fault */"),
    "thread": "about to die of SIGSEGV (Segmentation fault), " + at("/* fault */"),
    "overflow": "about to die of SIGSEGV",
    "heap": "about to die of SIGABRT (Aborted), " + at("/* heap */"),
    "abort": "about to end the job with MPI_Abort and code 7, " + at("/* abort */"),
    "error": "about to die of the error MPI_ERR_TAG, " + at("/* error */"),
    "exit": "about to exit with status 3, without MPI_Finalize, " + at("/* exit */"),
}


@pytest.mark.parametrize("mpi, way", [*(("openmpi", way) for way in CRASHES),
                                      ("mpich", "fault"), ("mpich", "error")])
def test_a_crash(tmp_path, mpi, way):
    trace, job, status = record(tmp_path, mpi, way)
    done = replay(trace, job, "--stop-at-end", input="read 1 local\ncontinue\n", status=status)
    assert status != 0 and CRASHES[way] in done.stdout
    assert "rank 0: stopped" in done.stdout and "running" not in done.stdout
    # The frame that overflowed has no room for its variables.
    assert "rank 1: 42" in done.stdout or way == "overflow"


def test_a_crash_after_a_breakpoint_is_no_success(tmp_path):
    trace, job, status = record(tmp_path, "openmpi", "finalized")
    done = replay(trace, job, "-e", MODEL + "break after all.one[0];", input="continue\n",
                  status=status)
    assert status != 0 and CRASHES["fault"] in done.stdout


def test_a_crash_that_the_recording_lacks(tmp_path):
    trace, job, _ = record(tmp_path, "openmpi", "later")
    done = replay(trace, job, "-e", MODEL + "break after all.one[0];", status=125,
                  input="write 1 is_doomed = 1\ncontinue\nread 1 local\ncontinue\n")
    assert CRASHES["fault"] in done.stdout and "rank 1: 42" in done.stdout


@pytest.mark.parametrize("way", ["exit", "_exit"])
def test_an_exit_that_the_recording_lacks(tmp_path, way):
    trace, job, _ = record(tmp_path, "openmpi", "later")
    done = replay(trace, [*job[:-1], way], "--stop-at-end", input="terminate\n")
    assert "without MPI_Finalize, " + at(f"/* {way} */") in done.stdout


def test_finalizing_in_an_exit_handler_is_no_crash(tmp_path):
    trace, job, status = record(tmp_path, "openmpi", "atexit")
    done = replay(trace, job, "--stop-at-end", input="")
    assert (status, done.stdout, done.stderr) == (0, "", "")


def test_break_end_and_back(tmp_path):
    trace, job, _ = record(tmp_path, "openmpi", "loop")
    done = replay(trace, job, "-e", MODEL + "break before all.one[0];",
                  input="break end\nbreak before all.one[0]\nread 1 n_turns\n")
    assert "rank 1: stopped outside MPI" in done.stdout and "starts again" in done.stderr
    assert done.stdout.endswith("rank 1: 0\n")
