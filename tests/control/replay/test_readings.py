"""A replay repeats what the program read from clocks and random sources, or says what it cannot."""

import platform

import pytest
from replays import record_and_listen, replay
from support import SOURCE, find_line, mpirun, run

READING = SOURCE / "tests" / "control" / "reading.cc"


@pytest.fixture(scope="module")
def reading(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reading")
    run("cc", "-shared", "-fPIC", "-xc", "-", "-o", folder / "libtimer.so", input="""
        #include <time.h>
        long read_in_library (void) {
          struct timespec now;
          clock_gettime (CLOCK_MONOTONIC, &now);
          return now.tv_sec * 1000000000 + now.tv_nsec;
        }
    """)
    run("cc", "-shared", "-fPIC", "-xc", "-", "-o", folder / "libsleeper.so", input="""
        #include <time.h>
        void sleep_in_library (struct timespec deadline) {
          clock_nanosleep (CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, 0);
        }
    """)
    run("mpicxx.openmpi", "-g1", "-DOMPI_SKIP_MPICXX", "-pthread", READING, folder / "libtimer.so",
        folder / "libsleeper.so", "-o", folder / "app")
    return folder / "app"


@pytest.fixture(scope="module")
def recorded(reading):
    job = mpirun(1, reading, "sources", "count", "waits", "seconds", "sources")
    return job, *record_and_listen(reading.parent, job)


def test_values_repeat_and_waits_take_their_time(recorded, tmp_path):
    job, trace, printed = recorded
    assert printed.count("waited") == 7
    assert replay(trace, job, "-o", tmp_path / "again.trace").stdout == printed
    assert replay(tmp_path / "again.trace", job).stdout == printed


def test_only_the_owner_can_read_the_values(recorded):
    _, trace, printed = recorded
    secret = bytes.fromhex(printed.split("secret ")[1].split()[0])
    (holder,) = [file for file in trace.iterdir() if file.is_file() and secret in file.read_bytes()]
    assert holder.stat().st_mode & 0o077 == 0
    # Three million equal readings are one.
    assert holder.stat().st_size < 1 << 20


def test_a_departure_names_what_is_not_forced(reading, tmp_path):
    job = mpirun(1, reading, "library")
    said = replay(record_and_listen(tmp_path, job)[0], job, status=125).stderr
    assert "libtimer.so reads a clock or random numbers (clock_gettime)" in said
    if platform.machine() == "x86_64":
        assert f"reading.cc:{find_line(READING, '// counter')} reads the processor's own" in said


def test_a_loop_on_a_clock_is_cut_short(reading, tmp_path):
    job = mpirun(1, reading, "spin")
    trace, _ = record_and_listen(tmp_path, job)
    assert (trace / "rank-0.readings").stat().st_size < 4.1 * (1 << 20)
    place = f"reading.cc:{find_line(READING, '// clock')}"
    assert f"{place} reads a clock or random numbers (clock_gettime) so often" in replay(
        trace, job, status=125).stderr


def test_only_evidence_names_a_cause(tmp_path):
    source = """
        #include <mpi.h>
        #include <stdio.h>
        #include <time.h>
        int main (int argc, char **argv) {
          unsigned tag = argc + time (0) % 100;
          MPI_Init (0, 0);
          READ;
          MPI_Send (0, 0, MPI_INT, MPI_PROC_NULL, tag >> 12, MPI_COMM_WORLD);
          MPI_Send (0, 0, MPI_INT, MPI_PROC_NULL, argc, MPI_COMM_WORLD);
          return MPI_Finalize ();
        }
    """
    reads = {"plain": "", "device": 'fread (&tag, 4, 1, fopen ("/dev/urandom", "r"))'}
    for name, read in reads.items():
        run("mpicc.openmpi", f"-DREAD={read}", "-xc", "-", "-o", tmp_path / name, input=source)
    trace, _ = record_and_listen(tmp_path, mpirun(1, tmp_path / "plain"))
    assert "because" not in replay(trace, mpirun(1, tmp_path / "plain", "more"), status=125).stderr
    assert "device may read random numbers from /dev/urandom" in replay(
        trace, mpirun(1, tmp_path / "device", "more"), status=125).stderr


def test_python(tmp_path):
    job = mpirun(2, "/usr/bin/python3", "-c", """if True:
        import os, random, threading, time
        early = time.time(), random.random(), hash("seed")
        from mpi4py import MPI
        threading.Event().wait(0.01)
        time.sleep(0.01)
        values = MPI.COMM_WORLD.gather((early, time.perf_counter(), os.urandom(4)))
        if values:
            print(*values, sep="\\n")
    """)
    trace, printed = record_and_listen(tmp_path, job)
    assert len(set(printed.splitlines())) == 2
    assert replay(trace, job).stdout == printed


def test_fortran(tmp_path):
    (tmp_path / "app.f90").write_text("""
        integer(8) :: count
        real(8) :: number, used
        call random_number(number)
        call MPI_Init(ierror)
        call system_clock(count)
        call cpu_time(used)
        print *, number, count, used
        call MPI_Finalize(ierror)
        end
    """)
    run("mpif90.openmpi", "app.f90", cwd=tmp_path)
    job = mpirun(1, tmp_path / "a.out")
    trace, printed = record_and_listen(tmp_path, job)
    assert replay(trace, job).stdout == printed
