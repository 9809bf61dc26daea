"""The language by brute force, as slow and as close to its definition as possible.

Events are (rank, index) pairs, and a model is nested tuples: see random_models.py.
"""

import copy
from collections import defaultdict


class Run:
    """A trace: for each rank a list of events, which are dicts."""

    def __init__(self, ranks, comms, multicast_tags):
        self.ranks = copy.deepcopy(ranks)
        self.comms = comms
        self.pair()
        self.ranks = [self.merge(events, multicast_tags) for events in self.ranks]
        self.all = [(r, i) for r, events in enumerate(self.ranks) for i in range(len(events))]
        where = {key: e for e in self.all if (key := self[e].get("key"))}
        self.receives = {e: [where.get(key) for _, key in sorted(self[e].get("legs", []))]
                         for e in self.all}
        self.sender = {r: e for e in self.all for r in self.receives[e] if r}
        self.order()

    def __getitem__(self, event):
        return self.ranks[event[0]][event[1]]

    def pair(self):
        counts = defaultdict(int)
        for rank, events in enumerate(self.ranks):
            for event in events:
                for peer in event.get("to", []):
                    channel = (rank, peer, event["tag"], event["comm"])
                    event.setdefault("legs", []).append((peer, (channel, counts["W", channel])))
                    counts["W", channel] += 1
                if event["kind"] == "R":
                    channel = (event["from"], rank, event["tag"], event["comm"])
                    event["key"] = (channel, event.get("seq", counts["R", channel]))
                    counts["R", channel] += 1

    @staticmethod
    def merge(events, tags):
        merged = []
        for event in events:
            last = merged[-1] if merged else {}
            if event["kind"] != "W" or event["tag"] not in tags:
                merged.append(event)
            elif (last.get("by_hand") and event["to"][0] not in last["to"]
                  and (last["tag"], last["comm"]) == (event["tag"], event["comm"])):
                last["to"] += event["to"]
                last["legs"] += event["legs"]
            else:
                merged.append({**event, "kind": "M", "by_hand": True})
        return merged

    def collective_edges(self, members):
        op, root = self[members[0]]["tag"], self[members[0]].get("root")
        if any((self[m]["tag"], self[m].get("root")) != (op, root) for m in members):
            return []
        place = self.comms[self[members[0]]["comm"]].index
        return [(a, b) for a in members for b in members if a != b
                and (op != "reduce" or b[0] == root)
                and (op != "scan" or place(a[0]) < place(b[0]))]

    def close(self, edges):
        after = {e: set() for e in self.all}
        for a, b in edges:
            after[a].add(b)
        for middle in self.all:
            for e in self.all:
                if middle in after[e]:
                    after[e] |= after[middle]
        return after

    def order(self):
        edges = [((r, i - 1), (r, i)) for r, i in self.all if i > 0]
        edges += [(send, receive) for receive, send in self.sender.items()]
        groups, counts = defaultdict(list), defaultdict(int)
        for e in self.all:
            if self[e]["kind"] == "C":
                groups[self[e]["comm"], counts[e[0], self[e]["comm"]]].append(e)
                counts[e[0], self[e]["comm"]] += 1
        after = self.close(edges + [x for g in groups.values() for x in self.collective_edges(g)])
        for members in groups.values():
            if not any(m in after[e] for m in members for e in after[m] if e not in members):
                edges += self.collective_edges(members)
        self.after = self.close(edges)

    def name(self, event):
        return f"{self[event]['kind']}_{self[event]['tag']}"

    def is_paired(self, event):
        if self[event]["kind"] == "R":
            return event in self.sender
        return None not in self.receives[event]

    def relation(self, a, b):
        forward = any(self.after[e] & set(b) for e in a)
        backward = any(self.after[e] & set(a) for e in b)
        return ["parallel", "precedes", "follows", "overlaps"][forward + 2 * backward]

    def cut(self, kind, events):
        """Returns how many events each rank has done, and the lowered ranks."""
        past = [e for e in self.all if e in events or self.after[e] & set(events)]
        limits = []
        for rank in range(len(self.ranks)):
            own = [i for r, i in events if r == rank]
            if kind == "through" or not own:
                limits.append(max((i + 1 for r, i in past if r == rank), default=0))
            else:
                limits.append(min(own) if kind == "before" else max(own) + 1)
        done = list(limits)
        while late := [b for a in self.all if a[1] >= done[a[0]]
                       for b in self.after[a] if b[1] < done[b[0]]]:
            done[late[0][0]] = late[0][1]
        return done, [rank for rank, limit in enumerate(limits) if done[rank] < limit]


def leaves(node):
    if "children" not in node:
        return [(node["rank"], node["index"])]
    return [event for child in node["children"] for event in leaves(child)]


