"""`clew waits`: idle time against overhead."""

import pytest
from faulty import PROGRAM, line_of
from support import CONFORMANCE, clew, clew_json, mpirun, record, record_stalled


def test_late_sender(tmp_path):
    def are_waiting(info):
        inside = {call["rank"]: call["call"] for call in info.get("last_calls", [])
                  if call["state"] == "inside"}
        return inside == {1: "MPI_Wait", 2: "MPI_Probe", 3: "MPI_Wait"}

    trace = tmp_path / "late"
    printed = record_stalled(trace, mpirun(4, PROGRAM, "late_sender"), "info", are_waiting)
    elapsed = {int(rank): float(seconds) for rank, seconds in map(str.split, printed.splitlines())}
    waits = clew_json("waits", trace)
    late = [times["late_sender"] for times in waits["ranks"]]

    # Rank 0 sleeps for 0.4 s once the others wait. The margins are for the rates of the two clocks.
    least = 0.99 * 0.4
    for rank in 1, 2, 3:
        assert least <= late[rank] <= 1.01 * elapsed[rank]
    events = clew_json("events", trace)["events"]
    sent = [event["time"] for event in events if event["rank"] == 0]
    for rank in 1, 3:
        (entered,) = [event["time"] for event in events if event["rank"] == rank]
        assert late[rank] == pytest.approx(sent[rank - 1] - entered, abs=1e-6)

    assert waits["ranks"][0]["compute"] >= least
    lines = {line["call"]: line for line in waits["lines"]}
    assert lines["MPI_Wait"]["line"] == line_of("the idle wait")
    assert lines["MPI_Wait"]["idle"] == pytest.approx(late[1] + late[3], abs=1e-6)
    assert lines["MPI_Isend"]["critical"] >= least
    idle = [line["idle"] for line in waits["lines"]]
    assert idle == sorted(idle, reverse=True)
    assert {pair["rank"] for pair in waits["waited_for"] if pair["for"] == 0} == {1, 2, 3}
    assert "MPI_Wait" in clew("waits", trace).stdout


def test_message_that_is_already_waiting_is_overhead(tmp_path):
    record(tmp_path / "large", 4, PROGRAM, "waiting_message")
    lines = clew_json("waits", tmp_path / "large")["lines"]
    (receive,) = [line for line in lines if line["call"] == "MPI_Recv"]
    assert receive["idle"] == 0 and receive["overhead"] > 0.005


def test_exact_times(tmp_path):
    (tmp_path / "run.xml").write_text("""<trace version="1" ranks="2">
      <rank id="0">
        <send to="1" time="0" duration="3"/>
        <recv from="1" time="4" duration="3"/>
        <coll op="barrier" time="10" duration="1"/>
      </rank>
      <rank id="1">
        <user name="start" time="0" duration="0"/>
        <recv from="0" time="2" duration="1"/>
        <send to="0" time="6" duration="0.5"/>
        <coll op="barrier" time="7" duration="4.5"/>
      </rank></trace>""")
    waits = clew_json("waits", tmp_path / "run.xml")
    assert waits["ranks"] == [
        {"rank": 0, "idle": 4, "overhead": 3, "compute": 4,
         "late_sender": 2, "late_receiver": 2, "collective": 0},
        {"rank": 1, "idle": 3, "overhead": 3, "compute": 5.5,
         "late_sender": 0, "late_receiver": 0, "collective": 3}]
    assert [tuple(leg.values()) for leg in waits["critical_path"]] == [
        (1, 0, 6), (0, 6, 10), (1, 10, 11.5)]


def test_start_up_and_shutdown_are_left_out(tmp_path):
    calls = [("Initialized", 0, 0), ("Init", 1, 4), ("Barrier", 6, 1), ("Finalize", 9, 5),
             ("Finalized", 15, 0)]
    (tmp_path / "run.xml").write_text('<trace version="1" ranks="1"><rank id="0">' + "".join(
        f'<call id="{i}" name="MPI_{name}" time="{time}" duration="{duration}"/>'
        for i, (name, time, duration) in enumerate(calls)) + "</rank></trace>")
    (times,) = clew_json("waits", tmp_path / "run.xml")["ranks"]
    assert (times["overhead"], times["compute"]) == (1, 3)


def test_trace_with_no_times():
    assert "has no times" in clew("waits", CONFORMANCE / "traces" / "ring.xml", status=2).stderr


@pytest.mark.parametrize("n_polls, expected", [(1000000, (2, 0.5, 0)), (20, (0, 0.25, 2.25))])
def test_only_dense_polls_are_idle(tmp_path, n_polls, expected):
    (tmp_path / "run.xml").write_text(f"""<trace version="1" ranks="2">
      <rank id="0"><send to="1" time="2" duration="0"/></rank>
      <rank id="1">
        <call id="0" name="MPI_Test" failed-poll="yes" repeats="{n_polls}" time="0"
              duration="2.25"/>
        <recv from="0" call="MPI_Test" time="2.25" duration="0.25"/>
      </rank></trace>""")
    times = clew_json("waits", tmp_path / "run.xml")["ranks"][1]
    assert (times["idle"], times["overhead"], times["compute"]) == expected
