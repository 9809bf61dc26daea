"""Recording and replaying from the window."""

import re
import shlex
import subprocess

from driver import State
from support import (CLEW, built_for, clew, clew_json, descendants, example, is_running,
                     mpirun, needs_mpi, ranks_in, record, wait_for)
from test_debugging import GAUSS, HANG, HANG_PROGRAM, count_hung, line_of

(PROGRAM,) = example("gauss")

pytestmark = needs_mpi


def record_from(window, command):
    window.click("Record…", "push button")
    window.wait_until_active("dialog", "Record a Run")
    window.find("Command", "text").set_text_contents(shlex.join(command))
    window.click("Record", "push button")


def value_on(window, expression, rank):
    """What the pane shows for that rank, or nothing yet."""
    heading = None
    for ranks, text in window.rows("Variables", limit=40):
        if not ranks:
            heading = text
        elif heading == expression and rank in ranks_in(ranks):
            return text
    return ""


def test_from_the_failed_match_to_the_wrong_pivot(view, tmp_path):
    send, receive = (line_of(GAUSS / "gauss.c", call) for call in ("MPI_Send", "MPI_Recv"))
    window = view(GAUSS / "gauss.clew")
    record_from(window, mpirun(8, PROGRAM))
    window.find("run.trace", "frame")
    window.find("Precedes failed between highlighted abstract events", "label")
    window.find("The job ended with status 0", "label")
    (answer,) = re.findall("x = .*", window.text("The job’s output", "x = "))
    window.wait(lambda: send in window.tinted_lines(), "the breakpoint coming into sight")

    window.click("Replay", "push button")
    window.wait_until_active("dialog", "Replay the Run")
    assert str(PROGRAM) in window.text("Command")
    window.key("alt+r")
    window.find("Stopped after gauss.iter[0]", "label")
    window.expect(window.marks, {send: "Waiting: 0", receive: "Waiting: 1..7"})

    # Rank 5 is about to take a row that has overtaken row 0; mostly that is row 1.
    first = clew_json("events", tmp_path / "run.trace", "--rank", 5)["events"][0]
    early = first["partners"][0]["rank"]
    window.text("Stop report", f"stopped before receiving message from process {early}.")
    window.run(f"break through gauss.iter[{early}];")
    window.text("Stop report", f"Process {early} stopped after sending multicast message.")
    window.click("Continue", "push button")
    window.find(f"Stopped with gauss.iter[{early}] done", "label")
    window.key("ctrl+i")
    window.find("Expression", "text", State.FOCUSED)
    window.type("pivot[0]@2\nrow[0]\n")
    # Row 0 starts with 16, and would have cleared the rank's first column.
    pivot = "{0, 15.625}" if early == 1 else "{0, "
    window.expect(lambda: (value_on(window, "pivot[0]@2", 5).startswith(pivot),
                           value_on(window, "row[0]", 5), value_on(window, "row[0]", 1)),
                  (True, "3", "0"))
    assert any(text.startswith(pivot) and len(ranks_in(ranks)) > 1
               for ranks, text in window.rows("Variables", limit=40)), "equal values share a row"

    window.key("shift+Tab", "Home", "Delete")
    window.expect(lambda: window.rows("Variables")[0], ["", "row[0]"])
    window.click("Step", "push button")
    window.find(f"Stopped with gauss.iter[{early + 1}] done", "label")
    window.expect(lambda: value_on(window, "row[0]", 0), "16")
    window.click("Continue", "push button")
    window.find("The job ended with status 0", "label")
    window.text("The job’s output", answer)
    window.quit()


def test_a_hung_job_is_terminated_and_replayed(view, tmp_path):
    window = view()
    record_from(window, ["no-such-launcher"])
    window.find(re.compile("cannot run no-such-launcher"), "label")
    record_from(window, ["sh", "-c", 'echo begun; exec "$@"', "sh", *mpirun(4, HANG_PROGRAM)])
    window.text("The job’s output", "begun")
    window.wait(lambda: count_hung(tmp_path / "run.trace") == 4, "all ranks waiting")
    window.click("Terminate", "push button")
    window.find("The job was terminated", "label")
    window.wait(lambda: line_of(HANG, "MPI_Ssend") in window.marks(), "the waiting lines")

    window.run("ch one = W; pch first = one onsome PROCS; match m = first; break before m;")
    window.text("Stop report", "Process 0 stopped before sending")
    window.key("F7")
    window.wait_until_active("dialog", "Replay the Run")
    window.key("alt+r")
    window.find("Stopped before m", "label")
    job = descendants(window.process.pid)
    assert len(job) >= 5
    window.quit()
    assert not any(map(is_running, job))


def replay_to_the_end(view, trace, status):
    window = view(trace)
    window.find(trace.name, "frame")
    window.key("F7")
    window.wait_until_active("dialog", "Replay the Run")
    window.key("alt+r")
    window.find(re.compile(status), "label")
    window.key("ctrl+i")
    window.find("Expression", "text", State.FOCUSED)
    window.type("local\n")
    window.expect(lambda: value_on(window, "local", 1), "42")
    window.click("Continue", "push button")
    return window


def test_a_replay_stops_at_a_python_exception(view, tmp_path):
    script = tmp_path / "solver"
    script.write_text("#!/usr/bin/python3\nfrom mpi4py import MPI\n"
                      "local = 41 + MPI.COMM_WORLD.rank\nassert local < 42\n")
    record(tmp_path / "run.trace", 2, "/usr/bin/python3", script, status=None)
    window = replay_to_the_end(view, tmp_path / "run.trace",
                               r"Stopped at a crash of rank 1: .*AssertionError, solver:4")
    source, keyword = window.find("Source", "text"), script.read_text().index("assert")
    window.wait(lambda: source.get_attribute_run(keyword, False)[1:] == (keyword, keyword + 6),
                "the keyword's highlighting")
    window.quit()


def test_a_replay_stops_at_the_crash(view, tmp_path):
    trace = tmp_path / "run.trace"
    record(trace, 2, built_for("openmpi", "control/dying"), "abort", status=7)
    window = replay_to_the_end(view, trace, r"Stopped at a crash of rank 1: .*MPI_Abort.*dying\.c")
    window.find("The job ended with status 7", "label")


def test_a_replay_stops_at_the_hang(view, tmp_path):
    trace = tmp_path / "run.trace"
    job = mpirun(2, built_for("openmpi", "control/dying"), "loop")
    with subprocess.Popen([CLEW, "record", "-o", trace, "--", *job]) as recorder:
        wait_for(lambda: clew("events", trace, status=None).stdout.count("C_barrier") == 2)
        recorder.terminate()
    window = replay_to_the_end(view, trace, "Stopped where the run hung")
    window.find("The job ended with status 0", "label")


def test_a_moved_breakpoint_is_told(view, tmp_path):
    trace = tmp_path / "run.trace"
    record(trace, 3, built_for("openmpi", "control/splitting"), "own-reduce")
    window = view(trace)
    window.find(trace.name, "frame")
    window.run("ch one = any; pch round = one onsome {2}; match m = round*; break after m.one[2];")
    window.text("Stop report", "Process 2 stopped after")
    window.key("F7")
    window.wait_until_active("dialog", "Replay the Run")
    window.key("alt+r")
    window.find(re.compile("Stopped at the nearest exact cut"), "label")
    window.find(re.compile("the breakpoint splits MPI_Reduce"), "label")
    window.quit()
