"""--flip gives a racing receive its other message."""

import pytest
from replays import fickle, record_and_listen, replay
from support import built_for, clew_json, each_mpi, launch


@pytest.mark.parametrize("variant", ["plain", "probe", "posted"])
def test_flip(tmp_path, variant):
    job = fickle(4, "race", variant)
    trace, output = record_and_listen(tmp_path, job)
    first, second, third = output.split()
    for index in 0, 1:
        new = tmp_path / f"{index}.trace"
        order = replay(trace, job, "--flip", f"0:{index}", "-o", new).stdout.split()
        assert order[0] != first if index == 0 else order == [first, third, second]
        assert clew_json("info", new)["complete"]
        assert order == [str(event["source"]) for event in clew_json(
            "events", new, "--rank", 0)["events"] if event["kind"] == "R"]


def probing(mpi, variant):
    return launch(mpi, 3, built_for(mpi, "control/probing"), variant)


@each_mpi
@pytest.mark.parametrize("variant", ["wildcards", "tagged", "matched"])
def test_a_wildcard_after_a_wildcard_probe(tmp_path, mpi, variant):
    job = probing(mpi, variant)
    trace, output = record_and_listen(tmp_path, job)
    other = str(3 - int(output.split()[1]))
    done = replay(trace, job, "--flip", "0:0", "-o", tmp_path / "new")
    assert done.stdout.split()[:2] == [other, other]
    # The first probe may have seen the second message, but by then the other one is gone.
    done = replay(trace, job, "--flip", "0:1", "-o", tmp_path / "none", status=2)
    assert "does not race" in done.stderr


def test_a_flip_that_the_program_ignores_fails(tmp_path):
    trace, output = record_and_listen(tmp_path, probing("openmpi", "tagged"))
    first = int(output.split()[1])
    job = probing("openmpi", "stubborn") + [str(first)]
    done = replay(trace, job, "--flip", "0:0", "-o", tmp_path / "new", status=125)
    assert (f"the flip did not happen: in the new run, event 0:0 got rank {first}'s message "
            f"and not rank {3 - first}'s") in done.stderr


def test_refusals(tmp_path):
    job = fickle(3, "race")
    trace, _ = record_and_listen(tmp_path, job)
    for event, reason in [("0:1", "no message from another rank"), ("1:0", "not a receive"),
                          ("1:1", "names its source"), ("0:99", "no event"), ("3:0", "no event"),
                          ("0", "RANK:INDEX")]:
        done = replay(trace, job, "--flip", event, "-o", tmp_path / "new", status=2)
        assert reason in done.stderr
    assert "-o NAME" in replay(trace, job, "--flip", "0:0", status=2).stderr
    assert not (tmp_path / "new").exists()
