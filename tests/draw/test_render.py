"""clew render, as a user runs it."""

import os
import struct
from xml.etree import ElementTree

import pytest
from support import CONFORMANCE, clew

RACE = [CONFORMANCE / "traces/gauss-race.xml", CONFORMANCE / "cases/gauss-race.clew"]
RING = [CONFORMANCE / "traces/ring.xml", "-e",
        "let n = 1; pch swap = W @ R onall PROCS; pch total = C onall PROCS;"
        "match run = (swap total)^n;"]
NO_DISPLAY = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
SVG = "{http://www.w3.org/2000/svg}"


def render(path, *arguments):
    fails = RACE[1] in arguments or any("assert 0" in str(word) for word in arguments)
    clew("render", *arguments, "-o", path, env=NO_DISPLAY, status=int(fails))
    return path.read_bytes()


def png_size(data):
    assert data.startswith(b"\x89PNG\r\n")
    return struct.unpack(">II", data[16:24])


def count_glyphs(data):
    return len(ElementTree.fromstring(data).findall(f".//{SVG}use"))


def test_each_format(tmp_path):
    assert png_size(render(tmp_path / "tree.png", *RACE))[0] == 1200
    assert render(tmp_path / "tree.PDF", *RACE).startswith(b"%PDF")
    assert count_glyphs(render(tmp_path / "tree.svg", *RACE)) > 100
    assert len(list(tmp_path.iterdir())) == 3


def test_size_and_scale(tmp_path):
    picture = render(tmp_path / "tree.png", *RACE, "--width", 500, "--height", 200, "--scale", 1.5)
    assert png_size(picture) == (750, 300)


def test_dark(tmp_path):
    white = b"rgb(100%,100%,100%)"
    assert white in render(tmp_path / "light.svg", *RACE).replace(b" ", b"")
    assert white not in render(tmp_path / "dark.svg", *RACE, "--dark").replace(b" ", b"")


@pytest.mark.parametrize("statement, sign", [
    ("with run show pid wrt proc;", b"linearGradient"),
    ("view run through partition default;", b"stroke-dasharray"),
])
def test_colour_scale_and_dashed_partition(tmp_path, statement, sign):
    assert sign not in render(tmp_path / "plain.svg", *RING)
    assert sign in render(tmp_path / "tree.svg", *RING, "-e", statement)


@pytest.mark.parametrize("options", [
    ["-D", "n=2"],
    ["-e", "with run foreach swap print 12345;"],
    ["-e", "with run foreach swap assert 0;"],
    ["-e", "select run.swap[0];"],
    ["-e", "with run show kind wrt any;"],
    ["-e", "with run show root wrt any;"],
    ["-e", "with run show 1.5 * pow(10, 18) * (pid - 1) wrt proc;"],
])
def test_statements_add_to_the_picture(tmp_path, options):
    plain = render(tmp_path / "plain.svg", *RING)
    assert count_glyphs(render(tmp_path / "tree.svg", *RING, *options)) > count_glyphs(plain)


def test_assertions_past_the_third_are_counted(tmp_path):
    three, four, five = (count_glyphs(render(tmp_path / "tree.svg", *RING, "-e",
                                             "with run foreach swap assert 0;" * count))
                         for count in (3, 4, 5))
    assert four - three == len("1 more assertion failed.")
    assert five - three == len("2 more assertions failed.")


def test_names_stay_text(tmp_path):
    trace = tmp_path / "names.xml"
    trace.write_text('<trace version="1" ranks="1"><rank id="0"><user name="&lt;b&gt;&amp;%s">'
                     '<field name="f" value="&lt;/svg&gt;&#10;"/></user></rank></trace>')
    model = "pch p = U onall PROCS; match m = p; with m show f wrt U; with m foreach U print f;"
    assert count_glyphs(render(tmp_path / "names.svg", trace, "-e", model)) > 30


