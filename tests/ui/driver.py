"""Drives the real window: clicks and keys go through X, and what it shows is read through AT-SPI.

Nothing here sleeps and hopes. Each method waits until what it needs is on the screen.
"""

import os
import re
import subprocess
import time

from desktop import xdotool
from gi import require_version
from support import CLEW, PATIENCE, wait_for

require_version("Atspi", "2.0")
require_version("Gdk", "3.0")
from gi.repository import Atspi, GLib  # noqa: E402

State = Atspi.StateType

# Two clicks of a test are never a double click, however fast they come.
GTK_SETTINGS = """[Settings]
gtk-enable-animations=false
gtk-cursor-blink=false
gtk-double-click-time=0
gtk-font-name=DejaVu Sans 10
"""


def has(item, state):
    return item.get_state_set().contains(state)


def children(item):
    found = (item.get_child_at_index(i) for i in range(item.get_child_count()))
    return [child for child in found if child is not None]


def showing(item):
    """Yields what is on the screen under `item`. A table's cells are left to Window.rows."""
    for child in children(item):
        if has(child, State.SHOWING):
            yield child
            if not has(child, State.MANAGES_DESCENDANTS):
                yield from showing(child)


def extents(item):
    box = item.get_extents(Atspi.CoordType.SCREEN)
    return box.x, box.y, box.width, box.height


def fits(text, wanted):
    return wanted.search(text) if isinstance(wanted, re.Pattern) else text == wanted


