"""Fortran, Python and C++ programs, their source lines, and the shim's symbols."""

import os
import re
import shutil
from pathlib import Path

import pytest
from jobs import PROGRAMS, Recording, line_of, record_job
from support import (BUILD, SOURCE, clew, clew_json, each_mpi, each_mpi4py, launch, mpirun, need,
                     python_for, run)

SHIM = BUILD / "src" / "record" / "libclew-shim.so"


@each_mpi
@pytest.mark.parametrize("binding", ["MPIF_H", "USE_MPI", "USE_MPI_F08"])
def test_fortran(tmp_path, mpi, binding):
    need(mpi)
    run(f"mpif90.{mpi}", "-g", f"-D{binding}", "-fallow-argument-mismatch",
        PROGRAMS / "bindings.F90", cwd=tmp_path)
    fortran = record_job(tmp_path, launch(mpi, 2, tmp_path / "a.out"))
    fortran.assert_whole()
    assert fortran.done.stdout == "sum 3\n"
    assert fortran.on(0, "name", "size", "line") == [
        (name, size, line_of("bindings.F90", "! " + mark))
        for name, size, mark in [("C_comm_split", 0, "split"), ("W_3", 8, "send"),
                                 ("R_3", 8, "wait"), ("C_allreduce", 4, "sum")]]
    assert set(fortran.on(0, "file", "function")) == {(str(PROGRAMS / "bindings.F90"), "exchange")}
    assert {callers[0]["line"] for callers in fortran.on(0, "callers")} == {
        line_of("bindings.F90", "call exchange")}
    assert fortran.on(0, "source")[2] == 1
    assert fortran.xml.find("comm").get("name") == "reversed"
    assert fortran.info["calls"] == 2 * 9
    assert len(fortran.wtimes(1)) == 2


@each_mpi4py
def test_mpi4py(tmp_path, mpi):
    script = """if True:
        from mpi4py import MPI
        world = MPI.COMM_WORLD
        if world.rank == 0:
            world.send({"pivot": 3}, dest=1, tag=4)
            world.Isend(bytearray(5), dest=1, tag=5).Wait()
        else:
            print(world.recv(source=MPI.ANY_SOURCE, tag=4))
            world.Recv(bytearray(9), source=0, tag=5)
        world.Barrier()
    """
    python = record_job(tmp_path, launch(mpi, 2, python_for(mpi), "-c", script))
    python.assert_whole()
    assert python.done.stdout == "{'pivot': 3}\n"
    assert python.on(1, "name", "call", "wildcard") == [
        ("R_4", "MPI_Mrecv", True), ("R_5", "MPI_Recv", False), ("C_barrier", "MPI_Barrier", None)]


def build_library(folder, *flags):
    run("mpicxx.openmpi", "-DOMPI_SKIP_MPICXX", *flags, "-shared", "-fPIC", PROGRAMS / "library.cc",
        "-o", folder / "libgrid.so")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    build_library(folder, "-g", "-O1", "-fno-inline")
    run("mpicxx.openmpi", "-DOMPI_SKIP_MPICXX", "-g", "-std=c++11", "-Wall", "-Wextra", "-pedantic",
        "-Werror", "-no-pie", "-fno-pie", f"-I{SOURCE / 'include'}", PROGRAMS / "library-user.cc",
        f"-L{folder}", "-lgrid", "-Wl,-rpath,$ORIGIN", "-o", folder / "user")
    return folder


@pytest.fixture
def user(built, tmp_path):
    """A program that reaches MPI through libgrid.so, which lies beside it."""
    return Path(shutil.copytree(built, tmp_path / "bin")) / "user"


def stack_of(recording, element):
    sites = {site.get("id"): site for site in recording.xml.findall("site")}
    site = sites[element.get("site")]
    while site is not None:
        yield site.get("function"), int(site.get("line", 0))
        site = sites.get(site.get("caller"))


def test_stack_steps_up_from_a_library_to_the_user(tmp_path, user):
    deep = record_job(tmp_path, mpirun(1, user), "--stack", 2)
    allreduce, barrier = deep.elements(0, "coll")
    callers = [("library_step", line_of("library.cc", "library's own call")),
               ("main", line_of("library-user.cc", "user's call"))]
    assert [*stack_of(deep, allreduce)] == [
        ("grid::Halo::exchange", line_of("library.cc", "// allreduce")), *callers]
    assert [*stack_of(deep, barrier)] == [
        ("synchronize", line_of("library.cc", "inlined barrier")),
        ("grid::Halo::exchange", line_of("library.cc", "inlining call")), *callers]
    assert deep.on(0, "name", "fields")[-1] == ("U_done", {"width": 1})


