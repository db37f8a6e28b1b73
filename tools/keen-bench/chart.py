"""Draws Keen's ratios as bars on a logarithmic scale, in SVG."""

import math
from collections.abc import Mapping, Sequence
from xml.sax.saxutils import escape

COLOURS = ("#1f6fb2", "#e08a1e")
BAR, GAP, TOP, LABELS = 12, 10, 40, 130
PER_DOUBLING = 100


def text(x: float, y: float, words: str, anchor: str = "start", colour: str = "#222") -> str:
    place = f'x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"'
    return f'<text {place} fill="{colour}">{escape(words)}</text>'


def draw(baselines: Sequence[str], ratios: Mapping[str, Sequence[float]]) -> str:
    """`ratios` has, for each workload, how many times as fast as each baseline Keen is."""
    logs = [math.log2(ratio) for row in ratios.values() for ratio in row]
    least, most = math.floor(min(*logs, 0)), math.ceil(max(*logs, 1))
    row_height = BAR * len(baselines) + GAP
    width = LABELS + (most - least) * PER_DOUBLING + 50
    bottom = TOP + row_height * len(ratios)

    def x_of(log: float) -> float:
        return LABELS + (log - least) * PER_DOUBLING

    parts = [f'<rect width="{width}" height="{bottom + 24}" fill="white"/>']
    for log in range(least, most + 1):
        stroke = "#222" if log == 0 else "#ddd"
        parts.append(f'<path d="M{x_of(log):.0f} {TOP - 6}V{bottom}" stroke="{stroke}"/>')
        parts.append(text(x_of(log), bottom + 14, f"{2**log:g}x", "middle"))
    for i, baseline in enumerate(baselines):
        legend = f"■ Keen's speed over {baseline}"
        parts.append(text(LABELS + 230 * i, 18, legend, colour=COLOURS[i]))
    for number, (name, row) in enumerate(ratios.items()):
        top = TOP + number * row_height
        parts.append(text(LABELS - 8, top + BAR * len(row) / 2 + 4, name, "end"))
        for i, ratio in enumerate(row):
            left, right = sorted((x_of(0), x_of(math.log2(ratio))))
            y = top + i * BAR
            size = f'width="{right - left:.0f}" height="{BAR - 1}"'
            parts.append(f'<rect x="{left:.0f}" y="{y}" {size} fill="{COLOURS[i]}"/>')
            parts.append(text(right + 4, y + BAR - 2, f"{ratio:.2f}"))
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {bottom + 24}"'
    style = f'width="{width}" font-family="sans-serif" font-size="12">'
    return "\n".join([f"{head} {style}", *parts, "</svg>", ""])
