"""Records each example with its bug and with its fix, and matches its model."""

import re
import subprocess

import pytest
from support import BUILD, SOURCE, clew, clew_json, example, record

EXAMPLES = SOURCE / "examples"


def check_gauss(match, stop):
    assert (match["status"], match["relation"]) == ("relation-failed", "precedes")
    assert match["between"] == [[0], [1]]
    assert [child["label"] for child in match["tree"]["children"]] == [[1, 1]] * 7
    assert stop["report"][0] == "Process 0 stopped after sending multicast message."
    assert {5, 6, 7} <= set(stop["lowered"])


def check_scatter(match, assertion, partition, view):
    assert match["status"] == "matched" and len(assertion["failed_at"]) == 32
    assert [[group["value"] for group in groups] for groups in partition["groups"][:2]] == [
        [[0]], [[1]]]


def check_fft(match, show, assertion):
    assert [value for (value,) in show["values"][::8]] == [4, 3, 2]
    assert assertion["failed_at"] == [1, 2]


def check_farm(match):
    assert match["status"] == "search-failed"
    assert match["stopped"]["attempts"][0] == {"looking_for": "work", "failed_on": [0]}


def check_merge(match, show, assertion):
    assert show["values"] == [[31], [14], [6], [2]] and assertion["failed_at"] == [1, 2, 3]


def check_probe(match, wildcards, stop):
    assert (match["status"], match["found"]) == ("relation-failed", "overlaps")
    assert wildcards["values"] == [[3]] * 3 and stop["lowered"] == [0]


@pytest.mark.parametrize("name, ranks, check_bug", [
    ("gauss", 8, check_gauss), ("scatter", 8, check_scatter), ("fft", 8, check_fft),
    ("farm", 5, check_farm), ("merge", 4, check_merge), ("probe", 4, check_probe),
])
def test_bug_and_fix(tmp_path, name, ranks, check_bug):
    model = EXAMPLES / name / f"{name}.clew"

    printed = record(tmp_path / "bug", ranks, *example(name)).stdout
    assert "The result is WRONG." in printed
    check_bug(*clew_json("match", tmp_path / "bug", model, status=1)["results"])

    printed = record(tmp_path / "fix", ranks, *example(name, "--fixed")).stdout
    assert "The result is right." in printed
    done = clew("match", tmp_path / "fix", model)
    assert done.stdout.startswith("Match succeeded.") and not done.stderr


def test_one_odd_step_in_100000_is_in_sight(tmp_path):
    record(tmp_path / "ring", 4, BUILD / "examples" / "ring", 100000, 54321)
    report = clew("match", tmp_path / "ring", EXAMPLES / "ring" / "ring.clew").stdout
    assert "ring has 100000 instances" in report and len(report.splitlines()) < 30
    assert re.search(r"step\[54321\] +4,3", report)


def test_lammps(tmp_path):
    record(tmp_path / "melt", 4, "lmp", "-in", EXAMPLES / "lammps" / "in.melt", "-log", "none")
    arguments = ["match", tmp_path / "melt", EXAMPLES / "lammps" / "melt.clew", "--strict"]
    counts = clew_json(*arguments, "-e", "with melt foreach run print count(step);",
                       "-e", "with melt foreach run print count(reneighbour);")["results"][1:]
    assert [result["values"] for result in counts] == [[[200]], [[10]]]
    assert len(clew(*arguments).stdout.splitlines()) < 45


def test_demo_without_a_display(tmp_path, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    done = subprocess.run([SOURCE / "examples" / "gauss" / "demo.sh", BUILD, tmp_path],
                          capture_output=True, text=True, timeout=180)
    assert done.returncode == 0, done.stderr
    assert "Precedes failed between highlighted abstract events" in done.stdout
    assert (tmp_path / "gauss.png").read_bytes().startswith(b"\x89PNG")
