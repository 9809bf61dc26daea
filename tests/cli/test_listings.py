"""clew info, clew events and clew convert."""

import json
from textwrap import dedent

import pytest
from support import clew, clew_json

HUNG = r"""<trace version="1" ranks="4" command="mpirun ./ring">
  <tag id="7" name="halo"/>
  <comm id="2" members="3 0" name="ends"/>
  <rank id="0" host="n1" finalized="no">
    <send to="1" tag="7" size="8" call="MPI_Send" time="1" duration="0.5" file="/s/ring.c" line="8"
          function="step"/>
    <send to="3" tag="8" size="64" comm="2" call="MPI_Ssend" open="yes" time="2" file="/s/ring.c"
          line="9" function="step"/>
  </rank>
  <rank id="1" host="n1" finalized="no">
    <recv from="0" tag="7" size="8" wildcard="yes" call="MPI_Recv"/>
    <aside kind="unfinished" of="coll" op="barrier" call="MPI_Barrier" open="yes"/>
  </rank>
  <rank id="2" host="n2" finalized="no">
    <user name="日本"><field name="text" value="\033[2J&#10;" escaped="value"/></user>
    <aside kind="unfinished" of="coll" op="barrier" call="MPI_Barrier" open="yes"/>
  </rank>
  <rank id="3" host="n2" finalized="no">
    <aside kind="unfinished" of="recv" any-source="yes" tag="7" call="MPI_Irecv" other="none"/>
    <call name="MPI_Test" failed-poll="yes" repeats="1000"/>
  </rank>
  <note kind="damaged" text="Something was lost."/>
  <note text="A remark."/>
</trace>"""

ENDING = """
Where the trace ends:
ranks  state    call         waits for             source    function
0      inside   MPI_Ssend    W_8 to 3 on comm 2    ring.c:9  step
1,2    inside   MPI_Barrier  C_barrier
3      polling  MPI_Test     R_halo from any rank
"""


@pytest.fixture
def hung(tmp_path):
    (tmp_path / "hung.xml").write_text(HUNG)
    return tmp_path / "hung.xml"


def test_info(hung):
    done = clew("info", hung)
    assert done.stderr == ""
    assert done.stdout == dedent("""\
        format                XML
        command               mpirun ./ring
        ranks                 4
        hosts                 n1, n2
        duration              1.000000 s
        calls                 1007
        events                4 (2 W, 1 R, 1 U)
        with source lines     2
        communicators         2
        messages              1
        unpaired sends        1
        unpaired receives     0
        complete              no: ranks 0,1,2,3 did not reach MPI_Finalize
        """) + ENDING + "\nNote: Something was lost.\nNote: A remark.\n"


def test_info_as_json(hung):
    done = clew("info", hung, "--json")
    info = json.loads(done.stdout)
    assert done.stderr == f"{hung}: warning: Something was lost.\n"
    assert info.items() >= {"ranks": 4, "events": 4, "calls": 1007, "messages": 1,
                            "unpaired_sends": 1, "unpaired_receives": 0, "complete": False}.items()
    assert info["last_calls"][3] == {
        "rank": 3, "thread": 0, "state": "polling", "call": "MPI_Test",
        "waits_for": [{"kind": "R", "tag": 7, "comm": 0, "size": 0, "wildcard": True}]}


def test_a_received_send_is_not_waited_for(tmp_path):
    (tmp_path / "t.xml").write_text("""<trace version="1" ranks="2">
      <rank id="0" finalized="no"><send to="1" other="1"/><send to="1" tag="5" other="1"/>
        <call id="1" name="MPI_Waitall" open="yes"/></rank>
      <rank id="1"><recv from="0"/></rank></trace>""")
    (last,) = clew_json("info", tmp_path / "t.xml")["last_calls"]
    assert [each["tag"] for each in last["waits_for"]] == [5]


def test_receives_are_listed_before_sends(tmp_path):
    (tmp_path / "t.xml").write_text("""<trace version="1" ranks="2">
      <rank id="0" finalized="no"><send to="1" tag="5" other="1"/>
        <aside kind="unfinished" of="recv" from="1" tag="6" call="MPI_Irecv" other="1"/>
        <call id="1" name="MPI_Waitall" open="yes"/></rank></trace>""")
    (last,) = clew_json("info", tmp_path / "t.xml")["last_calls"]
    assert [each["tag"] for each in last["waits_for"]] == [6, 5]


def test_events_are_aligned_and_safe(hung):
    assert clew("events", hung, "--rank", "1,2").stdout.startswith(dedent("""\
        rank  index  event   details            partner  size  call
           1      0  R_halo  from 0 (wildcard)  0:0         8  MPI_Recv
           2      0  U_日本  text="\ufffd[2J "
        """))
    assert clew("events", hung).stdout.endswith(ENDING)
    done = clew("events", hung, "--json")
    assert "\033" not in done.stdout
    assert json.loads(done.stdout)["events"][3]["fields"] == {"text": "\033[2J\n"}


@pytest.mark.parametrize("options, expected", [
    (["--range", "1"], [(0, 1)]),
    (["--range", "1.."], [(0, 1)]),
    (["--range", "..0", "--rank", "0,2..3"], [(0, 0), (2, 0)]),
    (["--range", "0..99999999999", "--rank", "0"], [(0, 0), (0, 1)]),
    (["--range", "5..6"], []),
])
def test_choosing_events(hung, options, expected):
    events = clew_json("events", hung, *options)["events"]
    assert [(event["rank"], event["index"]) for event in events] == expected


@pytest.mark.parametrize("option, value", [("--range", "2..1"), ("--range", "1-2"),
                                           ("--range", ""), ("--rank", "4"), ("--rank", "x")])
def test_bad_choices(hung, option, value):
    assert f"clew: {option}: " in clew("events", hung, option, value, status=2).stderr


def test_summary(hung):
    assert clew("events", hung, "--summary", "--rank", "0,1").stdout.startswith(dedent("""\
        Events by tag:
        count  event   tag  size  wildcards  unpaired  ranks
            1  W_halo    7     8                       0
            1  W_8       8    64                    1  0
            1  R_halo    7     8          1            1

        Events by communicator:
        count  comm  name  members
            2     0        0,1,2,3
            1     2  ends  0,3

        Events by call site:
        count  event   call       ranks  source    function
            1  W_halo  MPI_Send   0      ring.c:8  step
            1  W_8     MPI_Ssend  0      ring.c:9  step
            1  R_halo  MPI_Recv   1
        """))
    summary = clew_json("events", hung, "--summary")
    assert summary["comms"][1] == {"comm": 2, "name": "ends", "members": [3, 0], "count": 1,
                                   "ranks": [0]}
    assert summary["tags"][3]["fields"] == ["text"]
    assert summary["sites"][0]["file"] == "/s/ring.c"


def test_convert(hung, tmp_path):
    before = clew("info", hung).stdout
    clew("convert", hung, "-o", hung)
    assert clew("info", hung).stdout == before
    assert "-o FILE" in clew("convert", hung, status=2).stderr
    assert ".xml or .otf2" in clew("convert", hung, "-o", tmp_path / "a.json", status=2).stderr
    nowhere = tmp_path / "absent" / "a.xml"
    assert f"{nowhere}: cannot write" in clew("convert", hung, "-o", nowhere, status=2).stderr
    assert list(tmp_path.iterdir()) == [hung]
