"""Sums up the ratios of a table."""

from collections.abc import Mapping, Sequence
from statistics import geometric_mean


def summary(over: Mapping[str, Sequence[float]], failures: int) -> str:
    """`over` has, for each baseline, Keen's ratio in each row that did not fail."""
    means = ", ".join(
        f"{geometric_mean(ratios):.2f} x {baseline} (worst {min(ratios):.2f})"
        for baseline, ratios in over.items()
        if ratios
    )
    return f"geomean {means}, {failures} failed" if means else f"{failures} failed"
