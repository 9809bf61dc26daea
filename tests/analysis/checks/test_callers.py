"""Where ranks' callers part, and what the waiting ranks waited for, in traces written by hand."""

import json

import pytest
from support import clew, clew_json

# Each letter is a line of main.c, from which helper.c:5 is called.
LINES = {letter: 10 + i for i, letter in enumerate("ABCXY")}
SITES = "".join(
    f'<site id="{line}" file="/a/main.c" line="{line}" function="main"/>'
    f'<site id="{line + 100}" file="/a/helper.c" line="5" function="helper" caller="{line}"/>'
    for line in LINES.values())


def at(letter):
    return f"helper.c:5, from main.c:{LINES[letter]}"


def write(tmp_path, ranks, finalized="yes"):
    (tmp_path / "run.xml").write_text(f'<trace version="1" ranks="{len(ranks)}">{SITES}' + "".join(
        f'<rank id="{rank}" finalized="{finalized}">{body}</rank>'
        for rank, body in enumerate(ranks)) + "</trace>")
    return tmp_path / "run.xml"


def findings(trace, *options):
    return json.loads(clew("check", trace, "--json", *options, status=None).stdout)["findings"]


def collectives(letters):
    """A capital is an allreduce, and a small letter a barrier."""
    return "".join(f'<coll op="{"allreduce" if letter.isupper() else "barrier"}" '
                   f'site="{LINES[letter.upper()] + 100}"/>' for letter in letters)


@pytest.mark.parametrize("odd, others, parting", [
    ("ABBBc", "BBBc", 0),
    ("BBBc", "ABBBc", 0),
    ("XBABBBc", "YBBBBc", 2),
    ("XABc", "YBc", 1),
    ("XXAXXc", "YYYYc", 2),
    ("ABBABBABBc", "BBBBBBc", 0),
    ("ACBBBc", "BBBc", 0),
    ("XYABc", "YXBc", 2),
    ("ABXBc", "BYBc", 0),
    ("XBBBBc", "YBBBc", None),
    ("XYBBBc", "YXBBc", None),
    ("ABBCBBc", "BBCBBc", 0),
    ("XAc", "Yc", None),
    ("BBACc", "BBBBB", 2),
    ("BXAc", "BYBB", 2),
    ("BXAc", "BYc", None),
    ("BBAc", "BBB", None),
    ("BBAc", "BBBX", None),
])
def test_collectives_are_reported_where_the_callers_parted(tmp_path, odd, others, parting):
    (finding,) = findings(write(tmp_path, [collectives(c) for c in (odd, others, others)]))
    first = finding["text"].splitlines()[0]
    assert finding["kind"] == "collective-mismatch"
    if parting is None:
        assert "barrier" in first and "out of step" not in finding["text"]
        return
    assert first == (f"rank 0 called allreduce at {at(odd[parting])}, "
                     f"but ranks 1,2 called allreduce at {at(others[parting])}")
    assert f"collective {parting} of MPI_COMM_WORLD, and the ranks were out" in finding["text"]
    assert finding["places"][0]["stack"][1]["line"] == LINES[odd[parting]]


def test_one_collective_from_different_places_is_no_fault(tmp_path):
    assert findings(write(tmp_path, [collectives("XBAYc"), collectives("YBBXc")])) == []


def test_a_finding_shows_where_its_ranks_came_from(tmp_path):
    sends = [f'<send to="0" tag="1" site="{LINES[letter] + 100}"/>' for letter in "ABB"]
    trace = write(tmp_path, ["", *sends])
    (finding,) = findings(trace)
    assert finding["count"] == 3
    assert finding["text"].splitlines()[1:3] == [
        f"rank 1 came to {at('A')}", f"ranks 2,3 came to {at('B')}"]
    for pattern in "helper.c", "help*", "a/helper.c":
        assert [each["text"].split(" to rank")[0] for each in findings(trace, "--library", pattern)
                ] == [f"rank 1 sent tag 1 at main.c:{LINES['A']}, in helper",
                      f"rank 2 sent tag 1 at main.c:{LINES['B']}, in helper"]
    assert findings(trace, "--library", "helper", "--not-library", "/a/") == [finding]
    assert 'matches "a"' in clew("check", trace, "--library", "a", status=1).stderr
    assert "--library needs" in clew("check", trace, "--library", "", status=2).stderr


def test_waits_by_call_path_and_their_causes(tmp_path):
    def call(element, letter, time, duration):
        return f'<{element} site="{LINES[letter] + 100}" time="{time}" duration="{duration}"/>'

    # Rank 0 computes from 1 s to 5 s. Rank 1 waits for it, computes for 1 s, and wakes rank 2.
    start = call('coll op="barrier" call="MPI_Barrier"', "X", 0, 1)
    trace = write(tmp_path, [
        start + call('send to="1" call="MPI_Send"', "C", 5, 0),
        start + call('recv from="0" call="MPI_Recv"', "A", 2, 3)
        + call('send to="2" call="MPI_Send"', "C", 6, 0),
        start + call('recv from="1" call="MPI_Recv"', "B", 2, 4)])
    waits = clew_json("waits", trace)

    def caller(line):
        return line["callers"][0]["line"] - 10

    assert [(cause["idle"], cause["ranks"], cause["late_ranks"],
             *("ABCXY"[caller(cause[key])] for key in ("waiting_in", "after", "before")))
            for cause in waits["causes"]] == [
        (3, [1], [0], "A", "X", "C"), (3, [2], [0], "B", "X", "C"), (1, [2], [1], "B", "A", "C")]
    assert [(node["call"], node["line"], node["idle"], node["children"][0]["call"])
            for node in waits["tree"][:2]] == [
        ("helper", LINES["B"], 4, "MPI_Recv"), ("helper", LINES["A"], 3, "MPI_Recv")]

    text = clew("waits", trace).stdout
    assert at("A") in text and at("B") in text and "- helper" in text
    assert ("while rank 0 computed between MPI_Barrier at helper.c:5 and MPI_Send at helper.c:5"
            in text)
    assert "- helper" not in clew("waits", trace, "--depth", 1).stdout
    assert "negative" in clew("waits", trace, "--depth", -1, status=2).stderr
