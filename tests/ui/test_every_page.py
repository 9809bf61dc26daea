"""What each page owes its user, on a trace whose names are all markup and escapes.

GTK warns of markup that it cannot parse, and the driver makes warnings fatal.
"""

import re

import pytest
from driver import Atspi, GLib, State, children, has
from support import SOURCE

NAMES = SOURCE / "tests" / "input" / "names.xml"
MODEL = """pch all = any+ onall PROCS; match m = all; with m show size wrt proc;
           with m foreach proc print unique(function); select m.all[0].proc[0];
           break after select;"""
CONTROLS = {"push button", "toggle button", "check box", "text", "table", "tree table", "tree",
            "drawing area", "slider", "spin button", "canvas", "chart"}
KEYS = dict(re.findall(r'PAGE \("(\w+)", .*"<Alt>(\w)"',
                       (SOURCE / "src" / "ui" / "app" / "clew-pages.c").read_text()))


@pytest.fixture
def visited():
    """The items that have had the keyboard's focus."""
    items = set()
    listener = Atspi.EventListener.new(lambda event: items.add(event.source))
    listener.register("object:state-changed:focused")
    yield items
    listener.deregister("object:state-changed:focused")


def is_control(item):
    """The tree's boxes are reached by arrows, and the title bar's by the window manager."""
    return (item.get_role_name() in CONTROLS and has(item, State.SENSITIVE)
            and item.get_parent().get_role_name() not in ("tree", "tree item")
            and item.get_name() not in ("Minimize", "Maximize", "Restore", "Close"))


def check_page(window, visited):
    controls = window.wait(lambda: list(filter(is_control, window.look())))
    assert [item.get_role_name() for item in controls if not item.get_name()] == []

    def missed():
        while GLib.MainContext.default().iteration(False):
            pass
        return [item.get_name() for item in controls
                if item not in visited and has(item, State.SHOWING)]

    window.key("--delay", 1, *["ctrl+Tab"] * (len(controls) + 20))
    window.wait(lambda: not missed(), lambda: f"the focus reaching {missed()}")


def test_each_control_has_a_name_and_is_reached_by_keys(view, visited, tmp_path):
    (tmp_path / "names.clew").write_text(MODEL)
    window = view(NAMES, "names.clew")
    window.find("The model fits, but the run did not finish.", "label")
    for button in children(window.find("Tree", "radio button").get_parent()):
        if has(button, State.SHOWING):
            window.key("alt+" + KEYS[button.get_name().split()[0].lower()])
            window.wait(lambda: has(button, State.CHECKED), f"the page {button.get_name()}")
            check_page(window, visited)
    window.quit()


def test_the_shortcuts_window_finds_a_page(view):
    window = view()
    window.key("ctrl+question")
    window.find("Open a model", "label")
    window.wait(lambda: any(has(item, State.ACTIVE) and item.get_name() != "Clew"
                            for item in children(window.application)), "the shortcuts' focus")
    window.type("timeline")
    window.find("Timeline", "label")
    window.find(KEYS["timeline"], "label")
