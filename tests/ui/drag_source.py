"""A small window from which the named files can be dragged, as from a file manager."""

import sys
from pathlib import Path

from gi import require_version

require_version("Gdk", "3.0")
require_version("Gtk", "3.0")
from gi.repository import Gdk, Gtk  # noqa: E402


def follow(_, context):
    print("dragging", flush=True)
    context.connect("action-changed", lambda _, action: action and print("accepted", flush=True))


uris = [Path(name).as_uri() for name in sys.argv[1:]]
window = Gtk.Window(type=Gtk.WindowType.POPUP, default_width=60, default_height=60)
window.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, [], Gdk.DragAction.COPY)
window.drag_source_add_uri_targets()
window.drag_source_add_text_targets()
window.connect("map-event", lambda *_: print("ready", flush=True))
window.connect("drag-data-get", lambda _, __, data, *___: data.set_uris(uris))
window.connect("drag-begin", follow)
window.move(0, 0)
window.show()
Gtk.main()
