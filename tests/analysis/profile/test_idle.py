"""Idle time, where a rank works while it polls or listens, and in collectives."""

import pytest
from support import built_for, clew, clew_json, launch, mpirun, need, write_trace


def record_busy(tmp_path, mpi, mode):
    """Returns rank 0's share of idle time, which all reports and the XML must agree on."""
    trace, xml = tmp_path / "busy", tmp_path / "busy.xml"
    clew("record", "-o", trace, "--", *launch(mpi, 2, built_for(mpi, "analysis/busy"), mode),
         cwd=tmp_path)
    clew("convert", trace, "-o", xml)
    waits = clew_json("waits", trace)
    assert clew_json("waits", xml)["ranks"] == waits["ranks"]
    for part in "compute", "overhead", "idle":
        assert sum(line[part] for line in waits["lines"]) == pytest.approx(
            sum(rank[part] for rank in waits["ranks"]), abs=1e-4)
    times = waits["ranks"][0]
    return times["late_sender"] / (times["late_sender"] + times["overhead"] + times["compute"])


@pytest.mark.parametrize("mpi, mode", [
    *(("openmpi", mode) for mode in ["turns", "yield", "sends", "main-joins", "idle-team"]),
    *(("mpich", mode) for mode in ["spin", "wtime", "sleep"])])
def test_a_rank_that_does_no_work_is_idle(tmp_path, mpi, mode):
    assert record_busy(tmp_path, mpi, mode) > 0.5


@pytest.mark.parametrize("mpi, mode", [
    *(("openmpi", mode) for mode in ["work-50us", "turns-work", "team", "listener"]),
    *(("mpich", mode) for mode in ["work-1us", "work-5us", "work-10ms", "sends-work", "file",
                                   "main-listens"])])
def test_a_rank_that_works_is_not_idle(tmp_path, mpi, mode):
    assert record_busy(tmp_path, mpi, mode) < 0.3


def test_work_that_ends_leaves_the_rank_idle(tmp_path):
    assert 0.1 < record_busy(tmp_path, "mpich", "work-then-spin") < 0.9
    assert (tmp_path / "busy" / "rank-0.rec").stat().st_size < 2000


def test_a_loop_in_python_waits(tmp_path):
    need("openmpi")
    script = """if True:
        import time
        from mpi4py import MPI
        world = MPI.COMM_WORLD
        world.Barrier()
        if world.rank == 1:
            time.sleep(0.5)
            world.send(1, 0)
        else:
            request = world.irecv(source=1)
            while not request.test()[0]:
                time.time()
    """
    clew("record", "-o", tmp_path / "t", "--", *mpirun(2, "/usr/bin/python3", "-c", script))
    assert clew_json("waits", tmp_path / "t")["ranks"][0]["late_sender"] > 0.25


def times_of(trace, rank=0):
    """The rank's computing, overhead and idle time. The utilization must have the same sums."""
    ranks = clew_json("waits", trace)["ranks"]
    slices = clew_json("matrix", trace)["utilization"]
    for use, part in ("computing", "compute"), ("communicating", "overhead"), ("idle", "idle"):
        assert sum(each[use] * (each["end"] - each["begin"]) for each in slices) == pytest.approx(
            sum(times[part] for times in ranks), abs=1e-4)
    times = ranks[rank]
    return pytest.approx((times["compute"], times["overhead"], times["idle"]), abs=1e-6)


def test_measured_work_is_taken_from_every_report(tmp_path):
    trace = write_trace(tmp_path / "run.xml", ["""
        <call name="MPI_Test" failed-poll="yes" repeats="9" time="0" duration="8"/>
        <recv from="1" call="MPI_Test" time="8" duration="2"/>
        <work time="0" duration="4" compute="2" overhead="1"/>""", """
        <user name="start" time="0" duration="0"/><send to="0" time="9" duration="1"/>"""])
    assert times_of(trace) == (2, 2, 6)
    script = "pch m = R onsome PROCS; match run = m; with run foreach m print sum(idle);"
    assert "run.m[0]: 6.0" in clew("match", trace, "-e", script).stdout
    (pair,) = clew_json("matrix", trace, "--time", "2..6")["pairs"]
    assert pair["idle"] == 2.5


def test_the_path_stays_on_a_rank_that_works(tmp_path):
    trace = write_trace(tmp_path / "run.xml", ["""
        <recv from="1" time="0" duration="4"/><work time="1" duration="3"/>""", """
        <user name="start" time="0" duration="0"/><send to="0" time="3" duration="0"/>"""])
    assert times_of(trace) == (3, 0, 1)
    assert clew_json("waits", trace)["critical_path"] == [{"rank": 0, "begin": 0, "end": 4}]


def test_threads_of_a_trace_that_measured_no_work(tmp_path):
    """Thread 0 computes until 2 and from 5 to 6, and both threads wait at all other times."""
    trace = write_trace(tmp_path / "run.xml", ["""
        <user name="start" time="0" duration="0"/>
        <recv from="1" tag="1" thread="1" time="0" duration="8"/>
        <recv from="1" tag="2" time="2" duration="3"/>
        <user name="end" time="6" duration="0"/>""", """
        <send to="0" tag="2" time="5" duration="0"/>
        <send to="0" tag="1" time="8" duration="0"/>"""])
    assert times_of(trace) == (3, 0, 5)


def test_a_wait_inside_another_takes_nothing_from_it(tmp_path):
    trace = write_trace(tmp_path / "run.xml", ["""
        <recv from="1" tag="1" time="0" duration="8"/>
        <recv from="1" tag="2" thread="1" time="2" duration="3"/>""", """
        <send to="0" tag="2" time="5" duration="0"/>
        <send to="0" tag="1" time="8" duration="0"/>"""])
    assert times_of(trace) == (0, 0, 8)


def test_unmeasured_polls_with_room_for_work_are_not_idle(tmp_path):
    trace = write_trace(tmp_path / "run.xml", ["""
        <call name="MPI_Test" failed-poll="yes" repeats="40000" time="0" duration="2"/>
        <recv from="1" call="MPI_Test" time="2" duration="0"/>""",
                                               '<send to="0" time="2" duration="0"/>'])
    assert times_of(trace) == (2, 0, 0)


@pytest.mark.parametrize("late", [0, 1, 2])
@pytest.mark.parametrize("op", ["scatterv", "iscatter", "gather", "reduce", "scan", "allreduce"])
def test_whoever_is_held_in_a_collective_waits_for_a_member(tmp_path, op, late):
    def element(rank):
        times = f'time="{3 if rank == late else 0}" duration="{1 if rank == late else 4}"'
        if op != "scatterv":
            root = "" if op in ("scan", "allreduce") else 'root="0"'
            return f'<coll op="{op}" {root} {times}/>'
        return (f'<multicast to="1 2" op="{op}" {times}/>' if rank == 0
                else f'<recv from="0" op="{op}" {times}/>')

    waits = clew_json("waits", write_trace(tmp_path / "run.xml", list(map(element, range(3)))))
    assert [(rank["idle"], rank["collective"]) for rank in waits["ranks"]] == [
        (0, 0) if rank == late else (3, 3) for rank in range(3)]
    assert {pair["for"] for pair in waits["waited_for"]} == {late}


def test_a_member_that_left_early_waited_for_nobody(tmp_path):
    trace = write_trace(tmp_path / "run.xml", [
        f'<coll op="gather" root="0" time="{time}" duration="1"/>' for time in (3, 0)])
    assert times_of(trace, 1) == (0, 1, 0)
