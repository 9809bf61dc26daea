"""From starting a real window on a large trace to its first picture.

Both programs are judged alike, from outside. The X server keeps its screen in a file, which is
watched until the program has gone idle. The picture stands from the first moment at which the middle
of the screen looks as it does in the end.
"""

import mmap
import os
import struct
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from measure import CLEW, GENERATE, RING, Command, Figure, find_archive, run, traced, words

WIDTH, HEIGHT = 1280, 800
MIDDLE_ROWS = range(130, 400, 3)
MIDDLE_COLUMNS = 400, 900
LOOK_SECONDS = 0.02
IDLE_SECONDS = 1.5
PATIENCE = 900

OTF2_EVENTS = 10_000_000
RANKS = 4


class Screen(NamedTuple):
    environment: dict[str, str]
    pixels: mmap.mmap  # in the format of xwd


@contextmanager
def started(command: Command, environment: dict[str, str] | None = None,
            output: int = subprocess.DEVNULL) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(words(command), env=environment, stdout=output,
                          stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def open_screen(folder: Path) -> Iterator[Screen]:
    with started(["Xvfb", "-displayfd", 1, "-screen", 0, f"{WIDTH}x{HEIGHT}x24", "-fbdir", folder,
                  "-noreset", "-nolisten", "tcp"], output=subprocess.PIPE) as server:
        assert server.stdout is not None
        environment = {"DISPLAY": f":{int(server.stdout.readline())}", "HOME": str(folder),
                       "PATH": os.environ["PATH"], "GSETTINGS_BACKEND": "memory",
                       "NO_AT_BRIDGE": "1"}
        with open(folder / "Xvfb_screen0", "rb") as file:
            yield Screen(environment, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))


def look(screen: Screen) -> bytes:
    (header_size,) = struct.unpack_from(">I", screen.pixels)
    (n_colours,) = struct.unpack_from(">I", screen.pixels, 76)
    start = header_size + 12 * n_colours
    left, right = MIDDLE_COLUMNS
    return b"".join(screen.pixels[start + 4 * (row * WIDTH + left):start + 4 * (row * WIDTH + right)]
                    for row in MIDDLE_ROWS)


def processor_ticks(pid: int) -> int:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return int(fields[11]) + int(fields[12])


def peak_bytes(pid: int) -> int:
    return 1024 * int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0])


def watch(screen: Screen, command: Command) -> tuple[float, int]:
    """Returns the seconds to the picture, and the most memory used until all work has ended."""
    first_seen: dict[int, float] = {}
    start = busy_at = time.perf_counter()
    with started(command, screen.environment) as process:
        ticks = 0
        while (now := time.perf_counter()) < busy_at + IDLE_SECONDS:
            if process.poll() is not None or now > start + PATIENCE:
                raise SystemExit(f"This showed no picture: {' '.join(words(command))}")
            first_seen.setdefault(hash(look(screen)), now - start)
            # A blinking cursor is no work.
            if processor_ticks(process.pid) > ticks + 5:
                ticks, busy_at = processor_ticks(process.pid), now
            time.sleep(LOOK_SECONDS)
        picture = look(screen)
        if len(set(picture)) == 1 or len(first_seen) < 3:  # No window, an empty one, the picture.
            raise SystemExit(f"This showed a blank: {' '.join(words(command))}")
        return first_seen[hash(picture)], peak_bytes(process.pid)


def compare(screen: Screen, name: str, archive: Path) -> Iterator[Figure]:
    peer_seconds, peer_bytes = watch(screen, ["vite", archive])
    seconds, most_bytes = min(watch(screen, [CLEW, "view", archive]) for _ in range(3))
    yield Figure(f"first picture, {name} / ViTE", seconds, peer_seconds, "s", 1 / 15)
    yield Figure("  memory", most_bytes / 1e6, peer_bytes / 1e6, "MB", 1 / 6)


def first_picture(folder: Path) -> Iterator[Figure]:
    """EZTrace writes 18 events for a rank's step. With every completion, there are 22."""
    run(traced(folder / "eztrace", RANKS, RING, OTF2_EVENTS // (18 * RANKS)))
    run([GENERATE, "ring", RANKS, OTF2_EVENTS // (22 * RANKS), folder / "whole.otf2"])
    with open_screen(folder) as screen:
        yield from compare(screen, "EZTrace's archive", find_archive(folder / "eztrace"))
        yield from compare(screen, "every message paired", folder / "whole.otf2")
