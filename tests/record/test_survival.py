"""A recording survives its program, and the program survives its recording."""

import signal

import pytest
from jobs import Recording, line_of, record_job, running, scenario
from support import CLEW, OPTIONAL, clew, each_mpi, launch, mpirun, need_programs, run, wait_for


def waiting_lines(trace):
    if clew("info", trace, status=None).returncode != 0:
        return []
    return [call.get("line") for call in Recording(trace).info["last_calls"]]


HANG_LINES = [line_of("faults.c", f"hang {rank}") for rank in range(6)]


def posted(recording, rank):
    keys = ("from", "tag", "size", "op", "root", "wildcard", "any-tag")
    return [{key: aside.get(key) for key in keys if aside.get(key)}
            for aside in recording.elements(rank, "aside[@kind='unfinished']")]


@each_mpi
def test_a_hung_job_opens_while_it_runs_and_after_sigkill(tmp_path, mpi):
    trace = tmp_path / "run.trace"
    with running(CLEW, "record", "-o", trace, "--", *launch(mpi, 6, scenario(mpi), "hang")):
        wait_for(lambda: waiting_lines(trace) == HANG_LINES)
        assert "still running" in Recording(trace).notes
    wait_for(lambda: Recording(trace).notes == "")

    killed = Recording(trace)
    assert waiting_lines(trace) == HANG_LINES
    assert not killed.info["complete"]
    assert (killed.info["messages"], killed.info["unpaired_sends"]) == (60, 1)
    assert posted(killed, 0) == [{"from": "1", "tag": "7", "size": "12"}]
    assert killed.on(1, "name", "dest", "size")[-1] == ("W_8", [0], 8)
    assert posted(killed, 2) == [{"op": "reduce", "root": "2", "size": "4"}]
    assert posted(killed, 3) == [{"from": "0", "tag": "9"}]
    assert posted(killed, 4) == posted(killed, 5) == [
        {"tag": "4", "size": "4", "wildcard": "yes"},
        {"from": "0", "size": "4", "wildcard": "yes", "any-tag": "yes"}]
    for rank, expected in {4: [True, True], 5: [False, True]}.items():
        waits = [aside.get("other", "none") for aside in killed.elements(rank, "aside")]
        assert [wait != "none" for wait in waits] == expected


@each_mpi
def test_a_crash_inside_mpi_leaves_the_call_and_no_spare_space(tmp_path, mpi):
    crashed = record_job(tmp_path, launch(mpi, 1, scenario(mpi), "crash"), status=None)
    assert crashed.done.returncode in (signal.SIGSEGV, 128 + signal.SIGSEGV)
    assert crashed.on(0, "name", "line")[20:] == [("W_3", line_of("faults.c", "* crash"))]
    assert crashed.elements(0, "*[@open]") != []
    assert (crashed.path / "rank-0.rec").stat().st_size < 2000


@each_mpi
def test_abort_and_pcontrol_keep_their_numbers(tmp_path, mpi):
    aborted = record_job(tmp_path, launch(mpi, 1, scenario(mpi), "abort"), status=42)
    assert [(call.get("name"), call.get("detail"), call.get("open"))
            for call in aborted.elements(0, "call")[-2:]] == [
        ("MPI_Pcontrol", "2", None), ("MPI_Abort", "42", "yes")]


def test_timeout_ends_a_job_behind_a_script_and_a_deaf_rank(tmp_path, monkeypatch):
    monkeypatch.delenv("OMPI_MCA_odls_base_sigkill_timeout")
    # A loaded machine may need more than one try to get through MPI_Init in time.
    script = ["sh", "-c", '"$@"; sleep 100', "sh", *mpirun(1, scenario(), "stubborn")]
    for seconds in (2, 10, 60):
        ended = record_job(tmp_path, script, "--force", "--timeout", seconds, status=124)
        if waiting_lines(ended.path):
            break
    assert f"timeout of {seconds} s" in ended.done.stderr
    assert posted(ended, 0) == [{"from": "0", "tag": "7", "size": "4"}]
    assert ended.notes == ""


def test_a_signal_to_clew_reaches_the_job_and_the_recording_is_finished(tmp_path):
    trace = tmp_path / "run.trace"
    with running(CLEW, "record", "-o", trace, "--", *mpirun(1, scenario(), "stubborn")) as process:
        wait_for(lambda: waiting_lines(trace))
        process.terminate()
        assert process.wait(timeout=120) > 0
    assert waiting_lines(trace)


def messages(done):
    return [line for line in done.stderr.splitlines() if line.startswith("clew:")]


def test_max_size_stops_the_recording_and_not_the_program(tmp_path):
    limited = record_job(tmp_path, mpirun(1, scenario(), "ring", 50000), "--max-size", "100k")
    assert limited.done.stdout == "token 0\n"
    assert 99_000 < (limited.path / "rank-0.rec").stat().st_size <= 102_400
    assert "--max-size" in limited.notes and not limited.info["complete"]
    assert limited.elements(0, "*[@open]") == []


def test_the_limit_is_for_all_ranks_together_with_one_message(tmp_path):
    limited = record_job(tmp_path, mpirun(3, scenario(), "ring", 300), "--max-size", "6000")
    assert sum(file.stat().st_size for file in limited.path.glob("*.rec")) <= 6000
    assert len(messages(limited.done)) == 1
    assert limited.info["messages"] > 100


def test_a_file_that_takes_the_recorders_descriptor_is_left_alone(tmp_path):
    (tmp_path / "own").write_text("precious")
    recording = record_job(tmp_path, mpirun(1, scenario(), "usurp", tmp_path / "own"))
    assert (tmp_path / "own").read_text() == "precious"
    assert "the recording stops" in recording.done.stderr


def test_a_full_disk(tmp_path):
    need_programs("unshare", "mount")
    disk = tmp_path / "disk"
    disk.mkdir()
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = f"mount -t tmpfs -o size=160k none {disk}"
    if run(*private, mount, status=None).returncode != 0:
        pytest.skip(OPTIONAL + "this user may not mount a small file system")
    job = mpirun(2, scenario(), "ring", 8000)
    done = run(*private, f'{mount} && "$@" && cp -r {disk}/run.trace {tmp_path}', "sh",
               CLEW, "record", "-o", disk / "run.trace", job[0], "--allow-run-as-root", *job[1:])
    assert done.stdout == "token 0\n"
    (message,) = messages(done)
    assert "No space left on device" in message
    cut = Recording(tmp_path / "run.trace")
    assert "No space left on device" in cut.notes and cut.info["messages"] > 5000


@pytest.mark.parametrize("form", ["outside", "inside"])
def test_a_folder_that_cannot_be_made(tmp_path, form):
    (tmp_path / "file").touch()
    record = [CLEW, "record", "-o", tmp_path / "file" / "run.trace", "--"]
    program = [scenario(), "ring", 1]
    done = run(*record, *mpirun(2, *program)) if form == "outside" else run(
        *mpirun(2, *record, *program))
    assert done.stdout == "token 1\n"
    (message,) = messages(done)
    assert "runs unrecorded" in message and "Not a directory" in message
