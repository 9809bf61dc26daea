"""Names from a trace stay text. The window's turn is in ui/test_every_page.py."""

import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import CONFORMANCE, clew, clew_json

NAMES = Path(__file__).parent / "names.xml"
MODEL = """pch all = any+ onall PROCS; match m = all;
           with m foreach proc print unique(function); with m foreach proc assert file == "";
           break after m; pch none = R R onall PROCS; match n = none;"""
REPORTS = [["info"], ["events"], ["events", "--summary"], ["match", "-e", MODEL], ["loops"],
           ["check"], ["waits"], ["matrix"]]
CONTROL = re.compile("[\0-\b\v-\x1f\x7f-\x9f]")


@pytest.mark.parametrize("command", REPORTS + [["infer"]], ids=lambda command: command[0])
def test_no_escape_reaches_the_terminal(command):
    done = clew(*command, NAMES, status=None)
    assert done.returncode in (0, 1, 3) and done.stdout and "<b>&%n" in done.stdout + done.stderr
    assert not CONTROL.search(done.stdout + done.stderr)


def test_a_difference_is_text(tmp_path):
    good = tmp_path / "good.xml"
    good.write_text('<trace version="1" ranks="2"><rank id="0"><send to="1"/></rank></trace>')
    report = clew("diff", good, NAMES, status=1).stdout
    assert "<b>" in report and not CONTROL.search(report)


@pytest.mark.parametrize("command", REPORTS, ids=lambda command: command[0])
def test_json_is_whole_and_has_no_raw_escape(command):
    assert clew_json(*command, NAMES, status=None)
    assert not CONTROL.search(clew(*command, NAMES, "--json", status=None).stdout)


def test_json_and_xml_keep_each_character(tmp_path):
    clew("convert", NAMES, "-o", tmp_path / "copy.xml")
    events = clew_json("events", NAMES)["events"]
    assert events[1]["function"] == '=\x1b[2J<b>&%n",\\'
    assert clew_json("events", tmp_path / "copy.xml")["events"] == events


def test_an_inferred_model_holds_no_name_as_code():
    clew("match", NAMES, "-", input=clew("infer", NAMES).stdout)


def test_a_path_is_text(tmp_path):
    path = tmp_path / "\x1b[2J.xml"
    for command in ["info", path], ["match", CONFORMANCE / "traces" / "ring.xml", path], [path]:
        error = clew(*command, status=2).stderr
        assert "[2J.xml" in error and not CONTROL.search(error)


VIEWS = re.findall(r"\w+", re.search(r"--view=.*?:(.*)", clew("help", "render").stdout)[1]
                   .replace("(the default)", "").replace(" or ", " "))


@pytest.mark.parametrize("view", VIEWS)
def test_each_view_is_well_formed_svg(tmp_path, view):
    """Cairo draws text as glyphs. Pango would complain of a name that it took for markup."""
    done = clew("render", NAMES, "-e", MODEL, "--view", view, "-o", tmp_path / "view.svg",
                status=None)
    assert done.returncode in (0, 1) and "Pango" not in done.stderr
    assert ElementTree.parse(tmp_path / "view.svg").findall(".//{*}use")
