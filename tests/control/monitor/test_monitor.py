"""Monitors that come and go, on many ranks and on two hosts; and clew_read_figures."""

import json
import os
import subprocess
import time

import pytest
from cluster import two_hosts
from support import CLEW, clew, clew_json, mpirun, wait_for
from watched import PROGRAM, kernel_niceness, running, top, watched


def has_sampler(pid):
    names = subprocess.run(f"cat /proc/{pid}/task/*/comm", shell=True, capture_output=True).stdout
    return b"clew-sampler" in names


def test_monitor_only_takes_no_folder(tmp_path):
    done = clew("record", "--monitor-only", "-o", tmp_path / "run", "--", "true", status=2)
    assert "writes no trace" in done.stderr and not (tmp_path / "run").exists()


def test_monitors_come_and_go(tmp_path):
    with watched(tmp_path, 2, "talk", "-o", "run.trace") as job:
        ranks = top(job)["ranks"]
        for turn in range(20):
            with subprocess.Popen([CLEW, "top", job.name, "--interval", "0.1"],
                                  stdout=subprocess.PIPE) as monitor:
                # Most die while they watch, and some while they connect.
                if turn % 4:
                    assert monitor.stdout.readline().startswith(job.name.encode())
                time.sleep(turn * 0.002)
                monitor.kill()

        def has_the_sizes_of_a_round():
            rank = top(job)["ranks"][0]
            rounds = rank["collective"]["messages"]
            return rounds > 0 and [
                rank["collective"]["bytes"], *rank["sent"].values(), *rank["received"].values(),
                rank["calls"]] == pytest.approx(
                    [rounds * each for each in (8, 2, 4000, 2, 4000, 5)], rel=0.05)

        wait_for(has_the_sizes_of_a_round)
        wait_for(lambda: not any(has_sampler(rank["pid"]) for rank in ranks))
        last = subprocess.Popen([CLEW, "top", job.name], stdout=subprocess.PIPE,
                                stderr=subprocess.PIPE, text=True)
        last.stdout.readline()
        assert has_sampler(ranks[0]["pid"])
    assert job.output == "0 ranks had a wrong message\n"
    assert "has ended" in last.communicate()[1] and last.returncode == 0
    info = clew_json("info", tmp_path / "run.trace")
    assert info["complete"] and info["unpaired_sends"] == info["unpaired_receives"] == 0


def test_64_ranks(tmp_path):
    with watched(tmp_path, 64, "rest") as job:
        sample = top(job, "--wait", 60)
    assert [rank["rank"] for rank in sample["ranks"]] == list(range(64))
    assert len({rank["pid"] for rank in sample["ranks"]}) == 64 == sample["hosts"][0]["ranks"]
    assert all(rank["memory"]["min"] > 1e6 for rank in sample["ranks"])


def test_two_hosts(tmp_path):
    with two_hosts(tmp_path, -3600) as cluster:
        def far_top(*options):
            done = cluster.near.run("env", "CLEW_REMOTE_SHELL=/tmp/remote-shell", CLEW, "top",
                                    "both", "--json", *options)
            assert done.returncode == 0, done.stderr
            return json.loads(done.stdout)

        def sees_the_cable():
            sample = far_top()
            payloads = [sum(rank["sent"]["bytes"] for rank in sample["ranks"]
                            if rank["host"] == host["host"] and "sent" in rank)
                        for host in sample["hosts"]]
            return all(0 < payload < host["sent"] < 2 * payload and payload < host["received"]
                       for payload, host in zip(payloads, sample["hosts"])) and sample

        command = [*cluster.near.enter, CLEW, "record", "--monitor-only", "--name", "both", "--",
                   *cluster.mpirun(PROGRAM, "talk", "/tmp/stop")]
        with running(command, cluster.near.tmp / "stop"):
            sample = wait_for(sees_the_cable)
            assert [rank["host"] for rank in sample["ranks"]] == ["near", "near", "far", "far"]
            assert [(host["host"], host["ranks"]) for host in sample["hosts"]] == [
                ("near", 2), ("far", 2)]
            assert all(rank["file"].endswith("watched.c") for rank in sample["ranks"])

            usual = os.nice(0)
            lowered = far_top("--lower", "far", "--nice", "19")["ranks"]
            assert [kernel_niceness(rank["pid"]) for rank in lowered] == [usual, usual, 19, 19]
            assert [rank["nice"] for rank in lowered] == [usual, usual, 19, 19]


def test_a_program_reads_its_own_figures():
    command = mpirun(1, PROGRAM, "self")
    printed = clew("record", "--monitor-only", "--", *command).stdout
    is_under_clew, cores, memory, messages, size = map(float, printed.split())
    assert is_under_clew == 1 and cores > 0 and 1e6 < memory < 1e9
    assert messages > 0 and size / messages == pytest.approx(1000, rel=0.01)
    assert subprocess.run(command, capture_output=True, text=True).stdout == "0 0 0 0 0\n"
