"""The recorded command line may hold secrets."""

import os
import shlex
from xml.etree import ElementTree
from xml.sax.saxutils import quoteattr

import pytest
from jobs import record_job, scenario, stuck
from support import CLEW, clew, mpirun, run


def test_only_the_manifest_holds_the_command(tmp_path):
    recording = record_job(tmp_path, mpirun(2, "-x", "API_KEY=hunter2", scenario(), "ring", 1))
    manifest = recording.path / "recording.ini"
    assert manifest.stat().st_mode & 0o077 == 0 and "hunter2" in recording.info["command"]
    clew("convert", recording.path, "-o", tmp_path / "run.xml")
    clew("convert", recording.path, "-o", tmp_path / "run.otf2", status=None)
    clew("loops", recording.path, "-o", tmp_path / "run.loops")
    clew("render", recording.path, "--view", "timeline", "-o", tmp_path / "run.svg")
    assert "-x API_KEY=... " in (tmp_path / "run.xml").read_text()
    assert [file for file in tmp_path.rglob("*")
            if file.is_file() and b"hunter2" in file.read_bytes()] == [manifest]


@pytest.mark.parametrize("command, exported", [
    ("mpirun -n 2 --map-by=node -x HOME ./app 'a b'", None),
    ("env A=s B='s s' mpirun -x C=s=s -xD=s ./app",
     "env A=... B=... mpirun -x C=... -xD=... ./app"),
    ("mpiexec -genv A s -env B 's s' -n 2 ./app", "mpiexec -genv A ... -env B ... -n 2 ./app"),
    ("mpiexec -genv A=s -genv=B=s --env=C s ./app",
     "mpiexec -genv A=... -genv=B=... --env=C ... ./app"),
    ("srun --export=ALL,A=s,B=s ./app", "srun --export=ALL,A=... ./app"),
    ("mpirun --mca mca_base_env_list 'A=s;B=s' app", "mpirun --mca mca_base_env_list A=... app"),
    ("sh -c 'export A=\"s $(echo s)\"; ./app'", "sh -c 'export A=...'"),
    ("sh -c 'mpiexec -genv A s ./app'", "sh -c 'mpiexec -genv A ...'"),
    ("./app --api-key s --password=s -v", "./app --api-key ... --password=... -v"),
])
def test_exports_leave_out_values(tmp_path, command, exported):
    (tmp_path / "a.xml").write_text(f'<trace version="1" ranks="1" command={quoteattr(command)}/>')
    clew("convert", tmp_path / "a.xml", "-o", tmp_path / "b.xml")
    found = ElementTree.parse(tmp_path / "b.xml").getroot().get("command")
    assert shlex.split(found) == shlex.split(exported or command)


def test_another_user_gets_the_same_verdict_without_the_command(tmp_path):
    trace = record_job(tmp_path, mpirun(1, stuck(), "compute", tmp_path / "no"), "--watchdog", 0.2,
                       status=124).path
    owner = clew("check", trace, status=None)
    (trace / "recording.ini").chmod(0)
    other = [CLEW] if os.geteuid() != 0 else [
        "setpriv", "--bounding-set", "-dac_override,-dac_read_search", CLEW]
    info = run(*other, "info", trace)
    assert "mpirun" not in info.stdout and "damaged" not in info.stdout + info.stderr
    assert run(*other, "check", trace, status=owner.returncode).stdout == owner.stdout
    assert "only its owner" in run(*other, "replay", trace, status=2).stderr
