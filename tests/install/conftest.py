"""Borrows the window tests' desktop and driver."""

from ui.conftest import desktop, view  # noqa: F401
