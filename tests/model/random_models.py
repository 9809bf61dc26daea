"""Seeded random traces and models, as data for reference.py and as text for clew."""

from collections import defaultdict

CONDITIONS = [
    ("index mod 2 == 0", lambda event, own: event[1] % 2 == 0),
    ("pid > 0", lambda event, own: event[0] > 0),
    ("size == 8", lambda event, own: own.get("size") == 8),
]
COUNTS = [("0", lambda pid: 0), ("2", lambda pid: 2), ("2", lambda pid: 2),
          ("(pid mod 3)", lambda pid: pid % 3)]


def random_trace(rng):
    """Plays a run forwards, so that its messages form no cycle. Its collectives may."""
    n = rng.randint(2, 5)
    ranks = [[] for _ in range(n)]
    comms = {0: list(range(n)), 1: rng.sample(range(n), rng.randint(1, n))}
    pending = []
    for _ in range(rng.randint(4, 22)):
        rank, dice = rng.randrange(n), rng.random()
        if dice < 0.65:
            peers = rng.sample(range(n), rng.choice([1, 1, 1, 2]))
            common = {"tag": rng.randint(1, 2), "comm": 0, "size": rng.choice([0, 8])}
            if len(peers) > 1 and rng.random() < 0.5:
                ranks[rank].append({"kind": "M", "to": sorted(peers), **common})
            else:
                ranks[rank] += [{"kind": "W", "to": [peer], **common} for peer in peers]
            pending += [(peer, {"kind": "R", "from": rank, **common}) for peer in peers]
        elif dice < 0.85:
            comm = rng.randint(0, 1)
            op = rng.choice(["barrier", "barrier", "reduce", "scan"])
            root = {"root": rng.choice(comms[comm])} if op == "reduce" else {}
            for member in comms[comm]:
                part = {"kind": "C", "tag": op if rng.random() < 0.97 else "alltoall",
                        "comm": comm, "size": 0, **root}
                if rng.random() < 0.9:
                    ranks[member].append(part)
                else:
                    pending.append((member, part))
        else:
            ranks[rank].append({"kind": "U", "tag": "note"})
        while pending and rng.random() < 0.7:
            peer, event = pending.pop(rng.randrange(len(pending)))
            ranks[peer].append(event)
    if rng.random() < 0.3:
        number_receives(rng, ranks)
    return ranks, comms


def number_receives(rng, ranks):
    """Lets adjacent receives of a channel complete out of posting order."""
    for events in ranks:
        counts = defaultdict(int)
        for before, event in zip([{}] + events, events):
            if event["kind"] == "R":
                channel = event["from"], event["tag"]
                event["seq"] = counts[channel]
                counts[channel] += 1
                if (before.get("from"), before.get("tag")) == channel and rng.random() < 0.7:
                    before["seq"], event["seq"] = event["seq"], before["seq"]


def trace_text(ranks, comms):
    elements = {"W": "send", "R": "recv", "M": "multicast", "C": "coll", "U": "user"}
    lines = [f'<trace version="1" ranks="{len(ranks)}">',
             f'<comm id="1" members="{" ".join(map(str, comms[1]))}"/>']
    for rank, events in enumerate(ranks):
        lines.append(f'<rank id="{rank}">')
        for event in events:
            names = {"tag": {"C": "op", "U": "name"}.get(event["kind"], "tag")}
            values = {**event, **({"to": " ".join(map(str, event["to"]))} if "to" in event else {})}
            attributes = [f'{names.get(k, k)}="{v}"' for k, v in values.items() if k != "kind"]
            lines.append(f"<{elements[event['kind']]} {' '.join(attributes)}/>")
        lines.append("</rank>")
    return "\n".join(lines + ["</trace>\n"])


def random_event(rng):
    kind = rng.choice(["any", "any", "any", "W", "W", "R", "M", "C"])
    tag = rng.randint(1, 2) if kind in "WR" and rng.random() < 0.3 else None
    return "event", kind, tag, rng.choice(CONDITIONS) if rng.random() < 0.15 else None


