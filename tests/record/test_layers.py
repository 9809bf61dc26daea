"""Another profiling layer and Clew both see every call."""

import os
from functools import cache

import pytest
from jobs import PROGRAMS, line_of, record_job
from support import clew, clew_json, launch, need, run

SEEN = "the layer saw 1 1 2 0 1, 1 wildcards and 0 calls from Clew\n"


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    @cache
    def compile_once(mpi, name, *arguments):
        need(mpi)
        path = tmp_path_factory.mktemp("built") / name
        run(f"mpicc.{mpi}", "-g", "-D_GNU_SOURCE", *arguments, "-o", path)
        return path
    return compile_once


def make_job(build, mpi, way, flag):
    """Returns the command line, and the environment for `clew`."""
    sources = [PROGRAMS / "layered.c", PROGRAMS / "layer.c"]
    if way == "static":
        return launch(mpi, 2, build(mpi, "app", "-O2", flag, *sources)), os.environ
    layer = build(mpi, "liblayer.so", "-O2", "-shared", "-fPIC", flag, sources[1])
    if way == "linked":
        return launch(mpi, 2, build(mpi, "app", "-Wl,-z,now", sources[0], layer)), os.environ
    app = build(mpi, "app", sources[0])
    if way == "environment":
        # AddressSanitizer would refuse to start `clew` with that.
        options = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
        return launch(mpi, 2, app), {**os.environ, "LD_PRELOAD": layer, "ASAN_OPTIONS": options}
    if way == "launcher":
        option = "-x" if mpi == "openmpi" else "-genv"
        return launch(mpi, 2, option, f"LD_PRELOAD={layer}", app), os.environ
    kept = "$LD_PRELOAD:" if way == "after" else ""
    return launch(mpi, 2, "sh", "-c", f'LD_PRELOAD={kept}{layer} exec "$0"', app), os.environ


@pytest.mark.parametrize("mpi, way, flag", [
    ("openmpi", "static", "-DPLAIN"),
    ("openmpi", "linked", "-DDEFINES_PMPI"),
    ("openmpi", "launcher", "-DLOOKS_UP"),
    ("openmpi", "instead", "-DLOOKS_UP"),
    ("openmpi", "after", "-DLOOKS_UP"),
    ("mpich", "linked", "-DPLAIN"),
    ("mpich", "environment", "-DPLAIN"),
    ("mpich", "launcher", "-DPLAIN"),
])
def test_both_see_every_call(tmp_path, build, mpi, way, flag):
    job, environment = make_job(build, mpi, way, flag)
    trace = tmp_path / "run.trace"
    recorded = clew("record", "-o", trace, "--", *job, env=environment)
    assert recorded.stderr == SEEN

    info = clew_json("info", trace)
    assert (info["calls"], info["complete"], info["notes"]) == (2 * 5, True, [])
    assert [(event["call"], event["line"]) for event in clew_json("events", trace)["events"]] == [
        (f"MPI_{name.capitalize()}", line_of("layered.c", f"/* {name} */"))
        for name in ["send", "bcast", "barrier", "recv", "bcast", "barrier"]]

    replayed = clew("replay", trace, "--", *job, env=environment)
    assert (replayed.stdout, replayed.stderr) == (recorded.stdout, SEEN)


def test_a_replay_needs_no_layer(tmp_path, build):
    job, _ = make_job(build, "openmpi", "launcher", "-DLOOKS_UP")
    recording = record_job(tmp_path, job)
    replayed = clew("replay", recording.path, "--", *launch("openmpi", 2, job[-1]))
    assert (replayed.stdout, replayed.stderr) == (recording.done.stdout, "")


def test_a_rank_in_the_layers_finalize_has_finished(tmp_path, build):
    job = [*make_job(build, "openmpi", "static", "-DPLAIN")[0], "forget"]
    trace = record_job(tmp_path, job, "--watchdog", 0.3, status=124).path
    (finding,) = clew_json("check", trace, status=1)["findings"]
    assert finding["kind"] == "deadlock"
    assert finding["places"][0]["line"] == line_of("layered.c", "/* recv */")
    last = clew_json("info", trace)["last_calls"][0]
    assert (last["call"], last["line"]) == ("MPI_Finalize", line_of("layered.c", "/* finalize */"))
    assert "departs" not in clew("replay", trace, "--", *job).stderr
