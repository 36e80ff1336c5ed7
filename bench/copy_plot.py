"""Draws speeds as SVG: a band for each row of the table, and a dot for each case."""

import math
import statistics
from collections.abc import Iterator

Speeds = dict[str, list[float]]  # each program's ratios to memcpy

COLOURS = {"tensord": "#0072b2", "NumPy": "#e69f00", "PyTorch": "#cc79a7"}
LEFT, TOP, OCTAVE, LINE, BAND = 96, 44, 56, 13, 54
LOWEST, HIGHEST = -8, 3  # powers of two
RIGHT = LEFT + (HIGHEST - LOWEST) * OCTAVE


def across(ratio: float) -> int:
    return round(LEFT + (min(max(math.log2(ratio), LOWEST), HIGHEST) - LOWEST) * OCTAVE)


def text(x: int, y: int, words: str, anchor: str = "middle", colour: str = "#222") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{words}</text>'


def frame(bottom: int) -> Iterator[str]:
    yield text(LEFT, 22, "Speed as a ratio to memcpy; bars are geometric means", "start")
    for place, (name, colour) in enumerate(reversed(COLOURS.items())):
        yield text(RIGHT - 76 * place, 22, f"&#9679; {name}", "end", colour)
    for power in range(LOWEST, HIGHEST + 1):
        x, colour = across(2**power), "#ddd" if power else "#222"
        yield f'<path d="M{x} {TOP - 10}V{bottom}" stroke="{colour}"/>'
        yield text(x, bottom + 16, str(2**power) if power >= 0 else f"1/{2**-power}")


def band(top: int, title: str, speeds: Speeds) -> Iterator[str]:
    yield text(LEFT - 10, top + LINE + 4, title, "end")
    for place, (name, ratios) in enumerate(speeds.items()):
        y, mean = top + place * LINE, across(statistics.geometric_mean(ratios))
        pen = f'stroke="{COLOURS[name]}" stroke-width="6" stroke-linecap="round" opacity=".5"'
        yield from (f'<path d="M{across(ratio)} {y}h0" {pen}/>' for ratio in ratios)
        yield f'<path d="M{mean} {y - 6}v12" stroke="#222" stroke-width="2"/>'


def draw(rows: dict[str, Speeds]) -> str:
    bottom = TOP + BAND * len(rows) - LINE
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{RIGHT + 20}" height="{bottom + 28}"'
        ' font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        *frame(bottom),
    ]
    for place, (title, speeds) in enumerate(rows.items()):
        parts += band(TOP + place * BAND, title, speeds)
    return "\n".join([*parts, "</svg>\n"])
