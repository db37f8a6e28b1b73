"""Builds and runs the programs of a Markdown page.

A program is a `c` or `cpp` block with a main function. It must print the `text` block after it.
"""
import argparse
import difflib
import re
import shlex
import subprocess
import sys
from pathlib import Path

STANDARDS = {"c": "-std=c11", "cpp": "-std=c++17"}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    parser.add_argument("scratch", type=Path, help="the stem of the files that are made")
    parser.add_argument("--c", required=True, help="the compiler, with flags")
    parser.add_argument("--cpp", required=True)
    parser.add_argument("--flags", required=True, help="for finding and linking Keen")
    args = parser.parse_args()

    blocks = re.findall(r"^```(\w+)\n(.*?)^```$", args.page.read_text(), re.M | re.S)
    programs = [i for i, (kind, text) in enumerate(blocks)
                if kind in STANDARDS and " main(" in text]
    if not programs:
        sys.exit(f"{args.page} has no program")
    for index in programs:
        (kind, text), (_, expected) = blocks[index], blocks[index + 1]
        source = Path(f"{args.scratch}.{index}.{kind}")
        source.write_text(text)
        subprocess.run([*shlex.split(getattr(args, kind)), STANDARDS[kind], "-Wall", "-Werror",
                        source, "-o", args.scratch, *shlex.split(args.flags)], check=True)
        printed = subprocess.check_output([args.scratch], text=True, cwd=args.scratch.parent)
        if printed != expected:
            sys.exit("".join(difflib.unified_diff(
                expected.splitlines(True), printed.splitlines(True), str(args.page), str(source))))
    return 0


if __name__ == "__main__":
    sys.exit(main())
