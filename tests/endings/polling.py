"""As polling.c."""

import sys
import time

from mpi4py import MPI


def spin(request):
    while not request.Test():
        pass


def nap(request):
    while not request.test()[0]:
        time.sleep(0.002)


def bounded(request):
    for _ in range(1 << 29):
        request.Test()
        time.sleep(0.002)


def bounded_by_the_time(request):
    end = time.time() + 1000
    while time.time() < end and not request.Test():
        time.sleep(0.002)


if MPI.COMM_WORLD.rank > 0:
    globals()[sys.argv[MPI.COMM_WORLD.rank]](MPI.COMM_WORLD.irecv(source=0))
