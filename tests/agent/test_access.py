"""Who may reach an agent, what it makes of bad messages, and how jobs and clients end."""

import os
import signal
import struct
import subprocess
import sys
from pathlib import Path

import pytest
from patients import (ANY_THREAD, BAD_ADDRESS, CALL, CONTINUE, HEADER, INSTALL, INVALID, MODULES,
                      NOT_STOPPED, NO_EVENT, NO_HANDLER, OK, READ, REPLY, THREADS, UNINSTALL,
                      UNSUPPORTED, WRITE, patient_job, list_jobs, patient)
from support import OPTIONAL, clew, clew_json, each_mpi, is_running, wait_for

NOBODY = 65534

# Connects as another user, while it still may enter the folder.
STRANGER = f"""
import ctypes, os, socket, sys
os.chdir(sys.argv[1])
os.seteuid({NOBODY})
ctypes.CDLL(None).setfsuid(0)
with socket.socket(socket.AF_UNIX) as client:
    client.connect("job.0")
    print(len(client.recv(100)))
"""


def read_status(path, key):
    (line,) = [line for line in (path / "status").read_text().splitlines() if line.startswith(key)]
    return line.split()[1]


def test_bad_messages_harm_nothing(start):
    job = start(patient_job("openmpi", 2, "work"))
    wire = job.connect(1)
    text = b"BEGIN_SEND\0"
    for status, kind, words, data in [
        (UNSUPPORTED, 999, [], b""), (UNSUPPORTED, REPLY, [], b""),
        (BAD_ADDRESS, READ, [0, 8], b""), (INVALID, READ, [4096, 2 ** 63], b""),
        (BAD_ADDRESS, WRITE, [8], b"x"), (NO_HANDLER, UNINSTALL, [1], b""),
        (NO_EVENT, INSTALL, [], text[:-1]), (INVALID, INSTALL, [1, 0, 0, 2 ** 60], text),
        (UNSUPPORTED, INSTALL, [1, 0, 2], text), (NOT_STOPPED, CONTINUE, [5], b""),
        (BAD_ADDRESS, CALL, [0, 16], b""), (INVALID, CALL, [0, 16, 0, 2 ** 60], b""),
        (INVALID, CALL, [0, 16, 0, 7], bytes(7 * 16)), (OK, THREADS, [1] * 255, b"unknown"),
    ]:
        assert wire.ask(kind, *words, data=data) == status, (kind, words)

    for header in [(0, 2, 0, THREADS), (2 ** 32 - 1, 1, 0, READ), (8, 1, 2, READ)]:
        garbler = job.connect(1)
        garbler.socket.sendall(HEADER.pack(*header, 0, 1))
        assert garbler.receive()[1][0] == INVALID and garbler.receive() is None

    # Neither half a message nor a client that never reads holds up the others.
    job.connect(1).socket.sendall(HEADER.pack(100, 1, 0, READ, 0, 1))
    deaf = job.connect(1)
    deaf.socket.sendall(HEADER.pack(0, 1, 0, MODULES, 0, 1) * 500)
    assert wire.ask(MODULES) == OK
    (_, first_byte) = struct.unpack_from("<QQ", wire.data, HEADER.size)
    assert wire.ask(READ, first_byte, 4) == OK and wire.data == b"\x7fELF"

    job.script("continue")
    assert len(job.finish().splitlines()) == 3


def test_the_agent_keeps_to_itself(start, sockets):
    job = start([patient(), "threads"])
    process = Path(f"/proc/{job.connect(0).pid}")
    assert sockets.stat().st_mode & 0o777 == 0o700
    (agent,) = [task for task in (process / "task").iterdir()
                if read_status(task, "Name") == "clew-agent"]
    blocked = int(read_status(agent, "SigBlk"), 16)
    assert all(blocked >> (number - 1) & 1
               for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP})

    # A held thread sleeps: it is not even woken.
    main = process / "task" / process.name
    wait_for(lambda: read_status(main, "State") == "S")
    switches = read_status(main, "voluntary")
    assert list_jobs() and read_status(main, "voluntary") == switches

    if os.geteuid() == 0:
        done = subprocess.run([sys.executable, "-c", STRANGER, sockets], capture_output=True,
                              text=True, timeout=60)
        assert done.stdout == "0\n", done.stderr
    job.script("continue")
    job.finish()


