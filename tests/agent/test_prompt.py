"""Each command of `clew attach`, on real jobs."""

import os
import re
import select
import shutil
import signal
import subprocess
import termios

import pytest
from patients import SOURCE, patient_job, list_jobs, patient, place
from support import BUILD, CLEW, PATIENCE, clew, clew_json, each_mpi, mpirun, wait_for

SEND, BARRIER = place("/* send */"), place("/* barrier */")
RECEIVE = place("MPI_Recv (")


def plain(lines):
    """Without the addresses, which differ from run to run."""
    return [re.sub(r"0x[0-9a-f]{5,}", "ADDRESS", line) for line in lines]


@each_mpi
def test_events_and_their_data(start, mpi):
    job = start(patient_job(mpi, 2, "work"))
    ask = job.attach()
    assert ask("where") == [f"ranks 0,1: held at the end of MPI_Init, {place('/* init */')} (main)"]
    assert ask("install 0 begin_isend") == ["handler 1"]
    assert plain(ask("continue")) == [f"rank 0: stopped by handler 1 at BEGIN_ISEND, {SEND} "
                                      "(pass_token), peer 1, tag 0, 8 bytes at ADDRESS"]

    # Rank 1 is inside its receive before it has the handler.
    wait_for(lambda: ask("where")[1] == f"rank 1: inside MPI_Recv, {RECEIVE} (pass_token)")
    assert ask("uninstall 1") + ask("install 1 END_RECV") == ["handler 2"]
    assert plain(ask("continue")) == [f"rank 1: stopped by handler 2 at END_RECV, {RECEIVE} "
                                      "(pass_token), peer 0, tag 0, 8 bytes at ADDRESS"]
    assert ask("uninstall 2") + ask("install 1 BEGIN_RECV") == ["handler 3"]
    assert plain(ask("continue"))[0].endswith("peer any, tag any, 32 bytes at ADDRESS")

    # The line is that of a caller, two frames above MPI.
    assert ask("uninstall 3") + ask(f"install 0 BEGIN_ANY at {place('/* second */')}") == [
        "handler 4"]
    assert ask("continue") == [
        f"rank 0: stopped by handler 4 at BEGIN_BARRIER, {BARRIER} (synchronize)"]

    for event in "USER", "BEGIN_BARRIER", "BEGIN_COMM_FREE ignore-nested", "END_COMM_FREE":
        ask(f"install 0 {event}")
    events = [ask("continue")[0].split()[7] for _ in range(2)]
    ask("uninstall 7")
    events += [ask("continue")[0].split()[7] for _ in range(3)]
    assert events == ["BEGIN_COMM_FREE,", "END_COMM_FREE,",
                      "USER:nested,", "BEGIN_BARRIER,", "END_COMM_FREE,"]

    assert ask("uninstall 5") + ask("install 0 END_BCAST") + ask("install 0 USER:done") == [
        "handler 9", "handler 10"]
    assert plain(ask("continue"))[0].endswith("(work), peer 1, 24 bytes at ADDRESS")
    assert ask("continue") == [
        f"rank 0: stopped by handler 10 at USER:done, {place('/* done */')} (work)"]
    assert ask("continue") == ["the job has ended"]
    ask.close()
    assert job.finish().splitlines() == [
        f"round {i}: got {100 * i}, parity 1, shadowed 41" for i in range(3)]
    assert clew_json("info", job.trace)["complete"]


GLOBALS = {
    "small": "200", "ratio": "0.1", "is_on": "true", "constant": "3",
    "grid": "{{1, 2, 3}, {4, 5, -6}}", "grid[1]": "{4, 5, -6}", "grid[1][2]": "-6",
    "zeros": "{0 <repeats 999 times>, 7}", "title": r'"a \"b\"\033"', "title[0]": "97 'a'",
    "motto": 'ADDRESS "onward"', "head.colour": "GREEN", "head.next->weight[1]": "1e+100",
    "*head.next": "{id = 2, weight = {0.25, 1e+100}, colour = RED, next = 0x0}",
    "grid[2]": "error: the array's subscripts go from 0 to 1",
    "*tail.next": "error: there is no memory at 0x0",
}
CALLS = {
    'mix(2, 1.5, "a,\\"b", rank)': "7", "halve(3)": "1.5", 'strlen("four")': "4",
    "halve(head.weight[1])": "-1", "set_parity(8)": "void",
    "halve()": "error: halve takes 1 argument",
    "copy_head()": "error: only a number, a pointer or nothing can be returned",
    "nothing()": 'error: the program has no function "nothing", or more than one',
    "halve(1))": "error: a call looks like FUNCTION(ARGUMENTS)",
}


