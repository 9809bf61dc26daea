"""clew infer."""

import random
import re

import pytest
from runs import coll, farm, random_program, record_example, recv, remove_message, ring, send
from support import (CONFORMANCE, PUBLIC_TRACES, SOURCE, clew, clew_json, count_seeds, needs_mpi,
                     needs_public_traces, record, write_trace)

STENCIL = PUBLIC_TRACES / "tracer-stencil4d-32"


def statements(model):
    return [" ".join(text.split()) for text in re.sub("#.*", "", model).split(";")[:-1]]


def covers(model, trace):
    (match,) = clew_json("match", trace, "-", input=model, status=None)["results"]
    return match["status"] == "matched" and match["unmatched"] == match["skipped"] == 0


def infer(*traces):
    model = clew("infer", *traces).stdout
    assert all(covers(model, trace) for trace in traces)
    return model


def count(model, trace, name):
    query = f"with run foreach run print count({name});"
    return clew_json("match", trace, "-", "-e", query, input=model)["results"][1]["values"][0][0]


def check_short_and_strict(tmp_path, trace, most_statements):
    model = infer(trace)
    assert len(statements(model)) <= most_statements and "any" not in model
    assert len(model) <= 200 * len(statements(model))
    clew("convert", trace, "-o", tmp_path / "whole.xml")
    assert covers(model, tmp_path / "whole.xml")
    for seed in range(5):
        cut = remove_message(tmp_path / "whole.xml", tmp_path / "cut.xml", random.Random(seed))
        clew("match", cut, "-", input=model, status=1)
    return model


@needs_mpi
def test_ring(tmp_path):
    trace = record_example(tmp_path / "ring", 4, "ring", 100)
    assert statements(check_short_and_strict(tmp_path, trace, 12)) == [
        "pch exchange_halos = W_1[peer == (pid + 1) mod nprocs] W_2[peer == (pid - 1) mod nprocs]"
        " R_1 R_2 onall PROCS",
        "pch allreduce = C_allreduce onall PROCS",
        "ptch step = < exchange_halos allreduce >",
        "match run = < step^100 > end"]


@needs_public_traces
def test_stencil(tmp_path):
    assert count(check_short_and_strict(tmp_path, STENCIL, 15), STENCIL, "step") == 2


@needs_mpi
def test_lammps(tmp_path):
    trace = tmp_path / "melt"
    record(trace, 4, "lmp", "-in", SOURCE / "examples" / "lammps" / "in.melt", "-log", "none")
    model = check_short_and_strict(tmp_path, trace, 60)
    assert "forward_comm" in model and "borders" in model
    assert (count(model, trace, "step"), count(model, trace, "exchange_step")) == (190, 10)


@needs_mpi
def test_a_farm_s_model_fits_its_next_five_runs(tmp_path):
    first, *others = [record_example(tmp_path / str(i), 5, "farm", "--fixed") for i in range(6)]
    model = infer(first)
    assert all(covers(model, trace) for trace in others)
    assert "run_worker_round*" in model and count(model, first, "run_worker_round") == 24
    assert not covers(model, record_example(tmp_path / "bug", 5, "farm"))


@pytest.mark.parametrize("seed", range(count_seeds(8)))
def test_workers_may_get_any_share_of_the_tasks(tmp_path, seed):
    model = infer(write_trace(tmp_path / "first.xml", farm(seed)))
    for other in range(100, 105):
        assert covers(model, write_trace(tmp_path / "next.xml", farm(other)))
    assert not covers(model, write_trace(tmp_path / "fewer.xml", farm(seed, tasks=29)))


def test_waitany_takes_its_messages_in_any_order(tmp_path):
    def make(seed, tags=(1, 2, 3)):
        chance = random.Random(seed)
        return write_trace(tmp_path / f"{seed}.xml", [
            [element for _ in range(20) for element in
             [send((i + tag) % 5, tag) for tag in tags]
             + [recv((i - tag) % 5, tag, 'call="MPI_Waitany"') for tag in chance.sample(tags, 3)]]
            for i in range(5)])

    model = infer(make(1))
    assert statements(model) == ["pch exchange = W_1 W_2 W_3 (R_1 & R_2 & R_3) onall PROCS",
                                 "match run = < exchange^20 > end"]
    assert covers(model, make(2))


def grid_step(i, side):
    ways = [(i - 1, i % side > 0), (i + 1, i % side < side - 1),
            (i - side, i >= side), (i + side, i < side * (side - 1))]
    return ([send(peer, tag) for tag, (peer, there) in enumerate(ways) if there]
            + [recv(peer, tag ^ 1) for tag, (peer, there) in enumerate(ways) if there])


