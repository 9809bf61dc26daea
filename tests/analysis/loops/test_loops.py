"""clew loops, its summary files, and clew-merge."""

import hashlib
import os
import random
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from runs import random_program, record_example, recv, ring, send
from support import (BUILD, CLEW, SANITIZED, assert_folds_alike, clew, clew_json, count_seeds,
                     mpirun, needs_mpi, record, write_trace)

SUMMARY = Path(__file__).parent / "ring-v1.loops"
KINDS = {"send": "W", "recv": "R", "coll": "C", "user": "U"}


def calls_of(items):
    for item in items:
        yield from calls_of(item["items"]) if "repeat" in item else [item]


def expand(items, rank):
    for item in items:
        if rank in item["ranks"] and "repeat" in item:
            yield from [*expand(item["items"], rank)] * item["repeat"]
        elif rank in item["ranks"]:
            yield item


def add_times(ranks, chance):
    """Returns the ranks with random times and sizes, and (gap, duration, size) for each call."""
    timed, facts = [], []
    for rank in ranks:
        now = 0
        timed.append([])
        facts.append([])
        for element in rank:
            gap, duration, size = (chance.randrange(10**6) for _ in range(3))
            size = 0 if element.startswith("<user") else size
            sized = f'size="{size}"' if size else ""
            timed[-1].append(element.replace(
                "/>", f' time="{(now + gap) / 1e9:.9f}" duration="{duration / 1e9:.9f}" {sized}/>'))
            facts[-1].append((gap if facts[-1] else None, duration, size))
            now += gap + duration
    return timed, facts


@pytest.mark.parametrize("seed", range(count_seeds(30)))
def test_loops_expand_to_the_run_and_its_times(tmp_path, seed):
    ranks = random_program(seed)
    timed, facts = add_times(ranks, random.Random(seed))
    loops = clew_json("loops", write_trace(tmp_path / "run.xml", timed))
    seen = {id(call): [] for call in calls_of(loops["items"])}
    assert loops["calls"] == sum(map(len, ranks))

    for rank, elements in enumerate(ranks):
        calls = list(expand(loops["items"], rank))
        assert len(calls) == len(elements)
        for call, element, fact in zip(calls, map(ElementTree.fromstring, elements), facts[rank]):
            (event,) = call["events"]
            assert event["kind"] == KINDS[element.tag]
            assert str(event["tag"]) == element.get("tag", element.get("op", element.get("name")))
            peers = {event.get("peer"), (rank + event["offset"]) % len(ranks)
                     if "offset" in event else None} - {None}
            assert peers == {int(element.get(key)) for key in ("to", "from") if element.get(key)}
            seen[id(call)].append(fact)

    for call in calls_of(loops["items"]):
        assert call["count"] == len(seen[id(call)])
        columns = zip(*seen[id(call)])
        for key, unit, values in zip(("gap", "duration", "size"), (1e9, 1e9, 1), columns):
            values = [value / unit for value in values if value is not None]
            assert call[key]["measured"] == len(values)
            if values:
                assert (call[key]["min"], call[key]["max"]) == (min(values), max(values))
                assert call[key]["mean"] == pytest.approx(sum(values) / len(values), rel=1e-12)

    clew("loops", tmp_path / "run.xml", "-o", tmp_path / "run.loops")
    assert clew_json("loops", tmp_path / "run.loops") == loops


def test_ranks_with_nothing_in_common_lose_nothing(tmp_path):
    chance = random.Random(1)
    ranks = [[send(0, chance.randrange(40)) for _ in range(3000)] for _ in range(3)]
    items = clew_json("loops", write_trace(tmp_path / "run.xml", ranks))["items"]
    for i, rank in enumerate(ranks):
        assert [send(0, call["events"][0]["tag"]) for call in expand(items, i)] == rank


def test_nested_loops_strides_and_a_fixed_peer(tmp_path):
    ranks = [([send(i + 1), recv(i + 1)] * 3 if i % 2 == 0 else [recv(i - 1), send(i - 1)] * 3)
             for i in range(20)]
    trace = write_trace(tmp_path / "run.xml", [(rank + [send(0, 7)]) * 50 for rank in ranks])
    text = clew("loops", trace).stdout
    rows = [line.split("  ") for line in text.splitlines()[1:]]
    assert [[cell.strip() for cell in row if cell][:2] for row in rows] == [
        ["repeat 50", "0..19"], ["repeat 3", "0..19"],
        ["MPI_Send to pid+1 tag 0", "0..18 by 2"], ["MPI_Recv from pid+1 tag 0", "0..18 by 2"],
        ["MPI_Recv from pid-1 tag 0", "1..19 by 2"], ["MPI_Send to pid-1 tag 0", "1..19 by 2"],
        ["MPI_Send to 0 tag 7", "0..19"]]


def test_an_odd_round_does_not_turn_the_loop(tmp_path):
    step = [send(0, 1), send(0, 2), send(0, 3)]
    run = step * 5 + [step[0], send(0, 9), *step[1:]] + step * 7
    items = clew_json("loops", write_trace(tmp_path / "run.xml", [run]))["items"]
    assert [(i["repeat"], i["items"][0]["events"][0]["tag"]) for i in items if "repeat" in i] == [
        (5, 1), (7, 1)]


