"""Launchers that `clew record` might mistake, and jobs that a launcher gets wrong."""

import os
import shlex

import pytest
from jobs import Recording, record_job, running, scenario, stuck
from support import CLEW, PATIENCE, clew, clew_json, each_mpi, launch, mpirun, run, wait_for

SINGLETONS = "every process is rank 0 of 1"


def in_slurm_step(n_tasks, task=0):
    """The environment of a task of srun."""
    return {**os.environ, "SLURM_JOB_ID": "7", "SLURM_STEP_ID": "0", "SLURM_PROCID": str(task),
            "SLURM_LOCALID": str(task), "SLURM_STEP_NUM_TASKS": str(n_tasks)}


def test_hydra_with_a_port_in_place_of_descriptors(tmp_path):
    trace, program = tmp_path / "run.trace", [scenario("mpich"), "ring", 2]
    run(*launch("mpich", 2, "-pmi-port", CLEW, "record", "-o", trace, "--", *program))
    Recording(trace).assert_whole()
    replayed = clew("replay", trace, "--", *launch("mpich", 2, "-pmi-port", *program))
    assert (replayed.stdout, replayed.stderr) == ("token 0\n", "")


@pytest.mark.parametrize("n_tasks", [1, 4])
def test_a_launcher_behind_a_script_in_a_slurm_step(tmp_path, n_tasks):
    trace, step = tmp_path / "run.trace", in_slurm_step(n_tasks)
    for laps in 1, 3:
        script = ["sh", "-c", shlex.join(mpirun(2, scenario(), "ring", laps))]
        done = clew("record", "--force", "-o", trace, "--", *script, env=step)
        assert done.stderr == ""
    info = Recording(trace).info
    assert (info["messages"], info["command"], info["notes"]) == (6, shlex.join(script), [])
    assert clew("replay", trace, input="y\n", env=step).stdout == done.stdout


def test_a_later_task_of_a_slurm_step_is_a_rank(tmp_path):
    trace = record_job(tmp_path, mpirun(1, scenario(), "ring", 1)).path
    refused = clew("replay", trace, "--", "true", env=in_slurm_step(4, 1), status=2)
    assert "replay starts the launcher itself" in refused.stderr


def test_hydras_own_timeout_leaves_a_job_unfinished(tmp_path):
    # A loaded machine may need more than one try to get through MPI_Init in time.
    for seconds in 1, 4, 30:
        job = ["env", f"MPIEXEC_TIMEOUT={seconds}", "mpirun.mpich", "-n", 1, stuck("mpich"),
               "compute", tmp_path / "never"]
        trace = record_job(tmp_path, job, "--force", status=255).path
        if (trace / "rank-0.rec").exists():
            break
    assert clew_json("check", trace)["verdict"] == "unfinished"


@pytest.mark.parametrize("form", ["around", "under"])
def test_another_mpis_launcher(tmp_path, form):
    trace = tmp_path / "run.trace"
    record, program = [CLEW, "record", "-o", trace, "--"], [stuck("openmpi"), "none"]
    done = run(*(record + launch("mpich", 2, *program) if form == "around"
                 else launch("mpich", 2, *record, *program)))
    assert done.stderr.count(SINGLETONS) == 1 and "another MPI" in done.stderr
    for job in trace, trace / "job-2":
        assert "each was rank 0 of 1" in clew("check", job).stderr


@pytest.mark.parametrize("form, cause", [("around", "dropped LD_PRELOAD"),
                                         ("under", 'every rank through "clew record"')])
def test_missing_ranks_are_told_while_the_job_runs(tmp_path, form, cause):
    log, go = tmp_path / "log", tmp_path / "go"
    record, program = [CLEW, "record", "-o", tmp_path / "run.trace", "--"], [stuck(), "late", go]
    job = (record + mpirun(1, "env", "-u", "LD_PRELOAD", *program, ":", "-n", 1, *program)
           if form == "around" else mpirun(1, *program, ":", "-n", 1, *record, *program))
    with log.open("w") as stderr, running(*job, stderr=stderr) as process:
        wait_for(lambda: process.poll() is not None or "missing" in log.read_text())
        assert process.poll() is None
        go.touch()
        assert process.wait(PATIENCE) == 0
    (message,) = log.read_text().splitlines()
    assert "is missing rank 0: " in message and cause in message


@each_mpi
def test_under_the_launcher_the_ranks_agree_on_a_name(tmp_path, mpi):
    done = run(*launch(mpi, 2, CLEW, "record", "--", scenario(mpi), "ring", 1), cwd=tmp_path)
    (trace,) = tmp_path.iterdir()
    assert done.stderr == f"clew: recorded in {trace.name}\n"
    Recording(trace).assert_whole()


def test_a_launcher_that_names_no_job_needs_a_name(tmp_path):
    done = clew("record", "true", status=2, cwd=tmp_path, env={**os.environ, "PMI_RANK": "1"})
    assert "-o NAME.trace" in done.stderr and os.listdir(tmp_path) == []
