"""What the language says to its users: errors, warnings and reports."""

import re

import pytest
from support import CONFORMANCE, SOURCE, clew, clew_json, write_trace

RING = CONFORMANCE / "traces" / "ring.xml"
WRONG_TAG = CONFORMANCE / "traces" / "ring-wrong-tag.xml"
MODEL = "pch step = W R C onall PROCS;\nmatch m = step*;\n"


def run(script, *options, trace=RING, status=0):
    return clew("match", trace, "-", *options, input=script, status=status)


def values(expression, nodes="m"):
    script = f"{MODEL}with m foreach {nodes} print {expression};"
    return clew_json("match", RING, "-e", script)["results"][-1]["values"]


@pytest.mark.parametrize("trace", [RING, SOURCE / "tests" / "record" / "version-1.trace"])
def test_swapped_operands_are_named(trace):
    model = SOURCE / "examples" / "ring" / "ring.clew"
    assert "give the trace first" in clew("match", model, trace, status=2).stderr


def test_error_has_place_line_caret_and_suggestion():
    assert run(MODEL + "match é = stpe*;", status=2).stderr.splitlines() == [
        '-:3:11: "stpe" is not defined as a phase (pch or ptch); did you mean "step"?',
        "    match é = stpe*;",
        "              ^~~~",
    ]


@pytest.mark.parametrize("statement, column, cause", [
    ("MATCH n = step;", 1, 'did you mean "match"'),
    ("pch p = W onal PROCS;", 16, '"onall" or "onsome"'),
    ("pch p = W onall procs;", 17, 'did you mean "PROCS"'),
    ("pch p = W @ onall PROCS;", 11, "what the receiver does"),
    ("pch p = W[file == “a”] onall PROCS;", 19, "plain double quotes"),
    ("match n = W;", 11, "an event is no phase"),
    ("match n = m;", 11, '"m" is a match'),
    ("break after step[1];", 13, "a place starts with the name of its match"),
    ("match n = step\nmatch o = step;", 15, 'expected ";"'),
    ("ch end = W;", 4, 'the reserved word "end"'),
    ("set s = {0..4 by 0};", 18, "at least 1"),
    ("let n = size;", 9, "needs a node"),
    ("let n = 99999999999999999999;", 9, "64 bits"),
    ("match n = step^(1.5);", 17, "one integer, but is 1.5"),
    ("/* never closed", 1, "never closed"),
    ("with m foreach W print szie;", 24, 'did you mean "size"'),
    ("with m foreach stp print 1;", 16, 'did you mean "step"'),
    ("with m foreach W print kind + 1;", 29, 'not on the string "W", at m.step[0].proc[0].W_7[0]'),
    ("with m foreach step print size(W) + size;", 35, "lists of 6 and 18 values"),
    ("with m foreach m print pow(2, 63);", 24, "64 bits"),
    ("with m foreach m print log2(0);", 24, "positive"),
    ("with m foreach m print pow(2);", 24, "takes 2 arguments"),
    ("with m foreach m print left(step);", 24, "nodes, not a value"),
    ("view m through partition defualt;", 26, 'did you mean "default"'),
    ("select m.step[4];", 10, "numbered from 0 to 3"),
    ("break after select;", 13, "no node has been selected"),
    ("let n = " + "(" * 5000, 1009, "nested more than 1000 deep"),
    ("let n = 1" + "+1" * 5000, 2010, "nested more than 1000 deep"),
], ids=lambda value: str(value)[:30])
def test_errors(statement, column, cause):
    first_line = run(MODEL + statement, status=2).stderr.splitlines()[0]
    assert first_line.startswith(f"-:3:{column}: ") and cause in first_line


def test_definitions_nest_to_a_limit():
    chains = "ch c = W;" + "ch c = c?;" * 400
    run(chains + "pch p = c onall PROCS; match m = p;")
    assert "nested more than" in run(chains + "ch c = c?;" * 200, status=2).stderr


@pytest.mark.parametrize("chain, warning", [
    ("W* W", "never gives back"),
    ("C_bcast", "M_bcast at its root"),
    ("C_alreduce", 'did you mean "allreduce"'),
    ("W[colour == 1]", '"colour" is not defined'),
    ("W[1 / (pid - pid)]", "division by zero"),
])
def test_warnings_come_once(chain, warning):
    done = run(f"pch p = {chain} onsome PROCS; match m = p; match n = p;", status=1)
    assert done.stderr.count("warning:") == 1 and warning in done.stderr


