"""How much a volunteer's corrections weigh in training.

Everything known about a volunteer is counted as evidence for or against them, and their
reputation is twice the share that is for: the mean of a beta distribution, scaled so that no
evidence gives 1.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, groupby
from statistics import fmean
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, Sum

from feedback import standing, steps
from feedback.models import Review, Volunteer, Vote
from translation.models import Project

ORDINARY = 1.0
PRIOR = 5.0  # on each side, so that one decision moves nobody far
TRUST = 10.0
DECISIONS: dict[str, float] = {Review.Decision.ACCEPTED: 1.0, Review.Decision.REJECTED: -3.0}
AGREEING = 1.0  # the most, on the five-point scales, that two raters differ by who agree
CHECKS = {True: 1.0, False: -2.0}  # passed, failed
VOTE, MOST_FROM_A_VOTER = 0.5, 2.0

Evidence = Iterator[tuple[int, float]]  # a volunteer's id, and an amount for or against them


def reputations(project: Project) -> dict[int, float]:
    """Weigh each volunteer from 0 to 2, by id. Anyone who is missing weighs 1."""
    reviews = project.reviews.filter(~standing.excluded(), step=Review.Step.DONE)
    people = Volunteer.objects.filter(standing.trusted(project.pk, "pk"))
    trusted = set(people.values_list("pk", flat=True))
    good: defaultdict[int, float] = defaultdict(lambda: PRIOR)
    bad: defaultdict[int, float] = defaultdict(lambda: PRIOR)
    evidence = (
        ((volunteer, TRUST) for volunteer in trusted),
        _decisions(reviews),
        _decisions(project.suggestions.filter(~standing.excluded())),
        _agreement(reviews.filter(standing.has_standing(), steps.RATED, kind=Review.Kind.ORDINARY)),
        _checks(project),
        _votes(project),
    )
    for volunteer, amount in chain(*evidence):
        (good if amount > 0 else bad)[volunteer] += abs(amount)
    found = {each: 2 * good[each] / (good[each] + bad[each]) for each in {*good, *bad}}
    # However people back each other, none of them comes to weigh more than someone who is trusted.
    highest = max((found[each] for each in found.keys() - trusted), default=ORDINARY)
    return found | {each: max(found[each], highest) for each in trusted}


def _decisions(work: QuerySet[Any]) -> Evidence:
    for volunteer, decision in work.exclude(decision="").values_list("volunteer", "decision"):
        yield volunteer, DECISIONS[decision]


def _checks(project: Project) -> Evidence:
    checked = Review.objects.filter(
        check_item__translation__project=project, step=Review.Step.CHECKED
    )
    for review in checked.select_related("check_item"):
        if review.check_item:
            yield review.volunteer_id, CHECKS[review.check_item.passed_by(review)]


def counted_votes(project: Project) -> QuerySet[Vote]:
    """Return the votes of people with standing, who also have points or are trusted."""
    has_points = Q(Exists(project.scores.filter(volunteer=OuterRef("voter"))))
    return Vote.objects.filter(
        standing.counts(project.pk, "voter"),
        has_points | standing.trusted(project.pk, "voter"),
        review__project=project,
    )


def _votes(project: Project) -> Evidence:
    """Turn votes into evidence about their authors, with a limit on what one voter can do."""
    votes = counted_votes(project)
    for author, _, net in votes.values_list("review__volunteer", "voter").annotate(Sum("value")):
        yield author, max(-MOST_FROM_A_VOTER, min(VOTE * net, MOST_FROM_A_VOTER))


def _agreement(reviews: QuerySet[Review]) -> Evidence:
    """How many more times than is usual in the project each has agreed with their co-raters."""
    rows = reviews.order_by("translation").values_list("translation", "volunteer", *steps.SCALES)
    shares: defaultdict[int, list[float]] = defaultdict(list)
    for _, group in groupby(rows, key=lambda row: row[0]):
        ratings = {row[1]: fmean(filter(None, row[2:])) for row in group}
        for volunteer, own in ratings.items():
            if others := [rating for other, rating in ratings.items() if other != volunteer]:
                shares[volunteer].append(fmean(abs(own - rating) <= AGREEING for rating in others))
    if shares:
        usual = fmean(share for own in shares.values() for share in own)
        for volunteer, agreed in shares.items():
            yield volunteer, sum(agreed) - usual * len(agreed)
