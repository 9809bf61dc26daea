import pytest
from desktop import Desktop


@pytest.fixture(scope="session")
def desktop(tmp_path_factory):
    desktop = Desktop(tmp_path_factory.mktemp("desktop"))
    yield desktop
    desktop.close()


@pytest.fixture
def view(desktop, tmp_path):
    """Opens windows that work in tmp_path. Tests end them with quit(), which checks the exit."""
    from driver import Window

    windows = []

    def open_window(*arguments, **options):
        windows.append(Window(tmp_path, *arguments, **options))
        return windows[-1]

    yield open_window
    for window in windows:
        window.kill()
