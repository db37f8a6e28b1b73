#!/usr/bin/env python3
"""Scores a shared library that implements TensorFlow's eager C API. See README.md."""

import argparse
import re
import sys
from collections import Counter
from itertools import groupby, islice
from pathlib import Path

from comparison import judge
from corpus import CASES, Shard, find_tiers, load_cases
from gpu_proof import is_gpu, judge_and_count
from machine import Settings
from remote import REMOTE_DEVICE
from static_shapes import judge_with_shapes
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
    add("--every", type=int, default=1, metavar="N", help="run every Nth of the chosen cases")
    add("--async", dest="asynchronous", action="store_true", help="use an asynchronous context")
    add("--device", metavar="NAME", help="passed to TFE_OpSetDevice for every op")
    add("--remote", action="store_const", const=REMOTE_DEVICE, dest="device",
        help="run every op on another task")
    add("--shapes", action="store_true", help="also check each op's shape inference")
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
    if args.every < 1:
        parser.error(f"--every takes a positive number, not {args.every}")
    try:
        re.compile(args.only)
    except re.error as error:
        parser.error(f"--only: {error}")
    return args


def problem_of(worker: Worker, case: Json, gpu_launches: list[int]) -> str | None:
    """On a GPU, also appends the number of kernels that the case ran there."""
    problem: str | None
    try:
        if is_gpu(worker.settings.device):
            problem, launches = worker.call(case)
            gpu_launches.append(launches)
        else:
            problem = worker.call(case)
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
    on_cpu = judge_with_shapes if args.shapes else judge
    worker = Worker(settings, judge_and_count if is_gpu(args.device) else on_cpu)
    ran: Counter[str] = Counter()
    failed: Counter[str] = Counter()
    gpu_launches: list[int] = []
    cases = islice(load_cases(args.cases, args.tier, args.only, args.shard), 0, None, args.every)
    for group, members in groupby(cases, lambda case: str(case["id"]).rpartition("/")[0]):
        results = [(case["id"], problem_of(worker, case, gpu_launches)) for case in members]
        tier = group.partition("/")[0]
        ran[tier] += len(results)
        failed[tier] += report_group(group, results, args.verbose)
    worker.stop()

    for tier in ran:
        print(f"{tier}: {ran[tier] - failed[tier]}/{ran[tier]}")
    if not ran:
        print("no case was selected")
    is_unproven = is_gpu(args.device) and not any(gpu_launches)
    if is_gpu(args.device):
        launching = sum(map(bool, gpu_launches))
        print(f"{sum(gpu_launches)} kernels ran on {args.device}, for {launching} cases")
    print(f"{ran.total() - failed.total()} passed, {failed.total()} failed")
    return 1 if failed.total() or not ran or is_unproven else 0


if __name__ == "__main__":
    sys.exit(main())
