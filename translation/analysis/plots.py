"""The results page's charts as SVG, narrow enough to be read on a phone."""

from collections.abc import Mapping, Sequence
from datetime import date
from itertools import cycle

import numpy as np

from translation.analysis.summaries import Box
from translation.engine.kernels.arrays import Floats, Ints
from translation.engine.reports.charts import COLOURS, INK, svg, text, ticks

_WIDTH, _LEFT, _RIGHT, _ROW, _PLOT = 440, 48, 420, 24, 200
_LABELS = 130  # the width of the names beside horizontal bars
_GRID, _BLUE = 'stroke="#dddddd"', COLOURS[1]


def _at(value: float, scale: Floats, start: float, end: float) -> float:
    return round(float(np.interp(value, scale[[0, -1]], (start, end))), 1)


def _short(name: str, length: int = 17) -> str:
    return name if len(name) <= length else name[: length - 1] + "…"


def _across(names: Sequence[str], top: float, label: str) -> tuple[list[str], Floats, int]:
    """A row for each name, over a horizontal scale. Gives the parts, the scale and the height."""
    scale, bottom = ticks(np.array([0, top])), 8 + _ROW * len(names)
    parts = [text(_LABELS - 8, 25 + _ROW * i, _short(name), "end") for i, name in enumerate(names)]
    for tick in scale:
        x = _at(tick, scale, _LABELS, _RIGHT)
        parts += [f'<path d="M{x} 8V{bottom}" {_GRID}/>', text(x, bottom + 16, f"{tick:g}")]
    return [*parts, text((_LABELS + _RIGHT) / 2, bottom + 36, label)], scale, bottom + 46


def _upright(top: float, x_label: str, y_label: str) -> tuple[list[str], Floats]:
    scale = ticks(np.array([0, top]))
    parts = [text(8, 16, y_label, "start"), text((_LEFT + _RIGHT) / 2, _PLOT + 38, x_label)]
    for tick in scale:
        y = _at(tick, scale, _PLOT, 30)
        shown = f"{tick / 1000:g}k" if top >= 10_000 else f"{tick:g}"
        parts += [
            f'<path d="M{_LEFT} {y}H{_RIGHT}" {_GRID}/>',
            text(_LEFT - 6, y + 4, shown, "end"),
        ]
    return parts, scale


def bars(values: Sequence[tuple[str, float]], label: str, top: float = 5) -> str:
    parts, scale, height = _across([n for n, _ in values], max(top, *(v for _, v in values)), label)
    for i, (_, value) in enumerate(values):
        end = _at(value, scale, _LABELS, _RIGHT)
        parts.append(
            f'<path d="M{_LABELS} {20 + _ROW * i}H{end}" stroke="{_BLUE}" stroke-width="15"/>'
        )
    return svg(parts, _WIDTH, height)


def boxes(values: Sequence[tuple[str, Box]], label: str) -> str:
    parts, scale, height = _across([n for n, _ in values], max(b.high for _, b in values), label)
    for i, (_, box) in enumerate(values):
        low, q1, median, q3, high = (_at(value, scale, _LABELS, _RIGHT) for value in box[1:6])
        y = 20 + _ROW * i
        parts += [
            f'<path d="M{low} {y - 4}v8m0-4H{high}m0-4v8" stroke="{INK}" fill="none"/>',
            f'<path d="M{q1} {y - 7}H{q3}v14H{q1}z" fill="#cfe5f3" stroke="{_BLUE}"/>',
            f'<path d="M{median} {y - 7}v14" stroke="{INK}" stroke-width="2"/>',
        ]
    return svg(parts, _WIDTH, height)


def histograms(shares: Mapping[str, Floats], label: str) -> str:
    """Side by side, each series's share of the points of a scale."""
    parts, scale = _upright(max(map(max, shares.values())), label, "% of ratings")
    slot = (_RIGHT - _LEFT) / 5
    width = 0.8 * slot / len(shares)
    parts += [text(_LEFT + slot * (i + 0.5), _PLOT + 18, str(i + 1)) for i in range(5)]
    for n, ((name, values), colour) in enumerate(zip(shares.items(), cycle(COLOURS[1:]))):
        for i, value in enumerate(values):
            x, y = _LEFT + slot * (i + 0.1) + width * n, _at(value, scale, _PLOT, 30)
            parts.append(
                f'<path d="M{x:.1f} {_PLOT}V{y}h{width - 1:.1f}V{_PLOT}z" fill="{colour}"/>'
            )
        y = _PLOT + 48 + 18 * n
        parts.append(f'<path d="M{_LEFT} {y}h12v12h-12z" fill="{colour}"/>')
        parts.append(text(_LEFT + 18, y + 11, _short(name, 50), "start"))
    return svg(parts, _WIDTH, _PLOT + 56 + 18 * len(shares))


def growth(totals: Sequence[tuple[date, int]], label: str) -> str:
    """A running total, which steps up in the course of each day that has any."""
    parts, scale = _upright(max(5, totals[-1][1]), "Day (UTC)", label)
    days = np.array([totals[0][0].toordinal(), totals[-1][0].toordinal() + 1])
    path = f"M{_LEFT} {_PLOT}"
    for day, total in totals:
        start, end = (_at(day.toordinal() + i, days, _LEFT, _RIGHT) for i in (0, 1))
        path += f"H{start}L{end} {_at(total, scale, _PLOT, 30)}"
    parts.append(f'<path d="{path}" fill="none" stroke="{_BLUE}" stroke-width="2"/>')
    parts.append(text(_LEFT, _PLOT + 18, str(totals[0][0]), "start"))
    parts.append(text(_RIGHT, _PLOT + 18, str(totals[-1][0]), "end"))
    return svg(parts, _WIDTH, _PLOT + 48)


def bubbles(counts: Ints, line: tuple[float, float] | None, x_label: str, y_label: str) -> str:
    """counts[x - 1, y - 1] as areas, with a regression line given by slope and intercept."""

    def place(x: float, y: float) -> tuple[float, float]:
        return round(_LEFT + (x - 0.5) * (_RIGHT - _LEFT) / 5, 1), round(270 - (y - 0.5) * 48, 1)

    parts = [text(8, 16, y_label, "start"), text((_LEFT + _RIGHT) / 2, 304, x_label)]
    for point in range(1, 6):
        x, y = place(point, point)
        parts.append(f'<path d="M{x} 30V270M{_LEFT} {y}H{_RIGHT}" {_GRID}/>')
        parts += [text(x, 286, str(point)), text(_LEFT - 8, y + 4, str(point), "end")]
    for (i, j), count in np.ndenumerate(counts):
        (x, y), radius = place(i + 1, j + 1), 22 * np.sqrt(count / counts.max())
        parts.append(f'<circle cx="{x}" cy="{y}" r="{radius:.1f}" fill="{_BLUE}" opacity=".6"/>')
    if line:
        ends = "L".join("{} {}".format(*place(x, line[0] * x + line[1])) for x in (1, 5))
        parts.append(f'<path d="M{ends}" stroke="{COLOURS[2]}" stroke-width="2"/>')
    return svg(parts, _WIDTH, 314)
