"""Random programs that are ended in random ways. MPICH 4.0 itself fails on these programs."""

import os
import random
import signal
import time

import pytest
from acceptance import random_program
from support import count_seeds, mpirun, wait_for
from verdicts import DEATHS, Job, assert_death, check, pid_of, without_races

FOREVER = 10**9


def start(tmp_path, chance, rounds, way=None):
    """Returns the job, its number of ranks, and the rank that takes the way."""
    ranks = chance.randint(2, 5)
    rank = chance.randrange(ranks)
    command = mpirun(ranks, *random_program.command(chance.randrange(10**6), rounds, tmp_path),
                     *([rank, way] if way else []))
    return Job(tmp_path / "run", command), ranks, rank


def wait_a_while(job, ranks, chance):
    """Each rank opens its own file once it has left MPI_Init."""
    wait_for(lambda: all((job.trace.parent / str(rank)).exists() for rank in range(ranks)))
    time.sleep(chance.uniform(0, 0.4))


@pytest.mark.parametrize("seed", range(count_seeds(len(DEATHS))))
def test_the_rank_that_died_is_named(tmp_path, seed):
    chance, way = random.Random(seed), list(DEATHS)[seed % len(DEATHS)]
    job, _, rank = start(tmp_path, chance, chance.randint(2, 12), way)
    with job:
        job.wait_for_kind()
    (finding,) = without_races(check(job.trace))
    assert_death(finding, way, rank)


@pytest.mark.parametrize("seed", range(count_seeds(8)))
def test_the_rank_that_was_killed_is_named(tmp_path, seed):
    chance = random.Random(seed)
    number, phrase = [(signal.SIGKILL, "vanished"), (signal.SIGTERM, "killed by SIGTERM")][seed % 2]
    job, ranks, rank = start(tmp_path, chance, FOREVER)
    with job:
        wait_a_while(job, ranks, chance)
        os.kill(pid_of(job.trace, rank), number)
        wait_for(lambda: job.process.poll() is not None)
    (finding,) = without_races(check(job.trace))
    assert (finding["kind"], finding["ranks"]) == ("crash", [rank]) and phrase in finding["text"]


@pytest.mark.parametrize("seed", range(count_seeds(10)))
def test_a_correct_program_that_is_ended_draws_no_error(tmp_path, seed):
    chance = random.Random(seed)
    job, ranks, _ = start(tmp_path, chance, FOREVER)
    with job:
        wait_a_while(job, ranks, chance)
        assert job.ask("check")["verdict"] == "unfinished"
    report = check(job.trace)
    assert report["verdict"] == "unfinished", report
