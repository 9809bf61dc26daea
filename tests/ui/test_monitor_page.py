"""The Monitor page, through the real window and on a real job."""

import os
import re

from support import clew_json, needs_mpi
from watched import kernel_niceness, line_of, watched


def count_samples(window, name):
    return int(window.find(name, "chart").get_description().split()[0])


@needs_mpi
def test_watching_a_job(view, tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("CLEW_RUNTIME_DIR", str(tmp_path_factory.mktemp("sockets")))
    monkeypatch.setenv("CLEW_REMOTE_SHELL", "false")
    window = view()
    window.click("Watch a Running Job", "push button")
    window.find("No Running Jobs", "label")
    window.click("Host", "text")
    window.type("elsewhere\n")
    window.find(re.compile("cannot start .* on elsewhere"), "label")
    window.key("ctrl+a", "BackSpace", "Return")

    with watched(tmp_path, 3, "differ") as job:
        window.expect(lambda: [row[:2] for row in window.rows("Jobs")], [[job.name, "3"]])
        window.click("Watch", "push button")
        window.find(f"{job.name}: 2 computing, 1 waiting", "label")
        _, sleeper, hung = window.rows("Ranks")
        assert re.fullmatch(r"(19|2\d)\d MiB", sleeper[3]) and sleeper[4] == "after MPI_Barrier"
        assert hung[4].startswith("MPI_Recv") and hung[5] == f"watched.c:{line_of('the hang')}"

        window.click("Lanes", "radio button")
        n_samples = count_samples(window, "Lanes")
        window.find("Lanes", "chart").grab_focus()
        window.key("Down")
        window.expect(window.marks, {line_of("the last call"): "Selected: 0,1"})
        window.key("Down", "Down")
        window.expect(window.marks, {line_of("the hang"): "Selected: 2"})
        window.click("Plots", "radio button")
        window.wait(lambda: count_samples(window, "Plots") > n_samples)

        window.click("Log…", "toggle button")
        window.choose(tmp_path / "log.csv")
        window.wait(lambda: (tmp_path / "log.csv").exists()
                    and '"waiting","MPI_Recv"' in (tmp_path / "log.csv").read_text())

        window.click("Hosts", "radio button")
        window.expect(lambda: [row[:2] for row in window.rows("Hosts")],
                      [[os.uname().nodename, "3"]])
        pids = [rank["pid"] for rank in clew_json("top", job.name)["ranks"]]
        window.click("Lower Priority…", "push button")
        window.answer("Lower")
        window.expect(lambda: list(map(kernel_niceness, pids)), [max(10, os.nice(0))] * 3)

    window.find(re.compile("has ended"), "label")
    window.click("Back to the Jobs", "push button")
    window.find("No Running Jobs", "label")
    window.quit()
