"""An installed Clew: this build's, installed and then moved, or the one under CLEW_PREFIX."""

import os
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import BUILD, CONFORMANCE, SOURCE, mpirun, output, prefix_of_moved_installation, run

GAUSS = SOURCE / "examples" / "gauss"
needs_window = pytest.mark.skipif(
    "CLEW_PREFIX" not in os.environ and not (BUILD / "clew-gui").exists(), reason="gui is off")
needs_mpi = pytest.mark.skipif(
    "CLEW_PREFIX" not in os.environ and not (BUILD / "examples" / "ring").exists(),
    reason="built without Open MPI")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    if "CLEW_PREFIX" in os.environ:
        return Path(os.environ["CLEW_PREFIX"])
    return prefix_of_moved_installation(tmp_path_factory.mktemp("installed"))


@pytest.fixture(scope="module")
def gauss(prefix, tmp_path_factory):
    """The installed example, built with the installed header and recorded."""
    folder = tmp_path_factory.mktemp("gauss")
    run("mpicc.openmpi", "-g", "-I", prefix / "include", "-o", folder / "gauss",
        prefix / "share/doc/clew/examples/gauss/gauss.c", "-lm")
    run(prefix / "bin/clew", "record", "-o", folder / "gauss.trace", "--",
        *mpirun(8, folder / "gauss", "--fixed"))
    return folder / "gauss.trace"


@needs_mpi
def test_it_records_and_matches(prefix, gauss):
    report = output(prefix / "bin/clew", "match", gauss, GAUSS / "gauss.clew",
                    "-e", "break before gauss.iter[1];")
    assert report.startswith("Match succeeded") and "gauss.c:" in report


@needs_mpi
@needs_window
def test_it_opens_the_window_as_a_file_manager_would(prefix, gauss, view):
    window = view(gauss / "rank-0.rec", GAUSS / "gauss.clew", program=prefix / "bin/clew")
    window.find("Match succeeded.", "label")
    window.quit()


def test_the_command_needs_neither_gtk_nor_mpi(prefix):
    libraries = output("ldd", prefix / "bin/clew")
    assert "libglib" in libraries and "libgtk" not in libraries and "libmpi" not in libraries


def test_the_shell_finds_its_files(prefix):
    assert output("man", "-M", prefix / "share/man", "-w", "clew").startswith(str(prefix))
    assert (prefix / "share/bash-completion/completions/clew").is_file()


@needs_window
def test_desktop_file_and_icon(prefix):
    entry = prefix / "share/applications/org.clew.Clew.desktop"
    assert output("desktop-file-validate", entry) == ""
    keys = dict(line.split("=", 1) for line in entry.read_text().splitlines()[1:])
    assert (prefix / "bin" / keys["Exec"].split()[0]).is_file()
    icon = ElementTree.parse(prefix / f"share/icons/hicolor/scalable/apps/{keys['Icon']}.svg")
    assert icon.getroot().get("width") == icon.getroot().get("height")
    types = ElementTree.parse(prefix / "share/mime/packages/org.clew.Clew.xml").getroot()
    assert sorted(keys["MimeType"].split(";")[:-1]) == sorted(each.get("type") for each in types)


@needs_window
def test_metainfo(prefix):
    metainfo = prefix / "share/metainfo/org.clew.Clew.metainfo.xml"
    done = subprocess.run(["appstreamcli", "validate", "--no-net", "--no-color", metainfo],
                          capture_output=True, text=True, env={**os.environ, "LC_ALL": "C"})
    faults = [line for line in done.stdout.splitlines() if line.startswith(("E:", "W:"))]
    # Clew has no web site.
    assert "Validation" in done.stdout and all("url-homepage-missing" in line for line in faults)
    version = ElementTree.parse(metainfo).find("releases/release").get("version")
    assert output(prefix / "bin/clew", "--version") == f"clew {version}\n"
    assert (SOURCE / "debian" / "changelog").read_text().startswith(f"clew ({version}) ")


@needs_window
def test_files_get_their_mime_types(prefix, tmp_path):
    (tmp_path / "mime/packages").mkdir(parents=True)
    shutil.copy(prefix / "share/mime/packages/org.clew.Clew.xml", tmp_path / "mime/packages")
    environment = {**os.environ, "XDG_DATA_HOME": str(tmp_path), "GIO_USE_VFS": "local"}
    done = subprocess.run(["update-mime-database", tmp_path / "mime"], env=environment,
                          capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")

    shutil.copy(CONFORMANCE / "traces" / "ring.xml", tmp_path / "ring.trace.xml")
    shutil.copy(SOURCE / "tests/analysis/loops/ring-v1.loops", tmp_path / "nameless")
    for file, wanted in [
        (GAUSS / "gauss.clew", "text/x-clew-model"),
        (SOURCE / "tests/record/version-1.trace/rank-0.rec", "application/x-clew-recording"),
        (SOURCE / "tests/document/version-1.clew-state", "application/x-clew-state+xml"),
        (tmp_path / "nameless", "application/x-clew-summary"),
        (tmp_path / "ring.trace.xml", "application/x-clew-trace+xml"),
        (SOURCE / "data/clew-dark.xml", "application/xml"),
    ]:
        info = output("gio", "info", "-a", "standard::content-type", file, env=environment)
        assert info.split()[-1] == wanted
