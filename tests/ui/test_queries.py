"""The tree, the prompt, the menus that write statements, and the table."""

import csv
import re

import pytest
from driver import State, has
from support import CONFORMANCE, clew_json, wait_for

TRACES, CASES = CONFORMANCE / "traces", CONFORMANCE / "cases"
SCATTER = """ch msg = W <@ R @>;
pch Comm = msg+ onsome PROCS;
pch Synch = C_barrier onall PROCS;
match Scatter = < (Comm Synch)* > end"""
STEPS = "ch msg = W @ R; pch step = msg onall {0}; match run = step*;"


def write(path, text):
    path.write_text(text)
    return path


def write_steps(path, steps):
    """Rank 0 sends to rank 1 so many times. The sizes run from 0 to 999, shuffled."""
    sends = "".join(f'<send to="1" size="{i * 7 % 1000}"/>' for i in range(steps))
    receives = '<recv from="0"/>' * steps
    return write(path, f'<trace version="1" ranks="2"><rank id="0">{sends}</rank>'
                       f'<rank id="1">{receives}</rank></trace>')


def selected(window):
    return [item.get_name() for item in window.look(role="tree item") if has(item, State.SELECTED)]


def test_hidden_siblings_scroll(view, tmp_path):
    window = view(write_steps(tmp_path / "steps.xml", 100), write(tmp_path / "m.clew", STEPS))
    hidden = re.compile(r"(\d+) hidden in run")
    window.find(hidden, "slider")
    before = set(window.names("tree item"))
    assert {"step[0]", "step[99]"} <= before

    window.click(hidden, "slider", button=5)
    window.wait(lambda: set(window.names("tree item")) - before, "a hidden step coming into sight")
    scrolled = set(window.names("tree item"))
    window.click(list(window.look(hidden, "slider"))[-1], across=0.92)
    window.wait(lambda: set(window.names("tree item")) - scrolled, "another coming into sight")
    window.expect(lambda: len(window.names("tree item")) - 1 + sum(
        int(hidden.match(name)[1]) for name in window.names("slider")), 100)
    window.quit()


def test_menus_write_a_script_that_does_the_same(view, tmp_path):
    window = view(TRACES / "scatter.xml", write(tmp_path / "m.clew", SCATTER))
    window.click("Comm[0]", "tree item")
    window.click("Attributes", "toggle button")
    window.click("Numbers", "push button")
    window.text("History", "? with Scatter foreach Comm print size;")

    window.click("Comm[0]", "tree item", button=3)
    window.click("Plot", "menu")
    window.click("classes", "menu item")
    window.text("History", "? with Scatter show classes wrt Comm;")
    window.find("Plot", "radio button", State.CHECKED)

    window.click("Tree", "radio button")
    window.click("View", "toggle button")
    window.click("default", "radio menu item")
    window.text("History", "? view Scatter through partition default;")
    window.click("Through", "push button")
    window.text("History", "? break through select;")
    report = window.text("Stop report", "Process 0")

    window.key("F10")
    window.click("Save History as Script…")
    window.choose(tmp_path / "script.clew")
    wait_for((tmp_path / "script.clew").exists)
    results = clew_json("match", TRACES / "scatter.xml", tmp_path / "script.clew")["results"]
    assert [r["statement"] for r in results] == ["match", "print", "show", "view", "break"]
    assert results[2]["values"] == [[2], [1]]
    assert results[4]["report"] == report.splitlines()
    window.quit()


def test_partitions_come_and_go(view, tmp_path):
    window = view(TRACES / "scatter.xml", write(tmp_path / "m.clew", SCATTER))
    window.click("Comm[0]", "tree item", button=3)
    window.click("Partition Children By", "menu")
    window.click("pid", "menu item")
    window.text("History", "? view Scatter through partition by_pid;")
    group = re.compile("^by_pid")
    window.click(group, "tree item")
    window.click("After", "push button")
    window.text("History", "? break after Scatter.Comm[0].proc[0];")

    window.click("View", "toggle button")
    window.find("by_pid", "radio menu item", State.CHECKED)
    window.click("No Partition")
    window.wait_until_gone(group, "tree item")
    window.quit()


def test_a_click_on_the_plot_selects_everywhere(view):
    window = view(TRACES / "fft.xml", CASES / "fft-distance.clew")
    window.find("Match succeeded.", "label")
    window.click("Plot", "radio button")
    window.click(None, "chart", across=0.52)
    window.text("Details", "fft.comm[1]")
    window.click("Tree", "radio button")
    window.expect(lambda: selected(window), ["comm[1]"])
    window.click("Table", "radio button")
    table = window.find("Nodes and attributes", "table")
    window.expect(table.get_selected_rows, [1])
    window.click("Columns", "toggle button")
    window.click("ordinal", "check menu item")
    window.expect(lambda: [row[:4] for row in window.rows("Nodes and attributes", limit=1)],
                  [["fft.comm[0]", "comm", "8", "1"]])
    window.quit()


def test_the_tree_works_by_keyboard(view):
    window = view(TRACES / "fft.xml", CASES / "fft-distance.clew")
    window.find("Match succeeded.", "label")
    window.key("ctrl+e", "alt+1", "Down", "End", "space")
    window.text("Details", "fft.comm[2]: 8 behaviours in 1 class")
    window.key("Menu")
    window.click("Open", "menu item")
    window.expect(lambda: window.names("tree item").count("exch") > 1, True)

    window.text("Details", "unique(distance): 1")
    window.click("Attributes", "toggle button")
    window.click("Hide Colours")
    window.wait(lambda: "unique(distance)" not in window.text("Details"), "the colours going")
    window.quit()


