"""Traces for the tests of the analyses: recorded ones, and XML ones made to measure."""

import random
from xml.etree import ElementTree

from support import example, record


def record_example(trace, ranks, name, *arguments):
    record(trace, ranks, *example(name, *arguments))
    return trace


def send(to, tag=0, more=""):
    return f'<send to="{to}" tag="{tag}" {more}/>'


def recv(source, tag=0, more=""):
    return f'<recv from="{source}" tag="{tag}" {more}/>'


def coll(op, more=""):
    return f'<coll op="{op}" {more}/>'


def ring(n_ranks, steps):
    return [[send((i + 1) % n_ranks), recv((i - 1) % n_ranks)] * steps for i in range(n_ranks)]


def farm(seed, n_ranks=5, tasks=30):
    """Workers ask for tasks and get them in a random order, so some may get none."""
    chance = random.Random(seed)
    ranks = [[] for _ in range(n_ranks)]
    workers = range(1, n_ranks)
    speeds = [chance.random() ** 3 for _ in workers]
    turns = [(worker, 2) for worker in chance.choices(workers, speeds, k=tasks)]
    for worker, tag in turns + [(worker, 3) for worker in chance.sample(workers, len(workers))]:
        ranks[0] += [recv(worker, 1, 'wildcard="yes"'), send(worker, tag)]
        ranks[worker] += [send(0, 1), recv(0, tag)]
    return ranks


def random_program(seed):
    """Nested loops of shifts, single messages, wildcard gathers, collectives and user events."""
    chance = random.Random(seed)
    n = chance.randint(1, 7)

    def make_step(depth):
        kind, tag, root, shift = chance.randrange(8), *(chance.randrange(m) for m in (3, n, n))
        others = [i for i in range(n) if i != root]
        step = [[] for _ in range(n)]
        if kind >= 6 and depth < 3:
            count = chance.randint(2, 9)
            return [rank * count for rank in make_block(depth + 1)]
        if kind == 0:
            return [[coll(["barrier", "allreduce", "alltoall"][tag])] for _ in range(n)]
        if kind == 1:
            step[root].append(send(shift, tag))
            step[shift].append(recv(root, tag))
        elif kind == 2:
            step = [[send(root, 9)] for _ in range(n)]
            step[root] = [recv(i, 9, 'wildcard="yes"') for i in others]
        elif kind == 3:
            step[root].append('<user name="%s"/>' % ["mark", "two words", "a&quot;b"][tag])
        else:
            step = [[send((i + shift) % n, tag), recv((i - shift) % n, tag)] for i in range(n)]
        return step

    def make_block(depth):
        steps = [make_step(depth) for _ in range(chance.randint(1, 4))]
        return [sum((step[i] for step in steps), []) for i in range(n)]

    return [first + second for first, second in zip(make_block(0), make_block(0))]


def remove_message(source, target, chance):
    """Copies an XML trace without both ends of one message."""
    tree = ElementTree.parse(source)
    ranks = {rank.get("id"): rank for rank in tree.findall("rank")}
    sender = chance.choice([key for key, rank in ranks.items() if rank.find("send") is not None])
    lost = chance.choice(ranks[sender].findall("send"))

    def channel(rank, kind, key, peer):
        return [e for e in ranks[rank].findall(kind) if e.get(key) == peer
                and all(e.get(name, "0") == lost.get(name, "0") for name in ("tag", "comm"))]

    place = channel(sender, "send", "to", lost.get("to")).index(lost)
    ranks[lost.get("to")].remove(channel(lost.get("to"), "recv", "from", sender)[place])
    ranks[sender].remove(lost)
    tree.write(target)
    return target
