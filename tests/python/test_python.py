"""A Python script's frames, its ends, and its variables, through mpi4py."""

import json
import os
import shutil
import signal
import struct
import subprocess
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

import pytest
from stops import Replay
from support import CLEW, PATIENCE, clew, clew_json, find_line, mpirun, needs_mpi, wait_for

# Another interpreter needs mpi4py for Open MPI.
PYTHON = os.environ.get("CLEW_PYTHON", "/usr/bin/python3")
ENDING = Path(__file__).with_name("ending.py")
MOST_FRAMES = 256

pytestmark = needs_mpi


def at(remark):
    return f"ending.py:{find_line(ENDING, f'  # {remark}')}"


def check(trace):
    return json.loads(clew("check", trace, "--json", status=None).stdout or '{"findings": []}')


def recorded_stacks(trace):
    """For each barrier, its Python frames, and the modules of the frames before them."""
    clew("convert", trace, "-o", trace.with_suffix(".xml"))
    root = ElementTree.parse(trace.with_suffix(".xml")).getroot()
    sites = {site.get("id"): site for site in root.findall("site")}
    for element in root.find("rank"):
        if element.get("call") == "MPI_Barrier":
            site, frames, modules = sites[element.get("site")], [], []
            while site is not None:
                if site.get("module") is None:
                    frames.append([site.get("file"), int(site.get("line")), site.get("function")])
                else:
                    assert not frames
                    modules.append(site.get("module"))
                site = sites.get(site.get("caller"))
            yield frames, modules


@pytest.mark.parametrize("options, launcher", [([], []), (["--stack", 0], ["-m", "mpi4py"])])
def test_stacks_are_pythons_own(tmp_path, options, launcher):
    folder = tmp_path / "déjà 見た"
    folder.mkdir()
    shutil.copy(ENDING.with_name("frames.py"), folder)
    job = mpirun(1, PYTHON, *launcher, "./frames.py")
    printed = clew("record", "-o", "run.trace", *options, "--", *job, cwd=folder).stdout
    wanted = [[[file if file[0] == "<" else str(folder / file), line, function]
               for file, line, function in stack[:MOST_FRAMES]] for stack in json.loads(printed)]

    stacks = list(recorded_stacks(folder / "run.trace"))
    assert [frames for frames, _ in stacks] == wanted and len(wanted) > 300
    assert all(modules and "mpi4py" in "".join(modules) for _, modules in stacks)
    report = check(folder / "run.trace")
    assert (report["verdict"], report["findings"]) == ("clean", [])


