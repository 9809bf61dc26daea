"""What collectives order, how they are matched after an error, and whether their sizes agree."""

import json
import random
import shutil

import pytest
from collective_steps import (FIRST_FORMAT_STEPS, INTER, LEFT_OUT, LINE, OPERATIONS, RANKS,
                              REVERSED, RING, WORLD, Step, random_step)
from runs import coll, recv, send
from support import (SOURCE, built_for, clew, clew_json, count_seeds, each_mpi, find_line, launch,
                     write_trace)

PROGRAM = SOURCE / "tests" / "analysis" / "collectives.c"


def at(text):
    return f" at collectives.c:{find_line(PROGRAM, text)}"


def at_call(operation):
    return at(f'CALL ("{operation}"')


def job(folder, mpi, steps, *options):
    (folder / "script").write_text("".join(f"{step}\n" for step in steps))
    return launch(mpi, 3, built_for(mpi, "analysis/collectives"), folder / "script", *options)


def record_steps(folder, mpi, steps, *options, status=0):
    trace = folder / "run.trace"
    clew("record", "-o", trace, "--", *job(folder, mpi, steps, *options), status=status)
    return trace


def findings(trace, kind=None):
    found = json.loads(clew("check", trace, "--json", status=None).stdout)["findings"]
    return [finding for finding in found if kind in (None, finding["kind"])]


def mismatches(trace):
    return [finding["text"].splitlines() for finding in findings(trace, "collective-mismatch")]


def disorders(trace):
    return [note for note in clew_json("info", trace)["notes"] if note["kind"] == "disorder"]


def converted(trace, suffix):
    clew("convert", trace, "-o", trace.with_name(f"copy{suffix}"))
    return trace.with_name(f"copy{suffix}")


@each_mpi
@pytest.mark.parametrize("seed", range(count_seeds(1)))
def test_members_race_unless_data_flows(tmp_path, mpi, seed):
    chance = random.Random(f"{mpi} {seed}")
    steps = [random_step(chance, operation, nonblocking) for operation in OPERATIONS
             for nonblocking in (False, True) * (6 if mpi == "openmpi" else 2)]
    trace = record_steps(tmp_path, mpi, steps)
    for each in trace, converted(trace, ".xml"):
        assert [(found["kind"], found["places"][0]["line"], found["count"])
                for found in findings(each)] == [
            ("race", find_line(PROGRAM, "/* races */"), sum(step.races for step in steps))]
    assert disorders(trace) == [] and mismatches(converted(trace, ".otf2")) == []


def test_sizes_are_what_each_rank_puts_in(tmp_path):
    uneven = [[1, 2, 4]] * 3
    steps = [Step("reduce_scatter_block"), Step("reduce_scatter_block", in_place=[True] * 3),
             Step("reduce_scatter", expected=uneven, nonblocking=True),
             Step("reduce_scatter_block", INTER, expected=[[2], [1], [1]]),
             Step("reduce", INTER, roots=[-1, 0, 0]),
             Step("allgatherv", in_place=[True] * 3, expected=uneven), Step("alltoall")]
    trace = record_steps(tmp_path, "openmpi", steps)
    events = clew_json("events", trace)["events"]
    assert [[event["size"] for event in events if event["rank"] == rank][-len(steps):]
            for rank in RANKS] == [[24, 24, 28, 8, 0, 4, 24], [24, 24, 28, 8, 8, 8, 24],
                                   [24, 24, 28, 8, 8, 16, 24]]
    assert findings(trace) == []
    clew("replay", trace, "--", *job(tmp_path, "openmpi", steps))


def test_a_recording_of_the_first_format(tmp_path):
    """It has one size for each call, and for a reduce-scatter that is the size of a block."""
    trace = shutil.copytree(PROGRAM.with_name("collectives-v1.trace"), tmp_path / "old.trace")
    assert [(found["kind"], found["count"]) for found in findings(trace)] == [
        ("race", sum(step.races for step in FIRST_FORMAT_STEPS))]
    assert {event["size"] for event in clew_json("events", trace)["events"]
            if event["name"] == "C_reduce_scatter_block"} == {24}
    clew("replay", trace, "--", *job(tmp_path, "openmpi", FIRST_FORMAT_STEPS))


def odd(step, side, rank, block, count):
    getattr(step, side)[rank][block] = count
    return step


def started(operation, comm=WORLD, **more):
    return Step(operation, comm, nonblocking=True, **more)


