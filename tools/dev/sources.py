"""Finds the repository's source files, tells their language, and formats C++."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def find_sources(paths: Sequence[Path]) -> list[Path]:
    """The files at or under `paths` that git does not ignore, committed or not."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    listing = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True)
    files = {ROOT / name for name in listing.stdout.split("\0")}
    return sorted(f for f in files if f.is_file() and any(map(f.is_relative_to, paths)))


def interpreter(file: Path) -> str:
    """The program in the `#!` line of a file that has no suffix."""
    if file.suffix:
        return ""
    with file.open(errors="replace") as stream:
        line = stream.readline().strip()
    return line.replace("/", " ").split()[-1] if line.startswith("#!") else ""


def is_c_family(file: Path) -> bool:
    return file.suffix in (".c", ".cc", ".h", ".hpp")


def is_shell(file: Path) -> bool:
    return file.suffix == ".sh" or interpreter(file) in ("bash", "sh")


def is_python(file: Path) -> bool:
    is_lit_config = file.name == "lit.local.cfg"
    return file.suffix == ".py" or is_lit_config or interpreter(file) == "python3"


def is_typed_python(file: Path) -> bool:
    """Tests need no annotations; the conformance runner is a tool that lives among them."""
    if not is_python(file) or file.name.startswith("lit.") or file.stem.endswith("_test"):
        return False
    return not file.is_relative_to(ROOT / "test") or file.parent == ROOT / "test/conformance"


def format_cpp(code: str) -> str:
    return subprocess.run(["clang-format-22", "--assume-filename=code.hpp"], input=code, cwd=ROOT,
                          check=True, stdout=subprocess.PIPE, text=True).stdout
