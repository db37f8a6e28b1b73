"""Reads and extends the case files, `cases/TIER/GROUP.jsonl`."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tensors import Json

CASES = Path(__file__).resolve().parent / "cases"


@dataclass(frozen=True)
class Shard:
    """The `index`th of `count` parts, counted from 1."""

    index: int = 1
    count: int = 1

    @staticmethod
    def parse(text: str) -> "Shard":
        index, count = map(int, text.split("/"))
        if not 1 <= index <= count:
            raise ValueError(text)
        return Shard(index, count)


def find_tiers(root: Path) -> list[str]:
    return sorted({path.parent.name for path in root.glob("*/*.jsonl")})


def read_cases(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_text().splitlines() if line.strip()]


def load_cases(root: Path, tiers: Sequence[str], only: str, shard: Shard) -> Iterator[Json]:
    """A shard takes whole files: cases that look for stale caches must follow one another."""
    paths = [path for tier in tiers for path in sorted((root / tier).glob("*.jsonl"))]
    for path in paths[shard.index - 1 :: shard.count]:
        yield from (case for case in read_cases(path) if re.search(only, case["id"]))


def append_case(root: Path, group: str, case: Json) -> Json:
    """Adds a case to a group such as `core/Sum`, and returns it with its new id."""
    path = root / f"{group}.jsonl"
    existing = read_cases(path) if path.exists() else []
    numbers = [int(other["id"].rpartition("/")[2]) for other in existing]
    numbered = {"id": f"{group}/{max(numbers, default=-1) + 1:03}", **case}
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write(json.dumps(numbered, separators=(",", ":"), allow_nan=False) + "\n")
    return numbered