def test_flat_parallel_draws_a_warning():
    assert "|[ <a> <b> ]|" in run(MODEL + "ptch p = |[ step* step* ]|;").stderr


@pytest.mark.parametrize("expression, wanted", [
    ("7 mod -2", [-1]), ("-7.5 mod 2", [0.5]), ("7 / -2", [-4]), ("1 == 1.0", [1]),
    ('"1" == 1', [0]), ("1 < 2 < 2", [1]), ("not 1 == 2", [1]), ("pow(-2, 63)", [-2**63]),
    ("9007199254740993 > 9007199254740992.0", [1]), ("unique(kind)", ["W", "R", "C"]),
    ("sum(root)", [0]), ("max(root)", []), ("distinct(root)", [1]), ("line", []),
    ("ordinal(step)", [0, 1, 2, 3]), ("count(parent(proc))", [24]), ("unique(comm)", [0]),
])
def test_values(expression, wanted):
    assert values(expression) == [wanted]


def test_computed_attributes_hide_built_ins():
    script = MODEL + ("with m foreach step compute size = ordinal;"
                      "with m foreach step compute sum = size(right(step));"
                      "with m foreach m print sum(step); with m foreach m print max(size(W));")
    assert [r["values"] for r in clew_json("match", RING, "-e", script)["results"][1:]] == [
        [[1, 2, 3]], [[32]]]


def test_times(tmp_path):
    trace = write_trace(tmp_path / "late.xml", [
        '<send to="1" time="0.5" duration="0.001"/><coll op="barrier" time="1" duration="2.5"/>',
        '<recv from="0" time="0.1" duration="0.45"/><coll op="barrier" time="3" duration="0.5"/>'])
    script = "pch p = any* onall PROCS; match m = p;" + "".join(
        f"with m foreach m print {name};" for name in ("time", "duration", "idle"))
    assert [r["values"][0] for r in clew_json("match", trace, "-e", script)["results"][1:]] == [
        [0.5, 1, 0.1, 3], [0.001, 2.5, 0.45, 0.5], [0, 2, 0.4, 0]]


def test_options():
    script = "let n = 4; pch step = W R C onall PROCS; match m = step^n;"
    run(script, "--strict")
    assert "unmatched: 36" in run(script, "-D", "n=2").stdout
    run(script, "-D", "n=2", "--strict", status=1)
    run(script, "-D", "n=5", status=1)
    assert 'no "let"' in run(script, "-D", "nn=2", status=2).stderr
    assert "NAME=VALUE" in run(script, "-D", "n", status=2).stderr
    assert "Selected m.step[3]." in run(script, "-e", "let k = 1", "-e", "select m.step[-1]").stdout
    assert "give a MODEL" in clew("match", RING, status=2).stderr
    assert "-no.clew: cannot read" in clew("match", RING, "--", "-no.clew", status=2).stderr


@pytest.mark.parametrize("encode", [
    lambda text: text.encode("utf-8-sig"), lambda text: text.encode("latin-1"),
    lambda text: "# joined by cat\n".encode() + text.encode("utf-8-sig"),
    lambda text: text.replace("\n", "\r\n").encode(),
    lambda text: text.replace("\n", "\r").encode(),
    lambda text: text.rstrip(";\n").encode(),
])
def test_models_as_people_save_them(tmp_path, encode):
    model = tmp_path / "modèle à moi.clew"
    model.write_bytes(encode("# Été\n" + MODEL))
    assert clew_json("match", RING, model)["results"][0]["instances"] == 4


@pytest.mark.parametrize("text, encoding, start", [
    (MODEL, "utf-16", ": this is UTF-16"), (MODEL, "utf-16-be", ": this is UTF-16"),
    ('# été\nprint "café";', "latin-1", ":2:11: this character is not in UTF-8"),
    ("let café = 1;", "latin-1", ":1:8: this character is not in UTF-8"),
])
def test_models_that_are_not_in_utf_8(tmp_path, text, encoding, start):
    model = tmp_path / "m.clew"
    model.write_text(text, encoding=encoding)
    error = clew("match", RING, model, status=2).stderr
    assert error.startswith(f"{model}{start}") and "as UTF-8" in error


def test_a_string_may_hold_the_replacement_character():
    assert "Match" in run('let name = "caf\ufffd";' + MODEL).stdout


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_errors_with_any_line_ends(tmp_path, newline):
    model = tmp_path / "m.clew"
    model.write_text("# one\n\nlet n = $;\n", encoding="utf-8-sig", newline=newline)
    first, *excerpt = clew("match", RING, model, status=2).stderr.splitlines()
    assert first.startswith(f"{model}:3:9: ")
    assert excerpt == ["    let n = $;", "            ^"]


