"""Recording across hosts that share no folder and no clock."""

import shutil

import pytest
import random_program
from cluster import two_hosts
from support import CLEW, clew, clew_json

RECORD = [CLEW, "record", "-o", "/tmp/run.trace", "--"]
PROGRAM = random_program.command(7, 40, "/tmp/truth")


# An error of 40 ms shows only in the messages; one of an hour shows at the start.
@pytest.mark.parametrize("skew", [0.04, -3600])
@pytest.mark.parametrize("form", ["around mpirun", "under mpirun"])
def test_two_hosts(tmp_path, form, skew):
    with two_hosts(tmp_path, skew) as cluster:
        hosts = cluster.near, cluster.far
        for host in hosts:
            (host.tmp / "truth").mkdir()
        done = cluster.near.run(*(RECORD + cluster.mpirun(*PROGRAM) if form == "around mpirun"
                                  else cluster.mpirun(*RECORD, *PROGRAM)))
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    assert "is missing ranks 2,3: their hosts probably do not share" in done.stderr
    assert done.stderr.count("clew:") == 1

    assert "2,3" in clew("events", cluster.near.tmp / "run.trace", "--summary").stderr
    for host in hosts:
        for name in "run.trace", "truth":
            shutil.copytree(host.tmp / name, tmp_path / name, dirs_exist_ok=True)
    events = random_program.check_pairing(tmp_path / "run.trace", tmp_path / "truth")
    info = clew_json("info", tmp_path / "run.trace")
    assert info["complete"] and info["hosts"] == ["near", "far"] and info["duration"] < 150
    assert all("/random-program/" in event["file"] for event in events)

    begins = {(event["rank"], event["index"]): event["time"] for event in events}
    flights = [event["time"] + event["duration"] - begins[send["rank"], send["index"]]
               for event in events if event["kind"] == "R"
               for send in event["partners"] if send["rank"] // 2 != event["rank"] // 2]
    assert len(flights) > 100 and round(min(flights), 9) >= 0
