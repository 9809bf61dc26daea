"""What `clew top` says of one real job, whose four ranks each do something else."""

import csv
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import CLEW, clew, clew_json, kernel_stat, wait_for
from watched import line_of, top, watched

FIRST_LOG = Path(__file__).parent / "version-1.csv"


def kernel_seconds(pid):
    return sum(map(int, kernel_stat(pid)[11:13])) / os.sysconf("SC_CLK_TCK")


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

    def read_table():
        text = clew("top", differing.name, "-n", 1, "--sort", "memory").stdout
        rows = [line for line in text.splitlines() if "watched.c:" in line]
        return len(rows) == 4 and rows

    largest = wait_for(read_table)[0]
    assert largest.split()[0] == "1" and "after MPI_Barrier" in largest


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

    old_rows = read_log(shutil.copy(FIRST_LOG, log))
    clew("top", differing.name, "-q", "-n", 1, "--csv", log)
    assert read_log(log)[:-4] == old_rows and read_log(log)[-1]["job"] == differing.name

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
