"""Source that has changed since the run, and the copies of `record --sources`."""

import re
import shutil

from support import SOURCE, clew, find_line, mpirun, need_programs, needs_mpi, run

NOTICE = re.compile("reader.c has changed since the run.* No line is marked.")


@needs_mpi
def test_lines_are_marked_only_in_the_file_of_the_run(view, tmp_path):
    need_programs("mpicc.openmpi")
    original = SOURCE / "tests" / "record" / "programs" / "reader.c"
    source = tmp_path / "reader.c"
    shutil.copy(original, source)
    run("mpicc.openmpi", "-g", source, "-o", tmp_path / "reader")
    clew("record", "--sources", "-o", tmp_path / "whole.trace", "--",
         *mpirun(1, tmp_path / "reader"))
    shutil.copytree(tmp_path / "whole.trace", tmp_path / "plain.trace",
                    ignore=shutil.ignore_patterns("sources"))
    source.write_text("/* edited */\n" + source.read_text())
    marks = {find_line(original, "MPI_Barrier"): "Selected: 0"}

    window = view("plain.trace")
    window.find("Match succeeded.", "label")
    window.run("select run")
    window.find(NOTICE, "label")
    window.text("Source", "/* edited */")
    assert window.marks() == {} and window.tinted_lines() == set()
    window.click("Find the Old Version…")
    window.choose(original.parent)
    window.expect(window.marks, marks)
    window.wait_until_gone(NOTICE, "label")
    window.quit()

    window = view("whole.trace")
    window.find("Match succeeded.", "label")
    window.run("select run")
    window.expect(window.marks, marks)
    assert window.text("Source") == original.read_text().rstrip("\n")
    window.quit()
