"""The Stacks page, through the real window and on real jobs."""

import os
import re
import signal

from stuck import await_state, calls, line_of, stuck
from support import CLEW, children_of, clew_json, needs_mpi, wait_for

WAYS = "event", "receive", "barrier"
WAITING = {line_of("the event"): "Waiting: 0", line_of("the receive"): "Waiting: 1",
           line_of("the barrier"): "Waiting: 2,3"}


def await_calls(job):
    await_state(job.pids[0], "S")
    wait_for(lambda: len(calls(clew_json("stacks", "--pid", job.pid, "--samples", 1))) == 3)


def main_marks(window):
    """The marks but those of the threads that wait for the release."""
    return {line: ranks for line, ranks in window.marks().items() if line >= line_of("the receive")}


def rows(window):
    return [[cell.strip() for cell in row] for row in window.rows("Stacks", 40, "tree table")]


@needs_mpi
def test_a_running_job_and_the_end_of_a_recording(view, tmp_path):
    window = view()
    window.click("See Where a Job Hangs", "push button")
    with stuck(tmp_path, "openmpi", 4, *WAYS) as job:
        await_calls(job)
        # Other jobs may come and go, so this one is chosen by its name and kept by the list.
        (name,) = [found["job"] for found in clew_json("ps", "--all")["jobs"]
                   if found["pid"] == job.pids[0]]

        def choose():
            table = window.find("Jobs", "table")
            names = [row[0] for row in window.rows("Jobs", 100)]
            if name in names:
                table.get_accessible_at(names.index(name), 0).grab_focus()
            return [table.get_accessible_at(row, 0).get_name()
                    for row in table.get_selected_rows()] == [name]

        window.wait(choose)
        window.click("Show Stacks", "push button")
        window.find(re.compile(f"{name}: 4 ranks, 5 samples"), "label")
        window.expect(lambda: main_marks(window), WAITING)
        shown = rows(window)
        barrier = shown.index(["main", f"stuck.c:{line_of('the barrier')}", "ranks 2,3", ""])
        assert shown[barrier + 1] == ["MPI_Barrier", "", "", "stands"]
        caller = shown.index(["main", f"stuck.c:{line_of('the way to receive')}", "rank 1", ""])
        assert caller < barrier

        window.find("Stacks", "tree table").grab_focus()
        window.key(*["Down"] * caller)
        window.wait(lambda: window.marks().get(line_of("the way to receive")) == "Waiting: 1")
    window.click("Again", "push button")
    window.find(re.compile("there is no running job"), "label")
    window.quit()

    (tmp_path / "release").unlink()
    with stuck(tmp_path, "openmpi", 4, *WAYS, status=None,
               around=[CLEW, "record", "-o", tmp_path / "run.trace", "--"]) as job:
        await_calls(job)
        os.kill(job.pid, signal.SIGTERM)
        wait_for(lambda: not children_of(job.pid), "the end of the job")
    window = view("run.trace")
    window.find(re.compile("Checks"), "radio button")
    window.key("alt+j")
    window.find(re.compile("At the end of the trace: 4 ranks"), "label")
    window.wait(lambda: ["MPI_Barrier", "", "", "waits"] in rows(window))
    window.expect(lambda: main_marks(window), WAITING)
    window.quit()
