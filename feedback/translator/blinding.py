"""Keeps the translate page from undoing blind rating."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

from rapidfuzz import fuzz

from feedback import steps
from feedback.assignment import exposure
from feedback.models import Review, Volunteer
from feedback.rounds import workflow
from feedback.translator.documents import Paragraph
from translation.db.bulk import batched
from translation.engine.examples import wording
from translation.models import Project, Sentence
from translation.projects import curation

LONGEST_RUN = 3  # a project's "sentence" can be several
ALIKE = 80  # percent


def passages(paragraphs: Iterable[Paragraph]) -> set[str]:
    """Collect each run of sentences in a text that a project could hold as one sentence."""
    return {
        " ".join(paragraph[start : start + size])
        for paragraph in paragraphs
        for size in (*range(1, LONGEST_RUN + 1), len(paragraph))
        for start in range(len(paragraph) - size + 1)
    }


def record(volunteer: Volunteer, lang: str, texts: Collection[str]) -> list[Sentence]:
    """Note the projects' sentences among these as seen, and return them. Nothing else is stored."""
    batches = batched(map(curation.digest, texts))
    projects = list(Project.objects.filter(source_code=lang).values_list("pk", flat=True))
    sentences = Sentence.objects.filter(project__in=projects)
    found = [sentence for batch in batches for sentence in sentences.filter(digest__in=batch)]
    exposure.record(volunteer.pk, found)
    return found


def withheld(volunteer: Volunteer, sentences: Sequence[str], texts: Collection[str]) -> set[str]:
    """Pick the sentences to leave untranslated, because this person is reviewing them.

    Another translation would tell the systems apart, or hand them someone else's correction. If
    the round has not shown them that source yet, it is too late to rate blind, and it is skipped.
    """
    open_rounds = volunteer.rounds.filter(finished_at=None)
    reviews = Review.objects.filter(round__in=open_rounds, finished_at=None)
    found: set[str] = set()
    for review in reviews.select_related("sentence", "round"):
        source = review.sentence.text
        if steps.has_shown_source(review):
            found.update(each for each in sentences if _resembles(each, source))
        elif source in texts:
            with suppress(workflow.ExcludedError):
                workflow.skip(review.round, review.pk)
    return found


def _resembles(sentence: str, source: str) -> bool:
    ours, theirs = wording(sentence), wording(source)
    is_part = ours in theirs and len(ours) * LONGEST_RUN >= len(theirs)
    return is_part or fuzz.ratio(ours, theirs) >= ALIKE
