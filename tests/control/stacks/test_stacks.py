"""`clew stacks` and `clew ps --all`. Only jobs that these tests have started are looked into."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from cluster import two_hosts
from stuck import await_state, calls, group_of, line_of, own_frames, running, stuck
from support import (CLEW, OPTIONAL, built_for, children_of, clew, clew_json, find_line,
                     is_running, mpirun, need_programs, record, run, wait_for, write_trace)

QUICK = "--samples", 2, "--interval", 0.01
RECEIVE = [("receive_inline", line_of("the receive")), ("receive", line_of("the inlined call")),
           ("main", line_of("the way to receive"))]


def settled(wanted, *arguments):
    """The stacks, once the ranks have got as far as the MPI calls in `wanted`."""
    def ask():
        stacks = clew_json("stacks", *arguments, *QUICK)
        return calls(stacks) == wanted and stacks

    return wait_for(ask, f"the calls {wanted}")


def listed(pid, *options):
    return [job for job in clew_json("ps", *options)["jobs"] if job["pid"] == pid]


def test_a_job_that_clew_did_not_start(tmp_path):
    # The shell stays above each rank, with the same variables.
    with stuck(tmp_path, "openmpi", 6, "event", "receive", "wander", "block", "barrier",
               wrapper=["sh", "-c", '"$@"; exit', "sh"]) as job:
        waiting = {1: "MPI_Recv", 4: "MPI_Barrier", 5: "MPI_Barrier"}
        settled(waiting, "--pid", job.pid)
        await_state(job.pids[0], "S")
        await_state(job.pids[3], "D")
        (found,) = listed(job.pids[0], "--all")
        assert (found["ranks"], found["agent"]) == (6, False) and not listed(job.pids[0])
        assert re.fullmatch("stuck-openmpi-[0-9a-f]{6}", found["job"])
        stacks = clew_json("stacks", found["job"], "--samples", 25, "--interval", 0.004)
        text = clew("stacks", "--pid", job.pids[4], *QUICK).stdout

    assert (stacks["job"], stacks["ranks"], stacks["missing"]) == (found["job"], 6, [])
    assert [group["ranks"] for group in stacks["groups"] if group["thread"] == 0] == [
        [0], [1], [2], [3], [4, 5]]
    event, receive, wander, block, barrier = (group_of(stacks, rank) for rank in range(5))
    assert own_frames(event)[0] == ("wait_for_event", line_of("the event"))
    assert own_frames(receive) == RECEIVE and len(receive["frames"]) == 4
    assert own_frames(barrier) == [("main", line_of("the barrier"))]
    assert own_frames(wander)[0][0] == "wander"
    assert [group["states"] for group in (event, receive, wander, block, barrier)] == [
        {"stands": [0]}, {"stands": [1]}, {"moves": [2]}, {"blocked": [3]}, {"stands": [4, 5]}]
    assert own_frames(block)[0] == ("block", line_of("the block")) and not block["cut"]

    # Each rank has one more thread of its own, and some of MPI's.
    assert {group["thread"] for group in stacks["groups"]} == {0, 1}
    assert all(own_frames(group_of(stacks, rank, 1))[-1][0] == "watch" for rank in range(6))
    assert stacks["folded_threads"] >= 6

    assert text.startswith(f"{found['job']}: 6 ranks, 2 samples in 0.01 s")
    assert re.search(rf"main +stuck.c:{line_of('the barrier')} +ranks 4,5\n.*MPI_Barrier +stands\n"
                     "other threads", text)
    assert "opal" not in text and "PMPI" not in text


def test_mpich_and_a_program_that_was_built_anew(tmp_path):
    program = shutil.copy(built_for("mpich", "control/stuck"), tmp_path)
    command = ["env", "MPIEXEC_TIMEOUT=150", "mpirun.mpich", "-n", 2, program,
               tmp_path / "release", "event", "receive"]
    with running(command, 2, tmp_path / "release") as job:
        os.remove(program)
        shutil.copy(CLEW.parent / "src" / "record" / "clew-preload", program)
        await_state(job.pids[0], "S")
        stacks = settled({1: "MPI_Recv"}, "--pid", job.pid)
        assert [found["job"] for found in listed(job.pids[0], "--all")] == [stacks["job"]]
    assert own_frames(group_of(stacks, 1)) == RECEIVE
    assert [function for function, _ in own_frames(group_of(stacks, 0))] == [
        "wait_for_event", "main"]
    assert {group["thread"] for group in stacks["groups"]} == {0, 1}
    assert not any(group["cut"] for group in stacks["groups"])


def test_the_job_survives_clew_being_killed(tmp_path):
    def has_been_traced():
        return "TracerPid:\t0" not in Path(f"/proc/{job.pids[0]}/status").read_text()

    with stuck(tmp_path, "openmpi", 1, "signal") as job:
        assert clew_json("stacks", "--pid", job.pid, "--samples", 200, "--interval", 0)["groups"]
        for _ in range(5):
            with subprocess.Popen([CLEW, "stacks", "--pid", str(job.pid), "--samples", "1000",
                                   "--interval", "0"], stdout=subprocess.DEVNULL,
                                  start_new_session=True) as sampler:
                while sampler.poll() is None and not has_been_traced():
                    pass
                if sampler.poll() is None:
                    os.killpg(sampler.pid, signal.SIGKILL)
            wait_for(lambda: not has_been_traced(), "the kernel letting go")

        # Nor does its relay go on sampling.
        with subprocess.Popen([CLEW, "stacks", "--pid", str(job.pid), "--samples", "1000",
                               "--interval", "60"]) as sampler:
            (relay,) = wait_for(lambda: children_of(sampler.pid))
            wait_for(lambda: len(os.listdir(f"/proc/{relay}/task")) > 1, "the sampling")
            sampler.kill()
        wait_for(lambda: not is_running(relay), "the end of the relay")


def test_it_says_why_it_cannot_look(tmp_path):
    need_programs("setpriv")
    with stuck(tmp_path, "openmpi", 2, "event", "event") as job:
        seize = f"import ctypes; print(ctypes.CDLL(None).ptrace(0x4206, {job.pids[1]}, 0, 0));"
        with subprocess.Popen([sys.executable, "-uc", seize + "open(0).read()"], text=True,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE) as tracer:
            assert tracer.stdout.readline() == "0\n"
            done = clew("stacks", "--pid", job.pid, "--json", *QUICK)
        assert re.search(rf"no stack of rank 1: .* traced by python.* \(process {tracer.pid}\).*"
                         "detach", done.stderr)
        stacks = json.loads(done.stdout)
        assert [missing["ranks"] for missing in stacks["missing"]] == [[1]]
        assert {rank for group in stacks["groups"] for rank in group["ranks"]} == {0}

        if os.geteuid() == 0:
            # Without its capabilities, root has fewer than the job.
            weak = run("setpriv", "--bounding-set=-all", CLEW, "stacks", "--pid", job.pid, status=2)
            assert re.search("has privileges that Clew lacks.* run Clew as root", weak.stderr)


def test_another_users_process():
    if os.geteuid() != 0:
        pytest.skip(f"{OPTIONAL}only root can start another user's process")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, user="nobody") as other:
        done = run("setpriv", "--bounding-set=-all", CLEW, "stacks", "--pid", other.pid, status=2)
    assert re.search("belongs to the user nobody.* run Clew as that user", done.stderr)


def test_a_recorded_job_and_its_end(tmp_path, monkeypatch):
    monkeypatch.setenv("CLEW_RUNTIME_DIR", str(tmp_path / "sockets"))
    trace, waiting = tmp_path / "run.trace", {1: "MPI_Recv", 2: "MPI_Barrier", 3: "MPI_Barrier"}
    with stuck(tmp_path, "openmpi", 4, "event", "receive", "barrier", status=None,
               around=[CLEW, "record", "-o", trace, "--"]) as job:
        (found,) = listed(job.pids[0], "--all")
        assert found["agent"] and listed(job.pids[0]) == [found]
        await_state(job.pids[0], "S")
        live = settled(waiting, found["job"])
        os.kill(job.pid, signal.SIGTERM)
        wait_for(lambda: not children_of(job.pid), "the end of the job")

    end = clew_json("stacks", trace)
    for stacks in live, end:
        assert calls(stacks) == waiting and group_of(stacks, 2)["ranks"] == [2, 3]
        assert own_frames(group_of(stacks, 1)) == RECEIVE
        assert own_frames(group_of(stacks, 0))[0] == ("wait_for_event", line_of("the event"))
        assert "clew" not in str([frame["function"] for group in stacks["groups"]
                                  for frame in group["frames"]])
    assert {group["thread"] for group in live["groups"]} == {0, 1}
    assert (group_of(end, 0)["states"], group_of(end, 1)["states"]) == (
        {"outside": [0]}, {"waits": [1]})


SCRIPT = """\
import os, sys, threading, time
from mpi4py import MPI
rank = MPI.COMM_WORLD.rank

