"""--help, and the man page and completion that are made from it."""

import re
import shlex
import shutil
import subprocess

import pytest
from support import BUILD, CLEW, CONFORMANCE, SOURCE, clew

COMMANDS = re.findall(r"^  ([a-z]+) ", clew("--help").stdout, re.MULTILINE)


def options_of(command):
    return re.findall(r"^  (?:-., )?(--[a-z-]+)", clew("help", command).stdout, re.MULTILINE)


def examples_of(command):
    return clew(command, "--help").stdout.split("\nExample:\n")[1].strip().splitlines()


def test_every_command_is_in_the_manual():
    manual = "".join(page.read_text() for page in (SOURCE / "docs").glob("*.md"))
    assert {"record", "match", "view"} < set(COMMANDS)
    assert [command for command in COMMANDS if f"clew {command}" not in manual] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_the_example_works(command, tmp_path):
    """One that reads traces is run. One that would start or seek a job is only parsed."""
    for example in examples_of(command):
        words = shlex.split(re.search(rf"\bclew ({command}\b.*?)( > | -- |$)", example)[1])
        if command in ("record", "replay", "view") or ".trace" not in example:
            assert clew(*words, "--help").stdout.startswith("Usage:")
            continue
        shutil.copy(CONFORMANCE / "cases" / "gauss-good.clew", tmp_path / "gauss.clew")
        for word in words:
            if word == "gauss.trace":
                shutil.copy(CONFORMANCE / "traces" / "gauss-race.xml", tmp_path / word)
            elif word.endswith(".trace"):
                shutil.copytree(SOURCE / "tests" / "record" / "version-1.trace", tmp_path / word)
        done = clew(*words, status=None, cwd=tmp_path)
        assert done.returncode in (0, 1), done.stderr


def test_the_man_page_has_every_option_and_example():
    done = subprocess.run(["groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=200n",
                           BUILD / "data" / "shell" / "clew.1"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    sections = dict(re.findall(r"^   clew (\w+)\b.*?\n(.*?)(?=^ {0,3}\S)", done.stdout,
                               re.MULTILINE | re.DOTALL))
    assert list(sections) == COMMANDS
    for command, text in sections.items():
        for wanted in options_of(command)[1:] + examples_of(command):
            assert wanted.strip() in text


def complete(line, folder):
    """Returns what bash offers at the end of `line`."""
    script = """
        . /usr/share/bash-completion/bash_completion; . "$1"; shift
        compopt() { :; }
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_POINT=${#COMP_LINE}
        _clew "$1"; echo "${COMPREPLY[@]}"
    """
    words = [word for word in re.split(" |(=)", line) if word is not None]
    done = subprocess.run(["bash", "-c", script, "bash", SOURCE / "data" / "shell" / "clew.bash",
                           CLEW, *words], env={"COMP_LINE": f"{CLEW} {line}", "PATH": "/usr/bin"},
                          cwd=folder, capture_output=True, text=True, timeout=60)
    assert done.stderr == ""
    return sorted(set(done.stdout.split()))


def test_completion_of_commands_and_options(tmp_path):
    assert complete("", tmp_path) == sorted([*COMMANDS, "help", "--help", "--version"])
    for command in COMMANDS:
        assert complete(f"{command} --", tmp_path) == sorted(options_of(command))


@pytest.mark.parametrize("line, offers", [
    ("help rec", ["record"]),
    ("match run", ["run.clew", "run.trace"]),
    ("record -o run", ["run.trace"]),
    ("record --output=run", ["run.trace"]),
    ("record --timeout ", []),
    ("render --measure ", ["bytes", "count", "idle"]),
    ("render --group ", ["class", "host", "rank"]),
    ("top --sort m", ["memory", "messages"]),
    ("render run.trace -o run.c", ["run.clew"]),
    ("record -o run.trace -- sha256", ["sha256sum"]),
])
def test_completion_of_arguments(tmp_path, line, offers):
    (tmp_path / "run.trace").mkdir()
    (tmp_path / "run.clew").touch()
    assert complete(line, tmp_path) == offers
