"""Runs the commands of docs/tutorial.md, and checks what the page says that they print."""

import os
import re
import subprocess

from support import BUILD, SOURCE, mpirun

TYPED = re.compile(r"^\(clew\) (.*\n)", re.MULTILINE)


def test_tutorial(tmp_path):
    (tmp_path / "examples").symlink_to(SOURCE / "examples")
    environment = {**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}", "LC_ALL": "C.UTF-8"}
    page = (SOURCE / "docs" / "tutorial.md").read_text()
    blocks = re.findall(r"^```(\w+)(?: (\S+))?\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    assert {language for language, _, _ in blocks} == {"console", "clew"}

    for language, file_name, text in blocks:
        if language == "clew":
            with open(tmp_path / file_name, "a") as model:
                model.write(text)
        for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
            command, *promised = re.sub(TYPED, "", step).splitlines()
            command = command.replace("mpirun --oversubscribe -n 8", " ".join(mpirun(8)))
            done = subprocess.run(command.replace("mpicc ", "mpicc.openmpi "), shell=True,
                                  cwd=tmp_path, env=environment, capture_output=True, text=True,
                                  input="".join(re.findall(TYPED, step)), timeout=180)
            fails = any(line.startswith("Assertion failed") for line in promised)
            assert done.returncode == int(fails), f"{command}:\n{done.stderr}"
            printed = iter(done.stdout.splitlines())
            for line in promised:
                assert line == "..." or line in printed, f"{command}:\n{done.stdout}"
    assert (tmp_path / "fft.png").read_bytes().startswith(b"\x89PNG")
