"""What the ratings say of the systems, of the raters, and of the automatic metrics."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from feedback.results.data import SCALES, TOO_FEW, Figure, Reviews, cells
from feedback.results.significance import Contest, Side, contest
from translation.analysis import agreement, summaries
from translation.analysis.summaries import MINIMUM, means_by
from translation.engine.kernels.arrays import Flags, Floats
from translation.engine.reports import charts
from translation.engine.reports.tables import Cell, Table

_INTERVAL = ["95% from", "to"]
_METRICS = {"bleu": "BLEU", "chrf": "chrF", "ter": "TER"}


def _means(reviews: Reviews, column: str, chosen: Flags) -> Floats:
    return means_by(reviews["translation"][chosen], reviews[column][chosen])


def ratings(reviews: Reviews) -> Iterator[Figure]:
    for scale in SCALES:
        yield _histogram(reviews, scale)
    yield _contests(reviews)
    yield _scales(reviews)
    yield _agreement(reviews)


def _histogram(reviews: Reviews, scale: str) -> Figure:
    head = scale, f"{scale.capitalize()} by system"
    rows, shares = [], {}
    for name, chosen in reviews.by_system().items():
        if chosen.any():
            counts = np.bincount(reviews[scale][chosen].astype(int), minlength=6)[1:]
            shares[name] = 100 * counts / counts.sum()
            mean = summaries.mean(_means(reviews, scale, chosen))
            rows.append([name, *counts.tolist(), *cells(mean)])
    if not rows:
        return Figure(*head, "No blind rating counts yet.")
    note = "The chart has every blind rating. In the mean, each translation weighs the same."
    table = Table(["System", *"12345", "Mean", *_INTERVAL], rows)
    return Figure(*head, note, table, charts.grouped_bars(shares, scale.capitalize()))


def contests(reviews: Reviews) -> dict[tuple[str, str], list[Contest]]:
    """Test each pair of systems on each scale. The admin shows these too."""
    found = {}
    for pair in combinations(reviews.systems.values(), 2):
        systems = reviews.by_system()
        period = _period(reviews, [systems[name] for name in pair])
        found[pair] = [
            contest(
                scale,
                *(Side(n, _means(reviews, scale, systems[n] & period).tolist()) for n in pair),
            )
            for scale in SCALES
        ]
    return found


def _period(reviews: Reviews, sides: list[Flags]) -> Flags:
    """Choose the rounds since both systems were first rated, or all if neither has changed.

    A system that learns would otherwise answer for its early output against a later rival.
    """
    changed = any(len(np.unique(reviews["version"][side])) > 1 for side in sides)
    start = max(reviews["round"][side].min(initial=np.inf) for side in sides) if changed else 0
    return reviews["round"] >= start


def _contests(reviews: Reviews) -> Figure:
    head = "rank-sum", "Do the systems differ?"
    rows: list[list[Cell]] = [
        [
            found.scale.capitalize(),
            *(side.name for side in found.sides),
            TOO_FEW if found.p is None else found.p,
            found.finding,
        ]
        for on_one_scale in zip(*contests(reviews).values(), strict=True)
        for found in on_one_scale
    ]
    if not rows:
        return Figure(*head, "Too little data: the rank-sum test takes two systems.")
    note = (
        "Wilcoxon's rank-sum test, two-sided, on each translation's mean rating. "
        "If either system has learned, it is over the rounds since both were first rated."
    )
    return Figure(*head, note, Table(["Scale", "System", "Against", "p", "Finding"], rows, 3))


def _scales(reviews: Reviews) -> Figure:
    head = "scales", "Intelligibility against accuracy"
    xs, ys = (reviews[scale][reviews.blind] for scale in SCALES)
    r = summaries.pearson(xs, ys)
    if r is None:
        return Figure(*head, f"Too little data: it takes {MINIMUM} reviews whose ratings vary.")
    counts = np.bincount((5 * xs + ys - 6).astype(int), minlength=25).reshape(5, 5)
    slope = float(r.value * ys.std() / xs.std())
    line = slope, float(ys.mean() - slope * xs.mean())
    return Figure(
        *head,
        f"Pearson's r is {r.value:.2f} (95% from {r.low:.2f} to {r.high:.2f}). "
        "Area is the number of reviews, and the line is the least-squares fit.",
        Table(
            ["Intelligibility", "Accuracy 1", *"2345"],
            [[grade, *row] for grade, row in enumerate(counts.tolist(), start=1)],
        ),
        charts.bubbles(counts, line, "Intelligibility", "Accuracy"),
    )


def _agreement(reviews: Reviews) -> Figure:
    head = "agreement", "Agreement between raters"
    measures = {"Krippendorff's alpha": agreement.alpha, "Weighted kappa": agreement.kappa}
    rows: list[list[Cell]] = []
    for scale in SCALES:
        items, grades = (
            reviews[name][reviews.blind].astype(int) for name in ("translation", scale)
        )
        tally = agreement.tallies(items, grades)
        if len(tally) < MINIMUM:
            wanted = f"{MINIMUM} translations with several raters, and there are {len(tally)}"
            return Figure(*head, f"Too little data: it takes {wanted}.")
        for name, measure in measures.items():
            value, interval = measure(tally), agreement.interval(measure, tally)
            found = (
                ["no variation", "", ""] if value is None or not interval else [value, *interval]
            )
            rows.append([scale.capitalize(), name, *found])
    note = (
        f"On the {len(tally):,} translations with several raters. "
        "Alpha is ordinal, kappa's weights are quadratic, and intervals are by bootstrap."
    )
    return Figure(*head, note, Table(["Scale", "Measure", "Value", *_INTERVAL], rows))


def metrics(reviews: Reviews) -> Iterator[Figure]:
    yield _edit_rates(reviews)
    yield _correlations(reviews, "", "the rater's correction")
    yield _correlations(reviews, "reference_", "imported references")


def _edit_rates(reviews: Reviews) -> Figure:
    head = "edit-rate", "Edit rate by system"
    scored = reviews.has("ter") & (reviews["stands"] == 1)
    rates = {
        n: _means(reviews, "ter", chosen & scored) for n, chosen in reviews.by_system().items()
    }
    boxes = [(name, summaries.box(own)) for name, own in rates.items() if len(own) >= MINIMUM]
    if not boxes:
        return Figure(*head, f"Too little data: it takes {MINIMUM} scored corrections a system.")
    rows = [[name, len(own), *cells(summaries.mean(own))] for name, own in rates.items()]
    return Figure(
        *head,
        "HTER: edits for 100 words of the volunteer's own correction, capped at 100.",
        Table(["System", "Translations", "Mean", *_INTERVAL], rows, 1),
        charts.boxes(boxes, "Edit rate"),
    )


def _correlations(reviews: Reviews, prefix: str, against: str) -> Figure:
    head = f"{prefix.replace('_', '-')}correlations", f"Ratings and metrics, against {against}"
    chosen = reviews.blind & reviews.has(f"{prefix}ter") & ((reviews["stands"] == 1) | bool(prefix))
    grades = {scale: _means(reviews, scale, chosen) for scale in SCALES}
    if (size := len(grades["accuracy"])) < MINIMUM:
        return Figure(*head, f"Too little data: it takes {MINIMUM} translations scored so.")
    rows: list[list[Cell]] = []
    for column, metric in _METRICS.items():
        values = _means(reviews, prefix + column, chosen)
        for scale, means in grades.items():
            r, rho = summaries.pearson(values, means), summaries.spearman(values, means)
            rows.append([metric, scale.capitalize(), *cells(r), TOO_FEW if rho is None else rho])
    header = ["Metric", "Scale", "Pearson", *_INTERVAL, "Spearman"]
    note = f"Over {size:,} translations. TER counts errors, so a good correlation is negative."
    return Figure(*head, note, Table(header, rows))