@contextmanager
def recording(folder, way, *options, launcher=()):
    """Yields the trace of a job called "job", which is ended afterwards if it has not ended."""
    trace = folder / "run.trace"
    job = mpirun(2, PYTHON, *launcher, ENDING, way)
    with pytest.MonkeyPatch.context() as patch, (folder / "output").open("w") as output:
        patch.setenv("CLEW_RUNTIME_DIR", str(folder / "sockets"))
        process = subprocess.Popen([CLEW, "record", "-o", trace, "--name", "job", *options, "--",
                                    *job], stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        try:
            yield trace, process
        finally:
            process.terminate()
            process.wait(PATIENCE)


def await_calls(trace, process, *calls):
    """Waits until the job ends, or its ranks have come to these calls."""
    def have_come():
        info = json.loads(clew("info", trace, "--json", status=None).stdout or "{}")
        return tuple(last.get("call") for last in info.get("last_calls", [])) == calls

    wait_for(lambda: process.poll() is not None or have_come())


def record_to_the_end(folder, way, launcher=()):
    with recording(folder, way, launcher=launcher) as (trace, process):
        if launcher or way in ("all", "hook", "crash"):
            process.wait(PATIENCE)
        await_calls(trace, process, "MPI_Mprobe" if way == "quit" else "MPI_Bcast", "MPI_Finalize")
    return trace


RAISED = f"died of an uncaught KeyError at {at('raise')}: 'steps'"
LEFT = f"rank 1 left its script with status 1 at {at('sys.exit')}: no input"


@pytest.mark.parametrize("way, launcher, kind, first_line", [
    ("cleanup", (), "early-exit", f"rank 1 {RAISED}"),
    ("raise", ("-m", "mpi4py"), "early-exit", f"rank 1 {RAISED}"),
    ("hook", (), "early-exit", f"rank 1 {RAISED}"),
    ("all", (), "early-exit", RAISED),
    ("exit", (), "early-exit", LEFT),
    ("exit", ("-m", "mpi4py"), "early-exit", LEFT),
    ("quit", (), "early-exit", f"rank 1 left its script with status 0 at {at('SystemExit')}"),
    ("crash", (), "crash", f"rank 1 died of SIGSEGV at {at('crash')}"),
])
def test_the_end_is_the_finding(tmp_path, way, launcher, kind, first_line):
    trace = record_to_the_end(tmp_path, way, launcher)
    report = check(trace)
    (finding,) = report["findings"]
    assert (report["verdict"], finding["kind"]) == ("fault", kind)
    assert finding["ranks"] == ([0, 1] if way == "all" else [1])
    assert first_line in finding["text"].splitlines()[0] and at("caller") in finding["text"]
    clew("convert", trace, "-o", tmp_path / "run.xml")
    assert check(tmp_path / "run.xml")["findings"] == report["findings"]


def test_an_error_of_mpi_is_at_the_scripts_line(tmp_path):
    death, error = check(record_to_the_end(tmp_path, "mpi"))["findings"]
    assert f"uncaught mpi4py.MPI.Exception at {at('MPI')}" in death["text"].splitlines()[0]
    assert error["kind"] == "invalid-argument" and at("MPI") in error["text"]


def test_an_exit_at_the_last_line_is_not_early(tmp_path):
    (finding,) = check(record_to_the_end(tmp_path, "done"))["findings"]
    assert finding["kind"] == "collective-mismatch" and at("wait") in finding["text"]


def prompt(*lines):
    done = clew("attach", "--wait", PATIENCE, "job", input="\n".join(lines), status=None)
    return done.stdout.splitlines()


def test_a_stall(tmp_path):
    with recording(tmp_path, "stall") as (trace, process):
        wait_for(lambda: prompt("where") == [
            f"rank 0: inside MPI_Bcast, {at('wait')} (exchange), in mpi4py",
            f"rank 1: running outside MPI, {at('stall')} (go_wrong)"])
        wait_for(lambda: clew_json("top", "job")["ranks"][0].get("function") == "exchange")
        answers = prompt("read 0 total", "read 1 local", "write 1 local = 0", "backtrace 1")
    assert answers[:2] == ["rank 0: 3", "rank 1: 42"] and "not stopped" in answers[2]
    frames = [line.split(None, 1)[1] for line in answers[4:]]
    assert frames[-3:-1] == [f"go_wrong, {at('stall')}", f"main, {at('caller')}"]
    assert frames[-1].startswith("<module>, ending.py:") and "PyEval" not in str(frames)

    clew("convert", trace, "-o", tmp_path / "run.xml")
    root = ElementTree.parse(tmp_path / "run.xml").getroot()
    assert at("stall") in [f"{Path(site.get('file', '')).name}:{site.get('line')}"
                           for site in root.findall("site")]
    assert at("stall") in clew("info", trace).stdout


def test_an_interrupt_is_no_fault(tmp_path):
    with recording(tmp_path, "sleep") as (trace, process):
        wait_for(lambda: prompt("where") == [
            f"ranks 0,1: running outside MPI, {at('stall')} (go_wrong)"])
        for file in trace.glob("rank-*.rec"):
            os.kill(struct.unpack_from("<I", file.read_bytes(), 20)[0], signal.SIGINT)
        process.wait(PATIENCE)
    report = check(trace)
    assert "KeyboardInterrupt" in (tmp_path / "output").read_text()
    assert (report["verdict"], report["findings"]) == ("unfinished", [])


def test_expressions_in_a_stopped_frame(tmp_path):
    questions = {
        "read all [size * total for size in sizes]": ["rank 0: [0, 100]", "rank 1: [11, 110]"],
        "read 0 list(range(999))": [f"rank 0: {str(list(range(200)))[:-1]}, ...]"],
        "read all totl": ["ranks 0,1: error: NameError: name 'totl' is not defined"],
        "read 0 total $ 2": ["rank 0: error: SyntaxError: invalid syntax"],
        "read 0 sys.exit(2)": ["rank 0: error: SystemExit: 2"],
        "locals 1": ["rank 1: sizes = [1, 10]", "rank 1: total = 11"],
        "call 1 max(sizes)": ["rank 1: 10"],
        "write all total = 2 * total": ["rank 0: 20", "rank 1: 22"],
        "write 1 counter = 'eight'": ["rank 1: 'eight'"],
        "write 1 sizes[0] = 5": ["rank 1: 5"],
        "write 1 totl = 5": ["rank 1: error: NameError: name 'totl' is not defined"],
    }
    with recording(tmp_path, "well", "--hold") as (trace, process):
        answers = prompt(f"install all BEGIN_ANY at python/{at('wait')}", "continue",
                         "where", *questions, "continue")
        assert process.wait(PATIENCE) == 0
    first = next(i for i, line in enumerate(answers) if "[0, 100]" in line)
    assert all(f"at BEGIN_BCAST, {at('wait')} (exchange)" in line for line in answers[1:first])
    assert answers[first:-1] == sum(questions.values(), [])
    assert {"20 7", "22 eight"} < set((tmp_path / "output").read_text().splitlines())
    assert clew_json("check", trace)["verdict"] == "clean"


def test_a_departure_is_at_the_scripts_line(tmp_path):
    trace = record_to_the_end(tmp_path, "all")
    done = clew("replay", trace, "--", *mpirun(2, PYTHON, ENDING, "well"), status=125)
    (found,) = [line for line in done.stderr.splitlines() if "found:" in line]
    assert found.endswith(at("wait") + ", in mpi4py")


def test_a_replay_stops_in_the_traceback(tmp_path):
    trace = record_to_the_end(tmp_path, "raise")
    (finding,) = check(trace)["findings"]
    assert f"rank 0 was ended in MPI_Bcast at {at('wait')}" in finding["text"]
    assert "cpython" not in finding["text"]
    with Replay(2, trace, "--stop-at-end", "--", *mpirun(2, PYTHON, ENDING, "raise")) as job:
        assert job.ask("") == [f"stopped inside MPI_Bcast, {at('wait')} (exchange), in mpi4py",
                               f"about to die of an uncaught KeyError, {at('raise')} (go_wrong)"]
        output = job.finish("read 0 total\nread 1 options, local\nbacktrace 1\nterminate")
    assert "rank 0: 3\nrank 1: ({'size': 3}, 42)\n" in output
    assert f"#0  go_wrong, {at('raise')}\n  #1  main, {at('caller')}\n" in output