# Each block that is sent is too short, which MPI puts up with for long enough.
WRONG_SIZES = [
    (odd(started("bcast"), "sent", 2, 0, 3),
     "rank 2 called MPI_Ibcast with 12 bytes@, but ranks 0,1 called MPI_Ibcast with 8 bytes@"),
    (odd(started("scatter"), "expected", 1, 0, 3),
     "rank 1 called MPI_Iscatter with 12 bytes@, but ranks 0,2 called MPI_Iscatter with 8 bytes@"),
    (odd(started("scatterv", REVERSED), "expected", 0, 0, 3),
     "rank 0 expects 12 bytes from rank 2 in MPI_Iscatterv@, but rank 2 sends 8 bytes@"),
    (odd(started("gather"), "expected", 0, 0, 3),
     "rank 0 called MPI_Igather to send blocks of 8 bytes and receive blocks of 12 bytes@, "
     "but ranks 1,2 called MPI_Igather with 8 bytes@"),
    (odd(started("gatherv", INTER, roots=[-1, 0, 0]), "sent", 2, 0, 1),
     "rank 2 sends 4 bytes to rank 0 in MPI_Igatherv@, but rank 0 expects 8 bytes@"),
    (odd(started("allgatherv"), "sent", 1, 0, 1),
     "rank 1 sends 4 bytes to rank 2 in MPI_Iallgatherv@, but rank 2 expects 8 bytes@"),
    (odd(started("alltoall", INTER), "sent", 1, 0, 1),
     "rank 1 called MPI_Ialltoall to send blocks of 4 bytes and receive blocks of 8 bytes@, "
     "but ranks 0,2 called MPI_Ialltoall with 8 bytes@"),
    (odd(started("alltoallv", REVERSED), "sent", 2, 1, 1),
     "rank 2 sends 4 bytes less to rank 1 in MPI_Ialltoallv@ than rank 1 expects@"),
    (odd(odd(started("alltoallw"), "sent", 2, 1, 1), "expected", 0, 1, 4),
     "the counts in MPI_Ialltoallw@ do not fit each other: the members send 68 bytes in all, "
     "and expect 80 bytes"),
    (odd(started("reduce"), "sent", 2, 0, 1),
     "rank 2 called MPI_Ireduce with 4 bytes@, but ranks 0,1 called MPI_Ireduce with 8 bytes@"),
    (odd(started("exscan"), "sent", 0, 0, 1),
     "rank 0 called MPI_Iexscan with 4 bytes@, but ranks 1,2 called MPI_Iexscan with 8 bytes@"),
    (odd(started("neighbor_allgather", RING), "expected", 1, 0, 3),
     "rank 1 expects 12 bytes from rank 0 in MPI_Ineighbor_allgather@, but rank 0 sends 8 bytes@"),
    (odd(started("neighbor_alltoallv", LINE), "sent", 1, 0, 1),
     "rank 1 sends 4 bytes less to rank 0 in MPI_Ineighbor_alltoallv@ than rank 0 expects@"),
]


def test_sizes_that_disagree(tmp_path):
    trace = record_steps(tmp_path, "openmpi", [step for step, _ in WRONG_SIZES], "--abandon",
                         status=None)
    for each in trace, converted(trace, ".xml"):
        assert [lines[0] for lines in mismatches(each)] == [
            text.replace("@", at_call(step.operation)) for step, text in WRONG_SIZES]


@each_mpi
def test_a_truncated_collective_keeps_its_place(tmp_path, mpi):
    steps = [odd(Step("gather", REVERSED), "sent", 0, 0, 3), Step("allreduce", REVERSED),
             odd(Step("bcast", RING), "sent", 2, 0, 1), Step("barrier", RING)]
    trace = record_steps(tmp_path, mpi, steps)
    gather, bcast = mismatches(trace)
    assert gather[0].startswith("rank 0 called MPI_Gather with 12 bytes")
    assert gather[-1] == ("the members disagree on the sizes in collective 0 of the communicator "
                          "made" + at("the reversed communicator"))
    assert bcast[0].startswith("rank 2 called MPI_Bcast with 4 bytes")
    assert bcast[-1].endswith('collective 0 of communicator "ring"')
    assert disorders(trace) == [] and clew_json("info", trace)["unpaired_sends"] == 0
    assert mismatches(converted(trace, ".xml")) == [gather, bcast]
    assert mismatches(converted(trace, ".otf2"))[0][0] == gather[0]


def test_a_wait_that_fails_completes_its_collective(tmp_path):
    steps = [odd(started("bcast"), "sent", 1, 0, 3), Step("barrier")]
    trace = record_steps(tmp_path, "mpich", steps)
    assert findings(trace, "unfinished-request") == [] and len(mismatches(trace)) == 1


