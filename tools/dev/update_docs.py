#!/usr/bin/env python3
"""Writes the generated pages of docs/, and keen/ops.hpp."""

import argparse
import itertools
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from api_reference import reference_pages
from op_defs import read_ops
from ops_header import ops_header
from ops_page import ops_page
from sources import ROOT

NOTICE = "<!-- Generated from the source by `cmake --build build --target update-docs`. -->"
PASS_FOLDERS = {
    "On the dialect": "dialects/keen/transforms",
    "For a mesh": "dialects/keen/sharding",
    "For the CPU": "lib/compiler/cpu",
    "For a GPU": "lib/compiler/gpu",
    "Gradients": "dialects/keen/differentiation",
    "To other dialects": "dialects/keen/conversion",
}
PASSES_LEGEND = """\
[keen-opt](tools.md#keen-opt) has a flag for each pass and each pipeline. The library runs the
passes of these pipelines, in this order:

| Pipeline | Passes |
|---|---|
{pipelines}

A trace on a mesh goes through `keen-spmd` first, and is then cut at its collectives into ordinary
programs. Each ordinary program goes through the pipeline for its device. The library takes the last
two steps for one kernel at a time, and only if no cache has that kernel. It never runs
`keen-differentiate`, `keen-to-linalg` or `keen-print-ptx`. In the examples below, `...` stands for
text that is left out."""
# The test of this page compares them with what keen-opt runs.
PREPARE = "inline simplify widen-halves decompose split-reductions"
PIPELINES = {
    "spmd": "inline propagate-shardings partition optimize-collectives",
    "compile-cpu": f"{PREPARE} recompute-scores narrow-dots fuse group-stages plan-buffers "
                   "emit-cpu-kernels lower-to-llvm",
    "compile-gpu": f"{PREPARE} split-dots narrow-dots fuse plan-buffers emit-gpu-kernels "
                   "lower-to-nvvm",
}


@dataclass
class Op:
    name: str
    summary: str
    syntax: str
    description: str


def tidy_syntax(syntax: str) -> str:
    words = " ".join(re.sub(r"attr-dict|`", "", syntax).split())
    words = re.sub(r"custom<ScanOrder>\(.*?\)", "(reverse)? (exclusive)?", words)
    words = words.replace("[ ", "[").replace(" ]", "]")
    return words.replace(" ,", ",").replace(" ( ", "(").replace(" )", ")")


def parse_ops(generated: str) -> dict[str, Op]:
    """Leaves out the traits and operand tables, which are much the same for every op."""
    pattern = (
        r"^### `keen\.(\w+)`[^\n]*\n+_([^\n]*)_\n+"
        r"Syntax:\n+```\noperation ::= `[\w.]+`(.*?)```(.*?)^Traits:"
    )
    return {
        name: Op(name, summary, tidy_syntax(syntax), text.strip())
        for name, summary, syntax, text in re.findall(pattern, generated, re.M | re.S)
    }


def describe_ops(ops: list[Op]) -> Iterator[str]:
    """Neighbours that differ only in name and summary share a table."""
    for (syntax, description), group in itertools.groupby(ops, lambda o: (o.syntax, o.description)):
        alike = list(group)
        yield "### " + ", ".join(f"`{op.name}`" for op in alike)
        if len(alike) == 1:
            yield f"{alike[0].summary}.\n\n    keen.{alike[0].name} {syntax}"
        else:
            yield f"    keen.OP {syntax}"
            rows = "".join(f"\n| `{op.name}` | {op.summary} |" for op in alike)
            yield "| Op | Result |\n|---|---|" + rows
        if description:
            yield description


def dialect_page(build: Path) -> Iterator[str]:
    generated = (build / "dialects/keen/ir/dialect.md").read_text()
    yield "# The `keen` dialect"
    summary, description = generated.split("[TOC]")[0].strip().split("\n\n", 3)[2:]
    yield from (summary.strip("_"), description)
    yield "[Passes](passes.md) transform the dialect, and [tools](tools.md) show and run it."
    ops = parse_ops(generated)
    # mlir-tblgen sorts by name. The source has the better order, under comments that make titles.
    source = (ROOT / "dialects/keen/ir/ops.td").read_text()
    for section in source.split("\n\n// ")[1:]:
        title, _, note = section.splitlines()[0].partition(". ")
        yield f"## {title}\n\n{note}".strip()
        names = re.findall(r'^def [^"]*"(\w+)"', section, re.M)
        yield from describe_ops([ops.pop(name) for name in names])
    if ops:
        sys.exit(f"ops.td has no section for {', '.join(ops)}")


def passes_page(build: Path) -> Iterator[str]:
    yield "# Passes"
    rows = (f"| `keen-{name}` | " + ", ".join(f"`keen-{each}`" for each in passes.split()) + " |"
            for name, passes in PIPELINES.items())
    yield PASSES_LEGEND.format(pipelines="\n".join(rows))
    for title, folder in PASS_FOLDERS.items():
        yield f"## {title}"
        generated = (build / folder / "passes.md").read_text()
        texts = dict(re.findall(r"^### `-([\w-]+)`(.*?)(?=^### |\Z)", generated, re.M | re.S))
        for flag in re.findall(r'Pass<"([\w-]+)"', (ROOT / folder / "passes.td").read_text()):
            text = re.sub(r"^_(.*)_$", r"\1.", texts[flag].strip(), count=1, flags=re.M)
            yield f"### `{flag}`\n\n" + text.replace("#### Options", "Options:")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--check", action="store_true", help="fail if a file is out of date")
    arguments = parser.parse_args()
    build = arguments.build
    ops = read_ops(build)
    pages = {"dialect.md": dialect_page(build), "passes.md": passes_page(build),
             "ops.md": ops_page(ops),
             **{f"reference/{name}": page for name, page in reference_pages().items()}}
    files = {f"docs/{name}": "\n\n".join([NOTICE, *page]) + "\n" for name, page in pages.items()}
    files["include/keen/ops.hpp"] = ops_header(ops)
    for name, text in files.items():
        path = ROOT / name
        if path.exists() and path.read_text() == text:
            continue
        if arguments.check:
            sys.exit(f"{name} is out of date; build the target update-docs")
        path.write_text(text)


if __name__ == "__main__":
    main()
