#!/usr/bin/env python3
"""Lists each include that goes against the direction of the folders, and fails if there is one.

Usage: scripts/layers.py [ROOT]
"""

import posixpath
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# What each folder may include, beside itself and the folders inside it that have no line here.
# A folder stands for its own headers and those of such folders.
LOWER = "base compiler"
DEVICES = f"{LOWER} backends/backend.h backends/module.h"
VM = f"{LOWER} vm vm/files vm/programs"
MAY_INCLUDE = {
    "include": "",
    "base": "",
    "compiler": "base",
    "backends/cpu": DEVICES,
    "backends/cpu/routines": f"{LOWER} backends/cpu",
    "backends/cuda": DEVICES,
    "backends": f"{LOWER} backends/cpu/cpu.h",
    "vm/dist": f"{LOWER} backends/module.h",
    "vm/files": f"{LOWER} backends/module.h vm/float_digits.h vm/replace.h",
    "vm": f"{LOWER} backends/backend.h backends/kinds.h vm/programs/replay.h",
    "vm/programs": VM,
    "vm/gradients": VM,
    "vm/api": f"{VM} include",
    "lua": f"{VM} vm/dist vm/gradients",
    "lua/api": f"{VM} lua vm/api",
    "lua/repl": "base backends/module.h lua/output.h",
    "lua/command": f"{VM} backends/module.h include lua/api lua/repl/repl.h vm/api vm/dist",
}
TOP_FOLDERS = sorted({name.split("/")[0] for name in MAY_INCLUDE})
INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)')


def layer_of(path: str) -> str:
    while path and path not in MAY_INCLUDE:
        path = posixpath.dirname(path)
    return path


def is_allowed(source: str, header: str) -> bool:
    own = layer_of(source)
    allowed = [own, *MAY_INCLUDE[own].split()]
    return ".." not in header.split("/") and (header in allowed or layer_of(header) in allowed)


def strays(root: Path) -> Iterator[str]:
    files = (file for top in TOP_FOLDERS for file in sorted((root / top).rglob("*")))
    for file in (file for file in files if file.suffix in (".c", ".h", ".cuh")):
        source = file.relative_to(root).as_posix()
        for number, line in enumerate(file.read_text().splitlines(), 1):
            found = INCLUDE.match(line)
            if not found or (found[1] == "<" and not layer_of(found[2])):
                continue
            if not is_allowed(source, found[2]):
                yield f"{source}:{number}: {layer_of(source)}/ may not include {found[2]}"


if __name__ == "__main__":
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1]
    sys.exit("\n".join(strays(root)) or None)
