"""The half of benchmarks/backup.py that needs Django."""

from pathlib import Path

from benchmarks import rounds_site
from benchmarks.timing import lines_of
from translation.projects import curation


def fill(data: str, reviews: int) -> None:
    """With real sentences, since one that is repeated would compress to nothing."""
    sources, targets = (lines_of(Path(data, f"fi-en/more-news.{lang}")) for lang in ("fi", "en"))
    texts = list(zip(sources, reversed(targets), targets, strict=True))
    project = curation.prepare_project("news", ("fi", "en"))
    rounds_site.add_history(project, int(reviews / rounds_site.DONE) + 1, texts)
