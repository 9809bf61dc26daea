"""Requests that share a handle, and wildcard receives that are never seen to complete."""

import random
from pathlib import Path

import pytest
from support import (built_for, clew, clew_json, count_seeds, each_mpi, find_line, launch, need,
                     run, write_trace)

HERE = Path(__file__).parent


def record(tmp_path, mpi, *command):
    clew("record", "--force", "-o", tmp_path / "t", "--", *launch(mpi, 2, *command))
    return tmp_path / "t"


def record_mode(tmp_path, mpi, mode):
    return record(tmp_path, mpi, built_for(mpi, "analysis/requests"), mode)


def findings(trace):
    return clew_json("check", trace, status=None)["findings"]


def kinds(trace):
    return [finding["kind"] for finding in findings(trace)]


@each_mpi
@pytest.mark.parametrize("mode", ["copied", "swapped", "null-peer", "peeked", "twice",
                                  "copied-unsafe", "own-unsafe"])
def test_each_wait_is_for_its_own_request(tmp_path, mpi, mode):
    trace = record_mode(tmp_path, mpi, mode)
    assert kinds(trace) == (["needs-buffering"] if mode.endswith("unsafe") else [])
    if mode == "copied":
        clew("replay", trace, "--", *launch(mpi, 2, built_for(mpi, "analysis/requests"), mode))


@each_mpi
def test_in_fortran(tmp_path, mpi):
    need(mpi)
    run(f"mpif90.{mpi}", "-g", HERE / "waits-in-fortran.f90", cwd=tmp_path)
    assert kinds(record(tmp_path, mpi, tmp_path / "a.out", 2)) == []
    assert kinds(record(tmp_path, mpi, tmp_path / "a.out", 1)) == ["needs-buffering"]


@each_mpi
def test_the_forgotten_request_is_named(tmp_path, mpi):
    (finding,) = findings(record_mode(tmp_path, mpi, "forgotten"))
    assert finding["kind"] == "unfinished-request"
    assert finding["places"][0]["line"] == find_line(HERE / "requests.c", "the forgotten send")


def senders(trace):
    """For each receive of rank 0, the rank and index of its send."""
    return [tuple(event["partners"][0].values()) for event in clew_json("events", trace)["events"]
            if event["rank"] == 0 and event["name"].startswith("R")]


@pytest.mark.parametrize("mpi, mode", [("openmpi", "any-tag"), ("openmpi", "second"),
                                       ("openmpi", "never-completed"), ("mpich", "any-source"),
                                       ("mpich", "any-both")])
def test_a_dropped_wildcard_takes_its_message(tmp_path, mpi, mode):
    trace = record_mode(tmp_path, mpi, mode)
    clew("convert", trace, "-o", tmp_path / "t.xml")
    for each in trace, tmp_path / "t.xml":
        assert senders(each) == [(1, 0 if mode == "second" else 1), (1, 2)]
        assert kinds(each) == (["unfinished-request"] if mode == "never-completed" else [])


def dropped(source=None, tag=None):
    return ('<aside kind="unfinished" of="recv" call="MPI_Irecv" nonblocking="yes" '
            + ('any-source="yes" ' if source is None else f'from="{source}" ')
            + ('any-tag="yes"/>' if tag is None else f'tag="{tag}"/>'))


SEND = '<send to="0" tag="5"/>'
WILD = '<recv from="1" tag="5" any-source="yes"/>'


def test_wildcards_in_a_row_take_all_that_is_spare(tmp_path):
    receives = [f'<recv from="{source}" tag="5"/>' for source in (1, 2)]
    trace = write_trace(tmp_path / "t.xml", [[dropped(tag=5)] * 2 + receives, SEND * 2, SEND * 2])
    assert senders(trace) == [(1, 1), (2, 1)]


def test_a_message_that_was_taken_is_no_rival(tmp_path):
    assert kinds(write_trace(tmp_path / "t.xml", [[dropped(2), WILD], SEND, SEND])) == []


def test_no_finding_rests_on_a_guess(tmp_path):
    """The wildcard took rank 1's first message or rank 2's, and the other was never received."""
    (finding,) = findings(write_trace(tmp_path / "t.xml", [[dropped(), WILD], SEND * 2, SEND]))
    assert finding["kind"] == "unreceived-message"
    assert finding["ranks"] == [0] and [place["rank"] for place in finding["places"]] == [0]


@pytest.mark.parametrize("seed", range(count_seeds(20)))
def test_no_receive_is_paired_with_a_later_send_than_it_got(tmp_path, seed):
    """With one sender, every pair is the true one."""
    chance = random.Random(seed)
    n_senders = chance.choice([1, 1, 2, 3])
    tags = {rank: chance.choices([1, 2], k=6) for rank in range(1, n_senders + 1)}
    left = [(rank, index) for rank in tags for index in range(6)]
    elements, truth = [], []
    while left:
        source, index = chance.choice(left)
        tag = chance.choice([None, tags[source][index]])
        got = min(each for each in left
                  if each[0] == source and tag in (None, tags[source][each[1]]))
        left.remove(got)
        if chance.random() < 0.3:
            elements.append(dropped(chance.choice([None, source]), tag))
        else:
            elements.append(f'<recv from="{source}" tag="{tags[source][got[1]]}"/>')
            truth.append(got)
    sends = [[f'<send to="0" tag="{tag}"/>' for tag in own] for own in tags.values()]
    trace = write_trace(tmp_path / "t.xml", [elements, *sends])
    paired = senders(trace)
    assert paired == truth if n_senders == 1 else all(map(tuple.__le__, paired, truth))
    assert kinds(trace) == []
