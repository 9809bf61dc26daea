"""Records the scenarios in programs/, and reads back what Clew made of them."""

import subprocess
from functools import cached_property
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import BUILD, assert_folds_alike, clew, clew_json, mpirun

PROGRAMS = Path(__file__).parent / "programs"

each_mpi = pytest.mark.parametrize("mpi", ["openmpi", "mpich"])


def need(mpi):
    if not (BUILD / "src" / "record" / f"libclew-{mpi}.so").exists():
        pytest.skip(f"no recorder was built for {mpi}")


def scenario(mpi="openmpi"):
    need(mpi)
    return BUILD / "tests" / "record" / f"scenario-{mpi}"


def launch(mpi, ranks, *command):
    if mpi == "openmpi":
        return mpirun(ranks, *command)
    return ["env", "MPIEXEC_TIMEOUT=150", "mpirun.mpich", "-n", str(ranks), *map(str, command)]


def run(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=180,
                          **{"check": True, **options})


def line_of(name, mark):
    """The number of the one line of programs/`name` that has the comment `mark`."""
    lines = (PROGRAMS / name).read_text().splitlines()
    (number,) = [i for i, line in enumerate(lines, 1) if line.removesuffix(" */").endswith(mark)]
    return number


class Recording:
    def __init__(self, path):
        self.path = path

    @cached_property
    def info(self):
        return clew_json("info", self.path)

    @cached_property
    def events(self):
        return clew_json("events", self.path)["events"]

    @cached_property
    def xml(self):
        clew("convert", self.path, "-o", self.path.with_suffix(".xml"))
        assert_folds_alike(self.path, self.path.with_suffix(".xml"))
        return ElementTree.parse(self.path.with_suffix(".xml")).getroot()

    @property
    def notes(self):
        return " ".join(note["text"] for note in self.info["notes"])

    def on(self, rank, *keys):
        """For each event of `rank`, its value for one key, or a tuple for several."""
        rows = [tuple(map(event.get, keys)) for event in self.events if event["rank"] == rank]
        return [row[0] for row in rows] if len(keys) == 1 else rows

    def elements(self, rank, name):
        return self.xml.findall(f"rank[@id='{rank}']/{name}")

    def wtimes(self, rank):
        return run(BUILD / "tests" / "record" / "print-wtimes", self.path, rank).stdout.split()

    def assert_whole(self):
        info = self.info
        assert (info["complete"], info["unpaired_sends"], info["unpaired_receives"]) == (True, 0, 0)
        assert [note for note in info["notes"] if note["kind"] != "remark"] == []
        assert self.xml.findall("rank/aside[@kind='unfinished']") == []


def record_job(folder, job, *options, status=0):
    """Returns the Recording, whose `done` is the finished `clew record`."""
    recording = Recording(folder / "run.trace")
    recording.done = clew("record", "-o", recording.path, *options, "--", *job, status=status)
    return recording


def record_whole(folder, mpi, ranks, *arguments):
    recording = record_job(folder, launch(mpi, ranks, scenario(mpi), *arguments))
    recording.assert_whole()
    return recording
