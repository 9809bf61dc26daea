"""What `clew record` says and does when a job fails or hangs."""

import configparser
import shlex
import signal
import subprocess

import pytest
from jobs import Recording, line_of, record_job, running, stuck
from support import CLEW, PATIENCE, clew, each_mpi, launch, mpirun, run, wait_for

WAIT, POLL, ODD, LOST, CRASH = (f"stuck.c:{line_of('stuck.c', f'/* {mark} */')}"
                                for mark in ("wait", "poll", "odd", "lost", "crash"))


def ending(trace):
    keys = configparser.ConfigParser(interpolation=None)
    keys.read(trace / "recording.ini")
    return keys["Recording"].get("EndedBy"), keys["Recording"].get("Status")


def count_beats(trace):
    """How many heartbeats every rank has had."""
    beats = [int.from_bytes(file.read_bytes()[:8], "little")
             for file in trace.glob(".in-progress/*heartbeat*")]
    return min(beats, default=0)


def outlast_watchdog(trace, process):
    """Waits for three times as many heartbeats as a watchdog of 0.2 s does."""
    start = count_beats(trace)
    wait_for(lambda: process.poll() is not None or count_beats(trace) > start + 30)
    assert process.poll() is None


@each_mpi
def test_only_a_failed_job_is_explained(tmp_path, mpi):
    assert "clew" not in record_job(tmp_path, launch(mpi, 2, stuck(mpi), "lose")).done.stderr
    failed = record_job(tmp_path, launch(mpi, 2, stuck(mpi), "lose", "fail"), "--force", status=3)
    finding = clew("check", failed.path, status=1).stdout
    assert LOST in finding and finding.split("\n\n")[0] in failed.done.stderr
    assert f"clew check {failed.path}" in failed.done.stderr
    assert ending(failed.path) == ("itself", "3")


@each_mpi
@pytest.mark.parametrize("mode, cause", [("crash", CRASH), ("vanish", "rank 1")])
def test_a_death_is_explained_under_the_launcher_and_in_a_script(tmp_path, mpi, mode, cause):
    done = run(*launch(mpi, 2, CLEW, "record", "-o", tmp_path / "a", "--", stuck(mpi), mode),
               status=None)
    jobs = [shlex.join(launch(mpi, n, stuck(mpi), each)) for n, each in [(1, "none"), (2, mode)]]
    top = record_job(tmp_path, ["sh", "-c", "; ".join(jobs)], status=None)
    for stderr in done.stderr, top.done.stderr.partition("in job 2")[2]:
        _, finding = stderr.split("error: crash\n")
        assert cause in finding.splitlines()[0]
    clew("check", top.path)


@pytest.mark.parametrize("mpi, mode, line", [
    ("openmpi", "deadlock", WAIT), ("openmpi", "mismatch", ODD), ("mpich", "poll", POLL)])
def test_a_deadlock_is_announced_once_and_a_signal_ends_the_script(tmp_path, mpi, mode, line):
    trace, log = tmp_path / "run.trace", tmp_path / "log"
    job = ["sh", "-c", '"$@"; true', "sh", *launch(mpi, 2, stuck(mpi), mode)]
    with log.open("w") as stderr, running(CLEW, "record", "-o", trace, "--", *job,
                                          stderr=stderr) as process:
        wait_for(lambda: line in log.read_text(), log.read_text)
        assert process.poll() is None
        process.terminate()
        assert process.wait(PATIENCE) == 128 + signal.SIGTERM
    assert log.read_text().count("error: ") == 1
    assert ending(trace) == ("signal", "143") and "running" not in Recording(trace).notes


def test_a_launcher_that_hangs_after_its_ranks_is_ended(tmp_path):
    launcher, started = tmp_path / "mpirun", tmp_path / "started"
    launcher.write_text("#!/bin/sh\n"
                        "trap 'kill $!; exec sleep 1000' TERM\n"
                        f"sleep 1000 & : >{shlex.quote(str(started))}; wait\n")
    launcher.chmod(0o755)
    with running(CLEW, "record", "-o", tmp_path / "run", "--", launcher) as process:
        wait_for(started.exists)
        process.terminate()
        assert process.wait(PATIENCE) == 128 + signal.SIGTERM


