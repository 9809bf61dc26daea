"""What holds for every test. setup.cfg says where the helpers are found."""

import os

import pytest

pytest.register_assert_rewrite("support", "driver", "jobs", "random_program", "stops", "watched")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Keeps the plans of replays out of the developer's home."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


def fail_if_needlessly_skipped(report):
    """CI installs all of scripts/packages.txt, so a test that lacks something there has failed."""
    from support import OPTIONAL  # Not at the top, where its assertions would not be rewritten.

    if os.environ.get("CI") == "true" and report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        if not reason.startswith(OPTIONAL):
            report.outcome = "failed"
            report.longrepr = f"CI may not skip this test: {reason}"


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    fail_if_needlessly_skipped((yield).get_result())


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_make_collect_report():
    fail_if_needlessly_skipped((yield).get_result())
