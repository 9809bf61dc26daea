"""Two hosts on one machine, each with its own network, name, /tmp and clocks.

They are namespaces that end with the test. Their network is one cable between the two, so nothing
outside can be reached, and nothing of the machine's own network is changed."""

import contextlib
import os
import shlex
import socket
import socketserver
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from support import BUILD, CURRENT_MPIS, OPTIONAL, children_of, need_programs, wait_for

TMP = Path("/tmp")
ADDRESSES = {"near": "192.0.2.1", "far": "192.0.2.2"}
NAMESPACES = ["--net", "--mount", "--uts", "--time"]

# Debian's libfaketime moves the wall clock, which a time namespace leaves alone.
REMOTE_SHELL = """#!/bin/sh
shift
exec {enter} env -i PATH="$PATH" HOME=/tmp DONT_FAKE_MONOTONIC=1 faketime -f {skew:+} sh -c "$*"
"""

# A host that sees only its own processes cannot enter the other, and has the test do that.
FORWARDING_SHELL = f"""#!{sys.executable} -IS
import socket, sys
with socket.socket(socket.AF_UNIX) as link:
    link.connect("/tmp/login")
    socket.send_fds(link, [" ".join(sys.argv[2:]).encode()], [0, 1, 2])
    sys.exit(link.recv(1)[0])
"""


class Login(socketserver.BaseRequestHandler):
    def handle(self):
        command, (stdin, stdout, stderr), _, _ = socket.recv_fds(self.request, 1 << 16, 3)
        environment = ["env", "-i", "PATH=" + os.environ["PATH"], "HOME=/tmp"]
        shell = subprocess.Popen([*self.server.host.enter, *environment, "sh", "-c", command],
                                 stdin=stdin, stdout=stdout, stderr=stderr)
        for descriptor in stdin, stdout, stderr:
            os.close(descriptor)
        with contextlib.suppress(OSError):
            self.request.send(bytes([shell.wait() % 256]))


class Host:
    def __init__(self, folder, name, uptime, own_processes):
        """`folder` becomes the host's /tmp, and `uptime` is added to its monotonic clocks.
        With `own_processes`, it sees none of the machine's."""
        self.tmp, self.name, self.address = folder, name, ADDRESSES[name]
        folder.mkdir()
        (folder / "hosts").write_text("127.0.0.1 localhost\n" + "".join(
            f"{address} {host}\n" for host, address in ADDRESSES.items()))
        need_programs("hostname", "ip", "mount", "nsenter", "unshare")
        namespaces = NAMESPACES + ["--pid"] * own_processes
        steps = [f"hostname {name}", "ip link set lo up", "mount -t tmpfs tmpfs /dev/shm"]
        steps += ["mount -t proc proc /proc"] * own_processes
        steps.append(shlex.join(["mount", "--bind", str(folder / "hosts"), "/etc/hosts"]))
        # What both hosts need must not be hidden by their /tmp.
        needed = {Path(path) for path in (BUILD, CURRENT_MPIS or BUILD)}
        mounts = {path: folder / path.relative_to(TMP) for path in needed
                  if path.is_relative_to(TMP)}
        mounts[folder.parent / "server"] = folder / "server"
        for outer, inner in mounts.items():
            outer.mkdir(exist_ok=True)
            inner.mkdir(parents=True, exist_ok=True)
            steps.append(shlex.join(["mount", "--bind", str(outer), str(inner)]))
        # The namespaces last while `cat` waits for the end of its input.
        steps += [shlex.join(["mount", "--rbind", str(folder), "/tmp"]), "echo up", "exec cat"]
        self.holder = subprocess.Popen(
            ["unshare", *namespaces, f"--monotonic={uptime}", f"--boottime={uptime}", "--fork",
             "sh", "-ec", "; ".join(steps)],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
            env={**os.environ, "PATH": os.environ["PATH"] + ":/usr/sbin:/sbin"})
        if not self.holder.stdout.readline():
            pytest.skip(f"{OPTIONAL}namespaces are not permitted: {self.holder.communicate()[1]}")
        (self.pid,) = map(str, children_of(self.holder.pid))
        self.enter = ["nsenter", "--target", self.pid, "--root", "--wd", *namespaces]

    def run(self, *command):
        """Returns the finished process."""
        return subprocess.run([*self.enter, *map(str, command)], capture_output=True, text=True,
                              timeout=180)

    def configure(self, arguments, within=None):
        done = subprocess.run([*(within or self.enter), "ip", *arguments.split()],
                              capture_output=True, text=True, timeout=180)
        if done.returncode != 0:
            pytest.skip(f"{OPTIONAL}a virtual network is not permitted here: {done.stderr}")

    @contextlib.contextmanager
    def mounting_server(self):
        """Makes /tmp/shared a network file system, as far as FUSE can: the host has a page cache of
        its own, which it writes back late, and its locks reach no other host."""
        need_programs("bindfs")
        (self.tmp / "shared").mkdir()
        with subprocess.Popen([*self.enter, "bindfs", "-f", "--no-allow-other", "-o",
                               "entry_timeout=0,attr_timeout=0", "/tmp/server", "/tmp/shared"],
                              stderr=subprocess.PIPE, text=True) as client:
            mounts = Path(f"/proc/{self.pid}/mounts")
            wait_for(lambda: client.poll() is not None or "/tmp/shared" in mounts.read_text())
            if client.poll() is not None:
                pytest.skip(f"{OPTIONAL}FUSE is not permitted: {client.stderr.read()}")
            try:
                yield
            finally:
                self.run("umount", "--lazy", "/tmp/shared")

    def close(self):
        self.holder.communicate()


