"""The limits of docs/limits.md: what is within them works, and what is past them is refused."""

import resource

import pytest
from support import CONFORMANCE, SANITIZED, clew

RING = CONFORMANCE / "traces" / "ring.xml"
STEP = "pch step = W R C onall PROCS;"
MOST_RANKS = 4194304


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    if not SANITIZED:  # AddressSanitizer reserves terabytes.
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))


def match(model, status):
    return clew("match", RING, "-", input=STEP + model, status=status, preexec_fn=cap)


def numbered(pattern, count):
    return " ".join(map(pattern.replace("%s", "'x'").format, range(count)))


def trace_of(folder, body, ranks=1):
    path = folder / "trace.xml"
    path.write_text(f'<trace version="1" ranks="{ranks}"><rank id="0">{body}</rank></trace>')
    return path


@pytest.mark.parametrize("model, cause", [
    (lambda: "match m = " + "<" * 100_000, "nested more than 1000 deep"),
    (lambda: "let " + "x" * 1025 + " = 1;", "at most 1024 bytes"),
    (lambda: "match m = step^9223372036854775808;", "64 bits"),
    (lambda: "ch c = U?;" + "ch c = c c;" * 60, "more than 10000000 parts"),
    (lambda: "ptch p = step;" + "ptch p = p | p;" * 60, "more than 10000000 parts"),
    (lambda: "tag t = {0..4194304};", "at most 4194304 tags"),
    (lambda: "tag t = 0; tag u = {1..4194304};", "at most 4194304 tags"),
    (lambda: ";" * 3_000_000, "at most 2000000 words"),
    (lambda: " " * (64 << 20), "under 64 MiB"),
])
def test_models_past_a_limit(model, cause):
    error = match(model(), 2).stderr
    assert cause in error and len(error) < 500


@pytest.mark.parametrize("model, status", [
    ("match m = step^9223372036854775807;", 1),
    ("match m = (step?)^9223372036854775807;", 0),
    ("pch p = (W?)^9223372036854775807 R onall PROCS; match m = p;", 0),
    ("set all = {0..9223372036854775807}; pch p = W onall all; match m = p;", 0),
    ("match m = " + "(" * 990 + "step" + ")" * 990, 0),
    ("match " + "x" * 1024 + " = step;", 0),
], ids=range(6))
def test_models_at_a_limit(model, status):
    assert match(model, status).stdout.startswith("Match")


@pytest.mark.parametrize("body, ranks, cause", [
    (lambda: "", MOST_RANKS + 1, f"from 1 to {MOST_RANKS}"),
    (lambda: "<a>" * 1_000_000, 1, "nested more than 256 deep"),
    (lambda: '<user name="' + "x" * 11_000_000 + '"/>', 1, "too long"),
    (lambda: '<call name="MPI_Test" repeats="9223372036854775808"/>', 1, "repeats"),
    (lambda: numbered("<a{}/>", 70_000), 1, "at most 65536 different names"),
    (lambda: f"<a {numbered('a{}=%s', 257)}/>", 1, "at most 256 attributes"),
    (lambda: f"<a {numbered('a{}=%s', 900_000)}/>", 1, "at most 256 attributes"),
    (lambda: f"<a {numbered('xmlns:a{}=%s', 500_000)}/>", 1, "as many namespaces"),
    (lambda: f"<a {numbered('xmlns:a{}=%s', 200)}>" * 2, 1, "as many namespaces"),
])
def test_traces_past_a_limit(tmp_path, body, ranks, cause):
    error = clew("info", trace_of(tmp_path, body(), ranks), status=2, preexec_fn=cap).stderr
    assert cause in error and len(error) < 500


@pytest.mark.parametrize("declaration, cause", [
    (lambda: numbered("a{} CDATA %s", 65), "at most 64 defaults"),
    (lambda: f"a CDATA '{'x' * 65}'", "at most 64 bytes"),
    (lambda: f"a ({numbered('a{} |', 500_000)} b) #IMPLIED", "under 64 KiB"),
])
def test_dtds_past_a_limit(tmp_path, declaration, cause):
    path = tmp_path / "trace.xml"
    path.write_text(f'<!DOCTYPE trace [<!ATTLIST a {declaration()}>]><trace ranks="1"/>')
    assert cause in clew("info", path, status=2, preexec_fn=cap).stderr


def test_the_most_attributes(tmp_path):
    trace = trace_of(tmp_path, f"<user {numbered('a{}=%s', 255)} name='last'/>")
    assert "U_last" in clew("events", trace).stdout


def test_equals_signs_in_a_comment_are_no_attributes(tmp_path):
    trace = trace_of(tmp_path, "<!--" + '<send to="0"/>' * 100_000 + '--><user name="last"/>')
    assert "U_last" in clew("events", trace).stdout


def test_the_most_ranks(tmp_path):
    trace = trace_of(tmp_path, f'<send to="{MOST_RANKS - 1}"/>', MOST_RANKS)
    assert f"{MOST_RANKS - 1}" in clew("events", trace, preexec_fn=cap).stdout


def test_a_very_long_name_is_drawn(tmp_path):
    trace = trace_of(tmp_path, '<user name="' + "x" * 2_000_000 + '"/>')
    clew("render", trace, "-o", tmp_path / "tree.png", "-e",
         "pch p = any onall PROCS; match m = p; break after m;", preexec_fn=cap)
    assert (tmp_path / "tree.png").stat().st_size < 1_000_000