def shape(node):
    return node["name"], [shape(child) for child in node.get("children", [])]


def wrap(name, children, **more):
    return [{"name": name, "children": children, **more}] if children else []


class Matcher:
    """State is passed by value, so that a failure needs no undoing."""

    def __init__(self, run):
        self.run = run
        self.failures = []
        self.obstacles = frozenset()

    def fits(self, pattern, event):
        _, kind, tag, condition = pattern
        own = self.run[event]
        return (kind in ("any", own["kind"]) and tag in (None, own["tag"])
                and (condition is None or condition[1](event, own)))

    def visible(self, event, seen):
        return seen is None or any(self.fits(pattern, event) for pattern in seen)

    def each(self, heads, taken, match):
        """Takes the heads in turn. A result is (heads, taken, nodes), or None."""
        ends, nodes = [], []
        for head in heads:
            if (result := match(head, taken)) is None:
                return None
            ends, taken, nodes = ends + result[0], result[1], nodes + result[2]
        return ends, taken, nodes

    def then(self, first, match):
        rest = first and self.each(first[0], first[1], match)
        return rest and (rest[0], rest[1], first[2] + rest[2])

    def event(self, pattern, head, taken, seen):
        rank, position, _, home, arrival = head
        for event in ((rank, i) for i in range(position, len(self.run.ranks[rank]))):
            if not (event == arrival or self.visible(event, seen)):
                continue
            if event in taken and not (home and event in self.obstacles):
                continue
            if event in taken or not self.fits(pattern, event):
                return None
            leaf = {"name": self.run.name(event), "rank": rank, "index": event[1]}
            return [(rank, event[1] + 1, event, home, None)], {**taken, event: home}, [leaf]
        return None

    def any_order(self, parts, head, taken, seen):
        results = [self.chain(part, head, taken, seen) for part in parts]
        for i, result in enumerate(results):
            if result and len(result[1]) > len(taken):
                rest = parts[:i] + parts[i + 1:]
                return self.then(result, lambda h, t: self.any_order(rest, h, t, seen))
        return ([head], taken, []) if all(results) else None

    def chain(self, pattern, head, taken, seen):
        kind, *parts = pattern
        nothing = ([head], taken, [])

        def match(part):
            return self.chain(part, head, taken, seen)

        if kind == "event":
            return self.event(pattern, head, taken, seen)
        if kind == "@":
            receives = self.run.receives[head[2]] if head[2] else []
            if not receives or any(r is None or r in taken for r in receives):
                return None
            return [(r[0], r[1], None, False, r) for r in receives], taken, []
        if kind == "seq":
            if not parts:
                return nothing
            return self.then(match(parts[0]),
                             lambda h, t: self.chain(("seq", *parts[1:]), h, t, seen))
        if kind == "|":
            return next(filter(None, map(match, parts)), None)
        if kind == "&":
            return self.any_order(parts, head, taken, seen)
        if kind == "?":
            return match(parts[0]) or nothing
        if kind == "*":
            result = match(parts[0])
            if not result or len(result[1]) == len(taken):
                return nothing
            return self.then(result, lambda h, t: self.chain(pattern, h, t, seen))
        if kind == "+":
            return match(("seq", parts[0], ("*", parts[0])))
        if kind == "^":
            return match(("seq", *[parts[0]] * parts[1][1](head[0])))
        if kind in ("<:", "<@"):
            result = match(parts[0] if kind == "<:" else ("seq", ("@",), parts[0]))
            return result and ([head], result[1], result[2])
        chain = parts[0]
        result = self.chain(chain["body"], head, taken, chain["filter"] or seen)
        return result and (result[0], result[1], wrap(chain["name"], result[2]))

    def instance(self, pch, state, seen, path):
        start, cursors, count = state
        taken, cursors, behaviours, failed = start, list(cursors), [], []
        for rank in pch["ranks"]:
            self.obstacles = frozenset(taken) - frozenset(start)
            result = self.chain(pch["body"], (rank, cursors[rank], None, True, None), taken, seen)
            if not result or (not pch["all"] and len(result[1]) == len(taken)):
                failed.append(rank)
                continue
            at_home = [e[1] + 1 for e, home in result[1].items() if home and e not in taken]
            cursors[rank] = max(at_home, default=cursors[rank])
            taken, name, nodes = result[1], "proc", result[2]
            if pch["body"][0] == "use":
                name, nodes = pch["body"][1]["name"], nodes[0]["children"] if nodes else []
            behaviours.append((rank, {"name": name, "children": nodes}))
        if (pch["all"] and failed) or len(taken) == len(start):
            self.failures.append((count, pch["name"], failed or pch["ranks"], path))
            return None
        classes = defaultdict(list)
        for rank, node in behaviours:
            classes[str(shape(node))].append(rank)
        return (taken, cursors, count + 1), wrap(pch["name"], [node for _, node in behaviours],
                                                 classes=list(classes.values()))

    def leftovers(self, state, seen):
        return [e for e in self.run.all
                if e not in state[0] and e[1] >= state[1][e[0]] and self.visible(e, seen)]

    def node(self, name, asserts, body, state, seen, path):
        result = self.phases(body, state, seen, path + [(name, asserts, [])])
        return result and (result[0], wrap(name, result[1], asserts=asserts))

    def definition(self, ptch, state, seen, path):
        body, asserts = ptch["body"], None
        if body[0] == "bracket":
            asserts, body = body[1], body[2]
        elif body[0] == "seq" and body[1][0] == "bracket" and body[2:] == (("end",),):
            asserts, body = body[1][1], ("seq", body[1][2], ("end",))
        return self.node(ptch["name"], asserts, body, state, ptch["filter"] or seen, path)

    def phases(self, pattern, state, seen, path):
        """`path` holds the open nodes with their children so far. A result is (state, nodes)."""
        kind, *parts = pattern

        def match(part, state=state, nodes=()):
            name, asserts, children = path[-1]
            return self.phases(part, state, seen,
                               path[:-1] + [(name, asserts, children + list(nodes))])

        if kind == "end":
            if ranks := sorted({e[0] for e in self.leftovers(state, seen)}):
                self.failures.append((state[2], "end", ranks, path))
            return None if ranks else (state, [])
        if kind == "use" and "ranks" in parts[0]:
            return self.instance(parts[0], state, parts[0]["filter"] or seen, path)
        if kind == "use":
            return self.definition(parts[0], state, seen, path)
        if kind == "bracket":
            return self.node(parts[0], parts[0], parts[1], state, seen, path)
        if kind == "|":
            return next(filter(None, map(match, parts)), None)
        if kind == "?":
            return match(parts[0]) or (state, [])
        if kind == "+":
            return match(("seq", parts[0], ("*", parts[0])))
        if kind == "^":
            return match(("seq", *[parts[0]] * parts[1][1](0)))
        nodes = []
        if kind == "*":
            while (result := match(parts[0], state, nodes)) and result[1]:
                state, nodes = result[0], nodes + result[1]
            return state, nodes
        for part in parts:
            if not (result := match(part, state, nodes)):
                return None
            state, nodes = result[0], nodes + result[1]
        return state, nodes

    def first_broken(self, node, path=()):
        for i, child in enumerate(node.get("children", [])):
            if broken := self.first_broken(child, (*path, i)):
                return broken
            wanted = node.get("asserts")
            for j in {"precedes": range(i)[-1:], "parallel": range(i)}.get(wanted, []):
                found = self.run.relation(leaves(node["children"][j]), leaves(child))
                if found != wanted:
                    return {"relation": wanted, "found": found,
                            "between": [[*path, j], [*path, i]]}
        return {}

    def match(self, ptch, within=None):
        """Returns the match's entry in `clew match --json --full`."""
        taken = {e: False for e in self.run.all if within is not None and e not in within}
        result = self.definition(ptch, (taken, [0] * len(self.run.ranks), 0), None, [])
        after = max((failure[0] for failure in self.failures), default=0)
        best = [failure for failure in self.failures if failure[0] == after]
        attempts = {}
        for _, name, ranks, _ in best:
            attempts.setdefault(name, {"looking_for": name, "failed_on": ranks})
        stopped = {"stopped": {"after": after, "attempts": list(attempts.values())}}

        if result and result[1]:
            state, nodes = result
            unmatched = len(self.leftovers(state, ptch["filter"]))
            entry = {"status": "matched", "instances": state[2], "unmatched": unmatched,
                     "skipped": len(self.run.all) - len(state[0]) - unmatched,
                     **(stopped if unmatched and after >= state[2] else {})}
        else:
            entry, nodes = {"status": "search-failed", "instances": after, **stopped}, []
            for name, asserts, children in reversed(best[0][3] if best else []):
                nodes = wrap(name, children + nodes, asserts=asserts)
        tree = nodes[0] if nodes else {"name": ptch["name"], "children": []}
        entry.update(self.first_broken(tree))
        if "relation" in entry and entry["status"] == "matched":
            entry["status"] = "relation-failed"
        return {"statement": "match", "name": ptch["name"], "tree": without_asserts(tree),
                "unpaired": sum(not self.run.is_paired(e) for e in leaves(tree)), **entry}


def without_asserts(node):
    return {key: [without_asserts(child) for child in value] if key == "children" else value
            for key, value in node.items() if key != "asserts"}
