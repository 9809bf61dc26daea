"""Matches, relations and cuts of seeded random traces and models, against brute force."""

import json
import random
import re
from collections import Counter

from random_models import definition_text, random_model, random_trace, trace_text
from reference import Matcher, Run, leaves
from support import clew, count_seeds

SEEDS = range(count_seeds(180))
RELATIONS = ["parallel", "precedes", "follows", "overlaps"]


def make_run(rng, folder):
    ranks, comms = random_trace(rng)
    tags = [2] if rng.random() < 0.4 else []
    (folder / "trace.xml").write_text(trace_text(ranks, comms))
    return Run(ranks, comms, tags), ["tag by_hand = 2 multicast"] * len(tags)


def run_script(folder, statements, *options):
    (folder / "model.clew").write_text(";\n".join(statements) + ";\n")
    done = clew("match", folder / "trace.xml", folder / "model.clew", *options, status=None)
    assert done.returncode in (0, 1), done.stderr
    return done.stdout.replace("_by_hand", "_2")


def results(folder, statements):
    return json.loads(run_script(folder, statements, "--json", "--full"))["results"]


def test_matches(tmp_path):
    statuses = Counter()
    for seed in SEEDS:
        rng = random.Random(seed)
        run, statements = make_run(rng, tmp_path)
        wanted = []
        for definition in random_model(rng, len(run.ranks), n_matches=8):
            statements.append(definition_text(definition))
            if definition["keyword"] == "match":
                within = rng.choice(wanted) if wanted and rng.random() < 0.1 else None
                statements[-1] += f" with [{within['name']}]" if within else ""
                wanted.append(Matcher(run).match(definition, within and leaves(within["tree"])))
        assert results(tmp_path, statements) == wanted, f"seed {seed}"
        statuses.update(entry["status"] for entry in wanted)
    assert len(statuses) == 3 and min(statuses.values()) > len(SEEDS) / 10


def test_cuts(tmp_path):
    n_lowered = 0
    for seed in SEEDS:
        rng = random.Random(seed)
        run, statements = make_run(rng, tmp_path)
        statements += ["pch all = any* onall PROCS", "match m = all"]
        wanted = []
        for kind in ["before", "after", "through"] * 3:
            events = rng.sample(run.all, min(rng.randint(1, 3), len(run.all)))
            places = ", ".join(f"m.proc[{rank}].any[{index}]" for rank, index in events)
            statements.append(f"break {kind} {places}")
            wanted.append(run.cut(kind, events))
        found = [(entry["done"], entry["lowered"]) for entry in results(tmp_path, statements)[1:]]
        assert found == wanted, f"seed {seed}"
        n_lowered += sum(bool(lowered) for _, lowered in wanted)
    assert n_lowered > len(SEEDS)


def test_relations(tmp_path):
    for seed in SEEDS:
        rng = random.Random(seed)
        run, statements = make_run(rng, tmp_path)
        statements += [f"pch p = any any? onsome {{{rank}}}; ptch q{rank} = p"
                       for rank in range(len(run.ranks))]
        order = [f"q{rank}?" for rank in rng.sample(range(len(run.ranks)), len(run.ranks))]
        statements += [f"ptch round = {' '.join(order)}", "match m = round*"]
        # Each node against its neighbour, both ways round, and against itself.
        for a, b in [("round", "right(round)"), ("right(round)", "round"), ("round", "round")]:
            code = " + ".join(f"{i} * {name}({a}, {b})" for i, name in enumerate(RELATIONS))
            statements.append(f"with m foreach round print {code}")
        match, *printed = results(tmp_path, statements)
        rounds = [leaves(node) for node in match["tree"]["children"]]

        def codes(firsts, seconds):
            return [[RELATIONS.index(run.relation(a, b))] for a, b in zip(firsts, seconds)]

        assert [entry["values"] for entry in printed] == [
            codes(rounds, rounds[1:]) + [[]], codes(rounds[1:], rounds) + [[]],
            codes(rounds, rounds)], f"seed {seed}"


def test_reported_paths_are_real(tmp_path):
    n_paths = 0
    for seed in SEEDS:
        run, statements = make_run(random.Random(seed), tmp_path)
        statements += ["pch first = any* onall {0}", "pch second = any* onall {1}",
                       "match m = < first? second? >"]
        report = run_script(tmp_path, statements)
        path = [(int(r), int(i)) for r, i in re.findall(r"rank (\d+), event (\d+):", report)]
        sides = [[e for e in run.all if e[0] == rank] for rank in (0, 1)]
        assert bool(path) == (run.relation(*sides) in ("follows", "overlaps")), f"seed {seed}"
        if path:
            n_paths += 1
            assert (path[0][0], path[-1][0]) == (1, 0)
            assert all(b in run.after[a] for a, b in zip(path, path[1:])), f"seed {seed}"
            if any(run.sender.get(e) in sides[1] for e in sides[0]):
                assert len(path) == 2, f"seed {seed}: one message would do"
    assert n_paths > len(SEEDS) / 4
