#!/usr/bin/env python3
"""Assembles docs/dialect.md and docs/passes.md from the Markdown that mlir-tblgen generates."""

import argparse
import itertools
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NOTICE = "<!-- Generated from the .td files by `cmake --build build --target update-docs`. -->"
PASS_FOLDERS = {
    "On the dialect": "dialects/keen/transforms",
    "For the CPU": "lib/codegen/cpu",
    "Only on request": "dialects/keen/differentiation",
}


@dataclass
class Op:
    name: str
    summary: str
    syntax: str
    description: str


def tidy_syntax(syntax: str) -> str:
    words = " ".join(re.sub(r"attr-dict|`", "", syntax).split())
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
    yield "In the order in which they run. [keen-opt](tools.md#keen-opt) has each as a flag."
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
    parser.add_argument("--check", action="store_true", help="fail if a page is out of date")
    arguments = parser.parse_args()
    for name, page in (("dialect.md", dialect_page), ("passes.md", passes_page)):
        path = ROOT / "docs" / name
        text = "\n\n".join([NOTICE, *page(arguments.build)]) + "\n"
        if not arguments.check:
            path.write_text(text)
        elif path.read_text() != text:
            sys.exit(f"docs/{name} is out of date; build the target update-docs")


if __name__ == "__main__":
    main()
