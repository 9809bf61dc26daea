"""The XML reader, and what every reader says of files that are no traces."""

import json
import os
import random
import re
from collections import defaultdict

import pytest
from support import SOURCE, clew, clew_json, count_seeds

CLEAN = """<?xml version="1.0" encoding="UTF-8"?>
<trace version="1" ranks="2">
  <!-- café -->
  <rank id="0"><send to="1" function="résumé &amp; more"/></rank>
  <rank id="1"><recv from="0"/></rank>
</trace>
"""


@pytest.fixture
def save(tmp_path):
    def save(content, name="a trace é.xml"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path
    return save


def in_rank(text, declarations=""):
    return f'<trace version="1" ranks="2">{declarations}\n<rank id="0">\n{text}\n</rank></trace>'


def test_the_first_version_still_opens():
    fixture = SOURCE / "tests" / "trace_io" / "version-1.xml"
    info = clew_json("info", fixture)
    assert (info["events"], info["calls"], info["complete"], info["notes"]) == (18, 22, True, [])
    events = clew_json("events", fixture, "--rank", 0)["events"]
    assert [(event["name"], event["line"]) for event in events] == [
        ("C_comm_dup", 15), ("U_start", 17), ("M_pivot", 19), ("W_early", 22), ("R_early", 22),
        ("U_merge", 23)]
    assert (events[2]["time"], events[5]["fields"]["digits"]) == (0.594505287, "12")


def test_defaults(save):
    path = save('<trace version="1" ranks="3"><rank id="2"><send to="0"/></rank></trace>')
    assert clew_json("events", path)["events"] == [{
        "rank": 2, "index": 0, "name": "W_0", "kind": "W", "tag": 0, "comm": 0, "size": 0,
        "dest": [0], "paired": False, "partners": [], "thread": 0}]
    assert clew_json("info", path)["complete"]


def test_attributes(save):
    path = save(in_rank("""
        <recv from="1" tag="x" comm="4" wildcard="yes" time="0.25" duration="1e-3" size="64"
              thread="2" file="a.c" line="41" function="f"/>
        <multicast to="1 0" tag="bcast"/><coll op="reduce" root="1" comm="4"/>
        <user name="u"><field name="i" value="-2"/><field name="r" value="2.0"/>
          <field name="s" value="0x2"/></user>""", '<comm id="4" members="1 0"/>'))
    receive, multicast, collective, user = clew_json("events", path)["events"]
    assert receive.items() >= {
        "name": "R_x", "tag": "x", "source": 1, "comm": 4, "wildcard": True, "time": 0.25,
        "duration": 0.001, "size": 64, "thread": 2, "file": "a.c", "line": 41,
        "function": "f"}.items()
    assert (multicast["name"], multicast["dest"]) == ("M_bcast", [0, 1])
    assert (collective["name"], collective["root"]) == ("C_reduce", 1)
    assert repr(user["fields"]) == "{'i': -2, 'r': 2.0, 's': '0x2'}"


def random_trace(rand):
    """Returns the text, and the send that each receive meets, both as (rank, index)."""
    ranks = rand.randint(1, 5)
    spellings = {0: ["", 'tag="0"'], 3: ['tag="3"', 'tag="halo"'], 8: ['tag="8"'],
                 "x": ['tag="x"']}
    sends, receives = defaultdict(list), defaultdict(list)
    lines = defaultdict(list)

    def add(table, rank, text, tag, comm, ends):
        for sender, receiver in ends:
            table[sender, receiver, tag, comm].append((rank, len(lines[rank])))
        lines[rank].append(f'<{text} {rand.choice(spellings[tag])} comm="{comm}"')

    # All sends come before all receives, so there is no cycle.
    for table in sends, receives:
        for _ in range(rand.randint(0, 80)):
            rank, peer = rand.randrange(ranks), rand.randrange(ranks)
            tag, comm = rand.choice(list(spellings)), rand.choice([0, 0, 6])
            peers = rand.sample(range(ranks), rand.randint(1, ranks))
            if table is receives:
                add(table, rank, f'recv from="{peer}"', tag, comm, [(peer, rank)])
            elif rand.random() < 0.7:
                add(table, rank, f'send to="{peer}"', tag, comm, [(rank, peer)])
            else:
                add(table, rank, f'multicast to="{" ".join(map(str, peers))}"', tag, comm,
                    [(rank, each) for each in peers])

    pairs = {}
    for channel, events in receives.items():
        places = range(len(events))
        if rand.random() < 0.5:
            places = rand.sample(range(len(events) + 1), len(events))
            for (rank, index), place in zip(events, places):
                lines[rank][index] += f' seq="{place}"'
        pairs.update((event, sends[channel][place]) for event, place in zip(events, places)
                     if place < len(sends[channel]))

    parts = [f'<rank id="{rank}">{"/>".join(own)}/></rank>' for rank, own in lines.items()]
    parts += ['<tag id="8" name="halo"/>', '<tag id="3" name="halo"/>',
              f'<comm id="6" members="{" ".join(map(str, reversed(range(ranks))))}"/>']
    rand.shuffle(parts)
    return f'<trace version="1" ranks="{ranks}">{"".join(parts)}</trace>', pairs


def test_random_traces_pair_by_the_rule(save, tmp_path):
    for seed in range(count_seeds(60)):
        text, pairs = random_trace(random.Random(seed))
        path = save(text)
        clew("convert", path, "-o", tmp_path / "copy.xml")
        for each in path, tmp_path / "copy.xml":
            assert pairs == {(event["rank"], event["index"]): (send["rank"], send["index"])
                             for event in clew_json("events", each)["events"]
                             if event["kind"] == "R" for send in event["partners"]}, seed


def test_the_greatest_times(save):
    path = save(in_rank('<send to="1" time="-4e9" duration="4e9"/>'))
    (event,) = clew_json("events", path)["events"]
    assert (event["time"], event["duration"]) == (-4e9, 4e9)


def test_late_declarations(save):
    path = save("""<trace version="1" ranks="2">
        <rank id="0"><coll op="scan" comm="5" site="1"/><send to="1" tag="t"/><send to="0" tag="t"/>
        </rank><comm id="5" members="0"/><site id="1" line="9"/>
        <tag id="4" name="t" multicast="yes"/></trace>""")
    collective, multicast = clew_json("events", path)["events"]
    assert (collective["comm"], collective["line"]) == (5, 9)
    assert (multicast["name"], multicast["tag"]) == ("M_t", 4)


@pytest.mark.parametrize("content", [
    b"\xef\xbb\xbf" + CLEAN.encode(),
    CLEAN.replace("\n", "\r\n"),
    CLEAN.strip(),
    CLEAN.split("\n", 1)[1],
    CLEAN.encode("utf-16"),
    CLEAN.encode("utf-16-be"),
    CLEAN.replace("UTF-8", "UTF-16").encode("utf-16"),
    CLEAN.replace("UTF-8", "ISO-8859-15").encode("iso-8859-15"),
    CLEAN.replace("UTF-8", "windows-1252").encode("cp1252"),
    CLEAN.replace("café", "x" * (65536 - CLEAN.encode().index("é".encode(), 90) + 4)),
    CLEAN.replace("<trace ", '<!DOCTYPE trace SYSTEM "absent.dtd">\n<trace '),
    CLEAN.replace("UTF-8", "ISO-8859-1").encode("utf-8-sig"),
    CLEAN.replace("UTF-8", "ISO-8859-1").encode("utf-16"),
], ids=range(13))
def test_files_as_people_save_them(save, content):
    events = clew_json("events", save(content), env={**os.environ, "LC_ALL": "C"})["events"]
    assert [event.get("function") for event in events] == ["résumé & more", None]


@pytest.mark.parametrize("declared, saved, cause", [
    ("UTF-8", "latin-1", "not proper UTF-8"),
    ("EUC-JP", "latin-1", "declare it as UTF-8"), ("UTF-16", "utf-8", "declare it as UTF-8"),
    ("no-such", "utf-8", "declare it as UTF-8"),
])
def test_files_that_are_not_as_they_declare(save, declared, saved, cause):
    path = save(CLEAN.replace("UTF-8", declared).encode(saved))
    error = clew("info", path, status=2).stderr
    assert error.startswith(f"{path}:") and cause in error and error.count("\n") == 1


@pytest.mark.parametrize("text, place, cause", [
    (in_rank('<send to="2"/>'), "3:11", 'no rank "2": the trace has ranks 0 to 1'),
    (in_rank('<recv from="-1"/>'), "3:13", 'no rank "-1"'),
    (in_rank('<multicast to="0,1"/>'), "3:16", 'no rank "0,1"'),
    (in_rank('<multicast to="1 1"/>'), "3:16", "rank 1 is listed twice"),
    (in_rank('  <send\n tag="1"/>'), "3:3", '<send> lacks its attribute "to"'),
    (in_rank('<send to="1"\n  size="big"\n/>'), "4:9", 'size="big" is not a whole number'),
    (in_rank('<send to="1" tag="-3"/>'), "3:19", "from 0 to 2147483647"),
    (in_rank('<send to="1" time="1,5"/>'), "3:20", "not a number of seconds"),
    (in_rank('<send to="1" duration="-1"/>'), "3:24", "cannot be negative"),
    (in_rank('<recv from="1" wildcard="ja"/>'), "3:26", "is none of: no, yes"),
    (in_rank('<recv from="1" seq="0"/>\n<recv from="1" seq="0"/>'), "4:1", 'the same "seq"'),
    (in_rank('<recv from="1" seq="0"/>\n<recv from="1"/>'), "4:1", "all or none"),
    (in_rank('<user name="u"/>\n<recv from="0"/><send to="0"/>'), "4:1", "cycle"),
    (in_rank('<coll op="barrier" comm="3"/>'), "3:26", "no <comm> gives the members"),
    (in_rank('<coll op="scan" comm="3"/>', '<comm id="3" members="1"/>'), "3:23", "no member"),
    (in_rank("", '\n<comm id="0" members="1 0"/>'), "2:23", "communicator 0 is the world"),
    (in_rank("", '\n<comm id="1" members="0"/>' * 2), "3:11", "declared twice"),
    (in_rank('<send to="1" in="4"/>'), "3:18", "no call 4"),
    (in_rank('<send to="1" other="4"/>'), "3:21", "no call 4"),
    (in_rank('<call id="0"/><call id="0"/>'), "3:25", "two calls 0"),
    (in_rank('<call id="1"/><call id="1"/>'), "3:25", "two calls 1"),
    (in_rank('<call/><call id="1"/><send to="1" in="0"/>'), "3:39", "no call 0"),
    (in_rank('<send to="1" site="4"/>'), "3:20", "site 4 has not been declared"),
    (in_rank('<field name="a" value="1"/>'), "3:1", "<field> belongs directly inside <user>"),
    (in_rank('</rank><rank id="0">'), "3:18", "second <rank>"),
    (in_rank('<send to="1">'), "4:8", "not well-formed XML"),
    ('<trace version="1" ranks="2">\n<rank id="0">\n', "3:1", "not well-formed XML"),
    ('<trace version="2" ranks="2"/>', "1:17", "version 2"),
    ('<trace version="1" ranks="0"/>', "1:27", "from 1 to 4194304"),
    ('<trace version="1" ranks="99999999999"/>', "1:27", "from 1 to 4194304"),
    ('<trace version="1"/>', "1:1", '"ranks"'),
    ("<html/>", "1:1", "not a trace"),
])
def test_errors(save, text, place, cause):
    path = save(text)
    error = clew("info", path, status=2).stderr
    assert error.startswith(f"{path}:{place}: ") and cause in error and error.count("\n") == 1


@pytest.mark.parametrize("last, status, words", [
    ('<recv from="0"/>', 0, ""),
    ('<recv from="0" tga="1"/>', 0, "first on line 12006"),
    ('<recv from="3"/>', 2, ':12006:13: there is no rank "3"'),
    ('<recv from="2"/><send to="2"/>', 2, ":12006:1: "),
])
def test_a_file_of_several_pieces(save, last, status, words):
    sends = f'<send to="2" function="{"é" * 100}"/>\n' * 6000
    path = save(f'<trace ranks="3"><rank id="0">\n{sends}</rank>\n<rank id="1">\n{sends}</rank>\n'
                f'<rank id="2">\n{last}</rank></trace>')
    done = clew("info", "--json", path, status=status)
    assert words in done.stdout + done.stderr
    assert status != 0 or json.loads(done.stdout)["events"] == 12001


def test_an_error_of_no_one_event_names_no_line(save):
    path = save(in_rank('<user name="innocent"/><coll op="barrier" seq="999"/>'))
    assert clew("info", path, status=2).stderr.startswith(f"{path}: a collective's")


def test_what_is_no_number_equals_none(save):
    path = save(in_rank('<user name="u"><field name="x" type="real" value="nan"/></user>'))
    (event,) = clew_json("events", path)["events"]
    assert event["fields"] == {"x": "nan"}


def test_entities_are_refused(save):
    secret = save("hidden", "secret.txt")
    path = save(f'<!DOCTYPE trace [<!ENTITY e SYSTEM "{secret}">]>\n' + in_rank("&e;"))
    assert re.match(r".*xml:1:\d+: a trace may not declare entities",
                    clew("events", path, status=2).stderr)


def test_unknown_names_draw_warnings(save):
    done = clew("events", save(in_rank('<sned><send to="0"/></sned>\n<send to="1" tga="3"/>')))
    assert done.stdout.count("W_0") == 1
    assert "<sned>, first on line 3" in done.stderr
    assert '"tga" of <send>, first on line 4' in done.stderr


def test_what_is_no_trace(save, tmp_path):
    (tmp_path / "hollow").mkdir()
    os.mkfifo(tmp_path / "pipe")
    for path, cause in [(tmp_path / "absent", "No such file"), (save("", "empty"), "is empty"),
                        (tmp_path / "hollow", "is empty"), (tmp_path / "pipe", "not a pipe"),
                        (save("match a = b;", "model"), "not a trace"), (tmp_path, "not a trace"),
                        (save(b"\x7fELF\2\1\1\0", "program"), "not a trace")]:
        error = clew("info", path, status=2).stderr
        assert error.startswith(f"{path}: ") and cause in error


def test_a_send_to_no_rank_beside_a_wildcard_that_never_completed(tmp_path):
    (tmp_path / "run.xml").write_text("""<trace version="1" ranks="1"><rank id="0">
      <aside kind="null-peer" of="send"/><aside kind="unfinished" of="recv" any-source="yes"/>
      </rank></trace>""")
    assert clew_json("info", tmp_path / "run.xml")["unpaired_sends"] == 0
