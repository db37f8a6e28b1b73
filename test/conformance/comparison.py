"""Decides whether what a library did matches a case. README.md gives the rules."""

import math
from typing import Any

from machine import Machine, Outcome
from tensors import DTYPES, Json, Tensor, parse_values, rounded

FAILED_COMPILATIONS = 8  # of KEEN_Counter


def weights(count: int) -> list[int]:
    """Weights of the checksum; they make it sensitive to element order."""
    return [1 + i % 13 for i in range(count)]


def weighted_sum(tensor: Tensor) -> Any:
    terms = [w * v for w, v in zip(weights(len(tensor.values)), tensor.values)]
    return math.fsum(terms) if DTYPES[tensor.dtype].is_float else sum(terms)


def is_close(got: float, want: float, rtol: float, atol: float) -> bool:
    if got == want or (got != got and want != want):
        return True
    return rtol > 0 and math.isfinite(want) and abs(got - want) <= rtol * abs(want) + atol


def mismatch(got: Tensor, want: Json) -> str | None:
    """Says how `got` departs from the expectation, if it does."""
    if got.dtype != want["dtype"] or got.shape != want["shape"]:
        return f"got {got.dtype}{got.shape}, want {want['dtype']}{want['shape']}"
    dtype = DTYPES[got.dtype]
    rtol, atol = (0, 0) if want.get("exact") else (dtype.rtol, dtype.atol * want.get("scale", 1))
    wanted = rounded(got.dtype, parse_values(got.dtype, want["data"]))
    for index, value in zip(want.get("at", range(len(got.values))), wanted, strict=True):
        if not is_close(got.values[index], value, rtol, atol):
            return f"element {index}: got {got.values[index]!r}, want {value!r}"
    if "sum" in want:
        if not all(map(math.isfinite, got.values)):
            return "has a non-finite element, want none"
        pairs = zip(weights(len(got.values)), got.values)
        allowed = sum(w * (rtol * abs(v) + atol) for w, v in pairs) if rtol else 0
        total = weighted_sum(got)
        if abs(total - want["sum"]) > allowed:
            return f"weighted sum: got {total!r}, want {want['sum']!r}"
    return None


def verdict(case: Json, outcome: Outcome, asynchronous: bool = False) -> str | None:
    """Says why the case fails, or None if it passes."""
    expected = case.get("expect", {})
    for name, tensor in outcome.observed:
        if name in expected and (problem := mismatch(tensor, expected[name])):
            return f"{name}: {problem}"
    got, want = outcome.error, case.get("error")
    if got is None:
        return f"no error, want {want['code']} at step {want['step']}" if want else None
    if want is None or outcome.step < want["step"]:
        return f"step {outcome.step}: {got}"
    if outcome.step == want["step"] and got.function != "TFE_Execute":
        return f"step {outcome.step}: want the error from TFE_Execute, but {got}"
    if got.code != want["code"]:
        return f"step {outcome.step}: want {want['code']}, but {got}"
    if not got.message:
        return f"step {outcome.step}: {got.code} has an empty message"
    if outcome.step > want["step"] and not (want.get("deferrable") or asynchronous):
        return f"{got.code} came late, from {got.function}; want it from step {want['step']}"
    return None


def failed_compilations(machine: Machine) -> int:
    is_keen = hasattr(machine.lib.dll, "KEEN_GetCounter")
    return int(machine.lib.KEEN_GetCounter(FAILED_COMPILATIONS)) if is_keen else 0


def judge(machine: Machine, case: Json) -> str | None:
    before = failed_compilations(machine)
    problem = verdict(case, machine.run(case), machine.settings.defers_errors)
    return problem or ("a plan did not compile" if failed_compilations(machine) > before else None)
