"""The Messages page, through the real window."""

from desktop import xdotool
from support import CONFORMANCE

RACE = [CONFORMANCE / "traces/gauss-race.xml", CONFORMANCE / "cases/gauss-race.clew"]

# Rank 0 waits for the first 8 seconds of 10.
TIMED = """<trace version="1" ranks="3">
  <rank id="0">
    <send to="1" size="2048" time="0" duration="0" file="run.c" line="2"/>
    <recv from="2" size="5" time="0" duration="10" file="run.c" line="3"/>
  </rank>
  <rank id="1"><recv from="0" size="2048" time="0" duration="1" file="run.c" line="5"/></rank>
  <rank id="2"><send to="0" size="5" time="8" duration="2" file="run.c" line="7"/></rank>
</trace>"""


def test_picking_in_each_picture(view, tmp_path):
    (tmp_path / "run.xml").write_text(TIMED)
    (tmp_path / "run.c").write_text("line\n" * 8)
    window = view("run.xml")
    window.click("Messages", "radio button")
    window.expect_chart("Messages", "Whole run: 2 messages, 2 KiB, 8 s idle")

    window.find("Messages", "chart").grab_focus()
    window.key("Home", "Right")
    window.expect_chart("Messages", "From rank 0 to rank 1: 1 message, 2 KiB, 0 ns idle")
    window.expect(window.marks, {2: "Selected: 0", 5: "Selected: 1"})
    window.key("Down", "Down", "Left")
    window.expect_chart("Messages", "From rank 2 to rank 0: 1 message, 5 B, 8 s idle")
    window.expect(window.marks, {3: "Selected: 0", 7: "Selected: 2"})

    window.click("Graph", "toggle button")
    window.expect_chart("Messages", "From rank 2 to rank 0")
    window.click("Sizes", "toggle button")
    window.click("Messages", "chart", across=0.9)
    window.expect_chart("Messages", "2 KiB to under 4 KiB: 1 message")
    window.expect(window.marks, {2: "Selected: 0"})

    window.click("Utilization", "toggle button")
    window.point_at("Messages", "chart", across=0.6)
    xdotool("mousedown", 1)
    window.point_at("Messages", "chart", across=0.95)
    xdotool("mouseup", 1)
    window.click("Matrix", "toggle button")
    window.expect_chart("Messages", " s: 1 message, 5 B")
    window.click("Selection", "check box")
    window.expect_chart("Messages", "Whole run: 2 messages")
    window.quit()


def test_it_follows_the_selection(view):
    window = view(*RACE)
    window.key("alt+9")
    window.run("select gauss.iter[3]")
    window.expect_chart("Messages", "gauss.iter[3]: 7 messages")
    window.run("select gauss.iter[3].R_pivot[0]")
    window.expect_chart("Messages", "Whole run: 49 messages", "From rank 3 to rank 0: 1 message")
    window.quit()
