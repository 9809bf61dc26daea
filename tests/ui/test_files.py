"""Opening, saving, and never losing a model."""

import re
import subprocess
import sys

from desktop import xdotool
from driver import State, extents
from support import CONFORMANCE, SOURCE, clew, wait_for

TRACE = CONFORMANCE / "traces" / "gauss-race.xml"
MODEL = CONFORMANCE / "cases" / "gauss-race.clew"
VERDICT = "Precedes failed between highlighted abstract events"


def test_recent_files_and_the_layout_come_back(view):
    window = view(TRACE, MODEL)
    window.find(VERDICT, "label")
    window.point_at("Details", "text")
    details = extents(window.find("Details", "text"))
    window.quit()
    window = view()
    window.click("gauss-race.xml with gauss-race.clew", "push button")
    window.find(VERDICT, "label")
    window.find("gauss-race.xml", "frame")
    window.expect(lambda: extents(window.find("Details", "text")), details)
    window.quit()


def test_the_first_settings_still_hold(view, tmp_path):
    stored = (SOURCE / "tests" / "ui" / "version-1-window.ini").read_text()
    (tmp_path / ".config" / "clew").mkdir(parents=True)
    (tmp_path / ".config" / "clew" / "window.ini").write_text(
        stored.replace("/nowhere/old.trace", str(TRACE)).replace("/nowhere/old.clew", str(MODEL)))
    window = view()
    window.wait(lambda: 1100 <= extents(window.find(role="frame"))[2] < 1200, "the stored width")
    window.click("gauss-race.xml with gauss-race.clew", "push button")
    window.find(VERDICT, "label")
    assert not any(window.look("Details", "text"))
    window.quit()