@pytest.mark.parametrize("make_rank, n_ranks, part", [
    (lambda i: grid_step(i, 5), 25, "^(pid mod 5 > 0)"),
    (lambda i: [recv(i - 1)] * (i > 0) + [send(i + 1)] * (i < 8), 9, "^(pid < nprocs - 1)"),
    (lambda i: [send((i + 1) % 8), recv((i - 1) % 8)][::1 if i % 2 else -1], 8, "pid mod 2"),
    (lambda i: [send((i + 1) % 7), recv((i - 1) % 7)][::1 if i == 0 else -1], 7, "^(pid == 0)"),
])
def test_each_round_is_one_node(tmp_path, make_rank, n_ranks, part):
    trace = write_trace(tmp_path / "run.xml", [make_rank(i) * 40 for i in range(n_ranks)])
    model = check_short_and_strict(tmp_path, trace, 4)
    assert part in " ".join(model.split())
    assert re.fullmatch(r"match run = < \w+\^40 > end", statements(model)[-1])


def test_a_loop_with_a_message_always_in_flight(tmp_path):
    ranks = [[out, out] + [back, out] * 30 + [back, back] for out, back in ring(4, 1)]
    model = infer(write_trace(tmp_path / "run.xml", ranks))
    assert statements(model)[-1] == "match run = < exchange exchange_2^30 exchange_3 > end"


def test_a_wrong_neighbour_fails(tmp_path):
    model = infer(write_trace(tmp_path / "ring.xml", ring(5, 10)))
    backwards = [[send((i - 1) % 5), recv((i + 1) % 5)] * 10 for i in range(5)]
    assert not covers(model, write_trace(tmp_path / "backwards.xml", backwards))


def test_several_runs_leave_open_what_differs(tmp_path):
    def make(n_ranks, steps):
        ranks = [[coll("barrier")] + rank + [coll("allreduce")] for rank in ring(n_ranks, steps)]
        return write_trace(tmp_path / f"{n_ranks}-{steps}.xml", ranks)

    model = infer(make(4, 10), make(6, 25))
    assert statements(model)[-1] == "match run = < barrier exchange+ allreduce > end"
    assert covers(model, make(9, 3))


def test_what_has_no_structure_is_said_and_kept_small(tmp_path):
    chance, ranks = random.Random(1), ring(4, 5000)
    for _ in range(3000):
        sender, receiver, tag = chance.randrange(4), chance.randrange(4), chance.randint(1, 30)
        ranks[sender].append(send(receiver, tag))
        ranks[receiver].append(recv(sender, tag))
    trace = write_trace(tmp_path / "run.xml", ranks)
    model = infer(trace)
    assert "# No structure was found" in model and "^5000" in model and len(model) < 30000
    assert not covers(model, remove_message(trace, tmp_path / "cut.xml", chance))


@pytest.mark.parametrize("seed", range(count_seeds(30)))
def test_random_programs_alone_and_in_pairs(tmp_path, seed):
    traces = [write_trace(tmp_path / f"{i}.xml", random_program(seed + i)) for i in (0, 1000)]
    infer(traces[0])
    infer(*traces)


def test_all_the_odd_traces_of_the_language_s_cases():
    traces = [path for path in sorted((CONFORMANCE / "traces").glob("*.xml"))
              if path.stem not in ("cycle", "no-such-rank")]
    for trace in traces:
        infer(trace)
    infer(*traces)


@pytest.mark.parametrize("function, name", [
    ("ns::Grid&lt;int&gt;::swap(a::b)", "swap"), ("__solver_MOD_halo_", "solver_MOD_halo"),
    ("pack.constprop.0", "pack"), ("end", "in_end"), ("W_1", "in_W_1"), ("pid", "in_pid"),
    ("main", "exchange"), ("; match", "in_match"), ("名前", "exchange"),
])
def test_phases_are_named_after_their_functions(tmp_path, function, name):
    ranks = [[e.replace("/>", f'function="{function}"/>') for e in rank] for rank in ring(3, 4)]
    trace = write_trace(tmp_path / "run.xml", ranks)
    assert statements(infer(trace))[0].startswith(f"pch {name} = ")


def test_a_trace_with_no_events_is_refused(tmp_path):
    trace = write_trace(tmp_path / "run.xml", [[], []])
    assert "has no events" in clew("infer", trace, status=2).stderr