@each_mpi
def test_refused_collectives_shift_nothing(tmp_path, mpi):
    def refused(operation, ranks, others=0, **more):
        return Step(operation, roots=[9 if rank in ranks else others for rank in RANKS], **more)

    def held_back():
        return Step("allreduce", early=1, late=2)

    steps = [refused("reduce", RANKS), held_back(),
             refused("reduce", [1], LEFT_OUT), held_back(),
             refused("gather", [2], LEFT_OUT), Step("gather"), held_back(),
             refused("bcast", [0], LEFT_OUT), Step("bcast"), held_back(),
             refused("gather", [1], LEFT_OUT, nonblocking=True), started("gather"), held_back(),
             refused("gatherv", [0]), started("barrier"), held_back()]
    trace = record_steps(tmp_path, mpi, steps)
    for each in trace, converted(trace, ".xml"):
        assert disorders(each) == mismatches(each) == findings(each, "race") == []


def test_a_refused_collective_that_leaves_others_waiting(tmp_path):
    waiting = coll("allreduce", 'call="MPI_Allreduce" open="yes"').replace(
        "<coll", '<aside kind="unfinished" of="coll"')
    (tmp_path / "trace.xml").write_text(f"""<trace version="1" ranks="2">
        <rank id="0" finalized="no">{waiting}</rank>
        <rank id="1"><aside kind="cancelled" of="coll" op="allreduce" call="MPI_Allreduce"
          error="yes" detail="2" file="a.c" line="7"/><call name="MPI_Finalize"/></rank></trace>""")
    (lines,) = mismatches(tmp_path / "trace.xml")
    assert lines[0] == ("rank 1 called MPI_Allreduce with arguments that MPI refused at a.c:7, "
                        "but rank 0 called MPI_Allreduce")


def test_the_odd_rank_comes_first(tmp_path):
    steps = [Step("bcast", REVERSED, roots=[LEFT_OUT, LEFT_OUT, 0]),
             Step("gatherv", RING, roots=[LEFT_OUT, 0, 0])]
    alone, absent = mismatches(record_steps(tmp_path, "openmpi", steps))
    assert alone[0] == (f"rank 2 called MPI_Bcast with root 2{at_call('bcast')}, "
                        f"but ranks 0,1 called MPI_Finalize{at('the end')}")
    assert absent == [
        f"rank 0 called MPI_Finalize{at('the end')}, "
        f"but ranks 1,2 called MPI_Gatherv with root 0{at_call('gatherv')}",
        'rank 0 finished without joining collective 0 of communicator "ring"']


def test_a_breakpoint_takes_empty_blocks_along(tmp_path):
    """Open MPI waits for them here, so the replay could not reach a cut that did not."""
    nothing = [[0] * 3] * 3
    steps = [Step("alltoallv", sent=nothing, expected=nothing), Step("barrier")]
    trace = record_steps(tmp_path, "openmpi", steps)
    (tmp_path / "model").write_text(
        "pch all = any* onall PROCS; match m = all; break through m.C_alltoallv[0];")
    done = clew("replay", trace, tmp_path / "model", "--", *job(tmp_path, "openmpi", steps),
                input="continue\n")
    assert "Process 0,1,2 stopped after collective alltoallv" in done.stdout


@pytest.mark.parametrize("sizes", ['sizes="- 0"', 'call="MPI_Bcast"'])
def test_an_empty_broadcast_closes_no_cycle(tmp_path, sizes):
    trace = write_trace(tmp_path / "trace.xml", [
        [recv(1), '<multicast to="1" tag="bcast"/>'], [recv(0, "bcast", sizes), send(0)]])
    assert clew_json("info", trace)["messages"] == 2


def test_only_data_is_waited_for(tmp_path):
    """Rank 1 hears from rank 0, and rank 2 from rank 1, which all enter a second apart."""
    sizes = ["4 0 0", "4 4 0 0 1", "0 4 0 1 1"]
    trace = write_trace(tmp_path / "trace.xml", [
        [coll("alltoallv", f'sizes="{own}" time="{2 - rank}" duration="{rank + 1}"'),
         coll("allreduce", f'sizes="0 0" time="{3 + rank}" duration="{3 - rank}"'),
         recv(2, "bcast", 'sizes="- 0" time="6" duration="2"') if rank < 2
         else '<multicast to="0 1" tag="bcast" time="7" duration="1"/>']
        for rank, own in enumerate(sizes)])
    assert [rank["idle"] for rank in clew_json("waits", trace)["ranks"]] == [0, 1, 1]
