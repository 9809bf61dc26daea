"""Every pairing that Clew reports is the one that the payloads show."""

import random
import subprocess
from xml.etree import ElementTree

import pytest
import random_program
from stops import MODEL, Replay, random_tour
from support import (built_for, clew, clew_json, count_seeds, each_mpi, launch, mpi_has, mpirun,
                     need_call, record)

N_SEEDS = count_seeds(6)
CALLS = """Send Bsend Ssend Rsend Isend Ibsend Issend Irsend Send_init Bsend_init Ssend_init
    Rsend_init Recv Irecv Recv_init Start Startall Probe Iprobe Mprobe Improbe Mrecv Imrecv Wait
    Waitany Waitall Waitsome Test Testany Testall Testsome Cancel Request_free Sendrecv
    Sendrecv_replace Bcast Ibarrier Comm_split Comm_dup Intercomm_create Intercomm_merge""".split()

MPI_4_CALLS = """Isendrecv Isendrecv_replace Psend_init Precv_init Pready Pready_range Pready_list
    Parrived Comm_idup_with_info Comm_create_from_group Intercomm_create_from_groups Buffer_flush
    Buffer_iflush Request_get_status_all Request_get_status_any
    Request_get_status_some""".split()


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


@each_mpi
@pytest.mark.parametrize("seed", range(count_seeds(3)))
def test_mpi_4(tmp_path, mpi, seed):
    """By its seed, the program uses a session, MPI_Init, or both."""
    need_call(mpi, "MPI_Session_init")
    trace, copy, truth = tmp_path / "run.trace", tmp_path / "copy.xml", tmp_path / "truth"
    ranks, rounds = (3, 12) if seed % 3 == 1 else (2, 40)
    job = launch(mpi, ranks, built_for(mpi, "acceptance/random-program-mpi4"), seed, rounds, truth)
    truth.mkdir()
    clew("record", "-o", trace, "--", *job)
    events = random_program.check_pairing(trace, truth)
    report = clew_json("check", trace)
    assert report["verdict"] == "clean"
    assert {each["kind"] for each in report["findings"]} <= {"race"}
    clew("convert", trace, "-o", copy)
    assert (clew_json("events", copy)["events"], clew_json("check", copy)) == (events, report)
    if seed == 2:
        elements = ElementTree.parse(copy).iterfind("rank/*")
        assert {each.get("call") or each.get("name") for each in elements} >= {
            "MPI_" + name for name in MPI_4_CALLS if mpi_has(mpi, "MPI_" + name)}
        is_mpich_4_0 = mpi == "mpich" and not mpi_has(mpi, "MPI_Buffer_flush")
        assert is_mpich_4_0 or {"C_reduce_init", "C_ireduce"} <= {each["name"] for each in events}

    for path in truth.iterdir():
        path.unlink()
    stops = random_tour(trace, random.Random(seed), 12)
    with Replay(ranks, trace, "-e", MODEL + "".join(stop["text"] for stop in stops), "--",
                *job) as replay:
        for stop in stops:
            # The program counts a send just before it makes it.
            n_sends = replay.read("n_sends")
            is_exact = not any("that is exact" in line for line in replay.lines)
            # A cut that has moved may still read the same.
            assert not is_exact or replay.report() == stop["report"]
            for rank, done in enumerate(stop["done"] if is_exact else []):
                kinds = [each["kind"] for each in events if each["rank"] == rank]
                assert n_sends[rank] - sum(kind in "WM" for kind in kinds[:done]) in (0, 1)
            replay.say("continue")
        replay.finish("")
    random_program.check_pairing(trace, truth)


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
