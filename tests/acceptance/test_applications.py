"""Debian's own MPI programs, unmodified, pass their checks under the recorder, and replay."""

import re
import shutil
import subprocess
from pathlib import Path

from support import clew, clew_json, mpirun, record

MELT = """
units lj
atom_style atomic
lattice fcc 0.8442
region box block 0 8 0 8 0 8
create_box 1 box
create_atoms 1 box
mass 1 1.0
velocity all create 3.0 4711 loop geom
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0 2.5
neigh_modify every 20 delay 0 check no
fix 1 all nve
thermo_style custom step temp pe ke press
thermo_modify format float %.17g
thermo 20
run 200
"""


def check_recording(trace, least_messages):
    info = clew_json("info", trace)
    assert (info["unpaired_sends"], info["unpaired_receives"]) == (0, 0)
    assert info["complete"] and info["ranks"] == 4 and info["messages"] > least_messages
    assert [note for note in info["notes"] if note["kind"] != "remark"] == []


def errors_of(trace):
    findings = clew_json("check", trace, status=None)["findings"]
    return [finding for finding in findings if finding["severity"] == "error"]


def replay(trace, *command, **options):
    """Stops five times on the way. Returns what the program printed."""
    model = "ch one = any; pch round = one onsome PROCS; match all = round*;" + "".join(
        f"break through all.round[{i}];" for i in (5, 60, 500, 1001, 3000))
    output = clew("replay", trace, "-e", model, "--", *mpirun(4, *command), input="continue\n" * 5,
                  **options).stdout
    output, n_stops = re.subn(r"^(Process .*\n)+(  .*(: process|held back).*\n)*", "", output,
                              flags=re.M)
    assert n_stops == 5
    return output


def test_hpcc(tmp_path):
    shutil.copy("/usr/share/doc/hpcc/examples/_hpccinf.txt", tmp_path / "hpccinf.txt")
    record(tmp_path / "hpcc.trace", 4, "hpcc", cwd=tmp_path)
    report = (tmp_path / "hpccoutf.txt").read_text()
    assert "\nSuccess=1\n" in report and "FAILED" not in report
    check_recording(tmp_path / "hpcc.trace", 10_000)
    assert sum(path.stat().st_size for path in (tmp_path / "hpcc.trace").iterdir()) < 12e6
    # Its ping-pong passes a token across a broadcast, and hangs if both of them wait.
    (unsafe,) = errors_of(tmp_path / "hpcc.trace")
    assert "or let a collective return early" in unsafe["text"] and "MPI_Bcast" in unsafe["text"]


def test_xdlu(tmp_path):
    (xdlu,) = Path("/usr/lib").glob("*/scalapack/openmpi-tests/xdlu")
    shutil.copy(xdlu.with_name("LU.dat"), tmp_path)
    report = record(tmp_path / "xdlu.trace", 4, xdlu, cwd=tmp_path).stdout
    assert re.search(r" 240 tests completed and passed residual checks\.\s+0 tests completed and "
                     r"failed residual checks\.\s+0 tests skipped", report)
    check_recording(tmp_path / "xdlu.trace", 18_000)
    again = replay(tmp_path / "xdlu.trace", xdlu, cwd=tmp_path)
    assert again.count("PASSED") == report.count("PASSED") > 0
    assert errors_of(tmp_path / "xdlu.trace") == []


def test_lammps(tmp_path):
    def physics(output):
        return re.search(r"^ *Step .*?(?=^Loop time)", output, re.M | re.S)[0].splitlines()

    (tmp_path / "in.melt").write_text(MELT)
    command = "lmp", "-in", tmp_path / "in.melt", "-log", "none"
    plain = physics(subprocess.check_output(mpirun(4, *command), text=True, timeout=180))
    assert len(plain) == 12
    assert physics(record(tmp_path / "melt.trace", 4, *command).stdout) == plain
    check_recording(tmp_path / "melt.trace", 6_000)
    assert physics(replay(tmp_path / "melt.trace", *command)) == plain
    assert clew_json("check", tmp_path / "melt.trace")["findings"] == []
