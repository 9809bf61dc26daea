"""From starting a real window on a large trace to its first picture.

Both programs are judged from outside. The X server keeps its screen in a file, whose middle is
watched until the program has gone idle.
"""

import mmap
import os
import struct
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from measure import CLEW, GENERATE, RING, Command, Figure, find_archive, run, traced, words

WIDTH, HEIGHT = 1280, 800
MIDDLE_ROWS = range(150, 400, 3)
MIDDLE_COLUMNS = 400, 900
LOOK_SECONDS = 0.02
IDLE_SECONDS = 1.5
PATIENCE = 900

OTF2_EVENTS = 10_000_000
RANKS = 4
TIMELINE_KEY = "alt+8"


class Opening(NamedTuple):
    looks: dict[bytes, float]  # when each was first seen, in seconds
    last: bytes
    peak_bytes: int  # by the time that all work had ended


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
    left, right = (start + 4 * column for column in MIDDLE_COLUMNS)
    return b"".join(screen.pixels[left + 4 * WIDTH * row:right + 4 * WIDTH * row]
                    for row in MIDDLE_ROWS)


def processor_ticks(pid: int) -> int:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return int(fields[11]) + int(fields[12])


def peak_bytes(pid: int) -> int:
    return 1024 * int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0])


def watch(screen: Screen, command: Command, key: str | None) -> Opening:
    """Presses `key` as soon as there is a window."""
    looks = {look(screen): 0.0}
    start = busy_at = time.perf_counter()
    with started(command, screen.environment) as process:
        ticks = 0
        while (now := time.perf_counter()) < busy_at + IDLE_SECONDS:
            if process.poll() is not None or now > start + PATIENCE:
                raise SystemExit(f"This did not come to rest: {' '.join(words(command))}")
            looks.setdefault(look(screen), now - start)
            if key is not None and len(looks) > 1:
                subprocess.run(["xdotool", "key", key], env=screen.environment, check=True)
                key = None
            # A blinking cursor is no work.
            if processor_ticks(process.pid) > ticks + 5:
                ticks, busy_at = processor_ticks(process.pid), now
            time.sleep(LOOK_SECONDS)
        # There is no window, then an empty one, and then a picture.
        if len(looks) < 3 or len(set(look(screen))) == 1:
            raise SystemExit(f"This showed no picture: {' '.join(words(command))}")
        return Opening(looks, look(screen), peak_bytes(process.pid))


def open_afresh(command: Command, key: str | None = None) -> Opening:
    with tempfile.TemporaryDirectory() as home, open_screen(Path(home)) as screen:
        return watch(screen, command, key)


def until_settled(opening: Opening) -> float:
    return opening.looks[opening.last]


def until_coloured(opening: Opening) -> float:
    """An empty page is grey. A timeline's lanes are not, but they move when a verdict comes."""
    for picture, seconds in opening.looks.items():
        blues, reds = picture[0::4], picture[2::4]
        if sum(abs(blue - red) > 20 for blue, red in zip(blues, reds)) > len(blues) / 5:
            return seconds
    raise SystemExit("The window showed no timeline.")


def compare(name: str, archive: Path) -> Iterator[Figure]:
    viewing: Command = [CLEW, "view", archive]
    rounds = [(open_afresh(["vite", archive]), open_afresh(viewing, TIMELINE_KEY),
               open_afresh(viewing)) for _ in range(3)]
    vites, timelines, trees = zip(*rounds)
    vite_seconds = min(map(until_settled, vites))
    yield Figure(f"{name}: first timeline / ViTE", min(map(until_coloured, timelines)),
                 vite_seconds, "s", 1 / 15)
    yield Figure("  the inferred model's tree", min(map(until_settled, trees)), vite_seconds, "s",
                 1 / 15)
    yield Figure("  memory", max(each.peak_bytes for each in timelines + trees) / 1e6,
                 min(each.peak_bytes for each in vites) / 1e6, "MB", 1 / 6)


def first_picture(folder: Path) -> Iterator[Figure]:
    """EZTrace writes 18 events for a rank's step. With every completion, there are 22."""
    run(traced(folder / "eztrace", RANKS, RING, OTF2_EVENTS // (18 * RANKS)))
    run([GENERATE, "ring", RANKS, OTF2_EVENTS // (22 * RANKS), folder / "whole.otf2"])
    yield from compare("EZTrace's archive", find_archive(folder / "eztrace"))
    yield from compare("a whole archive", folder / "whole.otf2")
