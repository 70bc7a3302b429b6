"""What a volunteer can ask to see while correcting."""

from typing import NamedTuple

from rapidfuzz import fuzz, process, utils

from feedback import corrections, sightings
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
    document = Sentence.objects.filter(
        project=review.project_id, document=sentence.document
    ).exclude(status=Sentence.Status.IMPORTING)
    before = document.filter(position__range=(max(0, line - REACH), line), pk__lt=sentence.pk)
    after = document.filter(position__range=(line, line + REACH), pk__gt=sentence.pk)
    if not sentence.document:
        # Unnamed files share line numbers, but a file's rows are stored one after another.
        before = before.filter(position__lt=line, pk__gte=sentence.pk - REACH)
        after = after.filter(position__gt=line, pk__lte=sentence.pk + REACH)
    sides = (list(before.order_by("-pk")[:REACH])[::-1], after.order_by("pk")[:REACH])
    return Neighbours(*(sightings.reveal(review.volunteer, side) for side in sides))


def similar(review: Review) -> list[Review]:
    """Never of the same sentence, however it is punctuated: a second reference is independent."""
    source = review.sentence.text
    newest = corrections.usable(review.project).order_by("-finished_at")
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
    return sightings.reveal_rows(review.volunteer, (found[pk] for pk in ids if pk in found))