def test_files_can_be_dropped_on_the_editor(view):
    window = view(CONFORMANCE / "traces" / "ring.xml")
    x, y, width, height = extents(window.find("Model", "text"))
    command = [sys.executable, SOURCE / "tests" / "ui" / "drag_source.py", MODEL, TRACE]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as source:
        try:
            assert source.stdout.readline() == "ready\n"
            xdotool("mousemove", 20, 20, "mousedown", 1, "mousemove", 50, 50)
            assert source.stdout.readline() == "dragging\n"
            xdotool("mousemove", x + width // 2, y + height - 20, "mousemove_relative", 2, 2)
            assert source.stdout.readline() == "accepted\n"
            xdotool("mouseup", 1)
            window.find(VERDICT, "label")
        finally:
            xdotool("mouseup", 1)
            source.kill()
    assert window.text("Model") == MODEL.read_text()
    window.quit()


def test_bad_files_give_messages(view, tmp_path):
    window = view("missing.trace")
    window.find("missing.trace: No such file or directory", "label")
    for name, content, cause in [
        ("empty.xml", b"", "the file is empty"),
        ("<b>notes.txt", b"hello", "not a trace"),
        ("torn.xml", b'<trace version="1" ranks="1">\n<rank id="7"/></trace>', "2:"),
        ("binary.clew", b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x03", "text"),
        ("later.clew-state", b'<clew-state version="2"/>', "version 2"),
    ]:
        (tmp_path / name).write_bytes(content)
        window.key("ctrl+o")
        window.choose(tmp_path / name)
        window.find(re.compile(f"{name}:.*{cause}"), "label")
    window.quit()


def test_without_a_display(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setenv("GDK_BACKEND", "x11")
    assert "cannot open a display" in clew("view", TRACE, status=2).stderr


def test_an_unsaved_model_is_not_lost(view, tmp_path):
    model = tmp_path / "m.clew"
    model.write_text("# old")
    window = view(TRACE, model)
    window.replace_model("# new;")
    window.find("m.clew (unsaved)", "label")
    for key in "ctrl+q", "ctrl+n":
        window.key(key)
        window.answer("Cancel")
        window.wait_until_active("frame")
    assert window.text("Model") == "# new;"

    model.write_text("# from another editor")
    window.key("ctrl+s")
    window.answer("Save As…")
    window.choose(tmp_path / "mine.clew")
    window.find("mine.clew", "label")
    assert model.read_text() == "# from another editor"
    window.replace_model("# newer;")
    window.quit("Save")
    assert (tmp_path / "mine.clew").read_text() == "# newer;"
    assert not list(tmp_path.glob(".state/**/*.clew"))


def test_a_saved_window_overwrites_no_file_unasked(view, tmp_path):
    def save_after_opening(name):
        saved = (tmp_path / "w.clew-state").read_text().replace("m.clew", name)
        (tmp_path / "other.clew-state").write_text(saved)
        window.key("ctrl+o")
        window.choose(tmp_path / "other.clew-state")
        window.find(re.compile(f"^{name}( .unsaved.)?$"), "label")
        window.key("ctrl+s")

    def cancel():
        window.answer("Cancel")
        window.wait_until_active("frame")

    model = tmp_path / "m.clew"
    model.write_text("# old")
    window = view(TRACE, model)
    window.find("gauss-race.xml", "frame")
    window.key("ctrl+alt+s")
    window.choose(tmp_path / "w.clew-state")
    wait_for((tmp_path / "w.clew-state").exists)

    for name, content in ("notes.txt", b"precious"), ("data.bin", b"\0\1\2"), ("m.clew", b"# new"):
        (tmp_path / name).write_bytes(content)
        save_after_opening(name)
        window.find(re.compile(f"Overwriting .*{name}"), "label")
        cancel()
        assert (tmp_path / name).read_bytes() == content
    window.key("ctrl+s")
    window.answer("Overwrite")
    window.find("m.clew", "label")
    assert model.read_text() == "# old"

    save_after_opening("absent.clew")
    window.choose(tmp_path / "chosen.clew")
    window.find("chosen.clew", "label")
    assert not (tmp_path / "absent.clew").exists()

    # A file that still holds the window's model is saved with no question.
    save_after_opening("m.clew")
    window.replace_model("# edited;")
    window.key("ctrl+s")
    wait_for(lambda: model.read_text() == "# edited;")

    model.write_bytes(b"\0 no text any more")
    window.key("ctrl+s")
    window.find("Another program has changed the model’s file", "label")
    cancel()
    assert model.read_bytes() == b"\0 no text any more"
    window.quit()


def test_a_killed_window_leaves_its_model_to_the_next(view, tmp_path):
    window = view(TRACE)
    window.replace_model("# precious;")
    wait_for(lambda: [d.read_text() for d in tmp_path.glob(".state/**/*.clew")] == ["# precious;"])
    window.kill()
    window = view()
    window.click("Recover")
    window.text("Model", "# precious;")
    window.quit("Discard")
    assert not list(tmp_path.glob(".state/**/*.clew"))


def test_the_first_version_of_a_saved_window_opens_and_saves_again(view, tmp_path):
    def check(window):
        window.find("exch", "tree item", State.SELECTED)
        window.text("Details", "fft.comm[1].exch[0]")
        window.find("comm[2]", "tree item", State.EXPANDED)
        window.text("Model", "# Is the distance halved?")
        window.text("History", "? with fft show unique(distance) wrt comm;")

    window = view(SOURCE / "tests" / "document" / "version-1.clew-state")
    check(window)
    window.key("ctrl+alt+s")
    window.choose(tmp_path / "again.clew-state")
    window.quit()
    saved = (tmp_path / "again.clew-state").read_text()
    for attribute in 'match="fft" page="tree" zoom="80" nodes="76" selection="27"'.split():
        assert attribute in saved
    assert 'numbers="off"' in saved

    window = view("again.clew-state")
    check(window)
    window.quit()


def test_statements_after_a_model_with_a_late_mistake_come_back(view, tmp_path):
    (tmp_path / "m.clew").write_text(MODEL.read_text() + "select nothing;")
    window = view(TRACE, "m.clew")
    window.find(re.compile("^m.clew:9:8: "), "label")
    window.run("select gauss.iter[4]; with gauss foreach iter print 7 * ordinal")
    window.text("Details", "7 * ordinal: 28")
    window.key("ctrl+alt+s")
    window.choose(tmp_path / "saved.clew-state")
    window.quit()
    window = view("saved.clew-state")
    window.text("Details", "7 * ordinal: 28")
    window.quit()


def test_panes_hide_and_stay_hidden(view):
    window = view(TRACE, MODEL)
    window.expect(lambda: extents(window.find(role="frame")), (0, 0, 1280, 720))
    window.find("Details", "text")
    window.key("shift+F9")
    window.wait_until_gone("Details", "text")
    window.key("ctrl+question")
    window.find("Run the model", "label")
    window.wait_until_active("frame", "")
    window.key("Escape")
    window.wait_until_active("frame", "gauss-race.xml")
    window.quit()

    window = view(TRACE, MODEL)
    window.find(VERDICT, "label")
    assert not any(window.look("Details", "text"))
    window.quit()


def test_a_latin_1_comment_opens_and_is_not_overwritten_unasked(view, tmp_path):
    model = tmp_path / "m.clew"
    model.write_bytes(b"# \xe9t\xe9\n" + MODEL.read_bytes())
    window = view(TRACE, model)
    window.find(VERDICT, "label")
    window.key("ctrl+s")
    window.find("The model’s file does not hold this model", "label")
    window.answer("Overwrite")
    wait_for(lambda: model.read_bytes().startswith("# \ufffdt".encode()))
    window.quit()
