#!/usr/bin/env python3
"""Adds a case to the corpus, with the answer or the error that real libtensorflow gives."""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path

from comparison import verdict
from corpus import CASES, append_case
from machine import Machine, Settings
from recording import BadDraft, complete_case, outputs_to_record
from tensors import Json
from worker import Worker, WorkerFailure

REFERENCE_SCRIPT = Path(__file__).resolve().parents[2] / "tools/dev/reference.sh"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("group", metavar="TIER/GROUP", help="where the case goes, such as core/Sum")
    add("draft", type=argparse.FileType(), help="JSON with `inputs` and `steps`; - for stdin")
    add("--lib", type=Path, help="real libtensorflow.so (default: installed by reference.sh)")
    add("--cases", type=Path, default=CASES, metavar="DIR", help="a folder of tiers")
    args = parser.parse_args()
    if not re.fullmatch(r"\w+/\w+", args.group):
        parser.error(f"expected TIER/GROUP, such as core/Sum, not {args.group}")
    return args


def reference_library() -> Path:
    done = subprocess.run([REFERENCE_SCRIPT, "libtensorflow"], stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit("record.py: libtensorflow is not installed; name one with --lib")
    return Path(done.stdout.strip(), "lib/libtensorflow.so")


def read_draft(text: str) -> Json:
    try:
        draft: Json = json.loads(text)
        outputs_to_record(draft)
    except KeyError as key:
        raise BadDraft(f"the draft lacks the field {key}") from None
    except (ValueError, TypeError, AttributeError) as error:
        raise BadDraft(f"the draft is malformed: {error}") from None
    return draft


def record(draft: Json, library: Path) -> Json:
    worker = Worker(Settings(str(library.absolute())), Machine.run)
    try:
        outcome = worker.call(draft | {"expect": outputs_to_record(draft)})
        case = complete_case(draft, outcome)
        worker.stop()  # A seeded random op repeats only in a new context.
        if problem := verdict(case, worker.call(case)):
            raise BadDraft(f"a second run gives another answer: {problem}")
    finally:
        worker.stop()
    if outcome.error:
        print(f"step {outcome.step}: {outcome.error}", file=sys.stderr)
    return case


def main() -> None:
    args = parse_arguments()
    try:
        case = record(read_draft(args.draft.read()), args.lib or reference_library())
    except (BadDraft, WorkerFailure) as error:
        sys.exit(f"record.py: {error}")
    print(json.dumps(append_case(args.cases, args.group, case)))


if __name__ == "__main__":
    main()
