"""Calls MPI from all sorts of frames, and prints Python's own account of each barrier's stack."""

import asyncio
import contextlib
import json
import os
import sys
import threading
import traceback

from mpi4py import MPI

stacks = []


def note():
    """Returns the communicator, so that it shares its line with the call."""
    frames = traceback.walk_stack(sys._getframe(1))
    stacks.append([(frame.f_code.co_filename, line, frame.f_code.co_name)
                   for frame, line in frames])
    return MPI.COMM_WORLD


def descend(depth):
    if depth > 0:
        descend(depth - 1)
    note().Barrier()


def produce():
    for _ in range(2):
        yield note().Barrier()


async def später():
    await asyncio.sleep(0)
    note().Barrier()


class Made:
    def __init__(self):
        note().Barrier()


class Dropped:
    def __del__(self):
        note().Barrier()


os.chdir("/")
descend(3)
list(produce())
asyncio.run(später())
for _ in range(30):  # Often enough for Python to specialise the call.
    Made()
sorted([1], key=lambda item: [note().Barrier() for _ in range(1)])

# Each of these is freed, and the next one is likely to get its address.
for number in range(40):
    exec(compile("\n" * (number % 3) + "note().Barrier()", f"<text {number % 7}>", "exec"))

thread = threading.Thread(target=descend, args=[0])
thread.start()
thread.join()

# The call is made while the exception is on its way.
with contextlib.suppress(ZeroDivisionError):
    print(Dropped(), 1 / 0)
try:
    sys.exit(3)
except SystemExit as request:
    assert request.code == 3 and request.args == (3,)
descend(300)
print(json.dumps(stacks))
sys.exit(0)