def test_globals_and_calls_need_no_gdb(start, monkeypatch):
    monkeypatch.setenv("CLEW_GDB", "/nonexistent")
    job = start(patient_job("openmpi", 3, "work"))
    ask = job.attach()
    ask("install all BEGIN_ISEND")
    ask("continue")
    wait_for(lambda: sum("stopped" in line for line in ask("where")) == 3)
    assert ask("read all parity") == ["ranks 0,2: 0", "rank 1: 1"]
    for name, value in GLOBALS.items():
        assert plain(ask(f"read 1 {name}")) == [f"rank 1: {value}"]
    for call, value in CALLS.items():
        assert ask(f"call 1 {call}") == [f"rank 1: {value}"]
    assert ask("read 1 parity") == ["rank 1: 8"]

    assert ask("write {0, 1} parity = -0x10") == ["ranks 0,1: -16"]
    assert ask("write 1 head.weight[0]=2.5") == ["rank 1: 2.5"]
    assert ask("write 1 is_on = 0") + ask("write 1 is_on = 2") == ["rank 1: false", "rank 1: true"]
    assert ask("write 1 small = 256") == ["rank 1: error: 256 does not fit that type"]
    assert ask("write 1 constant = 4") == ["rank 1: error: that address cannot be used"]
    # A local hides the global of this name, which must not be shown in its place.
    assert "takes gdb" in ask("read 1 shadowed")[0]

    # The function's own MPI call stops nothing.
    ask("install 1 BEGIN_BARRIER")
    assert ask("call 1 meet()") == ["rank 1: 0"]
    ask.close()
    assert job.finish().count("parity -16") == 3


def test_locals_through_gdb(start):
    job = start(patient_job("openmpi", 2, "work"))
    ask = job.attach()
    ask("install all BEGIN_ISEND")
    ask("continue")
    wait_for(lambda: sum("stopped" in line for line in ask("where")) == 2)
    assert ask("read all shadowed") == ["ranks 0,1: 41"]
    assert ask('read 1 token[0] + bits.high + sizeof "\\"\\n"') == ["rank 1: 21"]
    assert ask("read 0 absent") == ['rank 0: error: No symbol "absent" in current context.']
    assert ask("write 0 token[0] = 55") == ["rank 0: 55"]
    assert ask("backtrace all") == [
        "ranks 0,1:", f"  #0  pass_token, {SEND}", f"  #1  work, {place('pass_token (size, r')}",
        f"  #2  main, {place('.run (size)')}"]
    assert {"ranks 0,1: size = 2", "rank 0: token = {55, 7, 0, 0}",
            "rank 1: token = {1, 7, 0, 0}"} < set(ask("locals"))

    # Yama is told of the client while its gdb is there, and of nobody afterwards.
    admitted = int(ask("read 0 admitted + 0")[0].split()[-1])
    assert os.readlink(f"/proc/{admitted}/exe") == str(CLEW)
    assert ask("read 0 admitted") == ["rank 0: 0"]

    ask.send("uninstall 1\ngdb 1\nprint token[1] * 6\nprint admitted")
    output = ask.close()
    assert "$1 = 42" in output and f"$2 = {admitted}" in output
    assert job.finish().startswith("round 0: got 55,")


