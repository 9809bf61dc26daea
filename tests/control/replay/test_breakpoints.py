"""Replays stop at the cut, and go on to the recorded end."""

import os
import random
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
import random_program
from cluster import two_hosts
from replays import fickle, record_and_listen, replay
from stops import MODEL, Replay, breaks, random_tour, sides
from support import (BUILD, CLEW, built_for, children_of, clew, clew_json, count_seeds, is_running,
                     launch, mpirun, wait_for)

HERE = BUILD / "tests" / "control"

# Stands for the cut at a breakpoint that had to be moved.
MOVED = {"moved": True}


def counting(seed, rounds, mpi="openmpi"):
    return launch(mpi, 4, built_for(mpi, "control/counting"), seed, rounds)


def script(stops):
    return ["-e", MODEL + "\n".join(stop["text"] for stop in stops)]


def check_counters(job, stop, previous=None):
    """The ranks' own counts of events are the cut. A rank whose cut has not moved may not have.
    Returns false if Clew has stopped at another cut, and said so."""
    finished = job.read("finished")
    if any("that is exact" in line for line in job.lines):
        assert job.report() != stop["report"]
        return False
    assert job.report() == stop["report"]
    entered, witnessed = job.read("entered"), job.ask("call all count_witnessed()")
    for rank, (done, side) in enumerate(zip(stop["done"], sides(stop["report"]))):
        what = f"rank {rank} at {stop['text']}"
        assert finished[rank] <= done <= int(witnessed[rank]) <= entered[rank], what
        may_have_stayed = previous is MOVED or done == (previous or {}).get(rank)
        if not finished[rank] < done < entered[rank] and not may_have_stayed:
            assert done == (entered if side == "after" else finished)[rank], what
    return True


def check_tour(job, stops):
    previous, n_exact = None, 0
    for stop in stops:
        if previous:
            job.say("continue")
        is_exact = check_counters(job, stop, previous)
        n_exact += is_exact
        previous = dict(enumerate(stop["done"])) if is_exact else MOVED
    assert n_exact >= len(stops) / 3


@pytest.mark.parametrize("seed, mpi", [*((seed, "openmpi") for seed in range(count_seeds(3))),
                                       *((seed, "mpich") for seed in range(count_seeds(1)))])
def test_counters_equal_the_cut(tmp_path, seed, mpi):
    command = counting(seed, 60 if mpi == "openmpi" else 25, mpi)
    trace, output = record_and_listen(tmp_path, command)
    stops = random_tour(trace, random.Random(seed), 30 if mpi == "openmpi" else 10)
    assert len(stops) >= 5
    with Replay(4, trace, *script(stops), "--", *command) as job:
        check_tour(job, stops)
        assert sorted(job.finish().splitlines()) == sorted(output.splitlines())


@pytest.mark.parametrize("seed", range(count_seeds(1)))
def test_wildcards_probes_and_polls_across_stops(tmp_path, seed):
    command = mpirun(4, *random_program.command(seed, 10, tmp_path / "truth"))
    (tmp_path / "truth").mkdir()
    trace, _ = record_and_listen(tmp_path, command)
    truth = random_program.true_receives(tmp_path / "truth")
    for path in (tmp_path / "truth").iterdir():
        path.unlink()
    kinds = [[] for _ in range(4)]
    for event in clew_json("events", trace)["events"]:
        kinds[event["rank"]].append(event["kind"])
    stops = random_tour(trace, random.Random(seed), 15)
    with Replay(4, trace, *script(stops), "--", *command) as job:
        for stop in stops:
            # The program counts a send just before it makes it.
            for rank, (n_sends, done) in enumerate(zip(job.read("n_sends"), stop["done"])):
                assert n_sends - sum(kind in "WM" for kind in kinds[rank][:done]) in (0, 1)
            assert job.report() == stop["report"]
            job.say("continue")
        job.finish("")
    assert random_program.true_receives(tmp_path / "truth") == truth


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """The recording, its command and its output."""
    trace, output = record_and_listen(tmp_path_factory.mktemp("run"), counting(3, 12))
    return trace, counting(3, 12), sorted(output.splitlines())


def rank_processes(clew_pid):
    return [rank for launcher in children_of(clew_pid) for rank in children_of(launcher)]


def processor_time(pids):
    """In nanoseconds."""
    return sum(int(path.read_text().split()[0])
               for pid in pids for path in Path(f"/proc/{pid}/task").glob("*/schedstat"))


def test_stopped_ranks_sleep_and_end_with_the_input(run):
    trace, command, _ = run
    with Replay(4, trace, "-e", MODEL + "break after all.round[6];", "--", *command) as job:
        job.read("finished")
        ranks = rank_processes(job.process.pid)
        before = processor_time(ranks)
        time.sleep(0.5)  # This is the measurement.
        assert len(ranks) == 4 and processor_time(ranks) - before < 2e6
        assert job.finish("") == ""
    assert not any(map(is_running, ranks))


def test_steps_and_going_back(run):
    trace, command, output = run
    first, step, back = breaks(trace, [f"break through all.round[{i}];" for i in (7, 8, 5)])
    with Replay(4, trace, *script([first, back]), "--", *command) as job:
        check_counters(job, first)
        job.say("step")
        check_counters(job, step, dict(enumerate(first["done"])))
        ranks = rank_processes(job.process.pid)
        job.say("continue")
        check_counters(job, back)
        assert not set(ranks) & set(rank_processes(job.process.pid))
        job.say("break through all.round[8]")
        check_counters(job, step, dict(enumerate(back["done"])))
        assert sorted(job.finish().splitlines()) == output