def test_a_stripped_library_still_gives_functions(tmp_path, user):
    run("strip", user.parent / "libgrid.so")
    stripped = record_job(tmp_path, mpirun(1, user))
    assert stripped.on(0, "function", "entry")[0] == ("main", "library_step")
    assert "built with -g" not in clew("info", stripped.path).stdout
    run("strip", user)
    bare = record_job(tmp_path, mpirun(1, user), "--force")
    assert "built with -g" in clew("info", bare.path).stdout


def test_lines_are_kept_though_a_folder_is_not_utf8(tmp_path, user):
    folder = os.fsdecode(b"/sc\xe9ne 100%")
    build_library(user.parent, "-g", f"-fdebug-prefix-map={PROGRAMS}={folder}")
    recording = record_job(tmp_path, mpirun(1, user))
    shutil.rmtree(user.parent)
    first = clew_json("events", recording.path)["events"][0]
    assert first["file"].endswith("ne 100%/library.cc")
    assert first["line"] == line_of("library.cc", "// allreduce")


def test_debug_information_in_a_file_of_its_own(tmp_path, user):
    run("objcopy", "--only-keep-debug", "libgrid.so", "grid.debug", cwd=user.parent)
    run("objcopy", "--strip-all", "--add-gnu-debuglink=grid.debug", "libgrid.so", cwd=user.parent)
    assert record_job(tmp_path, mpirun(1, user)).on(0, "line")[0] == line_of(
        "library.cc", "// allreduce")


def test_lines_outlive_the_binary_and_never_come_from_another_build(tmp_path, user):
    first = record_job(tmp_path, mpirun(1, user))
    build_library(user.parent, "-g", "-O0")
    assert first.on(0, "line")[0] == line_of("library.cc", "// allreduce")

    lines = first.path / "lines.ini"
    lines.write_text(lines.read_text().replace("library.cc;", "library.cc;1"))
    again = Recording(first.path)
    assert again.on(0, "function", "entry")[0] == ("main", "libgrid.so")
    assert again.on(0, "function")[-1] == "main"
    assert "libgrid.so is missing, or has been rebuilt" in again.notes


def exported(library):
    return set(run("nm", "-D", "--defined-only", "--format=just-symbols", library).stdout.split())


def mpi_symbols(mpi):
    need(mpi)
    package, pattern = ("mpich", "libmpich*.so") if mpi == "mpich" else ("ompi-c", "libmpi[._]*so")
    folder = Path(run("pkg-config", "--variable=libdir", package).stdout.strip())
    return set().union(*map(exported, folder.glob(pattern)))


def call_of(symbol):
    """The call that `symbol` is a C or Fortran spelling of. Fortran's PMPI is not one."""
    if re.fullmatch(r"PMPI_[A-Z][a-z_]+(?<!_f)", symbol):
        symbol = symbol[1:]
    match = re.fullmatch(r"mpi_(.*?)(_cptr)?(_f|_f08|_f08ts)?_*", symbol.lower())
    return match and match[1]


def test_the_shim_exports_every_spelling_of_its_calls_and_nothing_else():
    ours = exported(SHIM) - {"clew_hook", "clew_process", "pthread_create", "sigaction", "signal",
                             "__sysv_signal", "_exit", "_Exit", "dlclose", "execv", "execve",
                             "execvp", "execvpe", "clew_readings_continue",
                             "clew_readings_list_suspects"}
    calls = set(map(call_of, ours))
    theirs = mpi_symbols("openmpi") | mpi_symbols("mpich")
    assert None not in calls and {"send", "wtime", "file_read_all"} <= calls
    # It also has the spellings of MPIs that are newer than these.
    assert ours >= {symbol for symbol in theirs if call_of(symbol) in calls}


def test_what_is_loaded_into_ranks_needs_only_libc():
    for library in SHIM.parent.glob("*.so"):
        needed = re.findall(r"NEEDED.*\[(.*?)[.-]", run("readelf", "-d", library).stdout)
        assert set(needed) - {"libubsan"} <= {"libc", "libdl", "libpthread", "ld"}
        assert library == SHIM or exported(library) == {"clew_recorder_start"}
