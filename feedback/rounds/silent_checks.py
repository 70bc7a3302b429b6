"""Checks on a stranger that need no curator, and no known answer.

The stranger is shown a copy of the output in which most of the text is another sentence's. Only
someone who reads the source can mend that, so a correction passes if it is more like the hidden
text than like the translation of any sentence nearby. It stays a correction like any other.
"""

import random
from collections.abc import Sequence

from django.db.models import Max, Min, QuerySet
from rapidfuzz import fuzz

from feedback import standing
from feedback.corrections.diff import WORD
from feedback.models import HAS_CORRECTION, Review
from feedback.standing import Standing
from translation.models import Project, Translation

LATER_SHARE = 0.05  # of their sentences, once they have standing
KEPT = 1 / 3  # of the output
DECOYS, FEWEST_DECOYS = 50, 10
GRAM = 4  # characters
LEAST_HIDDEN = 12  # grams; less is too little to recognise
LEAST_LIKENESS = 0.1
COPIED = 95  # percent alike, at which a correction may have been fetched from the translate page


def is_due(author: Standing, previous: Review) -> bool:
    """Say whether to check a stranger now. Until they have standing, it is every other time."""
    if author.vouched_for or previous.kind == Review.Kind.DAMAGED:
        return False
    return not author.has_standing or random.random() < LATER_SHARE


def damage(review: Review) -> bool:
    """Make a review that has just begun a check, if its output is fit for one."""
    output = review.translation
    others = _from_anywhere(review)
    if len(others) < FEWEST_DECOYS:
        return False
    donor = min(others, key=lambda other: abs(len(other.text) - len(output.text)))
    cut, start = _boundary(output.text), _boundary(donor.text)
    text = output.text[:cut] + donor.text[start:]
    if len(_grams(output.text) - _grams(text) - _grams(review.sentence.text)) < LEAST_HIDDEN:
        return False
    shift = cut - start
    review.kind, review.damaged = Review.Kind.DAMAGED, text
    review.damaged_unknown = [span for span in output.unknown if span[1] <= cut] + [
        [first + shift, end + shift] for first, end in donor.unknown if first >= start
    ]
    review.save(update_fields=["kind", "damaged", "damaged_unknown"])
    return True


def judge(review: Review) -> bool | None:
    """Say whether a stranger's correction shows that they read the source, if that can be told.

    An ordinary one can only show it by agreeing with people who have standing.
    """
    peers = review.sentence.reviews.filter(standing.counts(), HAS_CORRECTION)
    peers = peers.exclude(pk=review.pk).exclude(decision=Review.Decision.REJECTED)
    human = [
        *review.sentence.references.values_list("text", flat=True)[:2],
        *peers.values_list("correction", flat=True)[:2],
    ]
    known, hidden = [review.output, review.sentence.text], review.translation.text
    if review.kind != Review.Kind.DAMAGED:
        return (
            bool(human) and recognises(review.correction, human, _nearby(review), known)
        ) or None
    if review.rated_flawless:
        return False
    fetchable = review.project.translates_for != Project.Audience.MEMBERS
    copied = fetchable and fuzz.ratio(review.correction, hidden) >= COPIED
    if copied and review.correction not in human:
        return None
    return recognises(review.correction, [hidden, *human], _nearby(review), known)


def recognises(
    correction: str, truths: Sequence[str], decoys: Sequence[str], known: Sequence[str]
) -> bool:
    """Whether what a correction adds to the `known` texts is more like a truth than any decoy."""
    given = set().union(*map(_grams, known))
    added = _grams(correction) - given

    def likeness(text: str) -> float:
        wanted = _grams(text) - given
        return 2 * len(added & wanted) / max(1, len(added) + len(wanted))

    best = max(map(likeness, truths))
    return best >= LEAST_LIKENESS and all(likeness(decoy) < best for decoy in decoys)


def _grams(text: str) -> set[str]:
    spaced = f" {' '.join(WORD.findall(text.casefold()))} "
    return {spaced[start : start + GRAM] for start in range(len(spaced) - GRAM + 1)}


def _boundary(text: str) -> int:
    """Where the first word begins that is not to be kept."""
    starts = [match.start() for match in WORD.finditer(text)]
    return starts[kept] if (kept := int(KEPT * len(starts))) else 0


def _others(review: Review) -> QuerySet[Translation]:
    own = Translation.objects.filter(system=review.translation.system_id, in_pool=True)
    return own.exclude(sentence=review.sentence_id)


def _around(review: Review, pk: int) -> list[Translation]:
    others = _others(review)
    before = list(others.filter(pk__lt=pk).order_by("-pk")[: DECOYS // 2])
    return before + list(others.filter(pk__gte=pk).order_by("pk")[: DECOYS - len(before)])


def _nearby(review: Review) -> list[str]:
    """List translations of nearby sentences, so that knowing the subject is not enough."""
    return [each.text for each in _around(review, review.translation_id)]


def _from_anywhere(review: Review) -> list[Translation]:
    own = Translation.objects.filter(system=review.translation.system_id)
    first, last = (own.aggregate(end=end("pk"))["end"] for end in (Min, Max))
    return _around(review, random.randint(first, last))