@needs_mpi
def test_a_ring_s_summary_does_not_grow(tmp_path):
    sizes = []
    for n_ranks, steps in (4, 100), (4, 20000), (32, 100):
        trace = record_example(tmp_path / f"ring-{n_ranks}-{steps}", n_ranks, "ring", steps)
        clew("loops", trace, "-o", tmp_path / "summary")
        sizes.append((tmp_path / "summary").stat().st_size)
        loops = clew_json("loops", tmp_path / "summary")
        assert loops["calls"] == clew_json("info", trace)["calls"]
        assert [item.get("repeat") for item in loops["items"]] == [None, steps, None]
    assert max(sizes) <= 1.3 * min(sizes)


def peak_kilobytes(launcher, *command):
    # AddressSanitizer would otherwise hold on to all that is freed.
    options = os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=0"
    done = subprocess.run([*launcher, "time", "--format", "%M", *command], check=True, text=True,
                          capture_output=True, timeout=180,
                          env=dict(os.environ, ASAN_OPTIONS=options))
    return int(done.stderr.split()[-1])


@needs_mpi
def test_a_recording_folds_in_memory_that_does_not_grow(tmp_path):
    peaks, summary = [], tmp_path / "summary"
    # The shorter run already fills the recorder's table of distinct calls.
    for steps in 20_000, 120_000:
        trace = tmp_path / f"{steps}.trace"
        record(trace, 1, BUILD / "tests" / "analysis" / "drawn-out", steps)
        peaks.append([peak_kilobytes([], CLEW, "loops", trace, "-o", summary),
                      peak_kilobytes(mpirun(1), BUILD / "clew-merge", trace, "-o", summary)])
        loops = clew_json("loops", summary)
        assert [item["repeat"] for item in loops["items"] if "repeat" in item] == [steps]
        (waiting,) = [item for item in loops["items"] if item.get("call") == "MPI_Sendrecv"]
        assert [event["kind"] for event in waiting["events"]] == ["W", "R"]

    # The longer run has 600,000 calls more, so this is under two bytes for each.
    # AddressSanitizer holds freed memory back.
    assert SANITIZED or all(long - short < 1200 for short, long in zip(*peaks))
    clew("convert", tmp_path / "20000.trace", "-o", tmp_path / "run.xml")
    assert_folds_alike(tmp_path / "20000.trace", tmp_path / "run.xml")


def test_a_summary_of_version_1_opens():
    _, loop, _ = clew_json("loops", SUMMARY)["items"]
    assert (loop["repeat"], loop["ranks"]) == (500, [0, 1, 2, 3])
    call = loop["items"][2]
    assert (call["call"], call["count"], call["line"], call["function"]) == (
        "MPI_Isend", 2000, 28, "exchange_halos")
    assert call["events"] == [{"kind": "W", "tag": 1, "offset": 1}]
    assert call["duration"]["max"] == 3.4048e-05


def test_a_summary_of_version_2_opens():
    _, loop, _ = clew_json("loops", SUMMARY.with_name("ring-v2.loops"))["items"]
    call = loop["items"][1]
    assert (loop["repeat"], call["call"], call["count"], call["line"], call["entry"]) == (
        500, "MPI_Isend", 2000, 57, "exchange_halos")
    assert call["duration"]["max"] == 2.0203e-05


def test_bad_summaries_are_refused(tmp_path):
    good, path = SUMMARY.read_bytes(), tmp_path / "bad.loops"
    for content, cause in [(good[:8] + b"\3" + good[9:], "version 3"), (good[:-1], "damaged"),
                           (good[:8], "damaged"), (good[:99] + b"\xff" + good[100:], "damaged")]:
        path.write_bytes(content)
        assert cause in clew("loops", path, status=2).stderr

    # With a checksum that fits, what is inside must still be checked.
    chance, statuses = random.Random(1), set()
    for _ in range(count_seeds(75)):
        payload = bytearray(good[32:])
        payload[chance.randrange(len(payload))] = chance.choice([0, 1, 128, 255])
        path.write_bytes(good[:12] + hashlib.sha1(payload).digest() + payload)
        statuses.add(clew("loops", path, status=None).returncode)
    assert statuses == {0, 2}


def test_an_unwritable_summary_is_an_error(tmp_path):
    trace = write_trace(tmp_path / "run.xml", ring(2, 2))
    assert "nowhere" in clew("loops", trace, "-o", tmp_path / "nowhere" / "x", status=2).stderr


def merge(processes, *arguments):
    return subprocess.run(mpirun(processes, BUILD / "clew-merge", *arguments), capture_output=True,
                          text=True, timeout=180)


@needs_mpi
def test_the_mpi_program_writes_the_same_file(tmp_path):
    trace = record_example(tmp_path / "ring", 7, "ring", 50, 20)
    torn = shutil.copytree(trace, tmp_path / "torn")
    for rank in "3", "6":
        (next(path for path in torn.glob("rank*") if path.stem.endswith(rank))).unlink()

    for recording, counts in (trace, (1, 3, 9)), (trace / "rank-1.rec", (2,)), (torn, (4,)):
        clew("loops", recording, "-o", tmp_path / "whole")
        for processes in counts:
            done = merge(processes, recording, "-o", tmp_path / f"by-{processes}")
            assert done.returncode == 0, done.stderr
            assert done.stderr.count("is missing ranks 3,6") == (recording == torn)
            assert (tmp_path / f"by-{processes}").read_bytes() == (tmp_path / "whole").read_bytes()

    done = merge(2, tmp_path / "absent", "-o", tmp_path / "none")
    assert done.returncode == 2 and done.stderr.count("absent: not a recording") == 1
