"""Checks format, lint and types. `./dev lint` builds first and then calls this."""

import argparse
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import sources
from clang_tidy import run_clang_tidy
from sources import ROOT


def run_tool(command: Sequence[str], files: Sequence[Path]) -> bool:
    if not files:
        return True
    names = [str(file.relative_to(ROOT)) for file in files]
    print(f"{command[0]}: {len(files)} files", flush=True)
    return subprocess.run([*command, *names], cwd=ROOT).returncode == 0


def run_mypy(files: Sequence[Path]) -> bool:
    """Checks each folder apart: each is one program, whose modules import their siblings."""
    command = ["mypy", "--config-file=mypy.ini", "--no-error-summary"]
    folders = sorted({file.parent for file in files})
    return all([run_tool(command, [f for f in files if f.parent == d]) for d in folders])


def lint(files: Sequence[Path], build_dir: Path, jobs: int) -> list[str]:
    """Runs every tool, and returns those that found something."""
    c_files = list(filter(sources.is_c_family, files))
    passed = {
        "clang-format": run_tool(["clang-format-22", "--dry-run", "--Werror"], c_files),
        "flake8": run_tool(["flake8"], list(filter(sources.is_python, files))),
        "mypy": run_mypy(list(filter(sources.is_typed_python, files))),
        "shellcheck": run_tool(["shellcheck"], list(filter(sources.is_shell, files))),
        "clang-tidy": not c_files or run_clang_tidy(c_files, build_dir, jobs),
    }
    return [tool for tool, ok in passed.items() if not ok]


def main() -> int:
    parser = argparse.ArgumentParser(prog="dev lint", description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help="default: the whole repository")
    parser.add_argument("--build-dir", type=Path, default=ROOT / "build")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--list-c-files", action="store_true", help="list C and C++, and stop")
    args = parser.parse_args()

    paths = [path.resolve() for path in args.paths or [ROOT]]
    files = sources.find_sources(paths)
    for path in paths:
        if not any(file.is_relative_to(path) for file in files):
            sys.exit(f"lint: {path} holds no file of this repository")
    if args.list_c_files:
        print(*filter(sources.is_c_family, files), sep="\n")
        return 0

    failed = lint(files, args.build_dir.resolve(), args.jobs)
    print(f"lint failed: {', '.join(failed)}" if failed else "lint passed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