def test_failures_and_several_matches(view):
    window = view(TRACES / "ring-wrong-tag.xml", CASES / "ring-stops-early.clew")
    window.find("Match failed: Search failure.", "label")
    window.click("Match", "toggle button")
    window.click("loose", "menu item")
    window.find("2 instances, 36 unmatched events", "label")

    window.run("with loose foreach W assert pid != 3 or index != 0")
    window.find(re.compile("1 failed assertion"), "label")
    window.click("Next Failure")
    window.text("Details", "loose.step[0].proc[3].W_7[0]")
    window.key("ctrl+g")
    window.expect(lambda: selected(window), ["step[1]"])
    window.text("History", "? select loose.step[1];")
    window.click("Previous Failure")
    window.text("Details", "loose.step[0].proc[3].W_7[0]")
    window.quit()


def test_the_prompt_completes_and_recalls(view):
    window = view(TRACES / "gauss-race.xml", CASES / "gauss-race.clew")
    window.text("History", "Precedes failed")
    window.key("ctrl+l")
    window.type("with gau\t fore\t iter print sizeo\t(pid(R_p\t))\n")
    window.text("History", "? with gauss foreach iter print sizeof(pid(R_pivot));")
    window.type("select gaus\n")
    assert "gauss" in window.text("History", "prompt:1:8:").split("prompt:1:8:")[1]
    window.type("pa\t")
    window.find(re.compile("parallel +parent +partition"), "label")
    window.key("Up", "Up")
    window.text("Prompt", "with gauss foreach")
    window.key("Down", "Down")
    window.expect(lambda: window.text("Prompt"), "pa")
    window.quit()

    window = view()
    window.key("ctrl+l", "Up")
    window.text("Prompt", "select gaus;")
    window.quit()


def test_the_editor_completes_and_marks_mistakes(view):
    window = view(TRACES / "gauss-race.xml")
    window.find("inferred (unsaved)", "label")
    window.replace_model("pch iter = M_pivot onsome {0..9}; match g = itre;")
    window.key("F5")
    window.find(re.compile(r"^inferred:1:45: .*iter"), "label")
    window.expect(window.underlined, ["{0..9}", "itre"])

    window.replace_model("pch iter = M_piv")
    window.find(role="table")
    window.wait(lambda: any(table.get_accessible_at(0, table.get_n_columns() - 1)
                            for table in window.look(role="table") if not table.get_name()))
    window.key("Return")
    window.type(" @ R onsome PROCS; match g = iter*;")
    window.text("Model", "pch iter = M_pivot @ R onsome PROCS; match g = iter*;")
    window.click("Run Model")
    window.find("Match succeeded.", "label")
    assert window.underlined() == [] and not any(window.look(re.compile("^inferred:")))
    window.quit("Discard")


@pytest.fixture(scope="module")
def long_trace(tmp_path_factory):
    return write_steps(tmp_path_factory.mktemp("long") / "long.xml", 500_000)


def test_a_table_of_a_million_rows(view, tmp_path, long_trace):
    window = view(long_trace, write(tmp_path / "m.clew", STEPS))
    window.find("Match succeeded.", "label")
    window.key("alt+3")
    window.find("500000 rows", "label")
    window.click("Rows", "combo box")
    window.click("any", "menu item")
    window.find("1000000 rows", "label")

    def top():
        return window.rows("Nodes and attributes", limit=1)[0]

    table = window.find("Nodes and attributes", "table")
    size = table.get_column_header(6)
    assert size.get_name() == "size"
    window.click(size)
    window.expect(lambda: window.rows("Nodes and attributes", limit=3)[2][0], "run.any[3]")
    window.click(size)
    window.expect(top, ["run.any[1714]", "W_0", "0", "857", "1", "0", "999"])
    window.click(table.get_accessible_at(0, 0))
    window.text("Details", "run.step[857]")

    window.run("select run.step[0].msg[0].R[0]")
    window.expect(window.find("Page", "spin button").get_current_value, 1000)
    window.run("select run.any[1714]")
    window.expect(table.get_selected_rows, [0])

    window.click("Export…")
    window.choose(tmp_path / "table.csv")
    wait_for((tmp_path / "table.csv").exists)
    with open(tmp_path / "table.csv", newline="") as file:
        rows = csv.reader(file)
        assert next(rows) == ["node", "name", "pid", "index", "peer", "tag", "size"]
        assert next(rows) == top()
        assert sum(1 for _ in rows) == 999_999
    window.quit()


def test_long_work_can_be_cancelled(view, tmp_path, long_trace):
    # Each of 500,000 instances first looks through all the sends that are left.
    endless = "pch step = (W+ U | W) onall {0}; match run = step*;"
    window = view(long_trace, write(tmp_path / "m.clew", endless))
    window.find("Running the model…", "label")
    window.find(re.compile(r"^Matching: \d+%$"), "progress bar")
    window.click("Cancel", "push button")
    window.wait_until_gone("Cancel")
    window.run("pch one = W onall {0}; match short = one")
    window.find("Match succeeded.", "label")
    window.key("F5")
    window.find("Running the model…", "label")
    window.quit()
