"""Writes a file's bytes as the items of a C array: embed.py INPUT OUTPUT"""

import sys
from pathlib import Path

source, output = map(Path, sys.argv[1:])
output.write_text("".join(f"{byte},\n" for byte in source.read_bytes()))
