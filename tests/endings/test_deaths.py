"""Ranks that die, and programs that only seem to."""

import shutil

import pytest
from support import CLEW, SOURCE, built_for, clew, clew_json, each_mpi, launch, run, write_trace
from verdicts import DEATHS, HERE, assert_death, at, check, kinds

FIXTURE = SOURCE / "tests" / "record" / "version-2-crashed.trace"


def job(mpi, *arguments):
    return launch(mpi, 2, built_for(mpi, "endings/ending"), *arguments)


def record(tmp_path, mpi, *arguments):
    done = clew("record", "-o", tmp_path / "run", "--", *job(mpi, *arguments), status=None)
    return done, check(tmp_path / "run")


@each_mpi
@pytest.mark.parametrize("way", DEATHS)
def test_death(tmp_path, mpi, way):
    done, report = record(tmp_path, mpi, way)
    (finding,) = report["findings"]
    assert_death(finding, way, 1)
    assert finding["victims"] == [0] and finding["text"].splitlines()[0] in done.stderr


@each_mpi
@pytest.mark.parametrize("way", ["segfault", "overflow", "send_badly", "segfault_into_handler"])
def test_a_death_keeps_its_status(tmp_path, mpi, way):
    done, _ = record(tmp_path, mpi, way)
    assert done.returncode == run(*job(mpi, way), status=None).returncode != 0


@each_mpi
def test_an_error_is_fatal_among_threads_too(tmp_path, mpi):
    _, report = record(tmp_path, mpi, "send_badly", "with threads")
    assert_death(report["findings"][0], "send_badly", 1)


@each_mpi
@pytest.mark.parametrize("way", ["segfault", "be_killed"])
def test_death_when_the_launcher_starts_clew(tmp_path, mpi, way):
    run(*launch(mpi, 2, CLEW, "record", "-o", tmp_path / "run", "--",
                built_for(mpi, "endings/ending"), way), status=None)
    (finding,) = check(tmp_path / "run")["findings"]
    assert_death(finding, way, 1)


@each_mpi
@pytest.mark.parametrize("name", ["survive_signals", "finalize_at_exit"])
def test_what_a_program_survives_is_no_fault(tmp_path, mpi, name):
    done, report = record(tmp_path, mpi, name)
    assert (done.returncode, report["verdict"], report["findings"]) == (0, "clean", [])
    assert "clew" not in done.stderr


@each_mpi
@pytest.mark.parametrize("name, kind, line", [
    ("survive_and_exit", "early-exit", at("ending.c", "exit after a signal")),
    ("return_early", "early-exit", at("ending.c", "the last call before returning")),
    ("crash_after_finalize", "crash", at("ways.c", "segfault")),
    ("crash_in_handler", "crash", at("ways.c", "segfault")),
    ("call_after_finalize", "mpi-error", at("ending.c", "too late")),
])
def test_late_deaths(tmp_path, mpi, name, kind, line):
    (finding,) = record(tmp_path, mpi, name)[1]["findings"]
    assert finding["kind"] == kind and line in finding["text"].splitlines()[0]


@each_mpi
@pytest.mark.parametrize("name, line, count", [("handle_errors", "handled error", 2),
                                               ("jump_out_of_errors", "left call", 2200)])
def test_handled_errors_are_warnings(tmp_path, mpi, name, line, count):
    done, report = record(tmp_path, mpi, name)
    (finding,) = report["findings"]
    assert (done.returncode, report["verdict"]) == (0, "clean")
    assert (finding["kind"], finding["severity"]) == ("invalid-argument", "warning")
    assert finding["count"] == count and at("ending.c", line) in finding["text"]
    clew("replay", tmp_path / "run", "--", *job(mpi, name))


@each_mpi
def test_an_exception_out_of_a_handler_loses_no_call(tmp_path, mpi):
    run(f"mpicxx.{mpi}", "-g", HERE / "throwing.cc", "-o", tmp_path / "app")
    clew("record", "-o", tmp_path / "run", "--", *launch(mpi, 2, tmp_path / "app"))
    info = clew_json("info", tmp_path / "run")
    assert (info["complete"], info["unpaired_sends"], info["messages"]) == (True, 1, 1)
    report = check(tmp_path / "run")
    assert (report["verdict"], kinds(report)) == ("clean", ["truncation"])


