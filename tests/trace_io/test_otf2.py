"""OTF2 against libotf2's own checker, and other tools' traces where they are at hand."""

import shutil
import subprocess

import pytest
from support import CONFORMANCE, PUBLIC_TRACES, SOURCE, clew, clew_json, needs_public_traces

FIXTURE = SOURCE / "tests" / "trace_io" / "version-1-otf2"
RING = CONFORMANCE / "traces" / "ring.xml"
SOUND = sorted(set((CONFORMANCE / "traces").glob("*.xml"))
               - {CONFORMANCE / "traces" / name for name in ("cycle.xml", "no-such-rank.xml")})
COUNTS = "ranks", "messages", "unpaired_sends", "unpaired_receives", "complete"


def export(trace, folder):
    anchor = folder / "copy.otf2"
    clew("convert", trace, "-o", anchor)
    done = subprocess.run(["otf2-print", "-Werror", "--silent", anchor], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    return anchor


def counts(trace):
    info = clew_json("info", trace)
    return tuple(info[key] for key in COUNTS)


def receives(trace):
    return [(event["rank"], event["name"], event["comm"], event["size"], event["paired"],
             event["wildcard"], event.get("line"), event.get("function"), event.get("time"))
            for event in clew_json("events", trace)["events"] if event["kind"] == "R"]


@pytest.mark.parametrize("trace", SOUND, ids=lambda path: path.stem)
def test_export(trace, tmp_path):
    anchor = export(trace, tmp_path)
    assert counts(anchor) == counts(trace)
    assert receives(anchor) == receives(trace)


def test_the_first_version_still_opens():
    info = clew_json("info", FIXTURE)
    assert (info["events"], info["calls"], info["complete"], info["notes"]) == (18, 22, True, [])
    assert info["command"].endswith("./scenario annotated")
    events = clew_json("events", FIXTURE, "--rank", 0)["events"]
    assert [(event["name"], event["line"]) for event in events[1:4]] == [
        ("U_start", 17), ("M_pivot", 19), ("W_early", 22)]
    assert events[5]["fields"]["digits"] == "12"


def test_a_later_version_is_refused_by_name(tmp_path):
    anchor = shutil.copytree(FIXTURE, tmp_path / "later") / "trace.otf2"
    anchor.write_bytes(anchor.read_bytes().replace(b"VERSION\x001", b"VERSION\x002"))
    assert "are of version 2" in clew("info", anchor, status=2).stderr


def test_places_need_no_posts(tmp_path):
    events = clew_json("events", export(CONFORMANCE / "traces" / "reordered.xml", tmp_path))
    assert [event["partners"][0]["index"] for event in events["events"][4:]] == [3, 2, 1, 0]


def test_logical_time_puts_receives_after_sends(tmp_path):
    text = subprocess.check_output(["otf2-print", export(RING, tmp_path)], text=True)
    in_flight = 0
    for record in (line.split()[0] for line in text.splitlines() if line.startswith("MPI_")):
        in_flight += {"MPI_SEND": 1, "MPI_RECV": -1}.get(record, 0)
        assert in_flight >= 0
    assert "MPI_RECV" in text


def test_any_part_names_the_archive(tmp_path):
    anchor = export(RING, tmp_path)
    assert counts(anchor) == counts(tmp_path) == counts(tmp_path / "copy")
    clew("convert", RING, "-o", tmp_path / "second.otf2")
    assert "several OTF2 archives" in clew("info", tmp_path, status=2).stderr


def test_export_replaces_only_an_archive(tmp_path):
    export(RING, tmp_path)
    export(CONFORMANCE / "traces" / "reordered.xml", tmp_path)
    assert sorted(path.name for path in tmp_path.rglob("*")) == [
        "0.def", "0.evt", "1.def", "1.evt", "copy", "copy.def", "copy.otf2"]
    for name in "copy/notes.txt", "app":
        (tmp_path / name).write_text("mine")
        anchor = tmp_path / (name.split("/")[0] + ".otf2")
        assert "choose another name" in clew("convert", RING, "-o", anchor, status=2).stderr
        assert (tmp_path / name).read_text() == "mine"


@pytest.mark.parametrize("size", [None, 0, 10, 40])
def test_damaged_events(tmp_path, size):
    anchor = export(RING, tmp_path)
    events = tmp_path / "copy" / "1.evt"
    events.unlink() if size is None else events.write_bytes(events.read_bytes()[:size])
    assert "events of rank 1 are missing, cut short" in clew("events", anchor).stderr
    assert not clew_json("info", anchor)["complete"]


@pytest.mark.parametrize("name, size", [("copy.def", 0), ("copy.def", 60), ("copy.otf2", 12)])
def test_damaged_definitions(tmp_path, name, size, monkeypatch):
    # libotf2 leaks an archive that it fails to open.
    monkeypatch.setenv("LSAN_OPTIONS", "detect_leaks=0")
    anchor = export(RING, tmp_path)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:size])
    error = clew("info", anchor, status=2).stderr
    assert error.startswith(f"{anchor}: cannot read") and error.count("\n") == 1


@needs_public_traces
@pytest.mark.parametrize("name, expected, function, lack", [
    ("pipit-ping-pong", (2, 16, 0, 0, True), "int main(int, char**)", None),
    ("tracer-stencil4d-32", (32, 512, 0, 0, True), "TRACER_WallTime_InLoop", "switched off"),
    # One broadcast and one scatter on the world, and on each of four pairs.
    ("sst-macro-test", (10, 1440 + 2 * (9 + 4), 0, 0, True), None, "MPI_Iallreduce"),
    ("eztrace-race", (4, 3, 0, 0, True), "Working", None),
    ("eztrace-halo", (4, 0, 1600, 0, True), "Working", "completions of 1600 "),
    ("eztrace-hung", (8, 0, 304, 0, False), "Working", "completions of 304 "),
])
def test_other_tools_traces(tmp_path, name, expected, function, lack):
    trace = PUBLIC_TRACES / name
    warnings = clew("events", trace).stderr
    events = {(event["rank"], event["index"]): event
              for event in clew_json("events", trace)["events"]}
    assert counts(trace) == counts(export(trace, tmp_path)) == expected
    assert lack in warnings if lack else not warnings
    assert events[0, 0].get("function") == function
    for event in events.values():
        for send in event["partners"] if event["kind"] == "R" else []:
            sent = events[send["rank"], send["index"]]["time"]
            assert round(event["time"] + event["duration"] - sent, 9) >= 0


def test_notes_keep_their_kinds(tmp_path):
    notes = [{"kind": kind, "text": f"It is {kind}."}
             for kind in ["remark", "lacks-records", "damaged", "lacks-order"]]
    elements = "".join('<note kind="{kind}" text="{text}"/>'.format(**note) for note in notes)
    source, anchor = tmp_path / "noted.xml", tmp_path / "noted.otf2"
    source.write_text(f'<trace version="1" ranks="1">{elements}<rank id="0"/></trace>')
    clew("convert", source, "-o", anchor)
    assert clew_json("info", anchor)["notes"][:4] == notes

    # Stored archives have the number 3 for a note on disorder, which is found anew.
    anchor.write_bytes(anchor.read_bytes().replace(b"NOTE_4_", b"NOTE_3_"))
    assert "lacks-order" not in clew("info", anchor, "--json").stdout
