"""Recordings that are old, damaged, incomplete or from hosts with different clocks."""

import random
import re
import shutil
import struct
from pathlib import Path

import pytest
from jobs import Recording, record_job, scenario
from support import built_for, clew, clew_json, launch, mpirun

FIXTURE = Path(__file__).parent / "version-1.trace"
HEADER, BLOCK, BLOCK_HEAD = 160, 65536, 32


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return record_job(tmp_path_factory.mktemp("ring"), mpirun(2, scenario(), "ring", 12000))


@pytest.fixture
def trace(original, tmp_path):
    return Path(shutil.copytree(original.path, tmp_path / "copy.trace"))


def overwrite(file, offset, data):
    with open(file, "r+b") as stream:
        stream.seek(offset)
        stream.write(data)


def test_the_first_format_still_opens(tmp_path):
    old = Recording(Path(shutil.copytree(FIXTURE, tmp_path / "old.trace")))
    old.assert_whole()
    assert old.on(0, "name", "call", "comm") == [
        ("C_comm_dup", "MPI_Comm_dup", 0), ("U_start", "clew_event", 0), ("M_pivot", "MPI_Send", 1),
        ("W_early", "MPI_Sendrecv_replace", 0), ("R_early", "MPI_Sendrecv_replace", 0),
        ("U_merge", "clew_event", 0)]
    assert old.on(1, "function", "line")[2] == ("annotated", 21)
    assert old.on(2, "fields")[-1]["level"] == -10_000_000_000


def test_a_hung_run_of_the_first_format_still_opens():
    info = clew_json("info", FIXTURE.with_name("version-1-hung.trace"))
    assert (info["calls"], info["messages"], info["unpaired_sends"]) == (743398, 60, 1)
    assert info["duration"] == pytest.approx(2.933820, abs=1e-6)
    assert [(last["state"], last["call"], last["line"]) for last in info["last_calls"]] == [
        ("inside", "MPI_Recv", 33), ("inside", "MPI_Ssend", 35), ("inside", "MPI_Reduce", 37),
        ("polling", "MPI_Iprobe", 39), ("inside", "MPI_Waitall", 43), ("polling", "MPI_Test", 45)]


@pytest.mark.parametrize("part", ["recording.ini", "lines.ini", "rank-1.rec"])
def test_a_file_of_a_recording_stands_for_the_whole(trace, part):
    for command in ("info", "loops"):
        assert clew(command, trace / part).stdout == clew(command, trace).stdout
    refusal = clew("replay", trace / part, "-o", trace, status=2).stderr
    assert "is the recording to replay" in refusal


def test_a_later_format_is_refused_by_name(trace):
    overwrite(trace / "rank-1.rec", 8, struct.pack("<I", 3))
    assert "rank-1.rec: the recording has format version 3" in clew("info", trace, status=2).stderr


@pytest.mark.parametrize("part", ["recording.ini", "lines.ini"])
def test_a_later_key_file_is_refused_by_name_and_kept(trace, part):
    later = re.sub(r"Version=\d+", "Version=3", (trace / part).read_text())
    (trace / part).write_text(later)
    for command in ("info", "loops"):
        refusal = clew(command, trace, status=2).stderr
        assert f"{part}: the recording has format version 3" in refusal
    assert (trace / part).read_text() == later


