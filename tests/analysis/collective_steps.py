"""Writes scripts for collectives.c, and knows from the standard where their data flows."""

from dataclasses import dataclass, field

RANKS = range(3)
WORLD, REVERSED, INTER, LINE, RING = range(5)
AS_ROOT, NO_PROCESS, LEFT_OUT = -1, -2, -3

FROM_ROOT = ["bcast", "scatter", "scatterv"]
TO_ROOT = ["gather", "gatherv", "reduce"]
AMONG_ALL = ["barrier", "allgather", "allgatherv", "alltoall", "alltoallv", "alltoallw",
             "allreduce", "reduce_scatter", "reduce_scatter_block"]
SCANS = ["scan", "exscan"]
NEIGHBOURS = [f"neighbor_{name}" for name in AMONG_ALL[1:6]]
REDUCTIONS = ["reduce", "allreduce", "reduce_scatter", "reduce_scatter_block", *SCANS]
OPERATIONS = FROM_ROOT + TO_ROOT + AMONG_ALL + SCANS + NEIGHBOURS


def peers(comm, rank, step):
    """The ranks that `rank` sends to (step 1) or receives from (step -1), block by block."""
    return {WORLD: [0, 1, 2], REVERSED: [2, 1, 0], INTER: [0] if rank else [1, 2],
            LINE: [rank - 1, rank + 1], RING: [(rank + step) % 3]}[comm]


@dataclass
class Step:
    operation: str
    comm: int = WORLD
    nonblocking: bool = False
    empty_type: bool = False
    early: int = -1
    late: int = -1
    races: bool = False
    roots: list = field(default_factory=lambda: [0] * 3)
    in_place: list = field(default_factory=lambda: [False] * 3)
    sent: list = field(default_factory=lambda: [[2] * 3 for _ in RANKS])
    expected: list = field(default_factory=lambda: [[2] * 3 for _ in RANKS])

    def __str__(self):
        numbers = [self.nonblocking, self.comm, self.empty_type, self.early, self.late, self.races]
        for rank in RANKS:
            numbers += [self.roots[rank], self.in_place[rank], *(self.sent[rank] + [0] * 3)[:3],
                        *(self.expected[rank] + [0] * 3)[:3]]
        return " ".join([self.operation, *(str(int(number)) for number in numbers)])


def choose_counts(chance, operation, root):
    """Returns a function that gives the items of the block from one rank to another."""
    table = [[chance.choice([0, 0, 1, 3]) for _ in RANKS] for _ in RANKS]
    if operation.endswith(("alltoallv", "alltoallw")):
        return lambda source, target: table[source][target]
    if operation.endswith("gatherv"):
        return lambda source, target: table[root][source]
    if operation in ("scatterv", "reduce_scatter"):
        return lambda source, target: table[root][target]
    return lambda source, target: table[0][0]


def can_flow(operation, comm, root, source, target):
    if target not in peers(comm, source, 1):
        return False
    if operation in SCANS:
        return (source < target) == (comm == WORLD)
    return (operation not in FROM_ROOT or source == root) and (
        operation not in TO_ROOT or target == root)


def name_root(comm, root, rank):
    if root in peers(comm, rank, 1):
        return peers(comm, rank, 1).index(root)
    return AS_ROOT if rank == root else NO_PROCESS


def random_step(chance, operation, nonblocking):
    """A legal call, around which two ranks race unless data flows from one to the other."""
    has_inter = operation not in SCANS and not operation.startswith("reduce_scatter")
    comm = chance.choice([LINE, RING] if operation in NEIGHBOURS
                         else [WORLD, REVERSED] + [INTER] * has_inter)
    root = chance.choice(RANKS)
    count = choose_counts(chance, operation, root)
    step = Step(operation, comm, nonblocking)
    step.empty_type = operation not in REDUCTIONS and chance.random() < 0.1
    step.sent = [[count(rank, peer) if peer in RANKS else count(rank, rank)
                  for peer in peers(comm, rank, 1)] for rank in RANKS]
    step.expected = [[count(peer, rank) if peer in RANKS else count(rank, rank)
                      for peer in peers(comm, rank, -1)] for rank in RANKS]
    if operation == "reduce_scatter":
        step.expected = step.sent
    if operation in FROM_ROOT + TO_ROOT:
        step.roots = [name_root(comm, root, rank) for rank in RANKS]
    can_be_in_place = comm in (WORLD, REVERSED) and not operation.endswith(("allv", "allw"))
    if can_be_in_place and chance.random() < 0.3:
        step.in_place = [operation not in FROM_ROOT + TO_ROOT or rank == root for rank in RANKS]
        # MPI ignores these counts, and so must Clew.
        for rank in RANKS:
            if step.in_place[rank] and operation not in ("bcast", *REDUCTIONS):
                (step.expected if operation in FROM_ROOT else step.sent)[rank] = [7] * 3

    pairs = [(a, b) for a in RANKS for b in RANKS if a != b]
    possible = [pair for pair in pairs if can_flow(operation, comm, root, *pair)]
    step.early, step.late = pair = chance.choice(pairs + 4 * possible)
    step.races = pair not in possible or (
        operation != "barrier" and (step.empty_type or count(*pair) == 0))
    return step


# What collectives-v1.trace holds.
FIRST_FORMAT_STEPS = [
    Step("bcast", empty_type=True, early=0, late=1, races=True),
    Step("bcast", early=0, late=1),
    Step("gatherv", sent=[[2], [0], [1]], expected=[[2, 0, 1]] * 3, early=1, late=0, races=True),
    Step("allreduce", sent=[[0]] * 3, early=2, late=0, races=True),
    Step("alltoall", INTER, sent=[[1], [3], [3]], expected=[[3], [1], [1]], early=0, late=2),
    Step("reduce", INTER, roots=[AS_ROOT, 0, 0], early=1, late=0),
    Step("reduce_scatter", expected=[[1, 0, 4]] * 3, early=0, late=1, races=True),
    Step("reduce_scatter_block", early=0, late=1),
]
