"""Records the scenarios in programs/, and reads back what Clew made of them."""

import os
import signal
import subprocess
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from xml.etree import ElementTree

from support import (BUILD, assert_folds_alike, built_for, clew, clew_json, descendants, find_line,
                     is_running, launch, run, wait_for)

PROGRAMS = Path(__file__).parent / "programs"


def scenario(mpi="openmpi"):
    return built_for(mpi, "record/scenario")


def stuck(mpi="openmpi"):
    return built_for(mpi, "record/stuck")


@contextmanager
def running(*command, **options):
    """Starts `command`, and in the end kills it and all that it started, with SIGKILL."""
    with subprocess.Popen(list(map(str, command)), stdin=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            family = descendants(process.pid) if process.poll() is None else []
            process.kill()
            for pid in family:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            wait_for(lambda: not any(map(is_running, family)))


def line_of(name, mark):
    return find_line(PROGRAMS / name, mark)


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

    def assert_whole(self, *note_kinds):
        info = self.info
        assert (info["complete"], info["unpaired_sends"], info["unpaired_receives"]) == (True, 0, 0)
        assert [note["kind"] for note in info["notes"] if note["kind"] != "remark"] == [*note_kinds]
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
