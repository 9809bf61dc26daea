"""In CI, only a test that is marked as optional may skip."""

import os
import shutil
import sys

import pytest
from support import SOURCE, run

SKIPS = {
    "call": "def test(): pytest.skip({})",
    "mark": "@pytest.mark.skipif(True, reason={})\ndef test(): pass",
    "module": "pytest.skip({}, allow_module_level=True)",
}


@pytest.mark.parametrize("ci, reason, outcome", [
    ("true", "'no gdb'", "1 failed, 2 errors"),
    ("true", "OPTIONAL + 'too large'", "3 skipped"),
    ("", "'no gdb'", "3 skipped"),
])
def test_skips(tmp_path, ci, reason, outcome):
    for name in "conftest.py", "support.py":
        shutil.copy(SOURCE / "tests" / name, tmp_path)
    for name, text in SKIPS.items():
        (tmp_path / f"test_{name}.py").write_text(
            f"import pytest\nfrom support import OPTIONAL\n{text.format(reason)}\n")
    done = run(sys.executable, "-m", "pytest", "-q", "--continue-on-collection-errors",
               cwd=tmp_path, env={**os.environ, "CI": ci}, status=int("failed" in outcome))
    assert done.stdout.splitlines()[-1].startswith(outcome), done.stdout
