"""`clew check` on real faulty programs, and on their corrected twins."""

import json

import pytest
from faulty import PROGRAM, line_of, record_until
from support import CONFORMANCE, clew, clew_json, record


def findings(trace):
    done = clew("check", trace, "--json", status=None)
    found = json.loads(done.stdout)["findings"]
    assert done.returncode == any(finding["severity"] == "error" for finding in found)
    return found


def roles(finding):
    return {role: sorted(rank for group in finding["groups"] if group["role"] == role
                         for rank in group["ranks"]) for role in ("cause", "victim")}


def check_twin(tmp_path, name):
    record(tmp_path / "fixed", 4, PROGRAM, name, "--fixed")
    assert findings(tmp_path / "fixed") == []


def hang(tmp_path, name, n_stuck):
    """Returns the findings once so many ranks are stuck. The job is checked while it runs."""
    def is_stuck(ask):
        found = json.loads(ask("check", "--json") or '{"findings": []}')["findings"]
        return any(n_stuck == sum(len(group["ranks"]) for group in f.get("groups", [])
                                  if group["role"] != "finished") for f in found)

    record_until(tmp_path / "hung", [name], is_stuck)
    return findings(tmp_path / "hung")


def test_near_miss(tmp_path):
    (deadlock,) = hang(tmp_path, "wrong_tag", 4)
    wait, send = line_of("the hanging wait"), line_of("the wrong send")
    post = line_of("the hanging receive")
    assert deadlock["text"].splitlines() == [
        f"rank 2 waits at faults.c:{wait} for tag 7 from rank 1, "
        f"which sent tag 8 at faults.c:{send}; it started that with MPI_Irecv at faults.c:{post}",
        f"as a result, ranks 0,1,3 wait in MPI_Wait at faults.c:{wait}"]
    assert roles(deadlock) == {"cause": [2], "victim": [0, 1, 3]}
    assert {(place["rank"], place["line"]) for place in deadlock["places"]} == {
        (1, send), (2, post), *((rank, wait) for rank in range(4))}
    check_twin(tmp_path, "wrong_tag")


@pytest.mark.parametrize("name, causes, victims, phrase", [
    ("wrong_comm", [1], [0, 2, 3], "which sent tag 0 on the communicator made at faults.c:"),
    ("receive_first", [0, 1, 2, 3], [], "for tag 0 from rank 3"),
    ("synchronous_swap", [0, 1], [2, 3], "for rank 1 to receive tag 0"),
    ("spin", [0], [1, 2, 3], "for tag 1 from rank 1, which sent tag 2"),
    ("one_too_many", [0], [], "for tag 4 from any rank"),
    ("silent_group", [0], [], "for tag 0 from any rank"),
])
def test_deadlocks(tmp_path, name, causes, victims, phrase):
    deadlock, *others = hang(tmp_path, name, len(causes + victims))
    assert roles(deadlock) == {"cause": causes, "victim": victims}
    assert phrase in deadlock["text"] and not others
    check_twin(tmp_path, name)


def test_all_is_stuck_where_any_is_not(tmp_path):
    (deadlock,) = hang(tmp_path, "any_or_all", 2)
    assert deadlock["ranks"] == [0, 1]
    record_until(tmp_path / "any", ["any_or_all", "--fixed"],
                 lambda ask: all(call in ask("info") for call in ("MPI_Waitany", "MPI_Recv")))
    assert "could still have gone on" in clew("check", tmp_path / "any").stdout


@pytest.mark.parametrize("name, n_stuck, phrase", [
    ("wrong_operation", 4, "rank 2 called MPI_Barrier"),
    ("absent_member", 3, "rank 3 finished without joining collective 0"),
])
def test_mismatches_that_hang(tmp_path, name, n_stuck, phrase):
    (mismatch,) = hang(tmp_path, name, n_stuck)
    assert len(mismatch["victims"]) == n_stuck
    assert mismatch["kind"] == "collective-mismatch" and phrase in mismatch["text"]
    check_twin(tmp_path, name)


