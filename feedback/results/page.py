from feedback.results import corpora, effort, metrics_job, quality
from feedback.results.data import Figure, Reviews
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
    return {title: list(make(reviews)) for title, make in SECTIONS.items()}


def figure(project: Project, slug: str) -> Figure | None:
    reviews = Reviews(project)
    return next((f for make in SECTIONS.values() for f in make(reviews) if f.slug == slug), None)


def catch_up(project: Project) -> bool:
    """Ask for the scores and the comparison if they are behind, and say whether they are."""
    basis = corpus_statistics.basis(project)
    compared = CorpusComparison.objects.filter(project=project, basis=basis)
    behind = bool(basis and not compared.exists()) or metrics_job.unmeasured(project).exists()
    if behind:
        metrics_job.request(project)
    return behind