class Window:
    """`clew view ARGUMENTS`, with its settings in `home` and GTK's warnings fatal."""

    def __init__(self, home, *arguments, program=CLEW, gtk_settings=GTK_SETTINGS, settings=(),
                 **options):
        (home / ".config" / "gtk-3.0").mkdir(parents=True, exist_ok=True)
        (home / ".config" / "gtk-3.0" / "settings.ini").write_text(gtk_settings)
        environment = dict(os.environ, HOME=str(home), G_DEBUG="fatal-warnings", LC_ALL="C.UTF-8",
                           LANGUAGE="", XDG_CONFIG_HOME=str(home / ".config"),
                           XDG_DATA_HOME=str(home / ".data"), XDG_STATE_HOME=str(home / ".state"))
        # GTK's menus and GtkSourceView's completion leak, in ways that no suppression can name.
        environment.update(settings, LSAN_OPTIONS="detect_leaks=0")
        self.process = subprocess.Popen([program, "view", *map(str, arguments)], env=environment,
                                        **{"cwd": home, **options})
        self.application = None
        try:
            Atspi.set_timeout(PATIENCE * 1000, PATIENCE * 1000)
            self.application = self.wait(self._find_application, "the application")
            self.wait_until_active("frame")
        except BaseException:
            self.kill()
            raise

    def _find_application(self):
        for application in children(Atspi.get_desktop(0)):
            try:
                if application.get_process_id() == self.process.pid:
                    return application
            except GLib.Error:
                continue  # An earlier window has just gone.
        return None

    # Waiting and reading

    def wait(self, condition, what="the condition"):
        def attempt():
            assert self.process.poll() is None, f"the window exited with {self.process.returncode}"
            try:
                return condition()
            except GLib.Error:
                return None  # A widget went while it was being read.

        return wait_for(attempt, lambda: f"{what() if callable(what) else what}\n{self.dump()}")

    def dump(self):
        items = showing(self.application) if self.application else []
        return "\n".join(f"{i.get_role_name()}: {i.get_name()}" for i in items if i.get_name())

    def look(self, name=None, role=None):
        """Yields what is showing now with that name (a string or a compiled pattern) and role."""
        for item in showing(self.application):
            if ((name is None or fits(item.get_name(), name))
                    and (role is None or item.get_role_name() == role)):
                yield item

    def find(self, name=None, role=None, state=State.SHOWING):
        return self.wait(lambda: next((i for i in self.look(name, role) if has(i, state)), None),
                         f"{role} {name!r} being {state.value_nick}")

    def names(self, role):
        return self.wait(lambda: [[item.get_name() for item in self.look(role=role)]])[0]

    def descriptions(self, role):
        return self.wait(lambda: [[item.get_description() for item in self.look(role=role)]])[0]

    def wait_until_gone(self, name=None, role=None):
        self.wait(lambda: not any(self.look(name, role)), f"{role} {name!r} going")

    def wait_until_active(self, role, name=None):
        return self.find(name, role, State.ACTIVE)

    def expect(self, read, wanted):
        """Waits until read() equals `wanted`."""
        self.wait(lambda: read() == wanted, lambda: f"{read()!r} becoming {wanted!r}")

    def expect_chart(self, name, *lines, without=None):
        chart = self.find(name, "chart")
        self.wait(lambda: all(line in chart.get_description() for line in lines)
                  and (without is None or without not in chart.get_description()),
                  lambda: f"{lines} and not {without!r} in {chart.get_description()!r}")
        return chart

    def text(self, name, containing=""):
        """Returns the text of the view or entry `name`, once it contains `containing`."""
        item = self.find(name, "text")

        def read():
            return Atspi.Text.get_text(item, 0, -1)

        self.wait(lambda: containing in read(), lambda: f"{containing!r} in {read()!r}")
        return read()

    def rows(self, name, limit=20, role="table"):
        table = self.find(name, role)
        return [[table.get_accessible_at(row, column).get_name()
                 for column in range(table.get_n_columns())]
                for row in range(min(table.get_n_rows(), limit))]

    def marks(self):
        """Returns the source's marks as {line: "Waiting: 1..7" or "Selected: 0"}."""
        found = re.findall(r"(\w+) at line (\d+): (.*)\.",
                           self.find("Source", "text").get_description())
        return {int(line): f"{kind}: {ranks}" for kind, line, ranks in found}

    def underlined(self):
        """Returns the words of the model that have a wavy line."""
        model, marked, offset = self.find("Model", "text"), "", 0
        while offset < model.get_character_count():
            attributes, start, offset = model.get_attribute_run(offset, False)
            is_wavy = attributes.get("underline") == "error"
            marked += Atspi.Text.get_text(model, start, offset) if is_wavy else " "
        return marked.split()

    def screenshot(self):
        from gi.repository import Gdk

        Gdk.init([])
        root = Gdk.get_default_root_window()
        return Gdk.pixbuf_get_from_window(root, 0, 0, root.get_width(), root.get_height())

    def tinted_lines(self):
        """Returns the source's lines in sight whose pixels, at the right edge, are coloured."""
        source, picture = self.find("Source", "text"), self.screenshot()
        left, top, width, height = extents(source)
        pixels, tinted, offset = picture.get_pixels(), set(), 0
        for number, line in enumerate(Atspi.Text.get_text(source, 0, -1).split("\n")[:-1], 1):
            y = source.get_character_extents(offset, Atspi.CoordType.SCREEN).y + 1
            at = y * picture.get_rowstride() + (left + width - 2) * picture.get_n_channels()
            if top <= y < top + height and max(pixels[at:at + 3]) - min(pixels[at:at + 3]) > 20:
                tinted.add(number)
            offset += len(line) + 1
        return tinted

    # Acting

    def point_at(self, target, role=None, across=0.5):
        """Moves the pointer onto an item, or the one so named, once that has stopped moving."""
        def attempt():
            item = (target if isinstance(target, Atspi.Accessible)
                    else self.find(target, role, State.SENSITIVE))
            x, y, width, height = before = extents(item)
            if min(width, height) <= 1:
                return False
            xdotool("mousemove", int(x + width * across), y + height // 2)
            time.sleep(0.04)  # Two frames, in which a pending layout would show itself.
            return extents(item) == before

        self.wait(attempt, f"{target!r} coming to rest")

    def click(self, target, role=None, button=1, across=0.5):
        self.point_at(target, role, across)
        xdotool("click", "--delay", 0, button)

    def key(self, *keys):
        xdotool("key", *keys)

    def type(self, text):
        for piece in re.findall("\n|\t|[^\n\t]+", text):
            if piece in "\n\t":
                self.key("Return" if piece == "\n" else "Tab")
            else:
                xdotool("type", "--delay", 2, "--", piece)

    def run(self, statements):
        self.key("ctrl+l")
        self.find("Prompt", "text", State.FOCUSED)
        self.type(statements + "\n")

    def replace_model(self, text):
        self.key("ctrl+e")
        self.find("Model", "text", State.FOCUSED)
        self.key("ctrl+a")
        self.type(text)
        self.expect(lambda: self.text("Model"), text)

    def choose(self, path):
        """Answers the file chooser that is opening."""
        self.wait_until_active("file chooser")
        self.key("ctrl+l")
        entry = self.find(role="text", state=State.FOCUSED)
        # Keys and clicks would race with the chooser's own completion and its popup.
        entry.set_text_contents(str(path))
        self.find(re.compile("^(Open|Save)$"), "push button", State.SENSITIVE).do_action(0)
        self.wait_until_gone(role="file chooser")
        self.wait_until_active("frame")

    def answer(self, button):
        self.wait_until_active("alert")
        self.click(button, "push button")

    def quit(self, answer=None):
        self.key("ctrl+q")
        if answer:
            self.answer(answer)
        assert self.process.wait(PATIENCE) == 0

    def kill(self):
        self.process.kill()
        self.process.wait()