def random_filter(rng):
    return [random_event(rng) for _ in range(rng.randint(1, 3))] if rng.random() < 0.3 else None


def random_chain(rng, chains, depth):
    if depth == 0 or rng.random() < 0.2:
        return ("use", rng.choice(chains)) if chains and rng.random() < 0.3 else random_event(rng)
    kind = rng.choice(["seq", "@", "@", "<@", "|", "&", "*", "+", "?", "^", "<:"])
    a, b, c = (random_chain(rng, chains, depth - 1) for _ in range(3))
    first = random_event(rng)
    return {
        "@": ("seq", first, ("@",), a, *[b] * rng.randint(0, 1)),
        "<@": ("seq", first, ("<@", a)),
        "seq": ("seq", a, b), "|": ("|", a, b), "&": ("&", a, b, *[c] * rng.randint(0, 1)),
        "^": ("^", a, rng.choice(COUNTS)),
    }.get(kind, (kind, a))


def random_phases(rng, names, depth):
    if depth == 0 or rng.random() < 0.1:
        return ("end",) if rng.random() < 0.05 else ("use", rng.choice(names))
    kind = rng.choice(["seq", "seq", "|", "|", "*", "*", "+", "?", "^", "bracket", "bracket"])
    a, b = (random_phases(rng, names, depth - 1) for _ in range(2))
    return {
        "seq": ("seq", a, b), "|": ("|", a, b), "^": ("^", a, rng.choice(COUNTS[:3])),
        "bracket": ("bracket", rng.choice(["precedes", "parallel", "group"]),
                    ("*", ("|", a, b)) if a[0] == "use" else a),
    }.get(kind, (kind, a))


def random_model(rng, n_ranks, n_matches):
    """Returns the definitions in order; the last ones are matches."""
    def definition(keyword, number, body, **more):
        return {"keyword": keyword, "name": f"{keyword}{number}", "body": body,
                "filter": random_filter(rng), **more}

    chains, phases = [], []
    for i in range(2):
        chains.append(definition("ch", i, random_chain(rng, chains, 2)))
    for i in range(5):
        ranks = sorted(rng.sample(range(n_ranks), rng.randint(1, n_ranks)))
        phases.append(definition("pch", i, random_chain(rng, chains, rng.randint(0, 3)),
                                 ranks=ranks, all=rng.random() < 0.3))
    phases.append(definition("ptch", 0, random_phases(rng, phases, 2)))
    return chains + phases + [definition("match", i, random_phases(rng, phases, 4))
                              for i in range(n_matches)]


def pattern_text(pattern):
    kind, *parts = pattern

    def inner(part):
        text = pattern_text(part)
        bare = part[0] in ("event", "use", "@", "<:", "<@", "bracket")
        return text if bare or (part[0], kind) == ("end", "seq") else f"({text})"

    if kind == "event":
        return (parts[0] + (f"_{parts[1]}" if parts[1] else "")
                + (f"[{parts[2][0]}]" if parts[2] else ""))
    if kind == "use":
        return parts[0]["name"]
    if kind in ("seq", "|", "&"):
        return (" " if kind == "seq" else f" {kind} ").join(map(inner, parts))
    if kind in ("*", "+", "?", "^"):
        return inner(parts[0]) + kind + (parts[1][0] if kind == "^" else "")
    if kind in ("<:", "<@"):
        return f"{kind} {pattern_text(parts[0])} {kind[1]}>"
    if kind == "bracket":
        form = {"precedes": "< %s >", "parallel": "|[ %s ]|", "group": "{ %s }"}[parts[0]]
        return form % pattern_text(parts[1])
    return kind


def definition_text(definition):
    text = f"{definition['keyword']} {definition['name']} = {pattern_text(definition['body'])}"
    if "ranks" in definition:
        text += " onall" if definition["all"] else " onsome"
        text += " {%s}" % ", ".join(map(str, definition["ranks"]))
    if definition["filter"]:
        text += " wrt [%s]" % " ".join(map(pattern_text, definition["filter"]))
    return text