def slëep():
    while not os.path.exists(sys.argv[1]): time.sleep(0.05)

def step():
    if rank == 0:
        slëep()  # alone
    MPI.COMM_WORLD.Barrier()

threading.Thread(target=slëep).start()
os.write(1, b"ready %d %d\\n" % (rank, os.getpid()))
step()  # top
"""


def test_python(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(SCRIPT)

    def lines(group):
        return [(frame["function"], frame["line"]) for frame in group["frames"]
                if frame["file"] == str(script)]

    def ask():
        stacks = settled({1: "MPI_Barrier"}, "--pid", job.pid)
        return len(lines(group_of(stacks, 0))) == 3 and lines(group_of(stacks, 1, 1)) and stacks

    release = tmp_path / "release"
    with running(mpirun(2, sys.executable, script, release), 2, release) as job:
        stacks = wait_for(ask)
    top, nap = ("<module>", find_line(script, "# top")), ("slëep", find_line(script, "while"))
    assert lines(group_of(stacks, 0)) == [nap, ("step", find_line(script, "# alone")), top]
    assert lines(group_of(stacks, 1)) == [("step", find_line(script, "Barrier")), top]
    assert lines(group_of(stacks, 1, thread=1)) == [nap]


def test_slurm(tmp_path):
    """Slurm's tasks are no children of srun, and only their variables tell of their job."""
    asked, shell = tmp_path / "asked", tmp_path / "shell"
    shell.write_text(f'#!/bin/sh\necho "$1" >>{asked}\n')
    shell.chmod(0o755)
    step = ["env", f"SLURM_JOB_ID={os.getpid()}", "SLURM_STEP_ID=0", "SLURM_PROCID=1",
            "SLURM_STEP_NUM_TASKS=3", "SLURM_STEP_NODELIST=n[08-10,3]x,login"]
    with running([*step, built_for("mpich", "control/stuck"), tmp_path / "release", "event"], 1,
                 tmp_path / "release") as job:
        done = clew("stacks", "--pid", job.pid, *QUICK,
                    env={**os.environ, "CLEW_REMOTE_SHELL": str(shell)})
    assert sorted(asked.read_text().split()) == ["login", "n08x", "n09x", "n10x", "n3x"]
    assert re.search("main threads +rank 1\n", done.stdout)
    assert 'no stack of ranks 0,2: cannot start "clew relay" on n08x' in done.stderr


