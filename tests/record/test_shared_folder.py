"""Recording and replaying across two hosts that share a file system, but no cache and no lock."""

import json
import struct
from contextlib import contextmanager

import pytest
from cluster import two_hosts
from jobs import line_of, running, scenario, stuck
from support import CLEW, PATIENCE, each_mpi, wait_for

HEADER = 160
WAIT = line_of("stuck.c", "/* wait */")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with two_hosts(tmp_path_factory.mktemp("hosts"), -3600) as hosts:
        with hosts.near.mounting_server(), hosts.far.mounting_server():
            yield hosts


def ask(host, command, trace):
    """The JSON of `clew COMMAND` on that host, or {} if the job has yet to start."""
    done = host.run(CLEW, command, trace, "--json")
    assert done.stdout or "damaged" not in done.stderr
    return json.loads(done.stdout or "{}")


@each_mpi
@pytest.mark.parametrize("form", ["around", "under"])
def test_record_and_replay(cluster, mpi, form):
    trace = f"/tmp/shared/{mpi}-{form}.trace"
    record, program = [CLEW, "record", "-o", trace, "--"], [scenario(mpi), "ring", 3]
    launch = cluster.mpirun if mpi == "openmpi" else cluster.hydra
    done = cluster.near.run(*(record + launch(*program) if form == "around"
                              else launch(*record, *program)))
    assert (done.returncode, "clew:" in done.stderr) == (0, False), done.stderr
    info = ask(cluster.near, "info", trace)
    assert (info["complete"], info["hosts"], info["notes"]) == (True, ["near", "far"], [])

    if form == "under":
        replay = ["env", "XDG_CACHE_HOME=/tmp/shared", CLEW, "replay", trace, "--"]
        again = cluster.near.run(*replay, *launch(*program))
        assert (again.returncode, again.stdout) == (0, done.stdout), again.stderr


@pytest.mark.parametrize("mode", ["crash", "vanish"])
def test_a_death_on_the_other_host_is_not_blamed_on_its_peer(cluster, mode):
    trace = f"/tmp/shared/{mode}.trace"
    job = cluster.mpirun(stuck(), mode, placing=["--host", "near:1,far:1", "-n", "2"])
    cluster.near.run(CLEW, "record", "-o", trace, "--", *job)
    (finding,) = ask(cluster.near, "check", trace)["findings"]
    # A launcher may kill the peer at once, and nothing tells then which of the two went first.
    suspects = [0, 1] if "cannot tell which" in finding["text"] else [1]
    assert (finding["kind"], finding["ranks"]) == ("crash", suspects)


@contextmanager
def job_on_far_host(cluster, trace, log, *program):
    placing = ["--host", f"{cluster.far.address}:2", "-n", "2"]
    with log.open("w") as stderr, running(
            *cluster.near.enter, CLEW, "record", "-o", trace, "--",
            *cluster.mpirun(*program, placing=placing), stderr=stderr) as process:
        try:
            yield process
        finally:
            process.terminate()
            process.wait(PATIENCE)


def test_a_live_job_is_read_from_another_host(cluster, tmp_path):
    near, trace, log = cluster.near, "/tmp/shared/live.trace", tmp_path / "log"
    on_server = near.tmp.parent / "server" / "live.trace"
    with job_on_far_host(cluster, trace, log, stuck(), "steady", "/tmp/go") as job:
        counts = set()

        def has_grown_twice():
            if report := ask(near, "check", trace):
                assert report["verdict"] == "unfinished", report
                counts.add(ask(near, "info", trace)["calls"])
            return len(counts) > 2

        wait_for(has_grown_twice, log.read_text)
        refused = near.run(CLEW, "record", "--force", "-o", trace, "true")
        assert refused.returncode == 2 and "being written" in refused.stderr

        (cluster.far.tmp / "go").touch()
        wait_for(lambda: "hangs, and is left running" in log.read_text(), log.read_text)
        hung = ask(near, "info", trace)
        assert [call["line"] for call in hung["last_calls"]] == [WAIT, WAIT]

        # A block's count may reach the server before the bytes that it counts.
        with (on_server / "rank-0.rec").open("r+b") as file:
            file.seek(max(file.seek(0, 2) - 65536, HEADER))
            start, (used,) = file.tell(), struct.unpack("<I", file.read(4))
            file.seek(start)
            file.write(struct.pack("<IH", used + 40, 1))
            file.flush()
            early = ask(near, "info", trace)
            file.seek(start)
            file.write(struct.pack("<IH", used, 0))
        assert (early["calls"], early["notes"]) == (hung["calls"], hung["notes"])
        assert job.poll() is None
    assert ask(near, "info", trace)["notes"] == []
    assert [finding["kind"] for finding in ask(near, "check", trace)["findings"]] == ["deadlock"]