@pytest.mark.parametrize("mpi, mode", [("openmpi", "poll"), ("mpich", "deadlock")])
def test_the_watchdog_ends_the_job_that_hangs(tmp_path, mpi, mode):
    jobs = [shlex.join(launch(mpi, n, stuck(mpi), each)) for n, each in [(1, "none"), (2, mode)]]
    top = record_job(tmp_path, ["sh", "-c", "; ".join(jobs)], "--watchdog", 1.5, status=124)
    assert "the watchdog ended the job" in top.done.stderr
    # On a busy machine, a rank may get too few turns in that time to prove its polls endless.
    errors = [line for line in top.done.stderr.splitlines() if line.startswith("error: ")]
    assert errors == ["error: deadlock"] or (mode, errors) == ("poll", ["error: stall"])
    assert f"clew check {top.path}/job-2" in top.done.stderr
    assert ending(top.path) == (None, None) and ending(top.path / "job-2") == ("watchdog", None)


@each_mpi
def test_under_the_launcher_one_process_explains(tmp_path, mpi):
    trace = tmp_path / "run.trace"
    done = run(*launch(mpi, 2, CLEW, "record", "--watchdog", 1.5, "-o", trace, "--", stuck(mpi),
                       "deadlock"), status=None)
    assert done.returncode != 0 and done.stderr.count("error: deadlock") == 1
    assert ending(trace) == ("watchdog", None)


def test_the_watchdog_sees_past_the_size_limit(tmp_path):
    trace, go = tmp_path / "run.trace", tmp_path / "go"
    with running(CLEW, "record", "--watchdog", 1, "--max-size", "4k", "-o", trace, "--",
                 *mpirun(2, stuck(), "busy", go, "hang")) as process:
        wait_for(lambda: process.poll() is not None or count_beats(trace) > 15)
        assert process.poll() is None
        go.touch()
        assert process.wait(PATIENCE) == 124


def test_the_watchdog_names_the_rank_that_stalls(tmp_path):
    job = mpirun(2, stuck(), "compute", tmp_path / "no")
    assert "error: stall\n" in record_job(tmp_path, job, "--watchdog", 1.5, status=124).done.stderr


@pytest.mark.parametrize("mode", ["early", "late"])
def test_the_watchdog_waits_before_and_after_mpi(tmp_path, mode):
    go = tmp_path / "go"
    with running(CLEW, "record", "--watchdog", 1.5, "-o", tmp_path / "run.trace", "--",
                 *mpirun(1, stuck(), mode, go)) as process:
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(2.5)
        go.touch()
        assert process.wait(PATIENCE) == 0


def test_the_watchdog_leaves_a_held_job(tmp_path):
    trace = tmp_path / "run.trace"
    with running(CLEW, "record", "--watchdog", 0.2, "--hold", "-o", trace, "--",
                 *mpirun(1, stuck(), "none")) as process:
        outlast_watchdog(trace, process)


def test_the_watchdog_leaves_a_job_with_an_unseen_rank(tmp_path):
    trace, log = tmp_path / "run.trace", tmp_path / "log"
    program = [stuck(), "compute", tmp_path / "go"]
    job = mpirun(1, "env", "-u", "LD_PRELOAD", *program, ":", "-n", 1, *program)
    with log.open("w") as stderr, running(CLEW, "record", "--watchdog", 0.2, "-o", trace, "--",
                                          *job, stderr=stderr) as process:
        wait_for(lambda: "leaves the job running" in log.read_text())
        outlast_watchdog(trace, process)
        program[-1].touch()
        assert process.wait(PATIENCE) == 0
    assert log.read_text().count("the watchdog") == 1
