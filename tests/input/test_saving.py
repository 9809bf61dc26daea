"""Each command that writes a file replaces it whole, or not at all."""

import resource
import signal

import pytest
from support import CONFORMANCE, clew

RING = CONFORMANCE / "traces" / "ring.xml"
MODEL = CONFORMANCE / "cases" / "ring.clew"

each_writer = pytest.mark.parametrize("command, name", [
    (["convert", RING], "out.xml"),
    (["loops", RING], "out.loops"),
    (["render", RING, MODEL], "out.svg"),
], ids=["convert", "loops", "render"])


def fill_the_disk():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


@each_writer
@pytest.mark.parametrize("old", [None, "old"])
def test_a_full_disk_leaves_what_was_there(tmp_path, command, name, old):
    if old:
        (tmp_path / name).write_text(old)
    done = clew(*command, "-o", tmp_path / name, status=2, preexec_fn=fill_the_disk)
    assert name in done.stderr and "too large" in done.stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ([old] if old else [])


@each_writer
def test_a_link_stays_and_a_reader_keeps_the_old_file(tmp_path, command, name):
    target = tmp_path / "private"
    target.write_text("old")
    target.chmod(0o600)
    (tmp_path / name).symlink_to(target)
    with open(target) as reader:
        clew(*command, "-o", tmp_path / name)
        assert reader.read() == "old"
    assert (tmp_path / name).is_symlink()
    assert target.stat().st_size > 100 and target.stat().st_mode & 0o777 == 0o600


@each_writer
def test_a_folder_is_not_replaced(tmp_path, command, name):
    (tmp_path / name).mkdir()
    assert "not a regular file" in clew(*command, "-o", tmp_path / name, status=2).stderr


def test_a_summary_can_go_down_a_pipe():
    assert clew("loops", RING, "-o", "/dev/stdout", errors="replace").stdout.startswith("CLEWLOOP")
