"""Recorded stacks, against glibc's backtrace and binutils' addr2line."""

import re
from pathlib import Path

import pytest

from jobs import PROGRAMS, line_of, record_job
from support import count_seeds, mpirun, need, need_programs, output, run

MAX_CALLERS = 1024
CUT_DEPTH = 16


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    need("openmpi")
    need_programs("mpicxx.openmpi", "addr2line")
    folder = tmp_path_factory.mktemp("stacks")
    for name, *flags in ["whole"], ["split", "-gsplit-dwarf"]:
        run("mpicxx.openmpi", "-DOMPI_SKIP_MPICXX", "-g", "-O2", "-fomit-frame-pointer", *flags,
            PROGRAMS / "stacks.cc", "-pthread", "-ldl", "-o", name, cwd=folder)
    for size in 200, 600:
        run("cc", "-g", "-O2", "-fPIC", "-shared", f"-DSIZE={size}", PROGRAMS / "stacks-plugin.c",
            "-o", folder / f"{size}.so")
    return folder


def record(folder, built, seed, *options, program="whole", rounds=1000):
    job = mpirun(1, built / program, seed, rounds, built / "200.so", built / "600.so")
    return record_job(folder, job, *options)


def recorded_stacks(recording, built, call="MPI_Barrier"):
    """For each such call, its frames in the program and its plugins, as (module, line)."""
    sites = {site.get("id"): site for site in recording.xml.findall("site")}

    def frames(site):
        while site is not None:
            if Path(site.get("module")).parent == built:
                yield site.get("module"), int(site.get("line", 0))
            site = sites.get(site.get("caller"))

    return [[*frames(sites[element.get("site")])] for element in recording.xml.find("rank")
            if element.get("call") == call]


def look_up(module, offsets):
    """For each return address, the lines of its call and of those that it was inlined through."""
    asked = "".join(f"{int(offset, 16) - 1:x}\n" for offset in offsets)
    answers = re.split(r"^0x\w+\n", output("addr2line", "-ai", "-e", module, input=asked),
                       flags=re.MULTILINE)[1:]
    return {f"{module}:{offset}": [(module, int(line)) for line in re.findall(r":(\d+)", answer)
                                   if line != "0"]
            for offset, answer in zip(offsets, answers)}


def printed_stacks(recording, built, n_callers=None):
    printed = [[frame for frame in line.split() if "/libclew-" not in frame]
               for line in recording.done.stdout.splitlines()]
    distinct = {frame for stack in printed for frame in stack}
    places = {}
    for module in map(str, built.iterdir()):
        if offsets := [each.split(":")[-1] for each in distinct if each.startswith(f"{module}:")]:
            places.update(look_up(module, offsets))
    site = (str(built / "whole"), line_of("stacks.cc", "MPI_Barrier"))

    def cut(stack):
        return stack[:CUT_DEPTH - 1 if len(stack) > MAX_CALLERS else n_callers]

    return [[site, *(place for frame in cut(stack) for place in places.get(frame, []))]
            for stack in printed]


@pytest.mark.parametrize("seed", range(count_seeds(2)))
def test_stacks_equal_a_plain_unwinders(tmp_path, built, seed):
    recording = record(tmp_path, built, seed)
    recorded = recorded_stacks(recording, built)
    assert recorded == printed_stacks(recording, built)

    lines = {line for stack in recorded for _, line in stack}
    assert {200, 600, line_of("stacks.cc", "~Guard"), line_of("stacks.cc", "raise (")} <= lines
    assert max(map(len, recorded)) > 300
    # An overwritten frame ends a stack, and harms nothing.
    assert {tuple(line for _, line in stack)
            for stack in recorded_stacks(recording, built, "MPI_Bcast")} == {
        (line_of("stacks.cc", "MPI_Bcast"), line_of("stacks.cc", " overwrite_frame_pointer ("))}
    # What starts the program is left out, and so is Clew.
    sites = recording.xml.findall("site")
    assert not [site for site in sites
                if "libclew" in site.get("module") or site.get("function") == "_start"]
    assert {site.get("caller") for site in sites if site.get("function") == "main"} == {None}


@pytest.mark.parametrize("n_callers", [0, 3])
def test_stack_option_keeps_so_many_callers(tmp_path, built, n_callers):
    recording = record(tmp_path, built, 7, "--stack", n_callers, rounds=100)
    assert recorded_stacks(recording, built)[:-2] == printed_stacks(recording, built,
                                                                    n_callers)[:-2]


def test_inlined_frames_survive_split_dwarf(tmp_path, built):
    def places(program):
        recording = record(tmp_path, built, 3, "--force", program=program, rounds=100)
        return [(site.get("function"), site.get("file"), site.get("line"), site.get("caller"))
                for site in recording.xml.findall("site")]

    assert [*built.glob("*.dwo")]
    whole = places("whole")
    assert "inlined" in {function for function, *_ in whole}
    assert places("split") == whole
