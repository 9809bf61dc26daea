"""Runs patient.c under Clew, and talks to it through the prompt or the bare protocol."""

import contextlib
import os
import socket
import struct
import subprocess
from pathlib import Path

from support import CLEW, PATIENCE, built_for, clew, clew_json, find_line, launch, wait_for

SOURCE = Path(__file__).with_name("patient.c")

WELCOME, STOP, REPLY = 1, 2, 3
INSTALL, UNINSTALL, READ, WRITE, CALL, CONTINUE, TERMINATE, THREADS, MODULES = range(32, 41)
OK, INVALID, UNSUPPORTED, NO_EVENT, NO_HANDLER, BAD_ADDRESS, NOT_STOPPED = 0, 4, 5, 7, 8, 10, 11
ANY_THREAD = 2 ** 64 - 1
HEADER = struct.Struct("<IBBHII")


def patient(mpi="openmpi"):
    return built_for(mpi, "agent/patient")


def patient_job(mpi, ranks, *arguments):
    return launch(mpi, ranks, patient(mpi), *arguments)


def place(mark):
    """ "patient.c:LINE", for the one line that has `mark`."""
    return f"patient.c:{find_line(SOURCE, mark)}"


def list_jobs():
    return clew_json("ps")["jobs"]


class Prompt:
    """A running `clew attach`, with both its outputs in one."""

    def __init__(self, *command):
        self.process = subprocess.Popen(
            ["timeout", "--foreground", str(PATIENCE), *map(str, command)], text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def send(self, line):
        self.process.stdin.write(line + "\n")
        self.process.stdin.flush()

    def __call__(self, line):
        """Returns the lines of the answer, which the refusal of a made-up command ends."""
        self.send(line + "\nfull-stop")
        lines = []
        while (text := self.process.stdout.readline()) and "full-stop" not in text:
            lines.append(text.rstrip("\n"))
        return lines

    def close(self):
        """Ends the input, and returns what is printed from then on."""
        output = self.process.communicate(timeout=PATIENCE)[0]
        assert self.process.returncode in (0, 2), output
        return output


class Wire:
    """A client that speaks the protocol of docs/agent.md by itself."""

    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(PATIENCE)
        wait_for(path.exists)
        with contextlib.chdir(path.parent):
            self.socket.connect(path.name)
        self.stream = self.socket.makefile("rb")
        self.stops = []
        kind, words, _ = self.receive()
        assert kind == WELCOME
        self.pid = words[2]

    def receive(self):
        """Returns the kind, the words and the data of the next message, or None at the end."""
        if not (header := self.stream.read(HEADER.size)):
            return None
        length, version, n_words, kind, _, _ = HEADER.unpack(header)
        assert version == 1
        body = self.stream.read(length)
        return kind, [*struct.unpack_from(f"<{n_words}Q", body), *[0] * 8], body[8 * n_words:]

    def send(self, kind, *words, data=b""):
        self.socket.sendall(HEADER.pack(8 * len(words) + len(data), 1, len(words), kind, 0, 1)
                            + struct.pack(f"<{len(words)}Q", *words) + data)

    def ask(self, kind, *words, data=b""):
        """Returns the reply's status. Its data are kept in `data`, and stops in `stops`."""
        self.send(kind, *words, data=data)
        while (message := self.receive())[0] == STOP:
            self.stops.append(message[1])
        self.data = message[2]
        return message[1][0]

    def install(self, event, identifier=1):
        return self.ask(INSTALL, identifier, ANY_THREAD, data=event.encode() + b"\0")

    def next_stop(self):
        """Returns the words of the next stop."""
        if self.stops:
            return self.stops.pop(0)
        kind, words, _ = self.receive()
        assert kind == STOP
        return words

    def close(self):
        self.stream.close()
        self.socket.close()


class Job:
    """A job called "job", which is ended with the test."""

    def __init__(self, folder, stack, command, hold=True, before=()):
        self.stack, self.trace = stack, folder / "run.trace"
        self.process = subprocess.Popen(
            [*before, CLEW, "record", "-o", self.trace, "--name", "job", "--timeout", str(PATIENCE),
             *["--hold"] * hold, "--", *command], cwd=folder, text=True, stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        stack.callback(self.close)

    def attach(self):
        prompt = Prompt(CLEW, "attach", "--wait", PATIENCE, "job")
        self.stack.callback(prompt.process.terminate)
        return prompt

    def script(self, *lines, **options):
        return clew("attach", "--wait", PATIENCE, "job", input="\n".join(lines), **options)

    def connect(self, rank):
        wire = Wire(Path(os.environ["CLEW_RUNTIME_DIR"]) / f"job.{rank}")
        self.stack.callback(wire.close)
        return wire

    def finish(self, status=0):
        """Returns the program's output."""
        output, self.errors = self.process.communicate(timeout=PATIENCE + 30)
        assert status is None or self.process.returncode == status, self.errors
        return output

    def close(self):
        if self.process.returncode is None:
            self.process.terminate()
            self.finish(None)
