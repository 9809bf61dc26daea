"""From a real run to its source lines."""

import json
import os
import re
import signal
import subprocess
from contextlib import suppress

from driver import State
from support import (BUILD, CLEW, SOURCE, clew, descendants, example, find_line, mpirun, needs_mpi,
                     record, wait_for)

GAUSS = SOURCE / "examples" / "gauss"
HANG = SOURCE / "tests" / "ui" / "hang.c"
HANG_PROGRAM = BUILD / "tests" / "ui" / "hang"
HANG_WAITS = {"MPI_Ssend": "0", "MPI_Recv": "1,2", "MPI_Barrier": "3..7"}


def line_of(path, call):
    return find_line(path, call + " (")


def count_hung(trace):
    """How many ranks of hang.c have come to their last calls."""
    info = json.loads(clew("info", "--json", trace, status=None).stdout or "{}")
    return sum(last.get("call") in HANG_WAITS for last in info.get("last_calls", []))


@needs_mpi
def test_the_race_in_gauss(view, tmp_path):
    send, receive = (line_of(GAUSS / "gauss.c", call) for call in ("MPI_Send", "MPI_Recv"))
    record(tmp_path / "gauss.trace", 8, *example("gauss"), status=None)
    window = view()
    window.click("Open Trace…", "push button")
    window.choose(tmp_path / "gauss.trace")
    window.find("gauss.trace", "frame")
    window.click("Open a model", "push button")
    window.choose(GAUSS / "gauss.clew")

    window.find("Precedes failed between highlighted abstract events", "label")
    boxes = [name for name in window.names("toggle button") if " box " in name]
    assert len(boxes) >= 3 and all(name.endswith(" box 1,1") for name in boxes)
    window.click("iter[0] box 1,1")
    window.find("iter[0] box 1,1", state=State.CHECKED)
    assert re.search(r"rank 0 sent", window.text("Details", "Partition"))
    window.expect(window.marks, {send: "Selected: 0", receive: "Selected: 1..7"})

    window.key("asterisk")
    hidden = re.compile("hidden in")
    window.find(hidden, "slider")
    before = window.descriptions("tree item")
    window.click(hidden, "slider", button=5)
    window.wait(lambda: window.descriptions("tree item") != before, "another receive showing")

    window.run("break after select;")
    window.text("Stop report", "Process 0 stopped after sending multicast message.")
    window.expect(window.marks, {send: "Waiting: 0", receive: "Waiting: 1..7"})
    assert window.rows("Ranks for each line") == [[f"gauss.c:{send}", "rank 0"],
                                                  [f"gauss.c:{receive}", "ranks 1..7"]]
    window.click("Source in Its Own Window")
    window.wait_until_active("frame", "Source")
    window.expect(window.tinted_lines, {send, receive})
    window.key("ctrl+shift+b")
    window.text("Stop report", "Process 0 stopped before sending multicast message.")
    window.click("Source in Its Own Window")
    window.wait_until_gone("Source", "frame")
    window.wait_until_active("frame", "gauss.trace")
    window.find("Source", "text")
    window.quit()


@needs_mpi
def test_a_killed_job_shows_where_each_rank_waits(view, tmp_path, monkeypatch):
    trace = tmp_path / "hang.trace"
    # A killed job leaves its shared memory behind.
    monkeypatch.setenv("OMPI_MCA_btl_vader_backing_directory", str(tmp_path))
    with subprocess.Popen([CLEW, "record", "-o", trace, "--", *mpirun(8, HANG_PROGRAM)]) as job:
        try:
            wait_for(lambda: count_hung(trace) == 8, "all ranks waiting")
        finally:
            for pid in job.pid, *descendants(job.pid):
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)

    window = view(trace)
    marks = {line_of(HANG, call): f"Waiting: {ranks}" for call, ranks in HANG_WAITS.items()}
    window.expect(window.marks, marks)
    window.expect(window.tinted_lines, set(marks))
    window.text("Stop report", "MPI_Barrier")
    window.quit()


STACKS = """<trace version="1" ranks="2">
  <note kind="lacks-records" text="The tracer &lt;b&gt;dropped&lt;/b&gt; records."/>
  <site id="1" file="/gone/app/src/main.c" line="2" function="main"/>
  <site id="2" file="/gone/app/src/main.c" line="3" function="main"/>
  <site id="3" file="/gone/app/lib/halo.c" line="1" function="exchange" caller="1"/>
  <site id="4" file="/gone/app/lib/halo.c" line="1" function="exchange" caller="2"/>
  <site id="5" module="libblacs.so" caller="3"/>
  <site id="6" module="libblacs.so" caller="4"/>
  <rank id="0" finalized="no"><coll op="barrier" site="5"/></rank>
  <rank id="1" finalized="no"><coll op="barrier" site="6"/></rank>
</trace>"""


def test_moved_source_and_stacks(view, tmp_path):
    (tmp_path / "stacks.xml").write_text(STACKS)
    for name, text in ("src/main.c", b"main\r\ncaf\xe9\r\nthird\r\n"), ("lib/halo.c", b"halo\n"):
        (tmp_path / "moved" / name).parent.mkdir(parents=True)
        (tmp_path / "moved" / name).write_bytes(text)
    window = view("stacks.xml")
    window.find("The tracer <b>dropped</b> records.", "label")
    window.find("The source file /gone/app/lib/halo.c was not found.", "label")
    window.click("Choose Its Folder…")
    window.choose(tmp_path / "moved")
    window.expect(window.marks, {1: "Waiting: 0,1"})
    window.find("Frame 2 of 3", "label")

    window.click("Up to the Caller")
    window.expect(window.marks, {2: "Waiting: 0", 3: "Waiting: 1"})
    window.text("Source", "café\r\n")
    window.key("alt+Down", "alt+Down")
    window.expect(lambda: window.rows("Ranks for each line"),
                  [["libblacs.so", "ranks 0,1"]])
    window.find(re.compile("no source line"), "label")
    window.quit()


def test_source_files_in_other_encodings(view, tmp_path):
    (tmp_path / "wide.c").write_text("one\ncafé\n", encoding="utf-16")
    (tmp_path / "stray.c").write_bytes("é\n".encode() * 10_000 + b"caf\xe9\nlast\n")
    for name, line, text in ("wide.c", 2, "café"), ("stray.c", 10_002, "last"):
        (tmp_path / "trace.xml").write_text(
            '<trace ranks="2"><rank id="0" finalized="no"><coll op="barrier" open="yes" '
            f'file="{tmp_path / name}" line="{line}"/></rank></trace>')
        window = view("trace.xml")
        window.expect(lambda: list(window.marks()), [line])
        window.text("Source", text)
        window.quit()
