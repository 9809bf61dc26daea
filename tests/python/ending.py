"""Rank 1 goes wrong in the way that the argument names, while rank 0 waits for it."""

import atexit
import ctypes
import sys
import time
from sys import exit as leave

from mpi4py import MPI

world = MPI.COMM_WORLD
way = sys.argv[1]
counter = 7


def go_wrong(options):
    local = 41 + world.rank
    if way == "hook":
        sys.excepthook = lambda *exception: world.Abort(5)
    if way == "cleanup":
        atexit.register(world.Ibarrier)
    if way == "exit":
        leave("no input")  # sys.exit
    if way == "quit":
        raise SystemExit  # SystemExit
    if way == "crash":
        ctypes.string_at(0)  # crash
    if way == "mpi":
        world.send(None, dest=9)  # MPI
    if way == "done":
        return
    while way in ("stall", "sleep"):
        time.sleep(1000)  # stall
    return options["steps"] + local  # raise


def exchange(sizes):
    total = sum(sizes)
    world.Bcast(bytearray(1), root=1)  # wait
    return total


def main():
    world.Barrier()
    if way == "well":
        sys.stdout.write(f"{exchange([world.rank, 10])} {counter}\n")  # in one piece
    elif world.rank == 1 or way in ("all", "sleep"):
        go_wrong({"size": 3})  # caller
    elif way == "quit":
        world.send(None, dest=1)
        world.recv(source=1)
    else:
        exchange([1, 2])


sys.exit(main())
