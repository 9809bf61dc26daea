"""A frame of the timeline at 10 million events, beside one at 100,000."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

from measure import BUILD, Figure


def frames(folder: Path) -> Iterator[Figure]:
    for line in subprocess.check_output([BUILD / "bench" / "frames"], text=True).splitlines():
        work, large, small = line.split("\t")
        yield Figure(f"frame, {work}", float(large), float(small), "ms", 2)
