"""`clew matrix`: messages, bytes and idle time between ranks, sizes, and utilization."""

from collections import Counter

import pytest
from runs import recv, ring, send
from support import BUILD, clew, clew_json, needs_mpi, record, write_trace

USES = {"computing": "compute", "communicating": "overhead", "idle": "idle"}

# Rank 0 waits from 0 to 2 and from 4 to 6, and rank 1 from 7 to 10.
TIMED = """<trace version="1" ranks="2">
  <rank id="0">
    <send to="1" size="1024" time="0" duration="3"/>
    <recv from="1" size="5" time="4" duration="3"/>
    <coll op="barrier" time="10" duration="1"/>
  </rank>
  <rank id="1">
    <user name="start" time="0" duration="0"/>
    <recv from="0" size="1024" time="2" duration="1"/>
    <send to="0" size="5" time="6" duration="0.5"/>
    <coll op="barrier" time="7" duration="5"/>
  </rank></trace>"""


def pairs_of(matrix, *keys):
    return {(pair["from"], pair["to"]): tuple(pair[key] for key in keys)
            for pair in matrix["pairs"] if any(pair[key] for key in keys)}


@pytest.fixture
def timed(tmp_path):
    (tmp_path / "run.xml").write_text(TIMED)
    return tmp_path / "run.xml"


@needs_mpi
def test_totals_of_a_real_program(tmp_path):
    n = 5
    messages = [(low, high, 400 * high) for high in range(n) for low in range(high)
                for _ in range(low + 1)]
    messages += [(rank, rank - 1, 0) for rank in range(1, n)]
    messages += [(1, rank, 28) for rank in range(n) if rank != 1]
    messages += [(2, rank, 4 * (rank + 1)) for rank in range(n) if rank != 2]
    sizes = {}
    for source, target, size in messages:
        sizes.setdefault((source, target), []).append(size)

    record(tmp_path / "run", n, BUILD / "tests" / "analysis" / "traffic")
    matrix = clew_json("matrix", tmp_path / "run")
    assert pairs_of(matrix, "count", "bytes") == {
        pair: (len(each), sum(each)) for pair, each in sizes.items()}
    assert (matrix["count"], matrix["bytes"]) == (len(messages), sum(m[2] for m in messages))
    assert matrix["collectives"] == {"count": 2 * n, "bytes": 12 * n}
    assert {size["max"].bit_length(): size["count"] for size in matrix["sizes"]} == Counter(
        size.bit_length() for _, _, size in messages)

    waits = clew_json("waits", tmp_path / "run")
    assert pairs_of(matrix, "idle") == {
        (blame["for"], blame["rank"]): (blame["idle"],) for blame in waits["waited_for"]}
    for use, key in USES.items():
        area = sum(each[use] * (each["end"] - each["begin"]) for each in matrix["utilization"])
        assert area == pytest.approx(sum(rank[key] for rank in waits["ranks"]), rel=0.01, abs=1e-6)


def test_exact_times(timed):
    matrix = clew_json("matrix", timed, "--slices", 6)
    assert pairs_of(matrix, "count", "bytes", "idle") == {(0, 1): (1, 1024, 3), (1, 0): (1, 5, 4)}
    assert [tuple(size.values()) for size in matrix["sizes"]] == [
        (4, 7, 1, 5, 2), (1024, 2047, 1, 1024, 2)]
    assert [tuple(each.values()) for each in matrix["utilization"]] == [
        pytest.approx(row) for row in [
            (0, 2, 1, 0, 1), (2, 4, 1, 1, 0), (4, 6, 1, 0, 1), (6, 8, 0.75, 0.75, 0.5),
            (8, 10, 1, 0, 1), (10, 12, 0, 1.5, 0)]]


@pytest.mark.parametrize("seconds, expected", [
    ("5..8", {(1, 0): (1, 1), (0, 1): (0, 1)}),
    ("..6", {(0, 1): (1, 0), (1, 0): (0, 4)}),
    ("6..", {(1, 0): (1, 0), (0, 1): (0, 3)}),
    ("20..30", {})])
def test_time_range(timed, seconds, expected):
    assert pairs_of(clew_json("matrix", timed, "--time", seconds), "count", "idle") == expected


def test_selected_node_with_merged_sends(tmp_path):
    ranks = [[send(1, 1, 'size="8"'), send(2, 1, 'size="8"'), recv(1, 2), recv(2, 2)],
             [recv(0, 1), send(0, 2, 'size="1"')], [recv(0, 1), send(0, 2, 'size="2"')]]
    script = """tag go = 1 multicast; tag back = 2;
        ch start = M_go @ R_go; pch out = start onsome PROCS;
        ch answer = W_back @ R_back; pch home = answer onsome PROCS;
        match run = out home;"""

    def select(place):
        matrix = clew_json("matrix", write_trace(tmp_path / "run.xml", ranks), "-e", script,
                           "-e", f"select {place};")
        return pairs_of(matrix, "count", "bytes")

    assert select("run.out[0]") == {(0, 1): (1, 8), (0, 2): (1, 8)}
    assert select("run.home[0]") == {(1, 0): (1, 1), (2, 0): (1, 2)}
    assert select("run.out[0].R_go[1]") == {(0, 2): (1, 8)}


def test_messages_with_one_end_and_huge_sizes(tmp_path):
    huge = f'size="{2 ** 63 - 1}"'
    ranks = [[send(1, 1, huge)] * 3 + [recv(1, 2, 'size="3"')], []]
    matrix = clew_json("matrix", write_trace(tmp_path / "run.xml", ranks))
    assert pairs_of(matrix, "count", "bytes") == {(0, 1): (3, 2 ** 64 - 1), (1, 0): (1, 3)}
    assert matrix["idle"] is None and matrix["utilization"] == []


def test_the_longest_possible_run(tmp_path):
    ranks = [[send(0, 0, 'time="-4000000000" duration="0"'),
              recv(0, 0, 'time="4000000000" duration="4000000000"')]]
    trace = write_trace(tmp_path / "run.xml", ranks)
    slices = clew_json("matrix", trace, "--slices", 3)["utilization"]
    assert [(each["end"], round(each["computing"])) for each in slices] == [
        (0, 1), (4e9, 1), (8e9, 0)]


def test_a_hundred_thousand_ranks(tmp_path):
    n = 100000
    trace = write_trace(tmp_path / "run.xml", ring(n, 1))
    assert pairs_of(clew_json("matrix", trace), "count") == {
        (rank, (rank + 1) % n): (1,) for rank in range(n)}
    assert len(clew("matrix", trace).stdout.splitlines()) < 40


def test_text(timed):
    text = clew("matrix", timed, "--measure", "bytes").stdout
    lines = [line.split() for line in text.splitlines()]
    assert lines[0][:4] == ["Whole", "run:", "2", "messages,"]
    assert ["0", ".", "1024"] in lines and ["1", "5", "."] in lines


@pytest.mark.parametrize("options, complaint", [
    (["--time", "2..1"], "no stretch of time"), (["--time", "nan..1"], "no stretch of time"),
    (["--time", "3"], "no stretch of time"), (["--measure", "weight"], "count, bytes and idle"),
    (["--slices", "0"], "--slices"), (["--time", "0..1"], "no times"),
    (["--measure", "idle"], "no times"), (["-e", "let n = 1;"], "selects no node"),
    (["-D", "n=1"], "give a MODEL")])
def test_bad_options(tmp_path, options, complaint):
    trace = write_trace(tmp_path / "run.xml", ring(2, 1))
    assert complaint in clew("matrix", trace, *options, status=2).stderr
