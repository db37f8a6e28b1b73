"""The command-line options that the benchmarks share."""

import argparse
import math
import re
from collections.abc import Sequence
from pathlib import Path

from references import ROOT


def built_file(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"{text} does not exist; run ./dev build")
    return Path(text).resolve()


def seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError("must be positive")
    return float(text)


def seed(text: str) -> int:
    if int(text) < 0:
        raise argparse.ArgumentTypeError("must be at least 0")
    return int(text)


def new_parser(description: str) -> argparse.ArgumentParser:
    """With --lib and --only."""
    parser = argparse.ArgumentParser(description=description)
    library = str(ROOT / "build/lib/libkeen.so")
    parser.add_argument("--lib", type=built_file, default=library, help="the library under test")
    parser.add_argument("--only", default="", metavar="REGEX", help="the rows whose name matches")
    return parser


def require_built(parser: argparse.ArgumentParser, program: Path) -> None:
    try:
        built_file(str(program))
    except argparse.ArgumentTypeError as error:
        parser.error(str(error))


def matching(parser: argparse.ArgumentParser, only: str, names: Sequence[str]) -> list[str]:
    try:
        found = [name for name in names if re.search(only, name)]
    except re.error as error:
        parser.error(f"--only is no regular expression: {error}")
    if not found:
        parser.error(f"--only matches none of: {', '.join(names)}")
    return found