@pytest.mark.parametrize("n_near", [1, 0])
def test_two_hosts(tmp_path, n_near):
    """With no rank on the launcher's host, only its connections tell where the job is."""
    with two_hosts(tmp_path, 0, own_processes=True) as cluster:
        near, far = cluster.near, cluster.far
        (near.tmp / "hosts").write_text(f"{near.address} slots=1\n" * n_near
                                        + f"{far.address} slots=2\n")
        program = [built_for("openmpi", "control/stuck"), "/tmp/release", "event", "receive"]
        placing = ["--hostfile" if n_near else "--default-hostfile", "/tmp/hosts", "-n", 2 + n_near]
        start = ["sh", "-c", 'echo $$ >/tmp/pid; exec "$@"', "sh"]

        def ask(*arguments):
            done = near.run("env", "CLEW_REMOTE_SHELL=/tmp/remote-shell", CLEW, *arguments,
                            "--json")
            assert (done.returncode, done.stderr) == (0, "")
            return json.loads(done.stdout)

        def ask_until_settled():
            stacks = ask("stacks", "--pid", (near.tmp / "pid").read_text().strip(), *QUICK)
            return len(calls(stacks)) == 1 + n_near and stacks

        with running([*near.enter, *start, *cluster.mpirun(*program, placing=placing)], 2 + n_near,
                     far.tmp / "release"):
            try:
                stacks = wait_for(ask_until_settled)
                assert len(ask("ps", "--all")["jobs"]) == n_near
                (found,) = ask("ps", "--all", "--host", far.address)["jobs"]
                by_name = ask("stacks", found["job"], "--host", far.address, *QUICK)
            finally:
                (near.tmp / "release").touch()
    assert calls(by_name) == calls(stacks)
    assert (found["job"], found["ranks"]) == (stacks["job"], 2 + n_near)
    assert group_of(stacks, 1)["ranks"] == [1, 2][:1 + n_near]
    assert own_frames(group_of(stacks, 1)) == RECEIVE


def test_a_run_that_finished(tmp_path):
    (tmp_path / "release").touch()
    record(tmp_path / "run.trace", 1, built_for("openmpi", "control/stuck"), tmp_path / "release",
           "barrier")
    (group,) = clew_json("stacks", tmp_path / "run.trace")["groups"]
    assert [frame["function"] for frame in group["frames"]] == ["MPI_Finalize", "main"]
    assert group["states"] == {"finished": [0]}


def test_a_trace_with_no_stacks(tmp_path):
    trace = write_trace(tmp_path / "run.xml", [[], []])
    assert re.search("main threads +ranks 0,1 +finished", clew("stacks", trace).stdout)


@pytest.mark.parametrize("arguments, message", [
    ([], "name one job or trace"),
    (["job", "--pid", 1], "name one job or trace"),
    (["--pid", "-3"], "--pid takes"),
    (["--pid", 2**31 - 1], "there is no process"),
    (["job", "--samples", 0], "--samples takes"),
    (["job", "--interval", "nan"], "--interval takes"),
    (["no-job-has-this-name"], 'no running job "no-job-has-this-name"; "clew ps --all"'),
    (["absent.trace"], "absent.trace: "),
    (["job", "--host", "elsewhere"], 'cannot start "clew relay" on elsewhere'),
])
def test_bad_input(arguments, message):
    assert message in clew("stacks", *arguments, status=2).stderr


def test_a_process_that_is_no_job():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        assert "neither a rank nor" in clew("stacks", "--pid", other.pid, status=2).stderr
