"""How much feedback there is, who gave it, and how long it took."""

from collections.abc import Iterator
from datetime import date
from itertools import accumulate, pairwise

import numpy as np
from django.db.models import CharField, Count
from django.db.models.functions import Cast, Substr

from feedback import steps
from feedback.pseudonyms import pseudonyms
from feedback.results.data import Reviews, offer
from feedback.steps.figures import Figure
from translation.analysis import summaries
from translation.engine.kernels.arrays import Floats
from translation.engine.reports import charts
from translation.engine.reports.tables import Cell, Table

DRAWN = 20  # volunteers in a chart; its table has them all
EXPERIENCE = 1, 4, 11, 26, 51, 101, 251  # the first review of each stage
_NONE_YET = "No review counts yet."
_BOX = ["Reviews", "Low whisker", "Q1", "Median", "Q3", "High whisker", "Outliers"]


def amounts(reviews: Reviews) -> Iterator[Figure]:
    yield _coverage(reviews)
    yield _growth(reviews)
    yield _contributions(reviews)


def _coverage(reviews: Reviews) -> Figure:
    head = "coverage", "Coverage by system"
    total, translated = offer(reviews.project)
    if not total:
        return Figure(*head, "The project has no sentences for volunteers yet.")
    if not reviews.systems:
        return Figure(*head, f"The project has {total:,} sentences, and no output for them yet.")
    rows: list[list[Cell]] = []
    for name, chosen in reviews.by_system().items():
        made = translated.get(name, 0)
        rated = len(np.unique(reviews["translation"][chosen]))
        rows.append([name, total - made, made, rated, int(chosen.sum()), 100 * rated / total])
    gaps = "".join(f" {row[0]} has no output for {row[1]:,}." for row in rows if row[1])
    return Figure(
        *head,
        f"The project offers {total:,} sentences.{gaps}",
        Table(["System", "No output", "Translated", "Rated", "Ratings", "Rated, %"], rows, 1),
        charts.bars([(str(r[0]), float(r[-1])) for r in rows], "% of sentences rated", 100),
    )


def _growth(reviews: Reviews) -> Figure:
    head = "growth", "Feedback over time"
    # Cut from the text of the time, because SQLite would call Python for each row's date.
    day = Substr(Cast("finished_at", CharField()), 1, 10)
    days = sorted(reviews.queryset.values_list(day).annotate(Count("pk")))
    if not days:
        return Figure(*head, _NONE_YET)
    totals = accumulate(count for _, count in days)
    rows = [(day, count, total) for (day, count), total in zip(days, totals, strict=True)]
    return Figure(
        *head,
        f"{rows[-1][2]:,} reviews. Days with any: {len(rows):,}.",
        Table(["Day", "Reviews", "Total"], rows),
        charts.growth([(date.fromisoformat(day), total) for day, _, total in rows], "Reviews"),
    )


def _by_volunteer(reviews: Reviews, values: Floats) -> list[tuple[str, Floats]]:
    """Group a column's values under the volunteers' pseudonyms, with the busiest first."""
    order = np.argsort(reviews["volunteer"], kind="stable")
    ids, starts = np.unique(reviews["volunteer"][order], return_index=True)
    names = map(pseudonyms(reviews.project.pk), ids.astype(int).tolist())
    groups = zip(names, np.split(values[order], starts)[1:], strict=True)
    return sorted(groups, key=lambda group: -len(group[1]))


def _contributions(reviews: Reviews) -> Figure:
    head = "contributions", "Contributions per volunteer"
    rows = [(name, len(own)) for name, own in _by_volunteer(reviews, reviews["pk"])]
    if not rows:
        return Figure(*head, _NONE_YET)
    note = f"{len(rows):,} volunteers, under their pseudonyms. The chart has up to {DRAWN}."
    svg = charts.bars(rows[:DRAWN], "Reviews")
    return Figure(*head, note, Table(["Volunteer", "Reviews"], rows), svg)


def times(reviews: Reviews) -> Iterator[Figure]:
    for step in dict.fromkeys(each.activity for each in steps.protocol(reviews.project)):
        groups = _by_volunteer(reviews, reviews[step])
        yield _boxes(step, "volunteer", [("Everyone", reviews[step]), *groups])
        stages = [
            (
                f"{first} to {end - 1}" if end else f"{first} and later",
                np.concatenate([[], *(own[first - 1 : end and end - 1] for _, own in groups)]),
            )
            for first, end in pairwise([*EXPERIENCE, None])
            if first
        ]
        yield _boxes(step, "experience", stages)


def _boxes(step: str, by: str, groups: list[tuple[str, Floats]]) -> Figure:
    head = f"{step}-time-by-{by}", f"{step.capitalize()} time by {by}"
    timed = ((name, values[~np.isnan(values)]) for name, values in groups)
    boxes = [(name, summaries.box(values)) for name, values in timed if len(values)]
    drawn = [(name, box) for name, box in boxes if box.size >= summaries.MINIMUM][: DRAWN + 1]
    if not drawn:
        return Figure(*head, f"Too little data: a box takes {summaries.MINIMUM} timed reviews.")
    note = "By how many reviews the volunteer had done."
    if by == "volunteer":
        drawn[1:] = sorted(drawn[1:], key=lambda named: named[1].median)
        note = f"The chart has the {DRAWN} busiest of those with {summaries.MINIMUM} reviews."
    table = Table([by.capitalize(), *_BOX], [(name, *box) for name, box in boxes], 1)
    return Figure(*head, note, table, charts.boxes(drawn, "Active seconds, or else elapsed"))
