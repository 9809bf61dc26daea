"""The Checks and Waits pages."""

import re

from driver import State
from support import BUILD, CONFORMANCE, SOURCE, clew, find_line, mpirun, needs_mpi

PROFILED = BUILD / "tests" / "record" / "profiled-openmpi"
ENDING = BUILD / "tests" / "endings" / "ending-openmpi"
RANKS = 10000


def stuck(rank, line, call="MPI_Recv", of="recv", posted=""):
    return (f'<rank id="{rank}" finalized="no"><aside kind="unfinished" of="{of}" {posted} '
            f'call="{call}" open="yes" file="app.c" line="{line}"/></rank>')


def write_run(folder, ranks):
    (folder / "app.c").write_text("call ();\n" * 40)
    (folder / "run.xml").write_text(
        f'<trace version="1" ranks="{len(ranks)}">{"".join(ranks)}</trace>')
    return folder / "run.xml"


def hang_of_many(folder):
    """Ranks 0 and 1 wait for each other, rank 2 for anyone, and all others at a barrier."""
    return write_run(folder, [
        stuck(0, 1, posted='from="1" tag="7"'), stuck(1, 2, posted='from="0" tag="7"'),
        stuck(2, 3, posted='tag="9" wildcard="yes"'),
        *(stuck(rank, 4, "MPI_Barrier", "coll", 'op="barrier"') for rank in range(3, RANKS))])


def test_a_hung_run_opens_on_its_deadlock(view, tmp_path):
    window = view(hang_of_many(tmp_path))
    graph = window.find("Wait-for graph", "image").get_description().splitlines()
    assert graph[:2] == ["Cause: rank 0, in MPI_Recv at app.c:1, needs all (AND): rank 1",
                         "Cause: rank 1, in MPI_Recv at app.c:2, needs all (AND): rank 0"]
    assert graph[2].startswith("rank 2, in MPI_Recv at app.c:3, needs any one (OR): rank 0; rank 1")
    assert graph[3].startswith("ranks 3..9999, in MPI_Barrier at app.c:4, needs all (AND)")
    window.find(re.compile(r"Checks \(\d\)"), state=State.CHECKED)
    window.find(re.compile("^Deadlock"), "label")
    window.find("The run did not finish. The Checks page has the details.", "label")

    window.click(window.find("Findings", "tree table").get_accessible_at(0, 2))
    window.expect(window.marks, {1: "Selected: 0", 2: "Selected: 1", 3: "Selected: 2",
                                 4: "Selected: 3..9999"})
    window.key("plus", "Down", "Down")
    window.expect(window.marks, {2: "Selected: 1"})
    window.quit()


@needs_mpi
def test_a_crashed_run_opens_on_its_line(view, tmp_path):
    line = find_line(SOURCE / "tests" / "endings" / "ways.c", "/* segfault */")
    clew("record", "-o", tmp_path / "run", "--", *mpirun(2, ENDING, "segfault"), status=None)
    window = view(tmp_path / "run")
    window.find(re.compile(r"Checks \(1\)"), state=State.CHECKED)
    window.find(re.compile("^Crash"), "label")
    window.expect(window.marks, {line: "Selected: 1"})
    window.quit()


def test_a_finding_selects_its_event(view, tmp_path):
    trace = write_run(tmp_path, [
        '<rank id="0"><send to="1" tag="1" file="app.c" line="1"/>'
        '<send to="1" tag="5" file="app.c" line="2"/></rank>',
        '<rank id="1"><recv from="0" tag="1" file="app.c" line="3"/></rank>'])
    (tmp_path / "app.clew").write_text(
        "ch all = W_1 W_5 @ R_1;\npch step = all onsome { 0..1 };\nmatch run = < step >;\n")
    window = view(trace, tmp_path / "app.clew")
    window.text("Details", "Report")
    window.click("Checks (1)")
    cell = window.find("Findings", "tree table").get_accessible_at(0, 1)
    assert cell.get_name() == "unreceived-message"
    window.click(cell)
    window.text("Details", "W_5")
    window.expect(window.marks, {2: "Selected: 0"})
    window.quit()


def test_a_sound_run_without_times_has_empty_pages(view):
    window = view(CONFORMANCE / "traces" / "ring.xml")
    window.click("Checks")
    window.find("No Findings", "label")
    window.click("Waits")
    window.find("No Times", "label")
    window.quit()


@needs_mpi
def test_waits_and_queues_of_a_real_run(view, tmp_path):
    late = find_line(SOURCE / "tests" / "record" / "programs" / "profiled.c", "/* late */")
    clew("record", "--queues", "-o", tmp_path / "run", "--", *mpirun(2, PROFILED, "queues", "late"))
    window = view(tmp_path / "run")
    window.click("Waits")
    bars = window.find("Time of each rank", "image").get_description()
    waiter, worker = bars.splitlines()
    assert float(re.search(r"(\S+) s idle", waiter)[1]) > 1
    assert float(re.search(r"(\S+) s computing", worker)[1]) > 1
    queues = window.find("Queue lengths", "image").get_description().splitlines()
    assert queues[0] == "Unexpected messages: at most 3, on rank 0"
    assert queues[1] == "Posted receives: at most 2, on rank 0"

    assert "while rank 1 computed between" in window.rows("What ranks waited for")[0][0]
    window.click(window.find("What ranks waited for", "table").get_accessible_at(0, 0))
    window.wait(lambda: set(window.marks().values()) == {"Selected: 1"})

    window.click("By Call Path")
    rows = window.rows("Time by call path", role="tree table")
    row = [cells[0] for cells in rows].index(f"MPI_Recv at profiled.c:{late}")
    number, unit = rows[row][1].split()
    assert float(number) * {"ms": 1e-3, "s": 1}[unit] > 0.3
    window.click(window.find("Time by call path", "tree table").get_accessible_at(row, 0))
    window.expect(window.marks, {late: "Selected: 0"})
    window.quit()
