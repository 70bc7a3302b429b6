"""A project of the bundled text, and people who work in it honestly or otherwise."""

import random

from feedback import standing
from feedback.models import Review
from feedback.moderation import votes
from feedback.rounds import workflow
from mtreview.launcher.demo import TEXT
from tests.site.factories import REFERENCES, add_sentences, begin, rate
from translation.formats.corpus import read_corpus
from translation.jobs import lifecycle
from translation.models import Job

TRUTHS = dict(read_corpus([str(TEXT / "heldout")], ("fi", "en")))


def flawed(text):
    """What a fair system might write: the last word is missing, and the first is wrong."""
    return " ".join(["Thus", *text.split()[1:-1]])


def stock(project, engine, work, truths=TRUTHS):
    """Every version translates alike, so every periodic run is promoted."""
    engine.tables["base"] = engine.next_table = REFERENCES | {
        s: flawed(t) for s, t in truths.items()
    }
    add_sentences(project, truths)
    work()


def honestly(review):
    return TRUTHS[review.sentence.text]


def planting(word):
    return lambda review: f"{review.output} {word}"


def at_random(review):
    return random.choice([text for text in TRUTHS.values() if text != honestly(review)])


def work_through(project, volunteer, write=honestly, count=10, accuracy=2):
    ids = []
    for _ in range(count):
        review = rate(begin(project, volunteer), accuracy=accuracy)
        workflow.answer(review.round, review.pk, "correction", write(review))
        ids.append(review.pk)
    return list(Review.objects.filter(pk__in=ids).order_by("pk"))


def has_standing(project, volunteer):
    return standing.of(project.pk, volunteer.pk).has_standing


def vote(voter, review, value=1):
    votes.shown_to(voter, [review.pk])
    assert votes.cast(voter, review, value)


def served(system, engine, work, retrain=False):
    """The examples behind the serving version, once the workers have finished."""
    if retrain:
        lifecycle.request(system, Job.Kind.RETRAIN)
    work()
    serving = system.versions.get(serving=True)
    return engine.made[serving.folder].examples if serving.baseline else []
