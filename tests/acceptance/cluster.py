"""Two hosts on one machine, each with its own network, name, /tmp and clocks.

They are namespaces that end with the test. Their network is one cable between the two, so nothing
outside can be reached, and nothing of the machine's own network is changed."""

import contextlib
import os
import shlex
import subprocess
from pathlib import Path

import pytest
from support import BUILD, OPTIONAL, need_programs

TMP = Path("/tmp")
NAMESPACES = ["--net", "--mount", "--uts", "--time"]

# Debian's libfaketime moves the wall clock, which a time namespace leaves alone.
REMOTE_SHELL = """#!/bin/sh
shift
exec {enter} env -i PATH="$PATH" HOME=/tmp DONT_FAKE_MONOTONIC=1 faketime -f {skew:+} sh -c "$*"
"""


class Host:
    def __init__(self, folder, name, address, uptime):
        """`folder` becomes the host's /tmp, and `uptime` is added to its monotonic clocks."""
        self.tmp, self.name, self.address = folder, name, address
        folder.mkdir()
        need_programs("hostname", "ip", "mount", "nsenter", "unshare")
        steps = [f"hostname {name}", "ip link set lo up", "mount -t tmpfs tmpfs /dev/shm"]
        if BUILD.is_relative_to(TMP):
            inner = folder / BUILD.relative_to(TMP)
            inner.mkdir(parents=True)
            steps.append(shlex.join(["mount", "--bind", str(BUILD), str(inner)]))
        # The namespaces last while `cat` waits for the end of its input.
        steps += [shlex.join(["mount", "--rbind", str(folder), "/tmp"]), "echo $$", "exec cat"]
        self.holder = subprocess.Popen(
            ["unshare", *NAMESPACES, f"--monotonic={uptime}", f"--boottime={uptime}", "--fork",
             "sh", "-ec", "; ".join(steps)],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
            env={**os.environ, "PATH": os.environ["PATH"] + ":/usr/sbin:/sbin"})
        self.pid = self.holder.stdout.readline().strip()
        if not self.pid:
            pytest.skip(f"{OPTIONAL}namespaces are not permitted: {self.holder.communicate()[1]}")
        self.enter = ["nsenter", "--target", self.pid, "--root", "--wd", *NAMESPACES]

    def run(self, *command):
        """Returns the finished process."""
        return subprocess.run([*self.enter, *map(str, command)], capture_output=True, text=True,
                              timeout=180)

    def configure(self, arguments):
        done = self.run("ip", *arguments.split())
        if done.returncode != 0:
            pytest.skip(f"{OPTIONAL}a virtual network is not permitted here: {done.stderr}")

    def close(self):
        self.holder.communicate()


class Cluster:
    def __init__(self, near, far, skew):
        self.near, self.far = near, far
        near.configure(f"link add cable type veth peer name cable netns {far.pid}")
        for host in near, far:
            host.configure(f"address add {host.address}/24 dev cable")
            host.configure("link set cable up")
            # Open MPI looks for it on every host, also where it starts nothing.
            shell = host.tmp / "remote-shell"
            shell.write_text(REMOTE_SHELL.format(enter=shlex.join(far.enter), skew=skew))
            shell.chmod(0o755)

    def mpirun(self, *command):
        """The command line, for the near host, of a job with two ranks on each host."""
        settings = {"plm_rsh_agent": "/tmp/remote-shell", "btl": "self,vader,tcp",
                    "btl_tcp_if_include": "cable", "oob_tcp_if_include": "cable",
                    "mpi_yield_when_idle": "1"}
        return ["mpirun.openmpi", "--timeout", "150", "--bind-to", "none", "--wdir", "/tmp",
                *(word for item in settings.items() for word in ("--mca", *item)),
                "--host", f"{self.near.address}:2,{self.far.address}:2", "-n", "4", *command]


@contextlib.contextmanager
def two_hosts(folder, skew):
    """Yields a Cluster whose far host's wall clock is `skew` seconds ahead."""
    with contextlib.closing(Host(folder / "near", "near", "192.0.2.1", 0)) as near:
        with contextlib.closing(Host(folder / "far", "far", "192.0.2.2", 86_400)) as far:
            yield Cluster(near, far, skew)
