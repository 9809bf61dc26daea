"""Sends to itself through mpi4py, ten frames deep and by two paths: self_send.py CALLS"""

import sys
import time

from mpi4py import MPI

DEPTH = 10


def exchange(n_rounds: int) -> None:
    send, receive, buffer = MPI.COMM_WORLD.Send, MPI.COMM_WORLD.Recv, [bytearray(8), MPI.BYTE]
    for _ in range(n_rounds):
        send(buffer, 0)
        receive(buffer, 0)


def descend(depth: int, n_rounds: int) -> None:
    if depth > 1:
        descend(depth - 1, n_rounds)
    else:
        exchange(n_rounds // 2)
        exchange(n_rounds // 2)


n_calls = int(sys.argv[1])
start = time.perf_counter_ns()
descend(DEPTH - 2, n_calls // 2)
print(f"{(time.perf_counter_ns() - start) / n_calls:.1f} ns a call")
