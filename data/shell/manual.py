"""Prints the man page: manual.py TEMPLATE CLEW [PROGRAM...]. The commands come from --help."""

import os
import re
import subprocess
import sys


def ask(*command: str) -> str:
    environment = {**os.environ, "LC_ALL": "C"}
    return subprocess.check_output(command, env=environment, text=True)


def escape(text: str) -> str:
    return text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")


def section(*command: str) -> str:
    help_text = ask(*command, "--help")
    usage, summary, *_, example = re.split(r"\n\n+", help_text.strip())
    usage = re.sub(r"^Usage:\s+| \[OPTION.\]", "", usage)
    lines = [f".SS {escape(usage)}", escape(summary.removesuffix(".")) + "."]

    options = re.findall(r"^  (-\S.*?)  +(\S.*)$", help_text, re.MULTILINE)
    for names, meaning in options:
        if "--help" not in names:
            lines += [".TP", f".B {escape(names)}", escape(meaning) + "."]
    lines += [".PP", "Example:", ".RS 4", ".EX"]
    lines += [escape(line.strip()) for line in example.splitlines()[1:]]
    return "\n".join([*lines, ".EE", ".RE"])


def main(template: str, clew: str, *programs: str) -> None:
    clew = os.path.abspath(clew)
    commands = re.findall(r"^  ([a-z]+) ", ask(clew, "--help"), re.MULTILINE)
    sections = [section(clew, command) for command in commands]
    sections += [section(os.path.abspath(program)) for program in programs]
    with open(template, encoding="utf-8") as page:
        text = page.read().replace("@VERSION@", ask(clew, "--version").strip())
    print(text.replace("@COMMANDS@", "\n".join(sections)), end="")


if __name__ == "__main__":
    main(*sys.argv[1:])
