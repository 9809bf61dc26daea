"""The language's worked cases. Each names its trace on its first line, and its .json file holds
the exit status and what the output must contain."""

import json
import re

import pytest
from support import CONFORMANCE, clew


def expected_part(found, wanted):
    """`found` without the keys that `wanted` does not mention, "stopped" aside."""
    if isinstance(found, dict) and isinstance(wanted, dict):
        return {key: expected_part(value, wanted.get(key)) for key, value in found.items()
                if key in wanted or key == "stopped"}
    if isinstance(found, list) and isinstance(wanted, list) and len(found) == len(wanted):
        return [expected_part(*pair) for pair in zip(found, wanted)]
    return wanted if isinstance(wanted, float) and found == pytest.approx(wanted) else found


@pytest.mark.parametrize("model", sorted(CONFORMANCE.glob("cases/*.clew")), ids=lambda p: p.stem)
def test_case(model):
    trace = CONFORMANCE / "traces" / model.read_text().split()[2]
    wanted = json.loads(model.with_suffix(".json").read_text())
    done = clew("match", trace, model, "--json", "--full", status=wanted["exit"])
    if wanted["exit"] == 2:
        assert re.search(r"\.(clew|xml):\d+:\d+: ", done.stderr) and not done.stdout
    else:
        assert expected_part(json.loads(done.stdout), wanted["output"]) == wanted["output"]
    for options in ([], ["--json"]):
        clew("match", trace, model, *options, status=wanted["exit"])