def test_a_hung_job(start):
    job = start(patient_job("openmpi", 3, "hang"), hold=False)
    ask = job.attach()
    wait_for(lambda: ask("where") == [
        "rank 0: running outside MPI",
        f"ranks 1,2: inside MPI_Bcast, {place('/* hang */')} (hang)"])
    (listed,) = list_jobs()
    assert (listed["job"], listed["command"], listed["ranks"]) == ("job", f"{patient()} hang", 3)
    assert re.fullmatch(r"job +3 .* hang", clew("ps").stdout.splitlines()[1])
    assert ask("read 2 patience") == ["rank 2: 20"]
    assert "wait_for_release" in "".join(ask("backtrace 0"))
    assert ask("call 0 meet()") == ["rank 0: error: the rank is not stopped at an event"]

    refusals = {
        "install all BEGIN_NOTHING": "no such event", "uninstall 4": "no such handler",
        "install 0 BEGIN_SEND at patient.c:1": "no code at that line",
        "install 0 BEGIN_SEND at atient.c:" + SEND.split(":")[1]: "no code at that line",
        "install 0 USER ignore-nested": "makes no sense", "install 0": "usage: install",
        "read 3 rank": "3", "write 0 rank == 1": "usage: write", "where 1": "takes no arguments",
    }
    done = clew("attach", "jo", input="\n".join([*refusals, "read 0 rank"]), status=2)
    assert done.stdout == "rank 0: 0\n"
    for expected, message in zip(refusals.values(), done.stderr.splitlines(), strict=True):
        assert expected in message
    script = "# café\n\nREAD 0 rank\nread 1 rank"
    for encoding, newline in [("utf-8-sig", "\r\n"), ("latin-1", "\r")]:
        saved = script.replace("\n", newline).encode(encoding).decode("latin-1")
        assert clew("attach", "job", input=saved,
                    encoding="latin-1").stdout == "rank 0: 0\nrank 1: 1\n"
    for saved in script.encode("utf-16"), 'read 0 "café"'.encode("latin-1"):
        done = clew("attach", "job", input=saved.decode("latin-1"), encoding="latin-1", status=2)
        assert done.stdout == "" and done.stderr.count("as UTF-8") == 1
    assert "under 1 MiB" in clew("attach", "job", input="\0" * (1 << 20), status=2).stderr
    assert "is running already" in clew("record", "-o", job.trace.with_name("other"), "--name",
                                        "job", "--", "true", status=2).stderr

    ask("write 0 is_released = 1")
    assert ask("continue") == ["the job has ended"]
    ask.close()
    job.finish()
    assert list_jobs() == []
    assert "no running job" in clew("attach", "job", status=2).stderr


def test_where_after_a_call_within_a_call(start):
    job = start(patient_job("openmpi", 1, "linger"), hold=False)
    ask = job.attach()
    wait_for(lambda: ask("read 0 parity") == ["rank 0: -1"])
    assert ask("where") == [
        f"rank 0: inside MPI_Comm_free, {place('/* linger */')} (hang_in_callback)"]
    ask("write 0 is_released = 1")
    ask.close()
    job.finish()


def test_handlers_for_one_thread(start):
    job = start(patient_job("openmpi", 1, "threads", "leave by pthread_exit"))
    done = job.script("install 0 END_BARRIER thread 1", "continue", "backtrace", "continue",
                      "continue")
    stop = f"rank 0: thread 1: stopped by handler 1 at END_BARRIER, {place('/* meet */')} (meet)"
    lines = done.stdout.splitlines()
    assert [line for line in lines if "stopped" in line] == [stop, stop]
    assert "meet_twice" in done.stdout and lines[-1] == "the job has ended"
    job.finish()


def test_fortran(start, tmp_path):
    if shutil.which("mpif90.openmpi") is None:
        pytest.skip("there is no Fortran compiler")
    subprocess.run(["mpif90.openmpi", "-g", SOURCE.with_name("fortran-patient.f90"), "-o", "app"],
                   cwd=tmp_path, check=True)
    job = start(mpirun(1, "./app"))
    done = job.script("install 0 BEGIN_BCAST", "continue", "read 0 stage", "read 0 field(3)",
                      "write 0 STEPS = 13")
    assert plain(done.stdout.splitlines())[1:] == [
        "rank 0: stopped by handler 1 at BEGIN_BCAST, fortran-patient.f90:21 (advance), peer 0, "
        "24 bytes at ADDRESS", "rank 0: 7", "rank 0: 2.5", "rank 0: 13"]
    assert job.finish() == "13\n"


