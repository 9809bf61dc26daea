"""Small programs with the faults that users meet, and their corrected twins, under each MPI.

A case's second line has its settings: how many ranks, the kinds that it `finds`, and whether the
`first` line must name the fault. The lines to name are marked FAULT, and the argument `fixed`
selects the twin. With `library`, the file is also built as a library with no debug information.
With `needs`, the MPI must have that call.
"""

import re

import pytest
from support import each_mpi, launch, need, need_call, run
from verdicts import HERE, Job, check, kinds

CASES = sorted((HERE / "cases").glob("*.c"))


@each_mpi
@pytest.mark.parametrize("source", CASES, ids=lambda source: source.stem)
def test_case(tmp_path, mpi, source):
    need(mpi)
    lines = source.read_text().splitlines()
    case = dict(re.findall(r"(\w+)=(\S+)", lines[1]))
    wanted = case["finds"].split(",")
    if "needs" in case:
        need_call(mpi, case["needs"])
    libraries = [tmp_path / "libcase.so"] if "library" in case else []
    for library in libraries:
        run(f"mpicc.{mpi}", "-O2", "-DLIBRARY", "-shared", "-fPIC", source, "-o", library)
    run(f"mpicc.{mpi}", "-g", "-pthread", source, *libraries, "-o", tmp_path / "app")

    def start(name):
        return Job(tmp_path / name, launch(mpi, case["ranks"], tmp_path / "app", name))

    with start("fixed") as job:
        job.wait_for_kind("stall" if "verdict" in case else "nothing")
    report = check(job.trace)
    assert report["verdict"] == case.get("verdict", "clean")
    assert kinds(report) == (["stall"] if "verdict" in case else [])

    # Only one MPI lets the call return early that the race needs.
    if wanted == ["nothing"] or case.get("mpi", mpi) != mpi:
        return
    with start("faulty") as job:
        job.wait_until("check", lambda report: "groups" in str(report) or (
            kinds(report) == wanted and wanted in (["stall"], ["collective-mismatch"])))
    (finding,) = check(job.trace)["findings"]
    text = finding["text"].splitlines()[0] if "first" in case else finding["text"]
    named = {int(line) for line in re.findall(re.escape(source.name) + r":(\d+)", text)}
    assert finding["kind"] in wanted
    assert named & {number for number, line in enumerate(lines, 1) if "FAULT" in line}
