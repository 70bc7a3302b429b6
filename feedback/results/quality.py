"""What the ratings say of the systems, of the raters, and of the automatic metrics."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from feedback.results.data import Reviews
from feedback.results.significance import Contest, Side, contest
from feedback.steps.figures import INTERVAL, TOO_FEW, Figure, cells
from translation.analysis import agreement, summaries
from translation.analysis.summaries import MINIMUM
from translation.engine.kernels.arrays import Flags
from translation.engine.reports import charts
from translation.engine.reports.tables import Cell, Table

_METRICS = {"bleu": "BLEU", "chrf": "chrF", "ter": "TER"}


def ratings(reviews: Reviews) -> Iterator[Figure]:
    if reviews.scales:
        yield _contests(reviews)
        yield from (_scales(reviews, *pair) for pair in combinations(reviews.scales, 2))
        yield _agreement(reviews)


def contests(reviews: Reviews) -> dict[tuple[str, str], list[Contest]]:
    """Test each pair of systems on each scale. The admin shows these too."""
    found = {}
    for pair in combinations(reviews.systems.values(), 2):
        systems = reviews.by_system()
        period = _period(reviews, [systems[name] for name in pair])
        found[pair] = [
            contest(
                scale,
                *(Side(n, reviews.means(scale, systems[n] & period).tolist()) for n in pair),
            )
            for scale in reviews.scales
        ]
    return found


def _period(reviews: Reviews, sides: list[Flags]) -> Flags:
    """Choose the rounds since both systems were first rated, or all if neither has changed.

    A system that learns would otherwise answer for its early output against a later system.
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


def _scales(reviews: Reviews, first: str, second: str) -> Figure:
    across, up = first.capitalize(), second.capitalize()
    head = "scales", f"{across} against {second}"
    xs, ys = (reviews[scale][reviews.blind] for scale in (first, second))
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
            [across, f"{up} 1", *"2345"],
            [[grade, *row] for grade, row in enumerate(counts.tolist(), start=1)],
        ),
        charts.bubbles(counts, line, across, up),
    )


def _agreement(reviews: Reviews) -> Figure:
    head = "agreement", "Agreement between raters"
    measures = {"Krippendorff's alpha": agreement.alpha, "Weighted kappa": agreement.kappa}
    rows: list[list[Cell]] = []
    for scale in reviews.scales:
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
    return Figure(*head, note, Table(["Scale", "Measure", "Value", *INTERVAL], rows))


def metrics(reviews: Reviews) -> Iterator[Figure]:
    if reviews.scales:
        yield _correlations(reviews, "", "the rater's correction")
        yield _correlations(reviews, "reference_", "imported references")


def _correlations(reviews: Reviews, prefix: str, against: str) -> Figure:
    head = f"{prefix.replace('_', '-')}correlations", f"Ratings and metrics, against {against}"
    chosen = reviews.blind & reviews.has(f"{prefix}ter") & ((reviews["stands"] == 1) | bool(prefix))
    grades = {scale: reviews.means(scale, chosen) for scale in reviews.scales}
    if (size := len(grades[reviews.scales[0]])) < MINIMUM:
        return Figure(*head, f"Too little data: it takes {MINIMUM} translations scored so.")
    rows: list[list[Cell]] = []
    for column, metric in _METRICS.items():
        values = reviews.means(prefix + column, chosen)
        for scale, means in grades.items():
            r, rho = summaries.pearson(values, means), summaries.spearman(values, means)
            rows.append([metric, scale.capitalize(), *cells(r), TOO_FEW if rho is None else rho])
    header = ["Metric", "Scale", "Pearson", *INTERVAL, "Spearman"]
    note = f"Over {size:,} translations. TER counts errors, so a good correlation is negative."
    return Figure(*head, note, Table(header, rows))
