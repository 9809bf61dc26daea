"""Long work shows how far it has come, on a terminal and nowhere else."""

import os
import pty
import re
import subprocess
from contextlib import suppress

import pytest
from support import BUILD, CLEW, SOURCE, clew, record

MODEL = SOURCE / "examples" / "ring" / "ring.clew"
WIPE = "\r\033[K"
TICK = re.compile(re.escape(WIPE) + r"\033\[\?7l([^\033]+): (\d+)%\033\[\?7h")
AT_ONCE = dict(os.environ, CLEW_PROGRESS_DELAY="0", TERM="xterm", LC_ALL="C.UTF-8")


def on_terminal(*arguments, **variables):
    """Returns all that clew writes to a terminal."""
    screen, terminal = pty.openpty()
    written = b""
    with subprocess.Popen([CLEW, *map(str, arguments)], stdout=terminal, stderr=terminal,
                          env=AT_ONCE | variables):
        os.close(terminal)
        with suppress(OSError):  # Linux's way to end a terminal's output.
            while chunk := os.read(screen, 65536):
                written += chunk
    os.close(screen)
    return written.decode().replace("\r\n", "\n")


def stages(written):
    found = {}
    for stage, percent in TICK.findall(written):
        found.setdefault(stage, []).append(int(percent))
    return found


def what_remains(written):
    """Takes out each line of progress that is wiped."""
    return re.sub(f"({TICK.pattern})+{re.escape(WIPE)}", "", written)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("progress")


@pytest.fixture(scope="module")
def xml(folder):
    subprocess.run([BUILD / "bench" / "generate", "ring", "4", "3000", folder / "ring.xml"],
                   check=True)
    return folder / "ring.xml"


@pytest.fixture(scope="module")
def otf2(folder, xml):
    if "without OTF2" in clew("convert", xml, "-o", folder / "ring.otf2", status=None).stderr:
        pytest.skip("built without OTF2")
    return folder / "ring.otf2"


@pytest.fixture(scope="module")
def recording(folder):
    if not (BUILD / "examples" / "ring").exists():
        pytest.skip("built without MPI")
    record(folder / "ring.trace", 2, BUILD / "examples" / "ring", 20_000)
    return folder / "ring.trace"


@pytest.mark.parametrize("kind", ["xml", "otf2", "recording"])
def test_stages_count_up_and_are_wiped(request, kind):
    trace = request.getfixturevalue(kind)
    written = on_terminal("match", trace, MODEL)
    for stage in "Reading the calls", "Pairing the messages", "Matching", "Checking the relations":
        percents = stages(written)[stage]
        assert percents == sorted(set(percents))
        assert percents[0] == 0 and len(percents) >= 4 and 75 <= percents[-1] <= 100
    assert stages(written)["Reading the calls"][-1] == 100
    assert what_remains(written) == clew("match", trace, MODEL, env=AT_ONCE).stdout


@pytest.mark.parametrize("stage, command", [
    ("Pairing the messages", ["info", "{xml}"]),
    ("Folding the calls", ["loops", "{xml}"]),
    ("Finding the phases", ["infer", "{xml}"]),
    ("Finding the phases", ["diff", "{xml}", "{xml}"]),
    ("Looking for faults", ["check", "{xml}"]),
    ("Finding the idle time", ["waits", "{xml}"]),
    ("Counting the messages", ["matrix", "{xml}"]),
    ("Adding up the times", ["render", "{xml}", "--view", "utilization", "-o", "{xml}.svg"]),
    ("Indexing the calls", ["render", "{xml}", "--view", "timeline", "-o", "{xml}.svg"]),
    ("Counting the steps", ["render", "{xml}", "--view=timeline", "--logical", "-o", "{xml}.svg"]),
    ("Writing the ranks", ["convert", "{xml}", "-o", "{xml}.xml"]),
    ("Matching", ["match", "{xml}", str(MODEL), "-e", "print nonsense"]),
])
def test_only_a_terminal_sees_it_and_the_output_is_the_same(xml, stage, command):
    arguments = [word.format(xml=xml) for word in command]
    piped = clew(*arguments, env=AT_ONCE, status=None)
    written = on_terminal(*arguments)
    assert stage in stages(written)
    assert what_remains(written) == piped.stdout + piped.stderr


def test_a_stream_of_calls_counts_too(recording):
    written = on_terminal("loops", recording)
    assert stages(written)["Reading the calls"][-1] == 100
    assert what_remains(written) == clew("loops", recording, env=AT_ONCE).stdout


@pytest.mark.parametrize("variables", [{"CLEW_PROGRESS_DELAY": "3600"}, {"TERM": "dumb"}])
def test_short_work_and_dumb_terminals_show_none(xml, variables):
    assert on_terminal("info", xml, **variables) == clew("info", xml, env=AT_ONCE).stdout
