"""Turns a draft (inputs and steps) and what a library did with it into a complete case."""

import math
from typing import Any

from comparison import weighted_sum
from machine import Outcome
from tensors import DTYPES, Json, Tensor, input_values, json_string, rounded

LARGEST_STORED_WHOLE = 64
SAMPLES_OF_LARGE_OUTPUT = 11


class BadDraft(Exception):
    pass


def check_input(name: str, spec: Json) -> None:
    if spec["dtype"] not in DTYPES:
        raise BadDraft(f"input {name}: unknown dtype {spec['dtype']}")
    wanted = math.prod(spec["shape"]) * DTYPES[spec["dtype"]].components
    if (count := len(input_values(spec))) != wanted:
        raise BadDraft(f"input {name}: has {count} numbers, but its shape needs {wanted}")


def names_used(step: Json) -> list[str]:
    if "op" not in step:
        return list(step["release"] if "release" in step else step["resolve"])
    return [name for item in step["in"] for name in (item if isinstance(item, list) else [item])]


def outputs_to_record(draft: Json) -> Json:
    """Checks the draft's names and returns its outputs, each with the draft's hints for it.

    Without `expect`, those are the resolved tensors and the op results alive at the end,
    except those whose names start with an underscore.
    """
    for name, spec in draft["inputs"].items():
        check_input(name, spec)
    alive, results, resolved = set(draft["inputs"]), [], []
    for number, step in enumerate(draft["steps"]):
        if undefined := set(names_used(step)) - alive:
            raise BadDraft(f"step {number}: {min(undefined)} is undefined or released")
        if "op" in step:
            if redefined := alive.intersection(step["out"]):
                raise BadDraft(f"step {number}: {min(redefined)} is already defined")
            alive.update(step["out"])
            if step["op"] != "VarHandleOp":
                results += [name for name in step["out"] if not name.startswith("_")]
        alive.difference_update(step.get("release", []))
        resolved += step.get("resolve", [])
    default = resolved + [name for name in results if name in alive]
    outputs: Json = draft.get("expect", {name: {} for name in default})
    if unread := set(outputs) - alive - set(resolved):
        raise BadDraft(f"expect: {min(unread)} is neither resolved nor alive at the end")
    return outputs


def json_value(dtype: str, value: Any) -> Any:
    """The shortest JSON form that reads back as `value`."""
    if dtype == "string":
        return json_string(value)
    if not DTYPES[dtype].is_float:
        return value
    if not math.isfinite(value):
        return str(value)
    candidates = (float(f"{value:.{digits}g}") for digits in range(1, 18))
    return next(short for short in candidates if rounded(dtype, [short])[0] == value)


def expectation(tensor: Tensor, hints: Json) -> Json:
    result: Json = {"dtype": tensor.dtype, "shape": tensor.shape}
    values = tensor.values
    # Sampling needs a finite weighted sum.
    is_large = tensor.dtype != "string" and len(values) > LARGEST_STORED_WHOLE
    sampled = is_large and all(abs(v) < 1e300 for v in values)
    if sampled:
        last = SAMPLES_OF_LARGE_OUTPUT - 1
        result["at"] = [i * (len(values) - 1) // last for i in range(last + 1)]
        values = [values[index] for index in result["at"]]
    result["data"] = [json_value(tensor.dtype, value) for value in values]
    if sampled:
        result["sum"] = weighted_sum(tensor)
    return result | {key: hints[key] for key in ("scale", "exact") if key in hints}


def complete_case(draft: Json, outcome: Outcome) -> Json:
    case = {"inputs": draft["inputs"], "steps": draft["steps"]}
    if outcome.error:
        if outcome.error.function != "TFE_Execute":
            raise BadDraft(f"step {outcome.step}: {outcome.error}")
        error: Json = {"step": outcome.step, "code": outcome.error.code}
        if draft.get("error", {}).get("deferrable"):
            error["deferrable"] = True
        # An asynchronous executor may report the error only when a result is read.
        results = draft["steps"][outcome.step].get("out")
        if results and not any("resolve" in step for step in draft["steps"][outcome.step:]):
            case["steps"] = [*draft["steps"], {"resolve": results}]
        return case | {"error": error}
    if "error" in draft:
        raise BadDraft("the draft has `error`, but every step succeeded")
    outputs, observed = outputs_to_record(draft), dict(outcome.observed)
    if not outputs:
        raise BadDraft("the draft has no output to check")
    return case | {"expect": {n: expectation(observed[n], hints) for n, hints in outputs.items()}}
