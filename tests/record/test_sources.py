"""The checksums of source files, and their copies."""

import hashlib
import os
import shutil
import stat
import subprocess

import pytest

from jobs import PROGRAMS, Recording, record_job
from support import CLEW, clew, mpirun, need, need_programs, python_for, run, wait_for

CHANGED = "has changed since the run"
NEWER = "was changed after the program was built or started"


@pytest.fixture
def source(tmp_path):
    """A source file, with its program beside it. Given an argument, that waits for its input."""
    need("openmpi")
    need_programs("mpicc.openmpi")
    path = tmp_path / "déjà [vu]=.c"
    shutil.copy(PROGRAMS / "reader.c", path)
    run("mpicc.openmpi", "-g", path, "-o", tmp_path / "reader")
    return path


def record(source, *options):
    return record_job(source.parent, mpirun(1, source.with_name("reader")), *options)


def edit(source):
    source.write_text("\n" + source.read_text())


def copies(recording):
    return [*(recording.path / "sources").glob("*-*")]


def test_an_edit_after_the_run_is_told_and_nothing_is_copied_unasked(source):
    text = source.read_bytes()
    copied = record(source, "--sources")
    (copy,) = copies(copied)
    assert copy.read_bytes() == text and copy.name.endswith(source.name)
    assert stat.S_IMODE(copy.stat().st_mode) & 0o077 == 0 and copied.done.stderr == ""
    (copy.parent / "mine.c").touch()

    recording = record(source, "--force")
    assert os.listdir(copy.parent) == ["mine.c"]
    assert [each.attrib for each in recording.xml.findall("source")] == [
        {"file": str(source), "sha256": hashlib.sha256(text).hexdigest()}]
    source.touch()
    assert clew("check", recording.path).stderr == ""

    summary = source.with_name("run.loops")
    clew("loops", recording.path, "-o", summary)
    edit(source)
    assert f"{source} {CHANGED}" in clew("loops", summary).stderr
    picture = source.with_name("timeline.svg")
    for path in recording.path, recording.path.with_suffix(".xml"):
        for command in ["info"], ["check"], ["render", "--view", "timeline", "-o", picture]:
            assert f"{source} {CHANGED}" in clew(*command, path).stderr


def test_an_edit_after_the_build_is_told(source):
    edit(source)
    built = source.with_name("reader").stat().st_mtime_ns
    os.utime(source, ns=(built + 1_000_000, built + 1_000_000))
    assert f"{source} {NEWER}" in clew("check", record(source).path).stderr


@pytest.mark.parametrize("options", [[], ["--sources"]])
def test_an_edit_while_the_job_runs(source, options):
    text = source.read_bytes()
    recording = Recording(source.with_name("run.trace"))
    command = [CLEW, "record", "-o", recording.path, *options, "--",
               *mpirun(1, source.with_name("reader"), "wait")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as job:
        try:
            assert job.stdout.readline() == b"ready\n"
            wait_for(lambda: not options or [each for each in copies(recording)
                                             if each.suffix == ".c"])
            # As a version control system or rsync may, this leaves an old time on the file.
            edit(source)
            os.utime(source, (0, 0))
        finally:
            job.communicate(b"\n")
    warning = clew("check", recording.path).stderr
    if options:
        (copy,) = copies(recording)
        assert copy.read_bytes() == text and f"They fit its copy, {copy}" in warning
    else:
        assert NEWER in warning or CHANGED in warning


def test_a_script_is_a_source_file_too(tmp_path):
    script = tmp_path / "app.py"
    script.write_text(text := "from mpi4py import MPI\nMPI.COMM_WORLD.Barrier()\n")
    recording = record_job(tmp_path, mpirun(1, python_for("openmpi"), script), "--sources")
    assert text in [copy.read_text() for copy in copies(recording)]
    assert clew("check", recording.path).stderr == ""
    edit(script)
    assert f"{script} {CHANGED}" in clew("check", recording.path).stderr
