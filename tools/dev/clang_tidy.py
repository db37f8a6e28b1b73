"""Runs clang-tidy over a Ninja build, skipping what has passed before with the same content."""

import functools
import hashlib
import json
import os
import shlex
import subprocess
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from sources import ROOT

CLANG_TIDY = "clang-tidy-22"
CACHE_LIFETIME_SECONDS = 30 * 24 * 3600


@dataclass(frozen=True)
class Unit:
    source: Path
    commands: tuple[str, ...]  # Several targets may compile one file.
    inputs: frozenset[Path]  # Every file that the compiler read; empty if that is unknown.


def read_dependencies(build_dir: Path) -> dict[str, set[Path]]:
    """Maps each object file that is built and current to the files that went into it."""
    command = ["ninja", "-C", str(build_dir), "-t", "deps"]
    listing = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    @functools.cache
    def resolve(name: str) -> Path:
        return (build_dir / name).resolve()

    dependencies = {}
    for record in listing.split("\n\n"):
        heading, *names = record.strip().split("\n")
        if heading.endswith("(VALID)"):
            # A precompiled header's bytes vary between builds; its headers are listed too.
            files = {resolve(name.strip()) for name in names if not name.endswith(".pch")}
            dependencies[heading.partition(": #deps")[0]] = files
    return dependencies


def read_units(build_dir: Path) -> list[Unit]:
    dependencies = read_dependencies(build_dir)
    commands: dict[Path, list[str]] = {}
    for entry in json.loads((build_dir / "compile_commands.json").read_text()):
        source = Path(entry["directory"], entry["file"]).resolve()
        commands.setdefault(source, []).append(entry["command"])

    def inputs_of(command: str) -> set[Path]:
        words = shlex.split(command)
        return dependencies.get(words[words.index("-o") + 1], set())

    units = []
    for source, its_commands in commands.items():
        inputs = [inputs_of(command) for command in its_commands]
        known = frozenset[Path]().union(*inputs) if all(inputs) else frozenset()
        units.append(Unit(source, tuple(its_commands), known))
    return units


def select_units(units: Sequence[Unit], files: Sequence[Path]) -> list[Unit]:
    """The units among `files`, and one includer of each header that those leave unread."""
    selected = [unit for unit in units if unit.source in files]
    for header in (file for file in files if file.suffix in (".h", ".hpp")):
        if not any(header in unit.inputs for unit in selected):
            selected += [unit for unit in units if header in unit.inputs][:1]
    return selected


class PassCache:
    """One empty file for each unit that passed, named after all that decides the result.

    Keys leave out where the checkout is, so that clones share the cache.
    """

    def __init__(self) -> None:
        cache_home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
        self.folder = Path(cache_home, "keen-lint")
        banner = subprocess.run([CLANG_TIDY, "--version"], check=True, stdout=subprocess.PIPE)
        self.version = b"".join(x for x in banner.stdout.splitlines() if b"version" in x)
        self.digest = functools.cache(self._digest)

    @staticmethod
    def _digest(file: Path) -> bytes:
        named = bytes(file) + b"\0" + (file.read_bytes() if file.is_file() else b"")
        return hashlib.sha256(named.replace(bytes(ROOT), b"")).digest()

    def key(self, unit: Unit) -> str | None:
        if not unit.inputs:
            return None
        configs = [d / ".clang-tidy" for d in unit.source.parents if d.is_relative_to(ROOT)]
        flags = [command.replace(str(ROOT), "").encode() for command in unit.commands]
        contents = sorted(map(self.digest, [*unit.inputs, *configs]))
        return hashlib.sha256(b"\0".join([self.version, *flags, *contents])).hexdigest()

    def has(self, key: str | None) -> bool:
        return key is not None and (self.folder / key).exists()

    def add(self, key: str | None) -> None:
        if key is None:
            return
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            (self.folder / key).touch()
        except OSError:
            pass  # Without a cache, lint is only slower.

    def remove_expired(self) -> None:
        for entry in self.folder.glob("*"):
            try:
                if time.time() - entry.stat().st_mtime > CACHE_LIFETIME_SECONDS:
                    entry.unlink()
            except OSError:
                pass  # Read-only, or another run removed it first.


def run_clang_tidy(files: Sequence[Path], build_dir: Path, jobs: int) -> bool:
    units = [u for u in read_units(build_dir) if not u.source.is_relative_to(build_dir)]
    units = select_units(units, files)
    cache = PassCache()
    cache.remove_expired()
    keys = {unit.source: cache.key(unit) for unit in units}
    pending = [source for source, key in keys.items() if not cache.has(key)]
    print(f"clang-tidy: {len(units)} files, {len(units) - len(pending)} cached", flush=True)

    def check(source: Path) -> bool:
        command = [CLANG_TIDY, "--quiet", "-p", str(build_dir), str(source)]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode:
            print(done.stdout or f"{source}: {done.stderr}", end="", flush=True)
        else:
            cache.add(keys[source])
        return done.returncode == 0

    with ThreadPoolExecutor(jobs) as pool:
        return all(list(pool.map(check, pending)))
