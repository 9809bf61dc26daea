"""Where `clew record` records: the folder's name, --force, and commands that run several jobs."""

import os
import shlex
import shutil

import pytest
from jobs import Recording, record_job, running, scenario, stuck
from support import CLEW, PATIENCE, clew, each_mpi, launch, mpirun, run, wait_for

each_form = pytest.mark.parametrize("form", ["around", "under"])


def recorded(form, mpi, ranks, options, *program):
    """The command line of a job with Clew around the launcher, or under it."""
    record = [CLEW, "record", *options, "--"]
    if form == "around":
        return [*record, *launch(mpi, ranks, *program)]
    return launch(mpi, ranks, *record, *program)


def script(template, *commands):
    return ["sh", "-c", template.format(*(shlex.join(map(str, each)) for each in commands))]


def ring(mpi, ranks, laps):
    return launch(mpi, ranks, scenario(mpi), "ring", laps)


def files(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}


def test_the_name_comes_from_the_program_and_never_overwrites(tmp_path):
    shutil.copy(scenario(), tmp_path / "app")
    for name, job in [("app.trace", mpirun(2, "./app", "ring", 1)),
                      ("app-2.trace", script("cd . && {}", mpirun(1, "app", "ring", 1)))]:
        assert clew("record", "--", *job, cwd=tmp_path).stderr == f"clew: recorded in {name}\n"
    assert Recording(tmp_path / "app.trace").info["ranks"] == 2
    assert "empty" in clew("record", "true", cwd=tmp_path).stderr
    assert sorted(os.listdir(tmp_path)) == ["app", "app-2.trace", "app.trace"]


@each_mpi
@each_form
def test_force_spares_a_recording_until_the_new_job_starts(tmp_path, mpi, form):
    trace = record_job(tmp_path, ring(mpi, 3, 1)).path
    (trace / "rank-0.end").touch()
    (trace / "rank-2.end").touch()
    before, force = files(trace), ["--force", "-o", trace]
    assert run(*recorded(form, mpi, 2, force, "false"), status=None).returncode != 0
    assert files(trace) == before

    go = tmp_path / "go"
    with running(*recorded(form, mpi, 2, force, "sh", "-c", 'touch "$2.$$"; exec "$0" "$@"',
                           stuck(mpi), "early", go)) as first:
        wait_for(lambda: len(list(tmp_path.glob("go.*"))) == 2)
        second = run(*recorded(form, mpi, 1, force, scenario(mpi), "ring", 1), status=2)
        assert "being written" in second.stderr and files(trace) == before
        go.touch()
        assert first.wait(PATIENCE) == 0
    assert sorted(os.listdir(trace)) == ["lines.ini", "rank-0.rec", "rank-1.rec", "recording.ini"]
    assert "early" in Recording(trace).info["command"]


def test_a_launcher_that_fails_leaves_the_old_recording(tmp_path):
    old = record_job(tmp_path, ring("openmpi", 1, 1))
    before = files(old.path)
    done = record_job(tmp_path, mpirun(1, "--no-such-option", "true"), "--force", status=None).done
    assert "the old recording stays" in done.stderr and files(old.path) == before


def test_a_replay_does_not_replace_a_running_job(tmp_path):
    source = record_job(tmp_path, ring("openmpi", 1, 1)).path
    live = tmp_path / "live.trace"
    with running(CLEW, "record", "-o", live, "--", *mpirun(1, stuck(), "compute", tmp_path / "no")):
        wait_for((live / "rank-0.rec").exists)
        assert "being written" in clew("replay", source, "-o", live, "--force", "--",
                                       *ring("openmpi", 1, 1), status=2).stderr
    clew("replay", source, "-o", live, "--force", "--", *ring("openmpi", 1, 1))
    Recording(live).assert_whole()


@each_mpi
def test_jobs_that_follow_each_other(tmp_path, mpi):
    command = script("{}; {}; {}", ring(mpi, 1, 1), ring(mpi, 2, 2), ring(mpi, 2, 3))
    top = record_job(tmp_path, command)
    assert "recorded 3 MPI jobs" in top.done.stderr
    jobs = [top, Recording(top.path / "job-2"), Recording(top.path / "job-3")]
    assert [(job.info["ranks"], job.info["messages"], job.info["complete"]) for job in jobs] == [
        (1, 1, True), (2, 4, True), (2, 6, True)]
    assert "job-2 to job-3" in top.notes and jobs[1].notes == ""
    assert "job-2 to job-3" in clew("check", top.path).stderr

    assert "this job alone" in clew("replay", jobs[1].path, input="y\n", status=2).stderr
    alone = clew("replay", jobs[1].path, "--", *ring(mpi, 2, 2))
    assert alone.stdout.splitlines() == top.done.stdout.splitlines()[1:2]

    record_job(tmp_path, script("{0}; {0}", ring(mpi, 1, 5)), "--force")
    assert [folder.name for folder in top.path.iterdir() if folder.is_dir()] == ["job-2"]
    assert Recording(top.path / "job-2").info["messages"] == 5
    assert clew("replay", top.path, input="y\n").stdout == "token 0\n" * 2


@each_mpi
def test_jobs_that_start_at_once(tmp_path, mpi):
    top = record_job(tmp_path, script("{} & {}; wait", ring(mpi, 2, 1), ring(mpi, 2, 2)))
    jobs = [top, Recording(top.path / "job-2")]
    for job in jobs:
        job.assert_whole()
    assert top.done.stderr.count("clew:") == 1
    assert sorted(job.info["messages"] for job in jobs) == [2, 4]


def test_another_recording_in_a_sub_folder_is_left_alone(tmp_path):
    other = tmp_path / "run.trace" / "job-2"
    clew("record", "-o", other, "--", *ring("openmpi", 1, 1))
    before = files(other)
    assert record_job(tmp_path, ring("openmpi", 1, 1)).notes == ""
    top = record_job(tmp_path, script("{0}; {0}", ring("openmpi", 1, 2)), "--force")
    assert "sub-folder job-3" in top.notes and files(other) == before