@pytest.mark.parametrize("name, kind, ranks, phrase, marked", [
    ("wrong_root", "collective-mismatch", [0, 1, 2, 3], "3 called MPI_Bcast with root 1", None),
    ("wrong_order", "collective-mismatch", [0, 1, 2, 3], "rank 3 called MPI_Reduce", None),
    ("unreceived", "unreceived-message", [0], "sent tag 5", "the lost send"),
    ("dropped_message", "unreceived-message", [0], "sent tag 6", "the dropped send"),
    ("unfinished", "unfinished-request", [0, 1, 2, 3], "MPI_Isend", "the forgotten request"),
    ("send_first", "needs-buffering", [0, 1, 2, 3], "it happens 5 times", None),
    ("early_broadcast", "needs-buffering", [0, 1], "a collective returned", None),
    ("gather_by_wildcard", "race", [0], "--flip 0:0", "the racing receive"),
    ("probe_by_wildcard", "race", [0], "it happens 2 times", None),
    ("relay", "race", [0], "could have got", None),
])
def test_faults_that_finish(tmp_path, name, kind, ranks, phrase, marked):
    record(tmp_path / "faulty", 4, PROGRAM, name)
    (finding,) = findings(tmp_path / "faulty")
    assert (finding["kind"], finding["ranks"]) == (kind, ranks) and phrase in finding["text"]
    assert marked is None or finding["places"][0]["line"] == line_of(marked)
    check_twin(tmp_path, name)


def test_receive_that_is_cancelled_and_freed_takes_only_a_spare_message(tmp_path):
    check_twin(tmp_path, "cancel_and_free")
    info = clew_json("info", tmp_path / "fixed")
    assert (info["messages"], info["unpaired_receives"]) == (4, 0)


def test_freed_wildcard_needs_no_buffer(tmp_path):
    check_twin(tmp_path, "freed_wildcard")


def test_wildcard_that_could_go_another_way_needs_no_buffer(tmp_path):
    """Rank 0 got rank 2's message first, so rank 1's was buffered; but it need not have been."""
    def check(wildcard):
        calls = [f'<recv from="2" wildcard="{wildcard}" call="MPI_Recv"/>'
                 f'<recv from="1" wildcard="{wildcard}" call="MPI_Recv"/>',
                 '<send to="0" call="MPI_Send"/><send to="2" call="MPI_Send"/>',
                 '<recv from="1" call="MPI_Recv"/><send to="0" call="MPI_Send"/>']
        ranks = "".join(f'<rank id="{i}">{events}</rank>' for i, events in enumerate(calls))
        (tmp_path / "run.xml").write_text(f'<trace version="1" ranks="3">{ranks}</trace>')
        return [finding["kind"] for finding in findings(tmp_path / "run.xml")]

    assert (check("no"), check("yes")) == (["needs-buffering"], ["race"])


@pytest.mark.parametrize("wildcard, left", [
    ('any-source="yes" tag="5"', [6, 6]), ('from="1" any-tag="yes"', [5, 6]),
    ('from="2" any-tag="yes"', [5, 6]), ('any-source="yes" tag="6"', [5, 5]),
    ('any-source="yes" any-tag="yes" comm="1"', [5, 5, 6, 6]),
])
def test_each_unfinished_wildcard_claims_one_message_that_fits(tmp_path, wildcard, left):
    """Two ranks send tags 5 and 6 from lines 5 and 6, and three such wildcards are posted."""
    posts = f'<aside kind="unfinished" of="recv" {wildcard}/>' * 3
    sends = "".join(f'<send to="0" tag="{tag}" file="a.c" line="{tag}"/>' for tag in (5, 6))
    (tmp_path / "run.xml").write_text(
        f'<trace version="1" ranks="3"><rank id="0">{posts}</rank>'
        f'<rank id="1">{sends}</rank><rank id="2">{sends}</rank></trace>')
    assert [finding["places"][0]["line"] for finding in findings(tmp_path / "run.xml")
            for _ in range(finding["count"])] == left


def test_plain_xml_says_nothing_of_send_modes():
    assert findings(CONFORMANCE / "traces" / "ring.xml") == []


def test_trace_that_lacks_records_draws_a_note(tmp_path):
    trace = tmp_path / "run.xml"
    trace.write_text("""<trace version="1" ranks="2">
      <note kind="lacks-records" text="No receive was kept."/>
      <rank id="0"><send to="1"/></rank><rank id="1"/></trace>""")
    checks = clew_json("check", trace, status=3)
    assert checks["verdict"] == "unknown" and checks["findings"] == []
    assert "lacks records" in checks["note"]
