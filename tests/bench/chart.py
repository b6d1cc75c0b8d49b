"""Draws the benchmark's speed-ups. Usage: python3 chart.py RESULTS.json > CHART.svg"""

import json
import math
import sys
from html import escape
from pathlib import Path

COLOURS = {"rv32": "#1f6fb2", "rv64": "#e69f00"}
TICKS = (0.1, 0.3, 1, 3, 10, 30, 100)
LEFT, TOP, WIDTH, ROW = 150, 60, 540, 26


def x_of(ratio):
    return LEFT + WIDTH * math.log(ratio / TICKS[0]) / math.log(TICKS[-1] / TICKS[0])


def text(x, y, words, anchor="start", colour="#222"):
    return (f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}" fill="{colour}">'
            f'{escape(words)}</text>')


def speed_ups(groups):
    return {f"{row['workload']} ({group})": row["qemu"] / row["rvsimt"]
            for group, results in groups.items() for row in results["seconds"]}


def bar(ratio, y, colour):
    """Bars grow from QEMU's own speed, to the right when rvsimt is faster."""
    start, end = sorted((x_of(1), x_of(ratio)))
    yield f'<rect x="{start:.0f}" y="{y}" width="{end - start:.0f}" height="10" fill="{colour}"/>'
    yield text(end + 4, y + 9, f"{ratio:.2f}" if ratio < 10 else f"{ratio:.0f}")


def chart(report):
    series = {xlen: speed_ups(report[xlen]) for xlen in COLOURS if xlen in report}
    names = list(next(iter(series.values())))
    bottom = TOP + ROW * len(names)
    yield (f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + WIDTH + 40}" '
           f'height="{bottom + 30}" font-family="sans-serif" font-size="11">')
    yield '<rect width="100%" height="100%" fill="white"/>'
    yield text(10, 20, f"Speed against {report['qemu'].split(' (')[0]} on {report['cpu']}")
    for tick in TICKS:
        yield f'<path d="M{x_of(tick):.0f} {TOP - 8}V{bottom}" stroke="#ddd"/>'
        yield text(x_of(tick), bottom + 16, f"{tick}x", "middle")
    for row, name in enumerate(names):
        yield text(LEFT - 8, TOP + ROW * row + 14, name, "end")
    for index, (xlen, ratios) in enumerate(series.items()):
        yield text(LEFT + 50 * index, 42, xlen.upper(), colour=COLOURS[xlen])
        for row, name in enumerate(names):
            yield from bar(ratios[name], TOP + ROW * row + 11 * index, COLOURS[xlen])
    yield "</svg>"


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print("\n".join(chart(json.loads(Path(sys.argv[1]).read_text()))))
