"""Line charts and histograms as SVG, with no style attributes, so that any page can hold them."""

from collections.abc import Mapping, Sequence
from html import escape
from itertools import cycle

import numpy as np

from translation.engine.kernels.arrays import Floats

Points = Sequence[tuple[float, float]]
_WIDTH, _HEIGHT = 640, 300
_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 520, 16, 252
# Okabe and Ito's colours, which readers with colour blindness can tell apart.
COLOURS = "#444444", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"
INK = "#222222"
_BINS = 40


def histograms(samples: Mapping[str, Floats], label: str) -> str:
    edges = np.histogram_bin_edges(np.concatenate(list(samples.values())), _BINS)
    outlines = {}
    for name, values in samples.items():
        heights = 100 * np.histogram(values, edges)[0] / len(values)
        steps = np.repeat(edges, 2), np.concatenate(([0], np.repeat(heights, 2), [0]))
        outlines[name] = list(zip(*steps, strict=True))
    return lines(outlines, label, "% of resamples", filled=True)


def lines(series: Mapping[str, Points], x_label: str, y_label: str, filled: bool = False) -> str:
    xs, ys = (ticks(values) for values in np.concatenate([np.array(p) for p in series.values()]).T)

    def place(x: float, y: float) -> tuple[float, float]:
        across = np.interp(x, xs[[0, -1]], (_LEFT, _RIGHT))
        return round(float(across), 1), round(float(np.interp(y, ys[[0, -1]], (_BOTTOM, _TOP))), 1)

    parts = []
    for tick in ys:
        _, y = place(xs[0], tick)
        parts.append(f'<path d="M{_LEFT} {y}H{_RIGHT}" stroke="#dddddd"/>')
        parts.append(text(_LEFT - 8, y + 4, f"{tick:g}", "end"))
    parts += [text(place(tick, ys[0])[0], _BOTTOM + 18, f"{tick:g}") for tick in xs]
    parts.append(text((_LEFT + _RIGHT) / 2, _HEIGHT - 8, x_label))
    parts.append(f'<g transform="rotate(-90)">{text(-(_TOP + _BOTTOM) / 2, 14, y_label)}</g>')
    for row, ((name, points), colour) in enumerate(zip(series.items(), cycle(COLOURS))):
        placed = [place(*point) for point in points]
        path = " ".join(f"{x},{y}" for x, y in placed)
        paint = f'stroke="{colour}" stroke-width="2" fill="{colour}" fill-opacity="{0.08 * filled}"'
        parts.append(f'<polyline points="{path}" {paint}/>')
        parts += [
            f'<circle cx="{x}" cy="{y}" r="3" fill="{colour}"/>' for x, y in placed if not filled
        ]
        parts.append(f'<path d="M{_RIGHT + 12} {_TOP + 8 + 20 * row}h16" {paint}/>')
        parts.append(text(_RIGHT + 34, _TOP + 12 + 20 * row, name, "start"))
    return svg(parts, _WIDTH, _HEIGHT)


def svg(parts: Sequence[str], width: int, height: int) -> str:
    size = f'width="{width}" height="{height}"'
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" {size} '
        'font-family="sans-serif" font-size="13">'
    )
    return "\n".join([opening, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])


def text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{INK}">{escape(words)}</text>'


def ticks(values: Floats) -> Floats:
    """About six round numbers that span the values."""
    low = values.min()
    high = max(values.max(), low + 0.1)
    steps = np.array([1, 2, 5, 10]) * 10.0 ** np.floor(np.log10((high - low) / 6))
    step = steps[steps >= (high - low) / 7][0]
    ticks: Floats = np.arange(np.floor(low / step), np.ceil(high / step) + 1) * step
    return ticks
