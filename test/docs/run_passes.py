"""Checks docs/passes.md against keen-opt: each pass's example, and each pipeline's order."""
import argparse
import re
import shlex
import subprocess
import sys
from pathlib import Path

from excerpt import is_excerpt

EXAMPLE = r"Before:\n\n```mlir\n(.*?)```\n\nAfter:\n\n```\w+\n(.*?)```"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    parser.add_argument("--keen-opt", required=True, help="the command")
    parser.add_argument("--gpu", action="store_true", help="check the GPU's passes, not the others")
    args = parser.parse_args()
    page = args.page.read_text()

    def run(flags, text=""):
        return subprocess.run([*shlex.split(args.keen_opt), *flags], input=text, text=True,
                              capture_output=True, check=True)

    def chosen(names):
        return [each for each in names if bool(re.search("gpu|nvvm|ptx", each[0])) == args.gpu]

    passes = chosen(re.findall(r"^### `([\w-]+)`(.*?)(?=^##|\Z)", page, re.M | re.S))
    pipelines = chosen(re.findall(r"^\| `([\w-]+)` \| (.*) \|$", page, re.M))
    assert passes and pipelines
    for name, text in passes:
        example = re.search(EXAMPLE, text, re.S) or sys.exit(f"{name} has no example")
        printed = run([f"--{name}"], example[1]).stdout
        if not is_excerpt(example[2], printed):
            sys.exit(f"{name} prints:\n{printed}")
    for name, listed in pipelines:
        actual = run([f"--{name}", "--dump-pass-pipeline"]).stderr
        if re.findall(r"keen-[\w-]+", actual) != re.findall(r"keen-[\w-]+", listed):
            sys.exit(f"{name} is {actual}")


if __name__ == "__main__":
    main()
