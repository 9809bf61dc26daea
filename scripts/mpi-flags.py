"""Prints the flags that an MPI's compiler wrapper adds: mpi-flags.py MPICC

Those for compiling come first, one on a line, then an empty line, then those for linking. Flags for
the wrapper's own compiler are left out, since Clew may be built with another.
"""

import shlex
import subprocess
import sys

TAKE_NEXT_WORD = {"-I", "-isystem", "-D", "-L", "-l", "-Xlinker"}


def split_flags(command: str) -> tuple[list[str], list[str]]:
    compiling: list[str] = []
    linking: list[str] = []
    words = iter(shlex.split(command))
    for word in words:
        if word in TAKE_NEXT_WORD:
            word = ("-Wl," if word == "-Xlinker" else word) + next(words, "")
        if word.startswith("-I"):
            # As system headers, so that the strict warnings judge only this project's code.
            compiling.append("-isystem" + word.removeprefix("-I"))
        elif word.startswith(("-isystem", "-D")):
            compiling.append(word)
        elif word.startswith("-Wl,") and linking[-1:] in (["-Wl,-rpath"], ["-Wl,-rpath-link"]):
            # As one word, which Meson can neither split nor take for a repetition.
            linking[-1] += word.removeprefix("-Wl")
        elif word.startswith(("-L", "-l", "-Wl,", "-pthread")) or word.endswith(".so"):
            linking.append(word)
    return compiling, linking


def main() -> None:
    wrapper = sys.argv[1:]
    shown = subprocess.run([*wrapper, "-show"], capture_output=True, text=True)
    compiling, linking = split_flags(shown.stdout if shown.returncode == 0 else "")
    if not linking:
        sys.exit(f"{wrapper[-1]} is no MPI's compiler wrapper: `{wrapper[-1]} -show` names no "
                 f"library\n{shown.stderr}")
    print(*compiling, sep="\n")
    print("", *linking, sep="\n")


if __name__ == "__main__":
    main()
