"""clew diff."""

import random

import pytest
from runs import farm, random_program, record_example, recv, remove_message, ring, send
from support import SOURCE, clew, clew_json, count_seeds, needs_mpi, write_trace


def source_at(place):
    path = SOURCE / "examples" / "/".join(place["file"].split("/")[-2:])
    return path.read_text().splitlines()[place["line"] - 1]


@needs_mpi
def test_one_extra_message_in_step_321(tmp_path):
    good, again = (record_example(tmp_path / name, 4, "ring", 500) for name in ("good", "again"))
    odd = record_example(tmp_path / "odd", 4, "ring", 500, 321)
    assert clew("diff", good, again).stdout.startswith("No difference")

    diff = clew_json("diff", good, odd, status=1)
    assert not diff["same"] and diff["steps"] == [{"step": 321, "of": 500}]
    assert diff["ranks"] == [1, 2]
    assert all("EXTRA_TAG" in source_at(place) for place in diff["places"])
    assert "step 321 of 500" in clew("diff", good, odd, status=1).stdout
    assert clew_json("diff", odd, good, status=1)["ranks"] == [1, 2]


@needs_mpi
@pytest.mark.parametrize("name, n_ranks, phase, ranks, call", [
    ("gauss", 8, ("apply_pivot", 0), {5, 6, 7}, "MPI_Recv"),
    ("scatter", 8, ("deal", 0), set(range(8)), "MPI_Isend"),
    ("fft", 8, ("butterfly", 1), set(range(8)), "MPI_Sendrecv"),
    ("farm", 5, ("farm", 0), {0}, "STOP_TAG"),
    ("merge", 4, ("merge_level", 1), {1}, '"merge"'),
    ("probe", 4, ("send_list", 0), {0}, "MPI_Recv"),
])
def test_each_example_s_bug_is_found(tmp_path, name, n_ranks, phase, ranks, call):
    good, again = (record_example(tmp_path / run, n_ranks, name, "--fixed") for run in "ab")
    assert clew_json("diff", good, again)["same"]
    diff = clew_json("diff", good, record_example(tmp_path / "bug", n_ranks, name), status=1)
    assert (diff["phase"], diff["ordinal"]) == phase and ranks <= set(diff["ranks"])
    assert call in source_at(diff["places"][0])


@pytest.mark.parametrize("line, step", [(30, 7), (10, 8)])
def test_source_lines_say_which_step_has_a_message_between_two(tmp_path, line, step):
    def at(line):
        return f'file="a.c" line="{line}" function="main"'

    ranks = [[element.replace("/>", at(20) + "/>") for element in rank] for rank in ring(6, 20)]
    good = write_trace(tmp_path / "good.xml", ranks)
    ranks[1].insert(16, send(4, 5, at(line)))
    ranks[4].insert(16, recv(1, 5, at(line)))
    diff = clew_json("diff", good, write_trace(tmp_path / "bad.xml", ranks), status=1)
    assert (diff["steps"], diff["ranks"]) == ([{"step": step, "of": 20}], [1, 4])


@pytest.mark.parametrize("seed", range(count_seeds(8)))
def test_the_timing_of_a_farm_is_no_difference(tmp_path, seed):
    good = write_trace(tmp_path / "good.xml", farm(seed))
    other = write_trace(tmp_path / "other.xml", farm(seed + 100))
    clew("diff", good, other)
    clew("diff", good, remove_message(other, tmp_path / "cut.xml", random.Random(seed)), status=1)


@pytest.mark.parametrize("seed", range(count_seeds(20)))
def test_a_run_is_like_itself_and_unlike_one_that_lost_a_message(tmp_path, seed):
    ranks = random_program(seed)
    ranks[0] += [send(0, 77), recv(0, 77)]
    good = write_trace(tmp_path / "good.xml", ranks)
    cut = remove_message(good, tmp_path / "cut.xml", random.Random(seed))
    clew("diff", good, good)
    clew("diff", good, cut, status=1)


def test_runs_that_are_shorter_longer_or_wider(tmp_path):
    good = write_trace(tmp_path / "good.xml", ring(4, 10))
    for ranks, text in [(ring(4, 6), "step 6 of 10"), (ring(4, 11), "after the last phase"),
                        (ring(5, 10), "number of ranks: 4 and 5")]:
        assert text in clew("diff", good, write_trace(tmp_path / "bad.xml", ranks), status=1).stdout
    assert "absent" in clew("diff", good, tmp_path / "absent", status=2).stderr
