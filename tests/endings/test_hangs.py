"""Jobs that never end: which are stuck, and which only seem so."""

import os
import signal

import pytest
from support import PATIENCE, built_for, each_mpi, launch
from verdicts import Job, at, check, kinds


def start(tmp_path, mpi, name):
    return Job(tmp_path / "run", launch(mpi, 2, built_for(mpi, "endings/ending"), name))


@each_mpi
@pytest.mark.parametrize("name, line, waiting", [
    ("loop", "endless loop", "MPI_Barrier"),
    ("sleep_long", "long sleep", "MPI_Barrier"),
    ("sleep_on_thread", "long sleep", "MPI_Barrier"),
    ("loop_before_finalize", "endless loop", "MPI_Finalize"),
    ("callback_will_send", "long sleep", "MPI_Recv"),
])
def test_stall(tmp_path, mpi, name, line, waiting):
    with start(tmp_path, mpi, name) as job:
        job.wait_for_kind("stall")
    report = check(job.trace)
    (stall,) = report["findings"]
    assert (report["verdict"], stall["severity"]) == ("unfinished", "warning")
    assert (stall["ranks"], stall["victims"]) == ([1], [0])
    assert at("ways.c", line) in stall["text"].splitlines()[0] and waiting in stall["text"]


@each_mpi
@pytest.mark.parametrize("name, phrase", [
    ("thread_has_no_work", at("ending.c", "receive beside a thread")),
    ("thread_is_joined", at("ending.c", "receive beside a thread")),
    ("disconnect_alone", 'for rank 0 to disconnect communicator "pair"'),
    ("detach_first", f"it started that with MPI_Bsend at {at('ending.c', 'buffered send')}"),
    ("lead_with_other_tags", "for rank 1 to lead the other group with tag 0 on MPI_COMM_WORLD"),
    ("receive_from_finished", f"rank 1 has finished at {at('ending.c', 'finalize')}"),
])
def test_deadlock(tmp_path, mpi, name, phrase):
    if (mpi, name) == ("mpich", "disconnect_alone"):
        phrase = "rank 1 has finished"  # MPICH lets it go on.
    with start(tmp_path, mpi, name) as job:
        # With threads, only a look from an ancestor, or the job's end, shows which are asleep.
        job.wait_until("info", lambda info: [last["state"] for last in info["last_calls"]].count(
            "inside") == 2 and all(last["call"] != "MPI_Barrier" for last in info["last_calls"]))
        if "thread" in name:
            job.wait_until("check", lambda _: "deadlock" in job.log.read_text())
        else:
            job.wait_for_kind("deadlock")
    (deadlock,) = check(job.trace)["findings"]
    assert deadlock["kind"] == "deadlock" and phrase in deadlock["text"]


@each_mpi
def test_a_thread_that_has_not_called_mpi_yet_may_still_send(tmp_path, mpi):
    with start(tmp_path, mpi, "thread_will_send") as job:
        job.wait_until("info", lambda info: [last["call"] for last in info["last_calls"]] == [
            "MPI_Recv", "MPI_Recv"])
        assert job.ask("check") == {"verdict": "unfinished", "findings": []}
    assert check(job.trace) == {"verdict": "unfinished", "findings": []}


@each_mpi
def test_a_program_that_shuts_down_when_told_has_no_fault(tmp_path, mpi):
    with start(tmp_path, mpi, "shut_down") as job:
        job.wait_for_kind("stall")
        job.process.terminate()
        job.process.wait()
    report = check(job.trace)
    assert report["verdict"] == "unfinished" and set(kinds(report)) <= {"stall"}


@each_mpi
def test_a_loop_that_polls_until_a_deadline_is_no_deadlock(tmp_path, mpi):
    with start(tmp_path, mpi, "poll_until_deadline") as job:
        job.wait_for_kind("stall", "deadlock")
    assert kinds(check(job.trace)) == ["stall"]


def test_no_rank_is_blamed_when_the_launcher_is_killed(tmp_path):
    command = launch("mpich", 2, built_for("mpich", "endings/ending"), "sleep_long")
    script = f'"$@" & echo $! >{tmp_path}/pid; wait $!'
    with Job(tmp_path / "run", ["sh", "-c", script, "sh", *command]) as job:
        job.wait_for_kind("stall")
        os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)
        job.process.wait(PATIENCE)
    assert check(job.trace)["verdict"] in ("unknown", "unfinished")
