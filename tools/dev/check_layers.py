#!/usr/bin/env python3
"""Checks that each folder includes only itself and those below it."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INCLUDE = re.compile(r'^#include ["<]([^">]+)[">]', re.MULTILINE)
# Everything else stays free of MLIR's headers, which are slow to compile.
MAY_USE_MLIR = ("dialects", "lib/compiler")


def layers() -> list[str]:
    """From the bottom up. The dialect lies just below the code generator."""
    listing = (ROOT / "lib/CMakeLists.txt").read_text()
    found = [f"lib/{name}" for name in re.findall(r"add_subdirectory\((\w+)\)", listing)]
    found.insert(found.index("lib/compiler"), "dialects")
    return ["include", *found, "examples", "tools", "unittests", "test"]


def layer_of(path: str, order: list[str]) -> str | None:
    return next((layer for layer in order if path.startswith(layer + "/")), None)


def fault(layer: str, header: str, order: list[str]) -> str | None:
    if header.startswith("mlir/") and layer.startswith(("lib/", "include")):
        return None if layer in MAY_USE_MLIR else "MLIR is for the dialect and the code generator"
    target = layer_of(header, order)
    if target is not None and order.index(target) > order.index(layer):
        return f"{target} lies above {layer}"
    return None


def main() -> int:
    order = layers()
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT
    faults = [
        f"{file.relative_to(root)} includes {header}, but {reason}"
        for layer in order
        for file in sorted((root / layer).rglob("*"))
        if file.suffix in (".h", ".hpp", ".c", ".cc")
        for header in INCLUDE.findall(file.read_text())
        if (reason := fault(layer, header, order))
    ]
    for line in faults:
        print(line)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
