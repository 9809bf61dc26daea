"""Every pairing that Clew reports is the one that the payloads show."""

import subprocess
from xml.etree import ElementTree

import pytest
import random_program
from support import clew, clew_json, count_seeds, mpirun, record

N_SEEDS = count_seeds(6)
CALLS = """Send Bsend Ssend Rsend Isend Ibsend Issend Irsend Send_init Bsend_init Ssend_init
    Rsend_init Recv Irecv Recv_init Start Startall Probe Iprobe Mprobe Improbe Mrecv Imrecv Wait
    Waitany Waitall Waitsome Test Testany Testall Testsome Cancel Request_free Sendrecv
    Sendrecv_replace Bcast Ibarrier Comm_split Comm_dup Intercomm_create Intercomm_merge""".split()


def record_program(folder, seed, ranks):
    (folder / "truth").mkdir()
    record(folder / "run.trace", ranks, *random_program.command(seed, 120, folder / "truth"))
    return folder / "run.trace"


@pytest.mark.parametrize("seed", range(N_SEEDS))
def test_pairing(tmp_path, seed):
    trace = record_program(tmp_path, seed, 2 + seed % 5)
    random_program.check_pairing(trace, tmp_path / "truth")
    info = clew_json("info", trace)
    assert info["complete"] and not info["notes"]

    (tmp_path / "again").mkdir()
    clew("replay", trace, "--",
         *mpirun(info["ranks"], *random_program.command(seed, 120, tmp_path / "again")))
    random_program.check_pairing(trace, tmp_path / "again")
    assert {finding["kind"] for finding in clew_json("check", trace)["findings"]} <= {"race"}


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return record_program(tmp_path_factory.mktemp("random"), 1000, 4)


def test_xml_loses_nothing(recording):
    copy = recording.with_name("copy.xml")
    clew("convert", recording, "-o", copy)
    assert random_program.check_pairing(copy, copy.with_name("truth")) == clew_json(
        "events", recording)["events"]
    assert clew_json("info", copy) == {**clew_json("info", recording), "format": "XML"}

    elements = list(ElementTree.parse(copy).iterfind("rank/*"))
    assert {each.get("call") or each.get("name") for each in elements} >= {
        "MPI_" + name for name in CALLS}
    assert {each.get("kind") for each in elements} >= {"probe", "cancelled", "null-peer", "started"}


def test_events_can_be_deleted_from_xml(recording):
    copy = recording.with_name("edited.xml")
    clew("convert", recording, "-o", copy)
    tree = ElementTree.parse(copy)
    for rank in tree.iterfind("rank"):
        for receive in rank.findall("recv"):
            rank.remove(receive)
    tree.write(copy)
    assert clew_json("info", copy)["unpaired_sends"] == clew_json("info", recording)["messages"]


def test_otf2_keeps_the_pairing(recording):
    copy = recording.with_name("copy.otf2")
    if "built without OTF2" in clew("convert", recording, "-o", copy, status=None).stderr:
        pytest.skip("built without OTF2")
    subprocess.run(["otf2-print", "-Werror", "--silent", copy], check=True)
    random_program.check_pairing(copy, copy.with_name("truth"))
