"""clew_profile_event and `record --queues`, on real jobs."""

from jobs import Recording, record_job
from support import built_for, clew, each_mpi, launch, run

OK, NO_RECORDER, UNSUPPORTED, INVALID = "0123"


def job(mpi, *scenarios):
    return launch(mpi, 2, built_for(mpi, "record/profiled"), *scenarios)


def lengths(recording):
    return [(int(sample.get("unexpected", 0)), int(sample.get("posted", 0)))
            for sample in recording.elements(0, "queues")]


@each_mpi
def test_idle_is_the_senders_lateness_and_never_the_copying(tmp_path, mpi):
    recording = record_job(tmp_path, job(mpi, "late", "waiting"))
    printed = recording.done.stdout.split()
    assert all(abs(float(miss)) <= 0.05 for miss in printed[:3]), printed
    assert printed[3:] == ["0", "0", "0"]
    recording.assert_whole()
    assert lengths(recording) == []


def test_null_cancels_and_a_callback_may_call_mpi(tmp_path):
    recording = record_job(tmp_path, job("openmpi", "cancel"))
    assert recording.done.stdout.split() == [INVALID, OK, "1", "1"]
    assert recording.on(0, "name").count("U_idle") == 1
    recording.assert_whole()


@each_mpi
def test_results_are_those_of_a_run_without_clew(tmp_path, mpi):
    *alone, answers = run(*job(mpi, "results", "cancel")).stdout.splitlines()
    assert answers.split() == [NO_RECORDER, NO_RECORDER, "0", "0"]
    assert "13 tag 3" in alone and "class 0" not in alone
    assert record_job(tmp_path, job(mpi, "results"), "--queues").done.stdout.splitlines() == alone


def test_queues_are_told_kept_and_survive_xml(tmp_path):
    recording = record_job(tmp_path, job("openmpi", "queues"), "--queues")
    assert recording.done.stdout.split() == [
        OK, "unexpected+1", "unexpected+2", "unexpected+3", "unexpected-2", "unexpected-1",
        "unexpected-0", "posted+1", "posted+2", "posted-1", "posted-0"]
    kept = lengths(recording)
    assert kept[:7] == [(0, 0), (3, 0), (2, 0), (1, 0), (0, 0), (0, 1), (0, 2)]
    assert kept[-1] == (0, 0)
    calls = {call.get("id"): call.get("name") for call in recording.elements(0, "call")}
    assert [calls[sample.get("in")] for sample in recording.elements(0, "queues")][:3] == [
        "MPI_Init", "MPI_Sendrecv", "MPI_Recv"]

    clew("convert", tmp_path / "run.xml", "-o", tmp_path / "again.xml")
    assert (tmp_path / "again.xml").read_text() == (tmp_path / "run.xml").read_text()
    assert Recording(tmp_path / "again.xml").notes == ""


def test_an_mpi_without_queue_lengths_says_so(tmp_path):
    recording = record_job(tmp_path, job("mpich", "queues"), "--queues")
    assert recording.done.stdout.split() == [UNSUPPORTED]
    assert recording.done.stderr.count("--queues is unsupported") == 1
    assert "unsupported" in recording.notes and lengths(recording) == []
    recording.assert_whole()


def test_queue_lengths_must_name_a_call(tmp_path):
    path = tmp_path / "bad.xml"
    path.write_text('<trace version="1" ranks="1"><rank id="0"><queues in="4"/></rank></trace>')
    assert "no call 4" in clew("info", path, status=2).stderr
