"""Runs random-program, and compares a trace with what its ranks really received."""

from collections import defaultdict

from support import BUILD, clew_json

PROGRAM = BUILD / "tests" / "acceptance" / "random-program"


def command(seed, rounds, folder):
    """The program's command line. Each rank writes what it receives into `folder`."""
    return [PROGRAM, seed, rounds, folder]


def true_receives(folder):
    """For each rank's receives: (sender, which of its sends, tag or -1, bytes, wildcard)."""
    return {int(path.name): [tuple(map(int, line.split())) for line in text.splitlines()]
            for path in folder.iterdir() if (text := path.read_text())}


def traced_receives(events):
    """The same from a trace's events."""
    ordinals, n_sends, receives = {}, defaultdict(int), defaultdict(list)
    for event in events:
        if event["kind"] in "WM":
            ordinals[event["rank"], event["index"]] = n_sends[event["rank"]]
            n_sends[event["rank"]] += 1
    for event in events:
        if event["kind"] == "R":
            (send,) = event["partners"]
            receives[event["rank"]].append((
                send["rank"], ordinals[send["rank"], send["index"]],
                -1 if event["tag"] == "bcast" else event["tag"], event["size"], event["wildcard"]))
    return receives


def check_pairing(trace, folder):
    """Returns the trace's events, all of which must be paired as the payloads in `folder` say."""
    events = clew_json("events", trace)["events"]
    truth, found = true_receives(folder), traced_receives(events)
    assert truth and found.keys() == truth.keys()
    for rank, receives in truth.items():
        assert found[rank] == receives, f"rank {rank}"
    assert all(event.get("paired", True) for event in events)
    return events
