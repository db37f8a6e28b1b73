"""Writes the pages of docs/reference from the public headers."""

import itertools
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from public_declarations import Declaration, Line, read_headers
from sources import ROOT, format_cpp

INCLUDE = ROOT / "include"
SEPARATOR = "\n\n// SEPARATOR\n\n"


@dataclass
class Page:
    file: str
    title: str
    introduction: str
    patterns: list[str]  # A header goes to the last page that has a pattern for it.


PAGES = [
    Page("tensorflow-c.md", "TensorFlow's C API",
         "The calls of TensorFlow's C API that Keen has. [The guide](../c-api.md) explains "
         "ownership, errors and threads, and [compatibility](../compatibility.md) lists the "
         "differences.", ["tensorflow/**/*.h"]),
    Page("keen-c.md", "Keen's own C calls",
         "The calls that Keen adds to [TensorFlow's C API](tensorflow-c.md). They follow its rules "
         "for [ownership and errors](../c-api.md#ownership).", ["keen/**/*.h"]),
    Page("cpp.md", "The C++ wrapper",
         "Tensors, variables, gradients, functions and files, in the namespace `keen`. Include "
         "`keen/keen.hpp` for these, and `keen/ops.hpp` for "
         "[a function for each op](../typed-ops.md).",
         ["keen/keen.hpp", "keen/cpp/**/*.hpp"]),
    Page("nn.md", "Layers and losses", "The namespace `keen::nn`. Include `keen/nn.hpp`.",
         ["keen/nn.hpp", "keen/cpp/nn/**/*.hpp"]),
    Page("optim.md", "Optimizers", "The namespace `keen::optim`. Include `keen/optim.hpp`.",
         ["keen/optim.hpp", "keen/cpp/optim/**/*.hpp"]),
]


@dataclass
class Code:
    text: str


Block = Code | str  # the latter is Markdown


def markdown(text: str) -> str:
    """Escapes a comment outside its `code`, and links the pages that it names."""
    parts = text.split("`")
    parts[::2] = [re.sub(r"[<*]|(?<!\w)_|_(?!\w)", r"\\\g<0>", part) for part in parts[::2]]
    return re.sub(r"docs/([\w-]+\.md)", r"[\g<0>](../\1)", "`".join(parts))


def prose(comment: list[str]) -> Iterator[str]:
    """An indented paragraph is an example, and a line between dashes is a title."""
    text = "\n".join(line.removeprefix("//").removeprefix(" ") for line in comment)
    for paragraph in text.strip("\n").split("\n\n"):
        if paragraph.startswith("--"):
            yield "### " + markdown(paragraph.strip("- "))
            continue
        is_list = "\n- " in "\n" + paragraph
        for is_example, lines in itertools.groupby(
                paragraph.split("\n"), lambda line: line.startswith("  ") and not is_list):
            part = "\n".join(lines)
            yield f"```\n{textwrap.dedent(part)}\n```" if is_example else markdown(part)


def heading(names: list[str]) -> str:
    if len(names) > 4:
        return f"#### {', '.join(names[:3])} and {len(names) - 3} more"
    return "#### " + ", ".join(names)


def blocks(lines: list[Line]) -> Iterator[Block]:
    """Declarations with no line between them share a heading, a comment and a block of code."""
    comment: list[str] = []
    is_in_list = False  # no empty line since the last declaration
    for kind, run in itertools.groupby(lines, lambda line: type(line) if line else None):
        if kind is str:
            comment = list(map(str, run))
            continue
        declarations = [line for line in run if isinstance(line, Declaration)]
        names = list(dict.fromkeys(f"`{each.name}`" for each in declarations))
        if names:
            yield heading(names)
        # A comment in the middle of a list may be about only the next name, so it stays there.
        stays = is_in_list and len(names) > 1
        if comment and not stays:
            yield from prose(comment)
        if names:
            yield Code("\n".join([*(comment if stays else []), *map(str, declarations)]))
        comment, is_in_list = [], bool(names)


def page_text(page: Page, headers: dict[Path, list[Line]], language: str) -> Iterator[str]:
    """Of the headers without declarations, only the one to include gives its comment."""
    yield f"# {page.title}"
    yield page.introduction
    rows, body = [], list[Block]()
    for path, lines in headers.items():
        name = path.relative_to(INCLUDE).as_posix()
        content = list(blocks(lines))
        if any(isinstance(block, Code) for block in content):
            summary = " ".join(str(content[0]).split()).split(". ")[0].rstrip(".:")
            anchor = name.replace("/", "").replace(".", "")
            rows.append(f"| [{name}](#{anchor}) | {summary.replace('|', '&#124;')} |")
            body += [f"## `{name}`", *content]
        elif f"`{name}`" in page.introduction:
            yield from map(str, content)
    yield "\n".join(["| Header | What it has |", "|---|---|", *rows])
    # One run of clang-format serves the whole page.
    code = SEPARATOR.join(block.text for block in body if isinstance(block, Code))
    formatted = iter(format_cpp(code).strip().split(SEPARATOR))
    for block in body:
        yield f"```{language}\n{next(formatted)}\n```" if isinstance(block, Code) else block


def reference_pages() -> dict[str, Iterator[str]]:
    """The paragraphs of each page, by the name of its file."""
    page_of = {path: page for page in PAGES for pattern in page.patterns
               for path in sorted(INCLUDE.glob(pattern))}
    pages = {}
    for suffix, language in ((".h", "c"), (".hpp", "cpp")):
        headers = read_headers([path for path in page_of if path.suffix == suffix])
        for page in PAGES:
            own = {path: lines for path, lines in headers.items() if page_of[path] is page}
            if own:
                pages[page.file] = page_text(page, own, language)
    rows = (f"| [{page.title}]({page.file}) | {page.introduction} |" for page in PAGES)
    pages["README.md"] = iter(["# API reference", "These pages are made from the public headers.",
                               "\n".join(["| Page | What it has |", "|---|---|", *rows])])
    return pages