@pytest.mark.parametrize("arguments, cause", [
    (RACE, "-o FILE"),
    ([*RACE, "-o", "tree.gif"], "tree.gif: a picture's name must end in"),
    ([*RACE, "-o", "missing/tree.png"], "missing/tree.png"),
    ([*RACE, "-o", "tree.png", "--width", "5"], "--width"),
    ([*RACE, "-o", "tree.png", "--scale", "nan"], "--scale"),
    ([*RACE, "-o", "tree.png", "--width", "20000", "--height", "20000"], "cannot draw"),
    ([RACE[0], "-e", "let n = 1;", "-o", "tree.png"], "no match statement"),
    ([RACE[0], "-e", "match m = nothing;", "-o", "tree.png"], ":1:11:"),
])
def test_refusals_leave_the_old_picture(tmp_path, arguments, cause):
    (tmp_path / "tree.png").write_text("old")
    assert cause in clew("render", *arguments, status=2, cwd=tmp_path).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("view", ["matrix", "graph", "sizes", "utilization"])
def test_messages(tmp_path, view):
    def draw(size, *options):
        (tmp_path / "run.xml").write_text(f"""<trace version="1" ranks="2">
          <rank id="0" host="a&lt;b"><send to="1" size="{size}" time="1" duration="{size}"/></rank>
          <rank id="1"><recv from="0" time="0" duration="3"/></rank></trace>""")
        return render(tmp_path / "chart.svg", tmp_path / "run.xml", "--view", view, *options)

    pictures = [draw(1), draw(2), draw(1, "--time", "0..0.5"), draw(1, "--dark")]
    assert all(count_glyphs(picture) > 30 for picture in pictures)
    assert len(set(pictures)) == 4
    assert (draw(1, "--measure", "idle") == pictures[0]) == (view == "utilization")


TIMED = """<trace version="1" ranks="2">
  <rank id="0" host="a"><recv from="1" time="0" duration="3"/></rank>
  <rank id="1" host="b"><user name="start" time="0"/><send to="0" time="2" duration="1"/></rank>
</trace>"""


def test_each_option_changes_the_timeline(tmp_path):
    (tmp_path / "run.xml").write_text(TIMED)
    options = [[], ["--logical"], ["--critical-path"], ["--time", "1.."], ["--group", "host"],
               ["--group", "class"], ["-e", "pch p = R onall {0}; match m = p; select m.p[0];"],
               ["-e", "pch p = R onall {0}; match m = p; break after m.p[0];"]]
    pictures = {render(tmp_path / "run.png", "--view", "timeline", tmp_path / "run.xml", *each)
                for each in options}
    assert len(pictures) == len(options)
    assert count_glyphs(render(tmp_path / "race.svg", "--view", "timeline", *RACE)) > 100


@pytest.mark.parametrize("options, message", [
    (["--time", "5..6"], "outside the run"), (["--time", "2..1"], "no stretch of time"),
    (["--group", "size"], "rank, class or host"), (["--logical", "--critical-path"], "clock time")])
def test_a_timeline_that_cannot_be_drawn(tmp_path, options, message):
    (tmp_path / "run.xml").write_text(TIMED)
    assert message in clew("render", "--view", "timeline", tmp_path / "run.xml", *options, "-o",
                           tmp_path / "run.png", status=2).stderr
    assert not (tmp_path / "run.png").exists()


@pytest.mark.parametrize("ranks", [
    "", '<rank id="1"><user name="a" time="1"/></rank>',
    '<rank id="0"><user name="a"/><user name="b" time="-3.9e9"/><user name="c"/></rank>'
    '<rank id="1"><user name="d" time="3.9e9" duration="3.9e9"/></rank>',
    '<rank id="0" finalized="no"><aside kind="unfinished" of="recv" from="1" open="yes"/></rank>'])
def test_timelines_of_odd_runs(tmp_path, ranks):
    (tmp_path / "run.xml").write_text(f'<trace version="1" ranks="2">{ranks}</trace>')
    for options in [], ["--logical"], ["--width", 300, "--height", 100, "--group", "class"]:
        assert png_size(render(tmp_path / "run.png", "--view", "timeline", tmp_path / "run.xml",
                               *options))[1] >= 100
