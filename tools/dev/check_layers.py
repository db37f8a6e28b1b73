#!/usr/bin/env python3
"""Checks that each folder includes only itself and those below it."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INCLUDE = re.compile(r'^#include ["<]([^">]+)[">]', re.MULTILINE)
# Everything else stays free of MLIR's headers, which are slow to compile.
MAY_USE_MLIR = ("dialects", "lib/compiler")
# Running a compiled plan needs only these, so they stay free of LLVM altogether.
WITHOUT_LLVM = ("lib/support", "lib/ir", "lib/ops", "lib/exec")


def folders_in(parent: str) -> list[str]:
    """In the order in which CMake adds them, each followed by the folders that it adds."""
    listing = (ROOT / parent / "CMakeLists.txt").read_text()
    # The C API's graph half is a target of its own only to build faster.
    names = [] if parent == "lib/c_api" else re.findall(r"add_subdirectory\((\w+)\)", listing)
    children = [f"{parent}/{name}" for name in names]
    return [each for child in children for each in [child, *folders_in(child)]]


def layers() -> list[str]:
    """From the bottom up. The dialect lies just below the compiler."""
    found = folders_in("lib")
    found.insert(found.index("lib/compiler"), "dialects")
    return ["include", *found, "examples", "tools", "unittests", "test"]


def layer_of(path: str, order: list[str]) -> str | None:
    """A folder comes after its parent, so the last match is the innermost."""
    return next((layer for layer in reversed(order) if path.startswith(layer + "/")), None)


def fault(layer: str, header: str, order: list[str]) -> str | None:
    if header.startswith("mlir/") and layer.startswith(("lib/", "include")):
        return None if layer.startswith(MAY_USE_MLIR) else "MLIR is for the dialect and compiler"
    if header.startswith("llvm/") and layer.startswith(WITHOUT_LLVM):
        return f"{layer} links no LLVM"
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
        if layer_of(str(file.relative_to(root)), order) == layer
        for header in INCLUDE.findall(file.read_text())
        if (reason := fault(layer, header, order))
    ]
    for line in faults:
        print(line)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