def test_optimised_cxx(start, tmp_path):
    subprocess.run(["mpicxx.openmpi", "-g", "-O3", "-DOMPI_SKIP_MPICXX", "-o", "app",
                    SOURCE.with_name("optimised-patient.cpp")], cwd=tmp_path, check=True)
    job = start(mpirun(1, "./app"))
    done = job.script("install 0 BEGIN_BCAST at optimised-patient.cpp:42", "continue", "backtrace",
                      "read 0 limit", "call 0 inner::twice(4)", "call 0 twice(4)",
                      "call 0 scale(1, 2)", status=2)
    assert done.stdout.splitlines()[3:] == [
        "  #0  share, optimised-patient.cpp:32", "  #1  Solver::run, optimised-patient.cpp:42",
        "  #2  main, optimised-patient.cpp:52", "rank 0: 5", "rank 0: 8", "rank 0: -4",
        'rank 0: error: the program has no function "scale", or more than one']
    job.finish()


class Terminal:
    """`clew attach` on a pseudo-terminal."""

    def __init__(self):
        self.screen, self.device = os.openpty()
        termios.tcsetwinsize(self.device, (24, 80))
        self.modes = termios.tcgetattr(self.device)
        self.prompt = subprocess.Popen(
            ["setsid", "--ctty", "--wait", CLEW, "attach", "--wait", "60", "job"],
            stdin=self.device, stdout=self.device, stderr=self.device,
            env={**os.environ, "TERM": "xterm", "EDITRC": os.devnull})

    def press(self, keys, until="\n(clew) "):
        """Returns what is shown, by default up to the next prompt."""
        os.write(self.screen, keys.encode())
        text = b""
        while not text.endswith(until.encode()):
            assert select.select([self.screen], [], [], PATIENCE)[0], text
            text += os.read(self.screen, 1)
        return text.decode()

    def has_its_modes_back(self):
        return termios.tcgetattr(self.device) == self.modes


@pytest.fixture
def job_at_terminal(start):
    job = start(patient_job("mpich", 1, "hang"))
    terminal = Terminal()
    assert "rank 0: held" in terminal.press("")
    yield job, terminal
    os.close(terminal.device)
    os.close(terminal.screen)


def test_an_interrupt_at_a_terminal(job_at_terminal):
    job, terminal = job_at_terminal
    terminal.press("continue\n", until="\n")
    wait_for(lambda: job.script("where").stdout == "rank 0: running outside MPI\n")
    terminal.press("\x03")
    terminal.press("terminate", until="terminate")
    terminal.press("\x03")
    assert "rank 0: 1" in terminal.press("write 0 is_released = 1\n")
    terminal.press("\x04", until="\n")
    assert terminal.prompt.wait(PATIENCE) == 0 and terminal.has_its_modes_back()
    job.finish()


def test_editing_at_a_terminal(job_at_terminal):
    job, terminal = job_at_terminal
    up, left, home, search, backspace = "\x1b[A", "\x1b[D", "\x01", "\x12", "\x7f"
    assert "rank 0: 200\r" in terminal.press(f"ead 0 smll{left}{left}a{home}r\r")
    assert "rank 0: 5\r" in terminal.press(f'call 0 strlen("caféé{backspace}")\r')
    assert "rank 0: 200\r" in terminal.press(f"{up}{up}\r")
    assert "rank 0: 5\r" in terminal.press(f"{search}strl\r")
    os.kill(terminal.prompt.pid, signal.SIGTERM)
    terminal.prompt.wait(PATIENCE)
    assert terminal.has_its_modes_back()
    job.script("write 0 is_released = 1")
    job.finish()


def test_under_a_replay(start):
    command = patient_job("mpich", 2, "hang")
    job = start(command)
    job.script("write 0 is_released = 1")
    job.finish()
    replay = subprocess.Popen([CLEW, "replay", job.trace, "--", *command], stdin=subprocess.DEVNULL)
    (listed,) = wait_for(list_jobs)
    done = clew("attach", listed["job"], input="install all END_BCAST\nwrite 0 is_released = 1\n"
                                               "continue\n")
    assert f"stopped by handler 1 at END_BCAST, {place('/* hang */')} (hang)" in done.stdout
    assert replay.wait(PATIENCE) == 0


def test_the_example_client(start):
    job = start(patient_job("openmpi", 2, "work"))
    done = subprocess.run([BUILD / "examples" / "watch-sends", "job"], capture_output=True,
                          text=True, timeout=180, check=True)
    assert sorted(done.stdout.splitlines()) == [
        f"{rank} -> {1 - rank}, tag {i}, 8 bytes: {100 * i + rank:02x} 00 00 00 07 00 00 00"
        for rank in range(2) for i in range(3)]
    job.finish()
