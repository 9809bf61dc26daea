"""Loops of polls that nothing will ever answer: only an endless one is a deadlock."""

import pytest
from support import built_for, clew, mpirun, need
from verdicts import HERE, Job, check

ENDLESS = ["spin", "count_polls", "nap", "take_turns", "give_up_then_spin",
           "nap_beside_a_blocked_thread"]
BOUNDED = ["bounded", "bounded_by_the_time", "bounded_by_a_global", "bounded_by_a_real",
           "bounded_by_a_file", "bounded_by_cycles", "bounded_by_an_alarm", "bounded_by_a_timer",
           "bounded_by_a_thread"]
WORKING = ["work_on_reals", "work_on_integers"]


def find_stuck(report, loops):
    return {loops[rank - 1] for finding in report["findings"] if finding["kind"] == "deadlock"
            for rank in finding["ranks"] if rank > 0}


def record_loops(folder, program, endless, others):
    loops = [*endless, *others]
    with Job(folder / "run", mpirun(1 + len(loops), *program, *loops)) as job:
        job.wait_until("check", lambda report: find_stuck(report, loops) >= set(endless))
        job.wait_until("waits", lambda waits: all(
            rank["idle"] + rank["overhead"] + rank["compute"] > 1 for rank in waits["ranks"][1:]))
    clew("convert", job.trace, "-o", folder / "run.xml")
    for trace in job.trace, folder / "run.xml":
        assert find_stuck(check(trace), loops) == set(endless)


@pytest.mark.parametrize("level", ["0", "2"])
def test_loops_in_c(tmp_path, level):
    program = built_for("openmpi", f"endings/polling-O{level}")
    record_loops(tmp_path, [program], ENDLESS, BOUNDED + WORKING)


def test_loops_in_python(tmp_path):
    need("openmpi")
    record_loops(tmp_path, ["/usr/bin/python3", HERE / "polling.py"], ["spin", "nap"], BOUNDED[:2])
