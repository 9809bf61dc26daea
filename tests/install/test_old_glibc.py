"""Clew must build for the glibc of RHEL 8, so it calls nothing that a later one added."""

import re

from support import BUILD, CLEW, output

OLDEST = (2, 28)

# With older headers or an older GCC, the same source uses something else.
NOT_IN_THE_SOURCE = re.compile(r"[fl]?stat(at)?(64)?|_dl_find_object|__isoc23_.*|__.*_chk")


def first_versions(program):
    """Each function of the libc that `program` uses, and the version in which it first came."""
    libc = re.search(r"=> (\S*/libc\.so\S*)", output("ldd", program))[1]
    versions = {}
    for name, version in re.findall(r"(\w+)@+GLIBC_([\d.]+)", output("nm", "-D", libc)):
        versions.setdefault(name, []).append(tuple(map(int, version.split("."))))
    return {name: min(found) for name, found in versions.items()}


def test_nothing_calls_a_function_that_glibc_2_28_lacks():
    versions = first_versions(CLEW)
    programs = [CLEW, *BUILD.glob("clew-gui"), *BUILD.glob("clew-merge"),
                *BUILD.glob("src/record/clew-preload"), *BUILD.glob("src/record/*.so")]
    imports = {(program.name, name) for program in programs for name in re.findall(
        r"(\w+)@GLIBC", output("nm", "-D", "--undefined-only", program))}
    assert ("clew", "access") in imports
    assert {(program, name) for program, name in imports if versions.get(name, OLDEST) > OLDEST
            and not NOT_IN_THE_SOURCE.fullmatch(name)} == set()