@pytest.mark.parametrize("fault", ["mode", "link", "owner"])
def test_a_folder_that_others_can_use_is_refused(start, sockets, fault):
    real = sockets.with_name("real") if fault == "link" else sockets
    real.mkdir(mode=0o700)
    if fault == "link":
        sockets.symlink_to(real)
    elif fault == "mode":
        sockets.chmod(0o750)
    elif os.geteuid() == 0:
        os.chown(sockets, NOBODY, NOBODY)
    else:
        pytest.skip(OPTIONAL + "only root can give a folder away")
    job = start(patient_job("mpich", 1, "threads"))
    job.finish()
    assert "must be a folder of your own" in job.errors and list(real.iterdir()) == []
    assert clew_json("info", job.trace)["complete"]
    assert "not yours alone" in clew("ps", status=2).stderr


def test_several_clients(start):
    job = start(patient_job("mpich", 1, "work"))
    first, second, bystander = (job.connect(0) for _ in range(3))
    assert first.install("BEGIN_ISEND", 11) == second.install("BEGIN_ISEND", 22) == OK
    assert first.ask(CONTINUE, ANY_THREAD) == OK
    assert (first.next_stop()[0], second.next_stop()[0]) == (11, 22)
    assert bystander.ask(CONTINUE, ANY_THREAD) == NOT_STOPPED
    assert bystander.ask(UNINSTALL, 11) == NO_HANDLER

    # The thread is still the second's, and has not come to its next send.
    assert [first.ask(CONTINUE, 0), first.ask(CONTINUE, 0)] == [OK, NOT_STOPPED]
    assert second.ask(CONTINUE, 0) == OK
    assert (first.next_stop()[3], second.next_stop()[3]) == (1, 1)

    assert first.ask(CONTINUE, 0) == OK
    second.close()
    assert first.next_stop()[3] == 2
    first.close()
    job.finish()


def test_a_killed_client_releases_its_ranks(start):
    job = start(patient_job("openmpi", 2, "work"))
    ask = job.attach()
    ask("install all BEGIN_ANY")
    assert "stopped" in ask("continue")[0]
    children = Path(f"/proc/{ask.process.pid}/task/{ask.process.pid}/children")
    os.kill(int(children.read_text()), signal.SIGKILL)
    assert len(job.finish().splitlines()) == 3


@each_mpi
@pytest.mark.parametrize("ending", ["terminate", "the launcher is killed"])
def test_no_rank_outlives_its_job(start, mpi, ending):
    job = start(patient_job(mpi, 2, "hang"))
    ranks = [job.connect(rank).pid for rank in range(2)]
    if ending == "terminate":
        job.script("terminate")
    else:
        os.kill(int(read_status(Path(f"/proc/{ranks[0]}"), "PPid")), signal.SIGKILL)
    wait_for(lambda: not any(map(is_running, ranks)))
    job.finish(None)
    assert job.process.returncode not in (0, 124) and list_jobs() == []
    if ending == "terminate":
        assert clew_json("check", job.trace) == {"verdict": "unfinished", "findings": []}


def test_a_forked_child_has_no_agent(start, sockets, tmp_path):
    os.mkfifo(tmp_path / "leash")
    job = start([patient("mpich"), "fork"], hold=False)
    with open(tmp_path / "leash", "w"):
        assert job.process.stdout.readline() == "forked\n"
        rank = job.connect(0).pid
        # Nobody is left to clear up after it.
        job.process.send_signal(signal.SIGSTOP)
        os.kill(rank, signal.SIGKILL)
        try:
            wait_for(lambda: list_jobs() == [])
        finally:
            job.process.send_signal(signal.SIGCONT)
        assert list(sockets.iterdir()) == []
    job.finish(128 + signal.SIGKILL)
