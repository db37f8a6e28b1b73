#!/usr/bin/env python3
"""Adds cases to the corpus, with the answers or the errors that real libtensorflow gives."""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path

from comparison import verdict
from corpus import CASES, append_case
from machine import Machine, Outcome, Settings
from recording import BadDraft, complete_case, outputs_to_record
from tensors import Json
from worker import Worker, WorkerFailure

REFERENCE_SCRIPT = Path(__file__).resolve().parents[2] / "tools/dev/reference.sh"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("group", nargs="?", metavar="TIER/GROUP", help="for the drafts that have no `group`")
    add("drafts", type=argparse.FileType(), help="JSON objects, each a draft; - for stdin")
    add("--lib", type=Path, help="real libtensorflow.so (default: installed by reference.sh)")
    add("--cases", type=Path, default=CASES, metavar="DIR", help="a folder of tiers")
    return parser.parse_intermixed_args()


def reference_library() -> Path:
    done = subprocess.run([REFERENCE_SCRIPT, "libtensorflow"], stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit("record.py: libtensorflow is not installed; name one with --lib")
    return Path(done.stdout.strip(), "lib/libtensorflow.so")


def split_drafts(text: str) -> list[Json]:
    """The JSON objects that follow one another in `text`."""
    drafts: list[Json] = []
    while text := text.lstrip():
        try:
            draft, end = json.JSONDecoder().raw_decode(text)
        except ValueError as error:
            raise BadDraft(f"draft {len(drafts)} is malformed: {error}") from None
        drafts.append(draft)
        text = text[end:]
    return drafts


def check_draft(draft: Json, default_group: str | None) -> str:
    """Returns the group that the draft's case goes to."""
    try:
        outputs_to_record(draft)
    except KeyError as key:
        raise BadDraft(f"the draft lacks the field {key}") from None
    except (ValueError, TypeError, AttributeError) as error:
        raise BadDraft(f"the draft is malformed: {error}") from None
    group = str(draft.get("group", default_group))
    if not re.fullmatch(r"\w+/\w+", group):
        raise BadDraft(f"expected a group such as core/Sum, not {group}")
    return group


def run_in_new_context(machine: Machine, case: Json) -> Outcome:
    machine.renew_context()  # A seeded random op repeats only in a new context.
    return machine.run(case)


def record(draft: Json, first: Worker, second: Worker) -> Json:
    outcome = first.call(draft | {"expect": outputs_to_record(draft)})
    case = complete_case(draft, outcome)
    if problem := verdict(case, second.call(case)):
        raise BadDraft(f"a second run gives another answer: {problem}")
    if outcome.error:
        print(f"step {outcome.step}: {outcome.error}", file=sys.stderr)
    return case


def main() -> int:
    args = parse_arguments()
    try:
        drafts = split_drafts(args.drafts.read())
    except BadDraft as error:
        sys.exit(f"record.py: {error}")
    settings = Settings(str((args.lib or reference_library()).absolute()))
    workers = [Worker(settings, run_in_new_context) for _ in range(2)]
    status = 0
    for number, draft in enumerate(drafts):
        try:
            group = check_draft(draft, args.group)
            print(json.dumps(append_case(args.cases, group, record(draft, *workers))))
        except (BadDraft, WorkerFailure) as error:
            print(f"record.py: draft {number}: {error}", file=sys.stderr)
            status = 1
    for worker in workers:
        worker.stop()
    return status


if __name__ == "__main__":
    sys.exit(main())
