"""How the project's text differs from what its baseline was trained on."""

from collections.abc import Iterator

from feedback.results.data import Reviews
from feedback.steps.figures import Figure
from translation.engine.reports import charts
from translation.engine.reports.tables import Table
from translation.models import CorpusComparison

DRAWN = 15


def comparison(reviews: Reviews) -> Iterator[Figure]:
    head = "corpora", "Corpus statistics"
    stored = CorpusComparison.objects.filter(project=reviews.project).first()
    if stored is None:
        yield Figure(*head, "Too little data: it takes sentences, a baseline, and a worker's time.")
        return
    found = stored.findings
    yield Figure(
        *head,
        f"The baseline does not know {found['unknown']:.1%} of the project's running words.",
        Table(
            ["Text", "Sentences", "Word tokens", "Word types", "Type-token ratio"],
            [[*row, row[3] / max(1, row[2])] for row in found["sizes"]],
            3,
        ),
    )
    for key, whose, others in ("own", "project", "baseline"), ("other", "baseline", "project"):
        head, rows = (f"{whose}-words", f"Words typical of the {whose}"), found[key]
        if not rows:
            yield Figure(*head, "Too little data: no word is significantly more frequent.")
            continue
        yield Figure(
            *head,
            f"More frequent than in the {others}'s text, at 95% significance.",
            Table(["Word", f"In the {whose}", f"In the {others}", "Log-likelihood"], rows),
            charts.bars([(row[0], row[3]) for row in rows[:DRAWN]], "Log-likelihood"),
        )
