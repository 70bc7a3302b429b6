"""What a volunteer can ask to see while correcting."""

from operator import attrgetter
from typing import NamedTuple

from rapidfuzz import fuzz, process, utils

from feedback.assignment import exposure
from feedback.learning import training_data
from feedback.models import Review
from translation.engine.examples import wording
from translation.models import Sentence

REACH = 2  # sentences on each side
SEARCHED, SUGGESTED = 10_000, 3  # the newest corrections, and the most that are shown
LEAST_LIKENESS = 60  # percent


class Neighbours(NamedTuple):
    before: list[Sentence]
    after: list[Sentence]


def neighbours(review: Review) -> Neighbours:
    sentence, line = review.sentence, review.sentence.position
    if line is None:
        return Neighbours([], [])
    near = Sentence.objects.filter(
        project=review.project_id,
        document=sentence.document,
        position__range=(max(0, line - REACH), line + REACH),
    ).exclude(status=Sentence.Status.IMPORTING)
    if not sentence.document:
        # Unnamed files share line numbers, but a file's rows are stored one after another.
        near = near.filter(pk__range=(sentence.pk - REACH, sentence.pk + REACH))
        near = near.exclude(position=line)
    # Sorted here, or SQLite would walk the whole project in order of id.
    rows = sorted(near, key=attrgetter("pk"))
    before = [each for each in rows if each.pk < sentence.pk and (each.position or 0) <= line]
    after = [each for each in rows if each.pk > sentence.pk and (each.position or 0) >= line]
    sides = before[-REACH:], after[:REACH]
    return Neighbours(*(exposure.reveal(review.volunteer, side) for side in sides))


def similar(review: Review) -> list[Review]:
    """Find corrections of like sentences. The same one is left out, so that references differ."""
    source = review.sentence.text
    newest = training_data.reviews(review.project).order_by("-finished_at")
    rows = newest.values_list("sentence__text", "pk")[:SEARCHED]
    latest = dict(reversed(rows))
    matches = process.extract(
        source,
        list(latest),
        scorer=fuzz.token_sort_ratio,
        processor=utils.default_process,
        score_cutoff=LEAST_LIKENESS,
        limit=None,
    )
    ids = [latest[text] for text, _, _ in matches if wording(text) != wording(source)][:SUGGESTED]
    found = Review.objects.select_related("sentence").in_bulk(ids)
    return exposure.reveal_rows(review.volunteer, (found[pk] for pk in ids if pk in found))
