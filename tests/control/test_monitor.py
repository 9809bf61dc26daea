"""`clew top`, `clew record --monitor-only` and clew_read_figures, on real jobs."""

import csv
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from cluster import two_hosts
from support import CLEW, clew, clew_json, kernel_stat, mpirun, wait_for
from watched import PROGRAM, kernel_niceness, line_of, running, watched


def top(job, *options):
    """Returns the first sample in which every rank answers, however busy this machine is."""
    def take():
        sample = clew_json("top", job.name, *options)
        return all(rank.get("window", 0) >= 0.4 for rank in sample["ranks"]) and sample

    return wait_for(take)


def kernel_seconds(pid):
    return sum(map(int, kernel_stat(pid)[11:13])) / os.sysconf("SC_CLK_TCK")


def has_sampler(pid):
    names = subprocess.run(f"cat /proc/{pid}/task/*/comm", shell=True, capture_output=True).stdout
    return b"clew-sampler" in names


def read_log(path):
    with open(path, newline="") as log:
        return list(csv.DictReader(log))


@pytest.fixture(scope="module")
def differing(tmp_path_factory):
    folder = tmp_path_factory.mktemp("differ")
    with watched(folder, 4, "differ") as job:
        yield job
    assert [path.name for path in folder.iterdir()] == ["stop"] and job.output == ""


def test_one_spins_and_one_sleeps_on_200_megabytes(differing):
    spinner, sleeper, _, _ = ranks = top(differing)["ranks"]
    for rank in ranks:
        resident = int(kernel_stat(rank["pid"])[21]) * os.sysconf("SC_PAGESIZE")
        assert rank["memory"]["mean"] == pytest.approx(resident, abs=3e6)
        for figure in rank["cpu"], rank["memory"]:
            assert figure["min"] <= figure["mean"] <= figure["max"]
    assert sleeper["memory"]["min"] - spinner["memory"]["max"] == pytest.approx(200e6, rel=0.05)
    assert sleeper["cpu"]["mean"] < 0.02
    for rank in spinner, sleeper:
        assert (rank["state"], rank["computing"], rank["call"]) == ("computing", 1, None)
        assert (rank["last_call"], rank["line"]) == ("MPI_Barrier", line_of("the last call"))

    # The spinner gets whatever share of a core the machine's load leaves it.
    def agrees_with_kernel():
        start, before = time.monotonic(), kernel_seconds(spinner["pid"])
        cores = top(differing)["ranks"][0]["cpu"]["mean"]
        truth = (kernel_seconds(spinner["pid"]) - before) / (time.monotonic() - start)
        return truth > 0.05 and cores == pytest.approx(truth, rel=0.15)

    wait_for(agrees_with_kernel)


def test_hung_and_polling_ranks_wait(differing):
    _, _, hung, polling = top(differing)["ranks"]
    assert (hung["state"], hung["call"], hung["calls"]) == ("waiting", "MPI_Recv", 0)
    assert hung["file"].endswith("watched.c") and hung["line"] == line_of("the hang")
    assert hung["waiting"] > 0.95 and hung["since"] > 0.3
    assert polling["last_call"] == "MPI_Iprobe"
    wait_for(lambda: top(differing)["ranks"][3]["state"] == "waiting")

    text = clew("top", differing.name, "-n", 1, "--sort", "memory").stdout
    rows = [line for line in text.splitlines() if "watched.c:" in line]
    assert len(rows) == 4 and rows[0].split()[0] == "1" and "after MPI_Barrier" in rows[0]


def test_the_start_of_a_name_will_do(differing):
    assert clew_json("top", differing.name[:-1])["job"] == differing.name


def test_the_host_is_as_the_kernel_says(differing):
    (host,) = top(differing)["hosts"]
    assert (host["host"], host["ranks"]) == (os.uname().nodename, 4)
    assert host["memory"] == 1024 * int(Path("/proc/meminfo").read_text().split()[1])
    assert 0 < host["available"] < host["memory"] and host["cores"] == os.cpu_count()
    wait_for(lambda: top(differing)["hosts"][0]["load"] == pytest.approx(os.getloadavg()[0],
                                                                         abs=0.011))


def test_a_halted_rank_holds_up_no_other(differing):
    """It is halted as the monitor comes, and again later."""
    pid = top(differing)["ranks"][1]["pid"]
    os.kill(pid, signal.SIGSTOP)
    with subprocess.Popen([CLEW, "top", differing.name], stdout=subprocess.PIPE,
                          text=True) as monitor:
        def await_rank(*words):
            assert any(line.split()[:2] == ["1", words[0]] and words[-1] in line
                       for line in monitor.stdout)

        try:
            for _ in range(2):
                os.kill(pid, signal.SIGSTOP)
                await_rank("silent")
                os.kill(pid, signal.SIGCONT)
                await_rank("computing", "watched.c:")
        finally:
            os.kill(pid, signal.SIGCONT)
            monitor.kill()


def test_log(differing, tmp_path):
    log = tmp_path / "log.csv"
    for count in 2, 1:
        assert clew("top", differing.name, "-q", "-n", count, "--csv", log).stdout == ""
    rows = read_log(log)
    assert [row["rank"] for row in rows] == list("0123") * 3
    assert float(rows[0]["time"]) + 0.39 < float(rows[4]["time"]) < float(rows[8]["time"])
    assert ("MPI_Recv", str(line_of("the hang"))) in [(row["call"], row["line"]) for row in rows]
    assert max(float(row["memory_mean"] or 0) for row in rows) > 200e6

    log.write_text("precious\n")
    assert "left alone" in clew("top", differing.name, "--csv", log, status=2).stderr
    assert log.read_text() == "precious\n"
    assert "cannot write" in clew("top", differing.name, "--csv", "/dev/full", status=2).stderr


@pytest.mark.parametrize("options, complaint", [
    (["--interval", "0"], "--interval"), (["--nice", "20"], "--nice"), (["-n", "0"], "--count"),
    (["--sort", "height"], "no column"), (["--json", "-n", "2"], "one sample"),
    (["--lower", "elsewhere"], "no rank on elsewhere")])
def test_bad_options(differing, options, complaint):
    assert complaint in clew("top", differing.name, *options, status=2).stderr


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
