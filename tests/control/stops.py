"""Chooses random breakpoints, and reads what a stopped replay answers."""

import re
import subprocess

from support import CLEW, clew_json, ranks_in

# Every event is a node, and so is every round of one event from each rank.
MODEL = "ch one = any; pch round = one onsome PROCS; match all = round*;\n"


def breaks(trace, statements):
    """The results of these statements after MODEL."""
    results = clew_json("match", trace, "-", input=MODEL + "\n".join(statements))["results"]
    return [dict(result, text=text) for text, result in zip(statements, results[1:])]


def random_tour(trace, random, n_stops):
    """Up to `n_stops` random breaks, each of which lies at or after the one before."""
    n_events = clew_json("info", trace)["events"]

    def statement():
        first = random.randrange(n_events)
        nodes = {min(first + offset, n_events - 1)
                 for offset in random.sample(range(8), random.randint(1, 3))}
        places = ", ".join(f"all.one[{node}]" for node in sorted(nodes))
        return f"break {random.choice(['before', 'after', 'through'])} {places};"

    chains = []
    for stop in sorted(breaks(trace, [statement() for _ in range(10 * n_stops)]),
                       key=lambda stop: sum(stop["done"])):
        fitting = [chain for chain in chains if chain[-1]["done"] != stop["done"]
                   and all(a <= b for a, b in zip(chain[-1]["done"], stop["done"]))]
        chains.append(max(fitting, key=len, default=[]) + [stop])
    longest = max(chains, key=len)
    return [longest[i] for i in sorted(random.sample(range(len(longest)),
                                                     min(n_stops, len(longest))))]


def sides(report):
    """Whether each rank stops "before" or "after", in the order of the ranks."""
    lines = [re.match(r"Process (\S+) stopped (\w+)", line) for line in report]
    return [side for _, side in sorted((rank, line[2]) for line in lines
                                       for rank in ranks_in(line[1]))]


class Replay:
    """`clew replay ARGUMENTS`, spoken to a line at a time."""

    def __init__(self, n_ranks, *arguments, prefix=(), **options):
        self.n_ranks, self.lines = n_ranks, []
        self.process = subprocess.Popen([*prefix, CLEW, "replay", *map(str, arguments)], text=True,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        stderr=subprocess.STDOUT, **options)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.terminate()
        self.process.communicate()

    def say(self, command):
        self.process.stdin.write(command + "\n")
        self.process.stdin.flush()

    def ask(self, command):
        """Returns each rank's answer. What comes before it is left in self.lines."""
        answers, self.lines = {}, []
        self.say(command)
        while len(answers) < self.n_ranks:
            line = self.process.stdout.readline()
            assert line, f"the replay ended with {self.process.wait()} after {self.lines}"
            if answer := re.fullmatch(r"ranks? ([\d,.]+): (.*)\n", line):
                answers.update(dict.fromkeys(ranks_in(answer[1]), answer[2]))
            else:
                self.lines.append(line.rstrip("\n"))
        return [answers[rank] for rank in range(self.n_ranks)]

    def read(self, expression):
        return [int(answer) for answer in self.ask(f"read all {expression}")]

    def report(self):
        """The stop report that came before the latest answer."""
        return [line for line in self.lines if line.startswith("Process ")]

    def finish(self, command="continue", status=0):
        """Returns the rest of the output, and leaves what Clew said in self.lines."""
        self.say(command)
        self.process.stdin.close()
        output = self.process.stdout.read()
        self.process.stdin = None
        assert self.process.wait() == status, output
        self.lines = [line for line in output.splitlines() if line.startswith("clew: ")]
        return "".join(line for line in output.splitlines(True) if not line.startswith("clew: "))
