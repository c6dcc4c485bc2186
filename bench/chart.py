"""Draws the targets of a run as one SVG chart."""

import math
from html import escape

from harness import Target

LABEL_WIDTH = 430
BAR_WIDTH = 330
ROW_HEIGHT = 24
# Each bar is the margin over its target, from a half to this many times, on a log scale.
LEAST_MARGIN = 0.5
GREATEST_MARGIN = 16
MET, MISSED, INK = "#2a9d5c", "#d1453b", "#777"


def place_of(margin: float) -> float:
    held = min(max(margin, LEAST_MARGIN), GREATEST_MARGIN)
    share = math.log(held / LEAST_MARGIN) / math.log(GREATEST_MARGIN / LEAST_MARGIN)
    return LABEL_WIDTH + BAR_WIDTH * share


def text(x: float, y: int, words: str, anchor: str) -> str:
    return f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}" fill="{INK}">{escape(words)}</text>'


def draw_row(target: Target, top: int) -> list[str]:
    left, right = sorted([place_of(1), place_of(target.margin)])
    colour = MET if target.margin >= 1 else MISSED
    return [
        text(LABEL_WIDTH - 8, top + 13, target.measure, "end"),
        f'<rect x="{left:.0f}" y="{top}" width="{right - left + 1:.0f}" height="16" fill="{colour}"/>',
        text(right + 6, top + 13, target.summary, "start"),
    ]


def draw(targets: list[Target]) -> str:
    height = ROW_HEIGHT * (len(targets) + 1)
    parts = [f'<path d="M{place_of(1):.0f} 18 V{height}" stroke="{INK}"/>']
    parts.append(text(place_of(1), 12, "target", "middle"))
    for margin in [2, 4, 8]:
        parts.append(text(place_of(margin), 12, f"{margin}x better", "middle"))
    for row, target in enumerate(targets, 1):
        parts += draw_row(target, ROW_HEIGHT * row)
    size = f'width="{LABEL_WIDTH + BAR_WIDTH + 150}" height="{height}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    return "\n".join([head, *parts, "</svg>\n"])
