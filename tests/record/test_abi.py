"""The recorder's own declarations of the standard ABI agree with a real MPI's."""

import re

import pytest
from support import BUILD, OPTIONAL, SOURCE, USES_ABI, output, run

HEADER = SOURCE / "src" / "record" / "abi" / "mpi.h"

CHECKER = """
#include <mpi.h>
#include <stddef.h>
#include <stdio.h>
#define CHECK(what, holds) if (!(holds)) puts (what);
#define SAME(name, ours) \\
  CHECK (#name, __builtin_types_compatible_p (typeof (name), typeof (ours)) && name == ours)
#define SAME_PLACE(field) \\
  CHECK (#field, offsetof (MPI_Status, field) == offsetof (OurStatus, field))
{uses}
{declarations}
int main (void) {{
  CHECK ("MPI_Status", sizeof (MPI_Status) == sizeof (OurStatus))
  SAME_PLACE (MPI_SOURCE) SAME_PLACE (MPI_TAG) SAME_PLACE (MPI_ERROR)
  {constants}
}}
"""


@pytest.fixture(scope="module")
def ours():
    """The header, with what it takes from the call table, and nothing of libc's."""
    text = output("cc", "-E", "-P", "-dD", "-I", BUILD / "src" / "record", "-xc", "-",
                  input=HEADER.read_text().replace("#include <stdint.h>", ""))
    return text[text.index("#define MPI_"):]


def differences(folder, header):
    """C refuses a second declaration that differs from the first, so the compiler does most."""
    constants = re.findall(r"^#define (\w+) (.*)", header, re.MULTILINE)
    declarations = re.sub(r"^#.*", "", header, flags=re.MULTILINE)
    names = set(re.findall(r"\bP?MPI_\w+", re.sub(r"struct \w+|\{[^}]*\}", "", declarations)))
    program = CHECKER.format(
        uses="\n".join(f"extern typeof ({name}) *has_{name};" for name in names),
        declarations=declarations.replace("} MPI_Status;", "} OurStatus;"),
        constants="\n".join(f"SAME ({name}, {value})" for name, value in constants))
    done = run("mpicc.mpich", "-xc", "-", "-o", folder / "checker", input=program, status=None)
    return done.stderr if done.returncode != 0 else output(folder / "checker")


@pytest.mark.skipif(not USES_ABI, reason=f"{OPTIONAL}scripts/test-current-mpis has such an MPI")
@pytest.mark.parametrize("right, wrong, named", [
    ("", "", None),
    ("((MPI_Comm) 0x101)", "((MPI_Comm) 0x102)", "MPI_COMM_WORLD"),
    ("((MPI_Op) 0x21)", "((MPI_Win) 0x21)", "MPI_SUM"),
    ("reserved[5]", "reserved[4]", "MPI_Status"),
    ("PMPI_Barrier (MPI_Comm", "PMPI_Barrier (MPI_Group", "PMPI_Barrier"),
    ("PMPI_Topo_test", "PMPI_Topology_test", "PMPI_Topology_test"),
], ids=["as-it-is", "value", "type", "layout", "prototype", "name"])
def test_declarations_are_those_of_mpich(tmp_path, ours, right, wrong, named):
    found = differences(tmp_path, ours.replace(right, wrong))
    assert named in found if named else found == ""


def test_the_recorder_imports_only_what_is_declared(ours):
    recorder = BUILD / "src" / "record" / "libclew-abi.so"
    symbols = output("nm", "-D", "--undefined-only", "--format=just-symbols", recorder).split()
    imported = {symbol for symbol in symbols if symbol.startswith(("MPI_", "PMPI_"))}
    assert {"PMPI_Send", "PMPI_Comm_rank"} <= imported <= set(re.findall(r"PMPI_\w+", ours))
