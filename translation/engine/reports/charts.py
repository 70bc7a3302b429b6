"""Draws charts as SVG, with no style attributes, so that any page can hold them.

`lines` and `histograms` suit the experiment report. The rest are narrow enough for a phone.
"""

from collections.abc import Mapping, Sequence
from datetime import date
from html import escape
from itertools import cycle
from typing import NamedTuple

import numpy as np

from translation.engine.kernels.arrays import Floats, Ints

Points = Sequence[tuple[float, float]]
_WIDTH, _LEFT, _RIGHT, _ROW, _PLOT = 440, 48, 420, 24, 200
_LABELS = 130  # the width of the names beside horizontal bars
# Okabe and Ito's colours, which readers with colour blindness can tell apart.
_COLOURS = "#444444", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"
_INK, _BLUE, _GRID = "#222222", _COLOURS[1], 'stroke="#dddddd"'
_BINS = 40


class Box(NamedTuple):
    """One box of a box plot. Its whiskers reach the furthest values within 1.5 box lengths."""

    size: int
    low: float
    q1: float
    median: float
    q3: float
    high: float
    outliers: int


def bars(values: Sequence[tuple[str, float]], label: str, top: float = 5) -> str:
    parts, scale, height = _across([n for n, _ in values], max(top, *(v for _, v in values)), label)
    for i, (_, value) in enumerate(values):
        end = _at(value, scale, _LABELS, _RIGHT)
        parts.append(
            f'<path d="M{_LABELS} {20 + _ROW * i}H{end}" stroke="{_BLUE}" stroke-width="15"/>'
        )
    return _svg(parts, _WIDTH, height)


def boxes(values: Sequence[tuple[str, Box]], label: str) -> str:
    parts, scale, height = _across([n for n, _ in values], max(b.high for _, b in values), label)
    for i, (_, box) in enumerate(values):
        low, q1, median, q3, high = (_at(value, scale, _LABELS, _RIGHT) for value in box[1:6])
        y = 20 + _ROW * i
        parts += [
            f'<path d="M{low} {y - 4}v8m0-4H{high}m0-4v8" stroke="{_INK}" fill="none"/>',
            f'<path d="M{q1} {y - 7}H{q3}v14H{q1}z" fill="#cfe5f3" stroke="{_BLUE}"/>',
            f'<path d="M{median} {y - 7}v14" stroke="{_INK}" stroke-width="2"/>',
        ]
    return _svg(parts, _WIDTH, height)


def grouped_bars(shares: Mapping[str, Floats], label: str) -> str:
    """Draw side by side how each series is spread over the points of a 1–5 scale."""
    parts, scale = _upright(max(map(max, shares.values())), label, "% of ratings")
    slot = (_RIGHT - _LEFT) / 5
    width = 0.8 * slot / len(shares)
    parts += [_text(_LEFT + slot * (i + 0.5), _PLOT + 18, str(i + 1)) for i in range(5)]
    for n, ((name, values), colour) in enumerate(zip(shares.items(), cycle(_COLOURS[1:]))):
        for i, value in enumerate(values):
            x, y = _LEFT + slot * (i + 0.1) + width * n, _at(value, scale, _PLOT, 30)
            parts.append(
                f'<path d="M{x:.1f} {_PLOT}V{y}h{width - 1:.1f}V{_PLOT}z" fill="{colour}"/>'
            )
        y = _PLOT + 48 + 18 * n
        parts.append(f'<path d="M{_LEFT} {y}h12v12h-12z" fill="{colour}"/>')
        parts.append(_text(_LEFT + 18, y + 11, _short(name, 50), "start"))
    return _svg(parts, _WIDTH, _PLOT + 56 + 18 * len(shares))


def growth(totals: Sequence[tuple[date, int]], label: str) -> str:
    """Draw a running total, which steps up in the course of each day that has any."""
    parts, scale = _upright(max(5, totals[-1][1]), "Day (UTC)", label)
    days = np.array([totals[0][0].toordinal(), totals[-1][0].toordinal() + 1])
    path = f"M{_LEFT} {_PLOT}"
    for day, total in totals:
        start, end = (_at(day.toordinal() + i, days, _LEFT, _RIGHT) for i in (0, 1))
        path += f"H{start}L{end} {_at(total, scale, _PLOT, 30)}"
    parts.append(f'<path d="{path}" fill="none" stroke="{_BLUE}" stroke-width="2"/>')
    parts.append(_text(_LEFT, _PLOT + 18, str(totals[0][0]), "start"))
    parts.append(_text(_RIGHT, _PLOT + 18, str(totals[-1][0]), "end"))
    return _svg(parts, _WIDTH, _PLOT + 48)


