"""Attaching across two hosts that share no folder, and through an installed client library."""

import json
import subprocess

import pytest
from cluster import two_hosts
from patients import Prompt, patient, place
from support import (CLEW, OPTIONAL, PATIENCE, SANITIZED, SOURCE, clew, is_running,
                     prefix_of_moved_installation, wait_for)

# It greets as a login script might, and notes each use.
CHATTY_SHELL = """#!/bin/sh
echo "Welcome to $1"
echo "$2" >> /tmp/logins
exec /tmp/remote-shell "$@"
"""


def test_two_hosts(tmp_path, monkeypatch):
    monkeypatch.setenv("CLEW_REMOTE_SHELL", "sh /tmp/chatty-shell")
    monkeypatch.delenv("CLEW_RUNTIME_DIR", raising=False)
    with two_hosts(tmp_path, 0) as cluster:
        near = cluster.near
        (near.tmp / "chatty-shell").write_text(CHATTY_SHELL)
        job = subprocess.Popen([*near.enter, CLEW, "record", "-o", "/tmp/run.trace", "--hold",
                                "--name", "job", "--", *cluster.mpirun(patient(), "work")])
        try:
            ask = Prompt(*near.enter, CLEW, "attach", "--wait", PATIENCE, "job")
            assert ask("where")[0].startswith("ranks 0,1,2,3: held")
            assert (near.tmp / "logins").read_text().count("relay") == 1
            (listed,) = json.loads(near.run(CLEW, "ps", "--host", "far", "--json").stdout)["jobs"]
            assert (listed["job"], listed["host"], listed["ranks"]) == ("job", "far", 4)

            assert ask(f"install all BEGIN_ISEND at {place('/* send */')}") == ["handler 1"]
            ask("continue")
            wait_for(lambda: sum("stopped" in line for line in ask("where")) == 4)
            assert ask("write 3 parity = 0") == ["rank 3: 0"]
            assert ask("read all parity") == ["ranks 0,2,3: 0", "rank 1: 1"]
            assert ask("read 3 token") == ["rank 3: {3, 7, 0, 0}"]
            assert ask("read 3 admitted + 0") == ["rank 3: -1"]
            ranks = [int(line.split()[-1]) for line in ask("call all getpid()")]
            assert len(ranks) == 4

            unreached = near.run("env", "CLEW_REMOTE_SHELL=false", CLEW, "attach", "job")
            assert "only 2 of the 4 ranks" in unreached.stderr

            assert ask("terminate") == []
            ask.close()
            wait_for(lambda: not any(map(is_running, ranks)))
            assert job.wait(PATIENCE) != 0
        finally:
            job.terminate()
            job.wait()


def test_a_job_that_has_no_rank_here(tmp_path, monkeypatch):
    monkeypatch.setenv("CLEW_REMOTE_SHELL", "/tmp/remote-shell")
    monkeypatch.setenv("CLEW_RUNTIME_DIR", "/tmp/it's mine")
    with two_hosts(tmp_path, 0) as cluster:
        job = subprocess.Popen([*cluster.far.enter, CLEW, "record", "-o", "/tmp/run.trace",
                                "--hold", "--name", "job", "--timeout", str(PATIENCE), "--",
                                patient("mpich"), "threads"])
        ask = Prompt(*cluster.near.enter, CLEW, "attach", "--host", "far", "--wait", PATIENCE,
                     "job")
        assert ask("read 0 small") == ["rank 0: 200"]
        assert json.loads(cluster.near.run(CLEW, "ps", "--json").stdout) == {"jobs": []}
        ask.close()
        assert job.wait(PATIENCE) == 0


@pytest.mark.parametrize("host", ["far", "-oProxyCommand=x", "a b"])
def test_a_host_that_cannot_be_reached(tmp_path, monkeypatch, host):
    (tmp_path / "shell").write_text(f'echo "$1" > "{tmp_path}/host"')
    monkeypatch.setenv("CLEW_REMOTE_SHELL", f"sh {tmp_path}/shell")
    assert "CLEW_REMOTE_SHELL" in clew("ps", f"--host={host}", status=2).stderr
    assert (tmp_path / "host").exists() == (host == "far")


@pytest.mark.skipif(SANITIZED, reason=OPTIONAL + "the library needs the sanitizer's runtime")
def test_the_installed_library(tmp_path, monkeypatch):
    prefix = prefix_of_moved_installation(tmp_path).rename(tmp_path / "prefix")
    (description,) = prefix.glob("**/clew-client.pc")
    flags = subprocess.check_output(["pkg-config", f"--define-variable=prefix={prefix}", "--cflags",
                                     "--libs", description], text=True).split()
    library = description.parent.parent / "libclew-client.so"
    subprocess.run(["cc", "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-o", "client",
                    SOURCE / "examples" / "client" / "watch-sends.c", *flags], cwd=tmp_path,
                   check=True)
    headers = subprocess.check_output(["objdump", "-p", library], text=True).splitlines()
    assert [line.split()[1] for line in headers if "NEEDED" in line and "ld-" not in line] == [
        "libc.so.6"]
    monkeypatch.setenv("LD_LIBRARY_PATH", str(library.parent))
    done = subprocess.run([tmp_path / "client", "no/name"], capture_output=True, text=True)
    assert done.stderr == "watch-sends: the request makes no sense\n"