def test_wrong_model_files(tmp_path):
    (tmp_path / "binary").write_bytes(bytes(range(256)))
    for name, cause in [("missing", "No such file"), (".", "directory"), ("binary", "not text")]:
        message = clew("match", RING, tmp_path / name, status=2).stderr
        assert message.startswith(f"{tmp_path / name}: ") and cause in message
    assert run("\n", status=2).stderr == "-: the model is empty\n"
    assert "nothing was checked" in run("let n = 1;").stderr


def test_failed_search_groups_like_ranks():
    report = run("pch step = W_7 (R_7 | U) C onall PROCS; match m = step* end;", trace=WRONG_TAG,
                 status=1).stdout.splitlines()
    assert report[0] == "Match failed: Search failure."
    assert "    rank 5: expected R_7 or U, but found R_8 from rank 4 (event 7)" in report
    assert "    rank 0,1,2,3,5: expected the end, but found W_7" in report


def test_broken_relation_of_a_partial_tree_comes_first():
    report = run("pch round = W @ R onall {1, 2}; match m = < round^3 >;", status=1,
                 trace=CONFORMANCE / "traces" / "stolen.xml").stdout
    assert report.startswith("Precedes failed") and "they overlap" in report
    assert "Match failed: Search failure." in report


def test_failed_assertion_gives_places_to_paste():
    script = MODEL + "with m foreach W assert tag == 7;"
    report = run(script, trace=WRONG_TAG, status=1).stdout
    (place,) = re.findall(r"^  (\S+): tag = 8$", report, re.MULTILINE)
    stop = run(f"{script} select {place}; break before select;", trace=WRONG_TAG, status=1).stdout
    assert "Process 4 stopped before sending message to process 5." in stop


def test_report_on_many_ranks_fits_a_screen(tmp_path):
    n = 10000
    trace = write_trace(tmp_path / "wide.xml", [
        f'<send to="{(r + 1) % n}" tag="{r % 2}" file="a.c" line="{3 + (r == 4321)}"/>'
        f'<recv from="{(r - 1) % n}" tag="{(r - 1) % 2}"/>' for r in range(n)])
    report = run("pch p = W_0 R onall PROCS; match m = p;", trace=trace, status=1).stdout
    assert "rank 4321: expected W_0, but found W_1 to rank 4322 at a.c:4" in report
    assert "rank 1..4319 by 2,4323..9999 by 2: expected W_0, but found W_1 at a.c:3" in report
    for statement in ("with m foreach W print dest", "with m foreach proc assert pid == 0",
                      "with m foreach m print pid", "break before m"):
        report += run(f"pch p = W R onall PROCS; match m = p; {statement};", trace=trace,
                      status=None).stdout
        assert len(report.splitlines()) < 45 and max(map(len, report.splitlines())) < 120
        report = ""


def test_long_token_ring(tmp_path):
    """Quadratic work here would be 10^10 steps, far past the time limit."""
    n = 100000
    trace = write_trace(tmp_path / "token.xml", [
        (f'<recv from="{r - 1}"/>' if r else "") + (f'<send to="{r + 1}"/>' if r < n - 1 else "")
        for r in range(n)])
    script = ("pch hop = W @ R onsome PROCS; pch never = U onsome PROCS;"
              "match m = < (hop never | hop (end)?)* > end;"
              "with m foreach hop assert precedes(hop, right(hop)); break after m.hop[-1];")
    match, assertion, stop = clew_json("match", trace, "-e", script, timeout=60)["results"]
    assert match["instances"] == n - 1 and assertion["holds"] and sum(stop["done"]) == 2 * n - 2
    children = match["tree"]["children"]
    assert len(children) < 100 and sum(child.get("hidden", 1) for child in children) == n - 1
    assert children[0] == {"name": "hop", "ordinal": 0, "label": [1, 1]}


def test_compressed_view_labels_only_instances():
    script = MODEL + "view m through partition default;"
    instance = clew_json("match", RING, "-e", script)["results"][1]["tree"]["children"][0]
    (group,) = instance.pop("inside")
    assert instance == {"name": "step", "ordinal": 0, "label": [6, 1]}
    assert (group["name"], group["value"]) == ("default", [0])
    assert not any("label" in node for node in [group, *group["children"]])