@each_mpi
def test_fortran_stop(tmp_path, mpi):
    run(f"mpif90.{mpi}", "-g", HERE / "stopping.f90", "-o", tmp_path / "app")
    clew("record", "-o", tmp_path / "run", "--", *launch(mpi, 2, tmp_path / "app"), status=None)
    (finding,) = check(tmp_path / "run")["findings"]
    assert "rank 1 exited with status 5 at stopping.f90:9" in finding["text"]


@each_mpi
def test_a_report_of_addresssanitizer_is_a_crash(tmp_path, mpi):
    run(f"mpicc.{mpi}", "-g", "-fsanitize=address", HERE / "overrunning.c", "-o", tmp_path / "app")
    clew("record", "-o", tmp_path / "run", "--", *launch(mpi, 2, tmp_path / "app"), status=None)
    (finding,) = check(tmp_path / "run")["findings"]
    assert (finding["kind"], finding["ranks"]) == ("crash", [1])
    assert f"a sanitizer's report at {at('overrunning.c', 'overrun')}" in finding["text"]


def test_all_fronts_and_xml_tell_of_a_stored_crash(tmp_path):
    trace = shutil.copytree(FIXTURE, tmp_path / "run")
    report = check(trace)
    (finding,) = report["findings"]
    assert finding["text"].splitlines()[0] == "rank 1 died of SIGSEGV at ways.c:22"
    assert [frame["function"] for frame in finding["places"][0]["stack"][:2]] == [
        "write_nowhere", "segfault"]
    last = clew_json("info", trace)["last_calls"][1]
    assert (last["standing"], last["then"]) == ("died", "died of SIGSEGV at ways.c:22")
    clew("convert", trace, "-o", tmp_path / "run.xml")
    assert check(tmp_path / "run.xml") == report


def test_a_crash_that_left_no_end_is_never_an_all_clear(tmp_path):
    trace = shutil.copytree(FIXTURE, tmp_path / "run")
    (trace / "rank-1.end").write_bytes((trace / "rank-1.end").read_bytes()[:-8])
    assert check(trace)["verdict"] == "unknown"


@pytest.mark.parametrize("frame, named", [('function="PMPI_Type_commit"', "MPI_Type_commit"),
                                          ('function="internal_Type_commit"', "MPI_Type_commit"),
                                          ('function="MPIR_Err_return_comm"', "MPI"), ("", "MPI")])
def test_only_a_call_of_mpi_is_said_to_raise_an_error(tmp_path, frame, named):
    (tmp_path / "run.xml").write_text(f"""<trace version="1" ranks="1" job="ended" status="3">
        <site id="1" file="{HERE / 'ways.c'}" line="9" function="main" module="/home/app"/>
        <site id="2" {frame} module="/opt/mvapich/lib/libmpi.so.0" caller="1"/>
        <rank id="0" finalized="no">
          <coll op="barrier" call="MPI_Barrier"/>
          <end kind="error" thread="0" number="3" name="MPI_ERR_TYPE" site="2"/>
        </rank></trace>""")
    (finding,) = check(tmp_path / "run.xml")["findings"]
    assert finding["text"].startswith(f"{named} raised MPI_ERR_TYPE on rank 0 at ways.c:9")


def test_a_trace_with_no_ends(tmp_path):
    def verdict(last):
        waiting = '<aside kind="unfinished" of="recv" from="1" call="MPI_Recv" open="yes"/>'
        trace = write_trace(tmp_path / "run.xml", [waiting, last])
        trace.write_text(trace.read_text().replace("<rank ", '<rank finalized="no" '))
        report = check(trace)
        return report["verdict"], kinds(report)

    assert verdict('<call name="MPI_Barrier"/>') == ("unknown", [])
    assert verdict('<call name="MPI_Abort" open="yes" detail="2"/>') == ("fault", ["abort"])