class Cluster:
    def __init__(self, near, far, skew):
        self.near, self.far = near, far
        near.configure(f"link add cable type veth peer name cable netns {far.pid}",
                       within=["nsenter", "--target", near.pid, "--net"])
        for host in near, far:
            host.configure(f"address add {host.address}/24 dev cable")
            host.configure("link set cable up")
            # Open MPI looks for it on every host, also where it starts nothing.
            shell = host.tmp / "remote-shell"
            shell.write_text(REMOTE_SHELL.format(enter=shlex.join(far.enter), skew=skew))
            shell.chmod(0o755)

    @contextlib.contextmanager
    def forwarding_logins(self):
        (self.near.tmp / "remote-shell").write_text(FORWARDING_SHELL)
        # The folder's own path may be too long for a socket.
        path = f"/proc/{self.near.pid}/root/tmp/login"
        with socketserver.ThreadingUnixStreamServer(path, Login) as server:
            server.host, server.daemon_threads = self.far, True
            threading.Thread(target=server.serve_forever, args=[0.05]).start()
            try:
                yield self
            finally:
                server.shutdown()

    def mpirun(self, *command, placing=None):
        """The command line, for the near host, of a job with two ranks on each host, unless
        the options in `placing` say otherwise."""
        settings = [("--mca", "btl", "self,vader,tcp"), ("--mca", "btl_tcp_if_include", "cable"),
                    ("--mca", "mpi_yield_when_idle", "1")]
        if CURRENT_MPIS:
            settings += [("--prtemca", "plm_ssh_agent", "/tmp/remote-shell")]
        else:
            settings += [("--mca", "plm_rsh_agent", "/tmp/remote-shell"),
                         ("--mca", "oob_tcp_if_include", "cable")]
        return ["mpirun.openmpi", "--timeout", "150", "--bind-to", "none", "--wdir", "/tmp",
                *(word for setting in settings for word in setting),
                *(placing or ["--host", f"{self.near.address}:2,{self.far.address}:2", "-n", "4"]),
                *command]

    def hydra(self, *command):
        """The same under MPICH, with one rank on each host, which calls the launcher on a port."""
        return ["env", "MPIEXEC_TIMEOUT=150", "mpirun.mpich", "-pmi-port", "-launcher", "rsh",
                "-launcher-exec", "/tmp/remote-shell", "-wdir", "/tmp", "-hosts", "near,far",
                "-n", "2", *command]


@contextlib.contextmanager
def two_hosts(folder, skew, own_processes=False):
    """Yields a Cluster whose far host's wall clock is `skew` seconds ahead. With `own_processes`,
    neither host sees those of the other, and there is no skew."""
    with contextlib.closing(Host(folder / "near", "near", 0, own_processes)) as near:
        with contextlib.closing(Host(folder / "far", "far", 86_400, own_processes)) as far:
            cluster = Cluster(near, far, skew)
            with cluster.forwarding_logins() if own_processes else contextlib.nullcontext():
                yield cluster
