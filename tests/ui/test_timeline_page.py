"""The Timeline page, and the one selection, through the real window."""

import re

from desktop import xdotool
from driver import State, extents, has
from support import CONFORMANCE

RACE = [CONFORMANCE / "traces/gauss-race.xml", CONFORMANCE / "cases/gauss-race.clew"]


def call(kind, peer, tag, time, duration, line):
    return (f'<{kind} {"to" if kind == "send" else "from"}="{peer}" tag="{tag}" size="8" '
            f'call="MPI_{kind.title()}" time="{time}" duration="{duration}" file="run.c" '
            f'line="{line}"/>')


ROUNDS = 0, 2, 4

# Three rounds of question and answer in six seconds, and then a message that nobody receives.
RUN = f"""<trace version="1" ranks="3">
<rank id="0" host="left">
  {"".join(call("send", 1, 1, t, 0.25, 2) + call("recv", 1, 2, t + 0.5, 1.25, 3) for t in ROUNDS)}
  {call("send", 2, 5, 6, 2, 4)}
</rank>
<rank id="1" host="right">
  {"".join(call("recv", 0, 1, t, 0.5, 5) + call("send", 0, 2, t + 1.5, 0.25, 6) for t in ROUNDS)}
</rank>
<rank id="2" host="left"/>
</trace>"""

MODEL = """pch ask = (W_1 R_2 | R_1 W_2) onall { 0..1 };
pch tell = W_5 onall { 0 };
match run = ask^3 tell;
"""


def open_run(view, folder):
    (folder / "run.xml").write_text(RUN)
    (folder / "run.clew").write_text(MODEL)
    (folder / "run.c").write_text("call ();\n" * 7)
    window = view("run.xml", "run.clew")
    window.find("Checks (1)")
    window.text("Details", "Report")
    return window


def point_into(chart, across, down):
    """`down` is in pixels from the top: the ruler is at 10, and lanes of 52 begin at 22."""
    x, y, width, _ = extents(chart)
    xdotool("mousemove", int(x + width * across), y + down)


def row_of(window, table, text):
    (row,) = window.wait(lambda: [i for i, cells in enumerate(window.rows(table, role="tree table"))
                                  if any(text in cell for cell in cells)])
    return window.find(table, "tree table").get_accessible_at(row, 1)


def pick_in_tree(window):
    window.key("alt+1")
    window.click(re.compile("^tell"), "tree item")


def pick_in_timeline(window):
    window.key("alt+8", "0")
    point_into(window.expect_chart("Timeline", "From 0.00 s to 8.00 s"), 0.87, 48)
    xdotool("click", 1)


def pick_in_matrix(window):
    window.key("alt+9")
    window.click("Selection", "check box")
    window.expect_chart("Messages", "Whole run").grab_focus()
    window.key("Home", "Right", "Right")


def pick_in_loops(window):
    window.key("alt+4")
    window.click(row_of(window, "Loops", "run.c:4"))


def pick_in_checks(window):
    window.key("alt+6")
    window.click(row_of(window, "Findings", "unreceived-message"))


def pick_in_source(window):
    source = window.find("Source", "text")
    box = source.get_character_extents(3 * len("call ();\n") + 2, 0)
    xdotool("mousemove", box.x, box.y + box.height // 2, "click", 1)


def is_marked(window, table, text):
    return has(row_of(window, table, text), State.SELECTED)


def test_a_selection_in_any_view_shows_in_all(view, tmp_path):
    window = open_run(view, tmp_path)
    for pick in (pick_in_tree, pick_in_timeline, pick_in_loops, pick_in_checks, pick_in_source,
                 pick_in_matrix):
        window.run("select run.ask[1]")
        window.expect(window.marks, {2: "Selected: 0", 3: "Selected: 0", 5: "Selected: 1",
                                     6: "Selected: 1"})
        window.key("alt+6")
        window.expect(lambda: is_marked(window, "Findings", "unreceived-message"), False)
        window.key("alt+8")
        window.expect_chart("Timeline", "4 calls, 4 events, ranks 0,1").grab_focus()

        pick(window)
        window.expect(window.marks, {4: "Selected: 0"})
        window.key("alt+1")
        window.find(re.compile("^(tell|W_5)"), "tree item", State.SELECTED)
        window.key("alt+8")
        window.expect_chart("Timeline", "Selected:\nRank 0: MPI_Send at run.c:4")
        window.key("alt+9")
        window.expect_chart("Messages", "From rank 0 to rank 2")
        window.key("alt+4")
        window.expect(lambda: is_marked(window, "Loops", "run.c:4"), True)
        window.key("alt+6")
        window.expect(lambda: is_marked(window, "Findings", "unreceived-message"), True)
    window.quit()


def test_moving_selecting_and_playing(view, tmp_path):
    window = open_run(view, tmp_path)
    window.key("alt+4")
    window.click(row_of(window, "Loops", "run.c:6"))
    window.key("alt+8")
    chart = window.expect_chart("Timeline", "6 arrows", "3 calls, 3 events, rank 1")
    chart.grab_focus()
    for keys, marks in ((["Return"], {3: "Selected: 0"}), (["Right"], {2: "Selected: 0"}),
                        (["period"], {5: "Selected: 1"}), (["End", "Up"], {3: "Selected: 0"})):
        window.key(*keys)
        window.expect(window.marks, marks)
    window.key("bracketleft", "Right", "bracketright", "f")
    window.expect_chart("Timeline", "A period is selected", "From 4.03 s to 8.00 s")
    window.key("Escape", "0")
    window.expect_chart("Timeline", "From 0.00 s to 8.00 s", without="elected")

    point_into(chart, 0.5, 10)
    xdotool("mousedown", 1)
    point_into(chart, 0.95, 10)
    xdotool("mouseup", 1, "click", 4)
    window.expect_chart("Timeline", "A period is selected", without="From 0.00 s")
    window.key("ctrl+0")
    window.expect_chart("Timeline", "From 0.00 s to 8.00 s")
    point_into(chart, 0.94, 10)
    xdotool("click", 1)
    window.expect(window.marks, {4: "Selected: 0", 6: "Selected: 1"})
    window.key("Home", "plus", "plus", "plus", "plus", "Left", "0")
    window.expect(window.marks, {2: "Selected: 0"})
    window.click("Play", "push button")
    window.wait(lambda: set(window.marks()) & {5, 6})

    window.click("Critical Path")
    window.expect_chart("Timeline", "The critical path is marked")
    window.click("Lanes")
    window.click("By Host")
    window.expect_chart("Timeline", "2 groups")
    window.click("Logical")
    window.expect_chart("Timeline", "Steps 0 to 12")
    window.key("ctrl+alt+s")
    window.choose(tmp_path / "saved.clew-state")
    window.wait((tmp_path / "saved.clew-state").exists)
    window.quit()

    window = view("saved.clew-state")
    window.expect_chart("Timeline", "Steps", "2 groups")
    window.quit()


def test_a_trace_without_times_opens_in_steps(view):
    window = view(*RACE)
    window.text("Details", "Report")
    window.key("alt+8")
    window.run("select gauss.iter[0]; break after select")
    chart = window.expect_chart("Timeline", "Steps 0 to", "49 arrows", "The breakpoint is marked",
                                "The failed relation’s path is marked", "8 events, ranks 0..7")
    point_into(chart, 0.03, 52)
    xdotool("click", 1)
    window.text("Details", "Rank 0")
    window.quit()