def test_events_between_breakpoints(run):
    trace, command, output = run
    first, last = breaks(trace, ["break before all.round[1];", "break after all.round[8];"])
    with Replay(4, trace, *script([first, last]), "--", *command) as job:
        job.say("install all BEGIN_BARRIER\nuninstall 1\ninstall all BEGIN_INTERCOMM_CREATE")
        job.say("continue")
        assert all("BEGIN_INTERCOMM_CREATE" in answer for answer in job.ask(""))
        job.say("continue")
        check_counters(job, last)
        assert sorted(job.finish().splitlines()) == output


def test_the_debugger_may_call_mpi(run):
    trace, command, output = run
    with Replay(4, trace, "-e", MODEL + "break before all.round[6];", "--", *command) as job:
        assert job.ask("call all echo_rank()") == ["0", "1", "2", "3"]
        assert sorted(job.finish().splitlines()) == output


def test_control_c_at_the_prompt_spares_the_job(run):
    trace, command, output = run
    keyboard, terminal = os.openpty()
    with subprocess.Popen(["setsid", "--ctty", "--wait", CLEW, "replay", trace, "-e",
                           MODEL + "break after all.round[6];", "--", *command], text=True,
                          stdin=terminal, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as job:
        for keys in b"half a line\x03", b"continue\n":
            said = ""
            while not said.endswith("(clew) "):
                said += job.stderr.read(1) or pytest.fail(said)
            os.write(keyboard, keys)
        assert sorted(job.communicate(timeout=180)[0].splitlines()[-4:]) == output
    os.close(keyboard)
    os.close(terminal)


CROSSING = ["break after race.one[2];", "break after race.one[3];"]
RACE = "ch one = W; pch round = one onsome PROCS; match race = round* wrt [W];"


def test_crossing_cuts_are_refused(tmp_path):
    trace, _ = record_and_listen(tmp_path, fickle(4, "race"))
    done = replay(trace, ["false"], "-e", RACE + "".join(CROSSING), status=2)
    assert "the cuts cross" in done.stderr and all(text in done.stderr for text in CROSSING)
    assert "rank 3 would go on from 0 events to 1, and rank 2 back from 1 to 0" in done.stderr

    done = replay(trace, fickle(4, "race"), "-e", RACE + CROSSING[0], status=2,
                  input=CROSSING[1] + "\nstep\n")
    assert "the cuts cross" in done.stderr and "starts again" in done.stderr
    assert done.stdout.count("Process 2 stopped after sending") == 1
    assert done.stdout.count("Process 3 stopped after sending") == 1


def test_a_hung_run_stops_after_its_last_sends(tmp_path, monkeypatch):
    monkeypatch.setenv("OMPI_MCA_btl_vader_eager_limit", "512")
    trace, command = tmp_path / "run.trace", fickle(2, "swap")
    with subprocess.Popen([CLEW, "record", "-o", trace, "--", *command]) as recorder:
        wait_for(lambda: clew("events", trace, status=None).stdout.count("MPI_Send") >= 2)
        recorder.terminate()
    done = replay(trace, command, "-e", MODEL + "break after all;", input="read all rank\ncontinue")
    assert "Process 0 stopped after sending message to process 1." in done.stdout
    assert "rank 1: 1" in done.stdout and "the end of its recording" in done.stderr


def test_a_departure_on_the_way(run):
    trace, _, _ = run
    done = replay(trace, counting(4, 12), "-e", MODEL + "break after all;", status=125)
    assert "departs from the recording" in done.stderr and "stopped" not in done.stdout


def test_threads_stop_at_their_own_next_events(tmp_path):
    command = mpirun(2, HERE / "threaded-openmpi")
    trace, _ = record_and_listen(tmp_path, command)
    events = [event for event in clew_json("events", trace)["events"] if event["rank"] == 0]
    model = "ch one = any; pch round = one onsome {0}; match all = round*;"
    with Replay(2, trace, "-e", model + "break after all.one[6]; break before all.one[13];", "--",
                *command) as job:
        for done, stopper, is_before in (7, events[6]["tag"], 0), (13, events[13]["tag"], 1):
            for thread in range(2):
                sent = sum(event["tag"] == thread for event in events[:done])
                n_ahead = job.read(f"n_entered[{thread}]")[0] - sent
                assert n_ahead == is_before if thread == stopper else n_ahead in (0, 1)
            job.say("continue")
        job.finish("")


def test_a_cut_that_a_lock_forbids_ends_the_replay(tmp_path):
    command = mpirun(2, HERE / "threaded-openmpi", "locked")
    trace, _ = record_and_listen(tmp_path, command)
    model = "ch one = any; pch round = one onsome {0}; match all = round*; break after all.one[0];"
    done = replay(trace, [*command, "swapped"], "-e", model, status=125)
    assert "The breakpoint may be out of reach" in done.stderr


def test_two_hosts(tmp_path):
    # The hosts share the build folder, as a cluster's share their homes.
    with tempfile.TemporaryDirectory(dir=BUILD) as home, two_hosts(tmp_path, 0) as cluster:
        trace, command = f"{home}/run.trace", cluster.mpirun(HERE / "counting-openmpi", "5", "25")
        recorded = cluster.near.run(CLEW, "record", "-o", trace, "--", *command)
        assert clew_json("info", trace)["hosts"] == ["near", "far"], recorded.stderr
        stops = random_tour(trace, random.Random(5), 6)
        settings = {"XDG_CACHE_HOME": home, "CLEW_REMOTE_SHELL": "/tmp/remote-shell"}
        with Replay(4, trace, *script(stops), "--", *command, prefix=cluster.near.enter,
                    env={**os.environ, **settings}) as job:
            check_tour(job, stops)
            assert sorted(job.finish().splitlines()) == sorted(recorded.stdout.splitlines())