def test_key_files_as_editors_save_them(tmp_path):
    trace = Path(shutil.copytree(FIXTURE, tmp_path / "old.trace"))
    before = clew("info", trace).stdout, clew("events", trace).stdout
    for part in trace.glob("*.ini"):
        part.write_text(part.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert (clew("info", trace).stdout, clew("events", trace).stdout) == before


def test_a_damaged_manifest_is_told(trace):
    overwrite(trace / "recording.ini", 0, b"?")
    assert "command is unknown: recording.ini is damaged" in Recording(trace).notes


def test_a_missing_rank(trace):
    (trace / "rank-0.rec").unlink()
    partial = Recording(trace)
    assert "missing rank 0" in partial.notes
    assert (partial.info["ranks"], partial.info["unpaired_receives"]) == (2, 12000)


@pytest.mark.parametrize("length", [HEADER, BLOCK, BLOCK + 5000])
def test_a_file_cut_short_opens_as_far_as_it_goes(trace, length):
    with open(trace / "rank-1.rec", "r+b") as file:
        file.truncate(length)
    cut = Recording(trace)
    assert "cut short, and has lost later calls (rank 1)" in cut.notes
    assert (cut.info["messages"] > 4000) == (length > HEADER)
    assert not cut.info["complete"]


def test_one_flipped_bit_loses_its_block_and_is_never_misread(original, trace):
    file = trace / "rank-1.rec"
    overwrite(file, BLOCK + 900, bytes([file.read_bytes()[BLOCK + 900] ^ 1]))
    damaged = Recording(trace)
    assert "damaged, and has lost later calls (rank 1)" in damaged.notes
    kept = damaged.on(1, "name", "line")
    assert 4000 < len(kept) < 24000 and kept == original.on(1, "name", "line")[:len(kept)]


@pytest.mark.parametrize("offset, length", [(2 * BLOCK, 4096), (BLOCK + 4, 1)])
def test_zeros_do_not_pass_for_a_rank_that_died(trace, offset, length):
    overwrite(trace / "rank-1.rec", offset, bytes(length))
    assert "damaged, and has lost later calls (rank 1)" in Recording(trace).notes


def test_damaged_headers(trace):
    overwrite(trace / "rank-1.rec", 16, b"\xff")
    assert "has lost all calls (rank 1)" in Recording(trace).notes
    (trace / "rank-0.rec").write_bytes(b"")
    assert "rank-0.rec: the header is damaged" in clew("info", trace, status=2).stderr


def test_a_file_from_another_run_is_left_out(trace):
    shutil.copy(FIXTURE / "rank-1.rec", trace)
    assert "another run" in Recording(trace).notes


def test_nonsense_in_an_unsealed_block_never_crashes(tmp_path):
    chance = random.Random(1)
    trace = Path(shutil.copytree(FIXTURE, tmp_path / "old.trace"))
    for _ in range(60):
        for name in ("rank-0.rec", "rank-1.rec"):
            data = bytearray((FIXTURE / name).read_bytes())
            data[HEADER + 4] = 0
            for _ in range(3):
                data[chance.randrange(HEADER + BLOCK_HEAD, len(data))] = chance.randrange(256)
            (trace / name).write_bytes(data)
        assert clew("events", trace, status=None).returncode in (0, 2)


def checksum(seed, data):
    """As docs/recording-format.md gives it."""
    padded = data + bytes(8 - len(data) % 8)
    for word in [len(data), *struct.unpack(f"<{len(padded) // 8}Q", padded)]:
        seed = (seed ^ word) * 0x9e3779b97f4a7c15 % 2**64
        seed ^= seed >> 32
    return seed


def move_to_another_host(file, wall_error, rate):
    """Rewrites `file` as a host would have whose wall clock is off, and runs at `rate`."""
    data = bytearray(file.read_bytes())
    clock, ticks, start, wall = struct.unpack_from("<QQqq", data, 40)
    struct.pack_into("<QQqq", data, 40, clock ^ 1, ticks, start, wall + int(wall_error * 1e9))
    seed = checksum(0, data[:HEADER - 8])
    struct.pack_into("<Q", data, HEADER - 8, seed)
    for number, at in enumerate([HEADER, *range(BLOCK, len(data), BLOCK)]):
        used, now = struct.unpack_from("<I20xq", data, at)
        struct.pack_into("<q", data, at + 24, start + int((now - start) * rate))
        total = checksum(checksum(seed + number, data[at:at + 8]), data[at + 16:at + 32])
        struct.pack_into("<Q", data, at + 8, checksum(total, data[at + 32:at + 32 + used]))
    file.write_bytes(data)


@pytest.mark.parametrize("wall_error, rate", [(3600, 1), (-0.02, 1), (-5, 1.01)])
def test_clocks_of_other_hosts_are_corrected(original, trace, wall_error, rate):
    move_to_another_host(trace / "rank-1.rec", wall_error, rate)
    moved = Recording(trace)
    assert moved.notes == ""
    times = [moved.on(rank, "time") for rank in (0, 1)]
    assert all(each == sorted(each) and each[0] >= 0 for each in times)
    for receive in (event for event in moved.events if event["kind"] == "R"):
        sent = times[receive["source"]][receive["partners"][0]["index"]]
        assert sent <= receive["time"] + receive["duration"] + 1e-12
    if rate == 1:
        true_gap = original.on(1, "time")[-1] - original.on(0, "time")[-1]
        assert times[1][-1] - times[0][-1] == pytest.approx(true_gap, abs=0.005)


def test_an_empty_broadcast_moves_no_clock(tmp_path):
    """The root comes half a second after the others have left, and they then work as long."""
    def step(operation, *counts):
        return f"{operation} 0 0 0 -1 -1 0" + "".join(f" 0 0 {n} 0 0 0 0 0" for n in counts) + "\n"

    script = tmp_path / "script"
    script.write_text(step("sleep", 500, 0, 0) + step("bcast", 0, 0, 0)
                      + step("sleep", 0, 500, 500))
    job = launch("openmpi", 3, built_for("openmpi", "analysis/collectives"), script)
    true = record_job(tmp_path, job)
    gap = true.on(0, "time")[-1] - true.on(1, "time")[-1]
    move_to_another_host(true.path / "rank-1.rec", 0, 1)
    moved = Recording(true.path)
    assert moved.on(0, "time")[-1] - moved.on(1, "time")[-1] == pytest.approx(gap, abs=0.25)
