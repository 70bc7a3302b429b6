"""The results page: its sections, and the figures in each."""

from collections.abc import Iterator

from feedback import steps
from feedback.results import corpora, effort, metrics_job, quality
from feedback.results.data import Reviews
from feedback.steps.figures import Figure
from translation.domains import corpus_statistics
from translation.models import CorpusComparison, Project

SECTIONS = {
    "Amount of feedback": effort.amounts,
    "Time": effort.times,
    "Ratings": quality.ratings,
    "Automatic metrics": quality.metrics,
    "The project's text": corpora.comparison,
}


def sections(project: Project) -> dict[str, list[Figure]]:
    reviews = Reviews(project)
    return {title: found for title in SECTIONS if (found := list(_figures(reviews, title)))}


def figure(project: Project, slug: str) -> Figure | None:
    reviews = Reviews(project)
    return next((f for title in SECTIONS for f in _figures(reviews, title) if f.slug == slug), None)


def _figures(reviews: Reviews, section: str) -> Iterator[Figure]:
    for step in steps.protocol(reviews.project):
        if step.section == section:
            yield from step.figures(reviews)
    yield from SECTIONS[section](reviews)


def catch_up(project: Project) -> bool:
    """Ask for the scores and the comparison if they are behind, and say whether they are."""
    basis = corpus_statistics.basis(project)
    compared = CorpusComparison.objects.filter(project=project, basis=basis)
    behind = bool(basis and not compared.exists()) or metrics_job.unmeasured(project).exists()
    if behind:
        metrics_job.request(project)
    return behind
