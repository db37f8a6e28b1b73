#!/usr/bin/env python3
"""Scores a shared library that implements TensorFlow's eager C API. See README.md."""

import argparse
import re
import sys
from collections import Counter
from itertools import groupby
from pathlib import Path

from comparison import judge
from corpus import CASES, Shard, find_tiers, load_cases
from machine import Settings
from tensors import Json
from worker import Worker, WorkerFailure

FAILURES_SHOWN_PER_GROUP = 3


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--lib", required=True, type=Path, help="the shared library to score")
    add("--cases", type=Path, default=CASES, metavar="DIR", help="a folder of tiers")
    add("--tier", action="append", help="may be repeated (default: all)")
    add("--only", default="", metavar="REGEX", help="run the cases whose id matches")
    add("--shard", default="1/1", metavar="I/N", help="run the Ith of N parts, counted from 1")
    add("--async", dest="asynchronous", action="store_true", help="use an asynchronous context")
    add("--device", metavar="NAME", help="passed to TFE_OpSetDevice for every op")
    add("--timeout", type=float, default=30, metavar="S", help="per case (default: 30)")
    add("--show-output", action="store_true", help="show what the library prints")
    add("-v", "--verbose", action="store_true", help="list every group and every failure")
    args = parser.parse_args()

    tiers = find_tiers(args.cases)
    args.tier = args.tier or tiers
    if unknown := set(args.tier) - set(tiers):
        parser.error(f"{args.cases} has no tier {min(unknown)}, only: {', '.join(tiers)}")
    try:
        args.shard = Shard.parse(args.shard)
    except ValueError:
        parser.error(f"--shard takes I/N with 1 <= I <= N, not {args.shard}")
    try:
        re.compile(args.only)
    except re.error as error:
        parser.error(f"--only: {error}")
    return args


def problem_of(worker: Worker, case: Json) -> str | None:
    try:
        problem: str | None = worker.call(case)
    except WorkerFailure as failure:
        return str(failure)
    return problem


def report_group(group: str, results: list[tuple[str, str | None]], verbose: bool) -> int:
    """Prints the group's failures and returns their number."""
    failures = [f"  {case_id}: {problem}" for case_id, problem in results if problem]
    if failures or verbose:
        shown = failures if verbose else failures[:FAILURES_SHOWN_PER_GROUP]
        print(f"{group}: {len(failures)} of {len(results)} failed", *shown, sep="\n", flush=True)
    return len(failures)


def main() -> int:
    args = parse_arguments()
    library = str(args.lib.absolute())
    settings = Settings(library, args.asynchronous, args.device, args.timeout, args.show_output)
    worker = Worker(settings, judge)
    ran: Counter[str] = Counter()
    failed: Counter[str] = Counter()
    cases = load_cases(args.cases, args.tier, args.only, args.shard)
    for group, members in groupby(cases, lambda case: str(case["id"]).rpartition("/")[0]):
        results = [(case["id"], problem_of(worker, case)) for case in members]
        tier = group.partition("/")[0]
        ran[tier] += len(results)
        failed[tier] += report_group(group, results, args.verbose)
    worker.stop()

    for tier in ran:
        print(f"{tier}: {ran[tier] - failed[tier]}/{ran[tier]}")
    if not ran:
        print("no case was selected")
    print(f"{ran.total() - failed.total()} passed, {failed.total()} failed")
    return 1 if failed.total() or not ran else 0


if __name__ == "__main__":
    sys.exit(main())
