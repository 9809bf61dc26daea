#!/usr/bin/env python3
"""Checks that src/ keeps private headers to their folders, and defines each type name once."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PRIVATE_INCLUDE = re.compile(r'^# *include ["<](?:.*/)?(.*-private\.h)[">]', re.MULTILINE)
TYPE_NAME = re.compile(r"^(?:\}|typedef (?:struct|union|enum) \w+) (Clew\w+);", re.MULTILINE)


def foreign_includes(sources: dict[Path, str]) -> Iterator[str]:
    for path, text in sources.items():
        for name in PRIVATE_INCLUDE.findall(text):
            if not any(folder / name in sources for folder in path.parents):
                yield f"{path}: includes {name}, which is private to another folder"


def repeated_types(sources: dict[Path, str]) -> Iterator[str]:
    files = defaultdict(list)
    for path, text in sources.items():
        for name in sorted(set(TYPE_NAME.findall(text))):
            files[name].append(str(path))
    for name, (first, *others) in files.items():
        if others:
            yield f"{first}: {name} is also defined in {', '.join(others)}"


def main() -> int:
    sources = {path.relative_to(ROOT): path.read_text(encoding="utf-8")
               for path in sorted(ROOT.glob("src/**/*.[ch]"))}
    faults = [*foreign_includes(sources), *repeated_types(sources)]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