def bubbles(counts: Ints, line: tuple[float, float] | None, x_label: str, y_label: str) -> str:
    """Draw counts[x - 1, y - 1] as circles, and a line given by its slope and intercept."""

    def place(x: float, y: float) -> tuple[float, float]:
        return round(_LEFT + (x - 0.5) * (_RIGHT - _LEFT) / 5, 1), round(270 - (y - 0.5) * 48, 1)

    parts = [_text(8, 16, y_label, "start"), _text((_LEFT + _RIGHT) / 2, 304, x_label)]
    for point in range(1, 6):
        x, y = place(point, point)
        parts.append(f'<path d="M{x} 30V270M{_LEFT} {y}H{_RIGHT}" {_GRID}/>')
        parts += [_text(x, 286, str(point)), _text(_LEFT - 8, y + 4, str(point), "end")]
    for (i, j), count in np.ndenumerate(counts):
        (x, y), radius = place(i + 1, j + 1), 22 * np.sqrt(count / counts.max())
        parts.append(f'<circle cx="{x}" cy="{y}" r="{radius:.1f}" fill="{_BLUE}" opacity=".6"/>')
    if line:
        ends = "L".join("{} {}".format(*place(x, line[0] * x + line[1])) for x in (1, 5))
        parts.append(f'<path d="M{ends}" stroke="{_COLOURS[2]}" stroke-width="2"/>')
    return _svg(parts, _WIDTH, 314)


def histograms(samples: Mapping[str, Floats], label: str) -> str:
    edges = np.histogram_bin_edges(np.concatenate(list(samples.values())), _BINS)
    outlines = {}
    for name, values in samples.items():
        heights = 100 * np.histogram(values, edges)[0] / len(values)
        steps = np.repeat(edges, 2), np.concatenate(([0], np.repeat(heights, 2), [0]))
        outlines[name] = list(zip(*steps, strict=True))
    return lines(outlines, label, "% of resamples", filled=True)


def lines(series: Mapping[str, Points], x_label: str, y_label: str, filled: bool = False) -> str:
    left, right, top, bottom = 56, 520, 16, 252
    xs, ys = map(_ticks, np.concatenate([np.array(points) for points in series.values()]).T)
    parts = []
    for tick in ys:
        y = _at(tick, ys, bottom, top)
        parts.append(f'<path d="M{left} {y}H{right}" {_GRID}/>')
        parts.append(_text(left - 8, y + 4, f"{tick:g}", "end"))
    parts += [_text(_at(tick, xs, left, right), bottom + 18, f"{tick:g}") for tick in xs]
    parts.append(_text((left + right) / 2, bottom + 40, x_label))
    parts.append(f'<g transform="rotate(-90)">{_text(-(top + bottom) / 2, 14, y_label)}</g>')
    for row, ((name, points), colour) in enumerate(zip(series.items(), cycle(_COLOURS))):
        placed = [(_at(x, xs, left, right), _at(y, ys, bottom, top)) for x, y in points]
        path = " ".join(f"{x},{y}" for x, y in placed)
        paint = f'stroke="{colour}" stroke-width="2" fill="{colour}" fill-opacity="{0.08 * filled}"'
        parts.append(f'<polyline points="{path}" {paint}/>')
        if not filled:
            parts += [f'<circle cx="{x}" cy="{y}" r="3" fill="{colour}"/>' for x, y in placed]
        parts.append(f'<path d="M{right + 12} {top + 8 + 20 * row}h16" {paint}/>')
        parts.append(_text(right + 34, top + 12 + 20 * row, name, "start"))
    return _svg(parts, 640, 300)


def _short(name: str, length: int = 17) -> str:
    return name if len(name) <= length else name[: length - 1] + "…"


def _across(names: Sequence[str], top: float, label: str) -> tuple[list[str], Floats, int]:
    """Draw a horizontal scale with a row for each name. Return its parts, ticks and height."""
    scale, bottom = _ticks(np.array([0, top])), 8 + _ROW * len(names)
    parts = [_text(_LABELS - 8, 25 + _ROW * i, _short(name), "end") for i, name in enumerate(names)]
    for tick in scale:
        x = _at(tick, scale, _LABELS, _RIGHT)
        parts += [f'<path d="M{x} 8V{bottom}" {_GRID}/>', _text(x, bottom + 16, f"{tick:g}")]
    return [*parts, _text((_LABELS + _RIGHT) / 2, bottom + 36, label)], scale, bottom + 46


def _upright(top: float, x_label: str, y_label: str) -> tuple[list[str], Floats]:
    scale = _ticks(np.array([0, top]))
    parts = [_text(8, 16, y_label, "start"), _text((_LEFT + _RIGHT) / 2, _PLOT + 38, x_label)]
    for tick in scale:
        y = _at(tick, scale, _PLOT, 30)
        shown = f"{tick / 1000:g}k" if top >= 10_000 else f"{tick:g}"
        parts += [
            f'<path d="M{_LEFT} {y}H{_RIGHT}" {_GRID}/>',
            _text(_LEFT - 6, y + 4, shown, "end"),
        ]
    return parts, scale


def _at(value: float, scale: Floats, start: float, end: float) -> float:
    """Place a value on an axis that runs from pixel `start` to pixel `end`."""
    return round(float(np.interp(value, scale[[0, -1]], (start, end))), 1)


def _svg(parts: Sequence[str], width: int, height: int) -> str:
    size = f'width="{width}" height="{height}"'
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" {size} '
        'font-family="sans-serif" font-size="13">'
    )
    return "\n".join([opening, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])


def _text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{_INK}">{escape(words)}</text>'


def _ticks(values: Floats) -> Floats:
    """Choose about six round numbers that span the values."""
    low = values.min()
    high = max(values.max(), low + 0.1)
    steps = np.array([1, 2, 5, 10]) * 10.0 ** np.floor(np.log10((high - low) / 6))
    step = steps[steps >= (high - low) / 7][0]
    ticks: Floats = np.arange(np.floor(low / step), np.ceil(high / step) + 1) * step
    return ticks
