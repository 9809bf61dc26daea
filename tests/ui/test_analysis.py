"""The inferred model, the Loops page, and Compare."""

import re

from support import BUILD, CONFORMANCE, SOURCE, clew, find_line, needs_mpi, record

RING = SOURCE / "examples" / "ring" / "ring.c"


def line_of(text):
    return find_line(RING, text)


def record_ring(path, *arguments):
    record(path, 4, BUILD / "examples" / "ring", *arguments)
    return path


def loops(window):
    return window.rows("Loops", role="tree table")


def cell(window, table, row, role="tree table"):
    """Waits for the row's first cell, since a page fills after it is shown."""
    return window.wait(lambda: window.find(table, role).get_accessible_at(row, 0))


def test_a_trace_with_no_model_gets_one(view):
    ring, fft = (CONFORMANCE / "traces" / name for name in ("ring.xml", "fft.xml"))
    window = view(ring)
    window.find("Match succeeded.", "label")
    window.expect(lambda: window.text("Model"), clew("infer", ring).stdout)

    window.key("ctrl+o")
    window.choose(fft)
    window.expect(lambda: window.text("Model"), clew("infer", fft).stdout)

    # Once it has been changed, it is the user's.
    window.key("ctrl+e", "ctrl+End")
    window.type("# mine")
    window.text("Model", "# mine")
    window.key("ctrl+o")
    window.choose(ring)
    window.find("Match failed: Search failure.", "label")
    assert window.text("Model") == clew("infer", fft).stdout + "# mine"
    window.quit("Discard")


@needs_mpi
def test_loops_are_linked_to_the_source_and_the_selection(view, tmp_path):
    trace = record_ring(tmp_path / "ring.trace", 50)
    window = view(trace)
    window.find("Match succeeded.", "label")
    window.key("alt+4")
    window.expect(lambda: [row[:3] for row in loops(window)[1:5]], [
        ["repeat 50", "0,1,2,3", "1200"], ["MPI_Irecv", "0,1,2,3", "200"],
        ["MPI_Irecv", "0,1,2,3", "200"], ["MPI_Isend to pid+1 tag 1", "0,1,2,3", "200"]])

    window.click(cell(window, "Loops", 7))
    window.expect(window.marks, {line_of("MPI_Allreduce"): "Selected: 0,1,2,3"})
    window.run("break after select")
    window.text("Stop report", "after collective allreduce")

    window.run("select run.step[30].R[0]")
    window.find(re.compile("^MPI_Waitall from pid-1 tag 1, from pid\\+1 tag 2; 16 bytes\nOne call"),
                "label")
    window.quit()

    clew("loops", trace, "-o", tmp_path / "ring.loops")
    window = view("ring.loops")
    window.find(re.compile("^From the summary ring.loops"), "label")
    window.click(cell(window, "Loops", 6))
    window.expect(window.marks, {line_of("MPI_Waitall"): "Selected: 0,1,2,3"})
    window.quit()


def test_the_bars_show_imbalance(view, tmp_path):
    ranks = "".join(f'<rank id="{i}">' + "".join(
        f'<coll op="barrier" time="{10 * k}" duration="{duration}"/>' for k in range(2)) + "</rank>"
        for i, duration in enumerate([1, 1, 4]))
    (tmp_path / "run.xml").write_text(f'<trace version="1" ranks="3">{ranks}</trace>')
    window = view("run.xml")
    window.key("alt+4")
    window.expect(lambda: [row[3:5] for row in loops(window)[1:]],
                  [["4.0 s, +100% on 2", "8.0 s, +12% on 0"]])

    (tmp_path / "torn.loops").write_bytes(b"CLEWLOOP")
    window.key("ctrl+o")
    window.choose(tmp_path / "torn.loops")
    window.find(re.compile("torn.loops: the summary is damaged"), "label")
    window.quit()


@needs_mpi
def test_compare(view, tmp_path):
    good = record_ring(tmp_path / "good.trace", 50)
    odd = record_ring(tmp_path / "odd.trace", 50, 31)
    for trace in good, odd:
        clew("convert", trace, "-o", trace.with_suffix(".xml"))
    window = view(odd)
    window.find("Match succeeded.", "label")
    window.key("alt+5")
    window.click("Choose a Good Run…")
    window.choose(good.with_suffix(".xml"))
    window.find(re.compile("on ranks 1,2.\nThat is in step 31 of 50"), "label")
    window.expect(window.marks, {line_of("MPI_Send ("): "Selected: 1"})
    window.click(cell(window, "Differences", 1, "table"))
    window.expect(window.marks, {line_of("MPI_Recv ("): "Selected: 2"})
    window.run("break before select")
    window.text("Stop report", "Process 2 stopped before receiving message from process 1")

    window.click("Choose a Good Run…")
    window.choose(odd.with_suffix(".xml"))
    window.find(re.compile("No difference"), "label")
    window.quit()
