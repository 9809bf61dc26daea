"""Borrows the window tests' desktop and driver."""

import sys

from support import SOURCE

sys.path.append(str(SOURCE / "tests" / "ui"))

from ui.conftest import desktop, view  # noqa: E402, F401
