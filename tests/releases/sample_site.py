"""Fills a site, on the real engine, until every table has a row. All its text is model-written."""

from contextlib import ExitStack
from datetime import UTC, datetime
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from django.conf import settings
from django.core.files.base import ContentFile
from django.test import Client

from feedback import tasks
from feedback.accounts import roles
from feedback.models import Review, Volunteer
from feedback.moderation import votes
from feedback.translator import suggestions
from mtreview.backups.database import latest_models
from tests.engine.toy import LANGS, PAIRS
from tests.site.factories import add_sentences, begin, correct, make_project, make_volunteer
from tests.site.stand_in_engine import LocalEngine, register
from translation.engine.training.train import train
from translation.evaluation import studies
from translation.formats.entries import Entry
from translation.imports.importer import import_entries
from translation.jobs import lifecycle
from translation.models import Domain, Experiment, Job, Upload
from translation.projects import baselines

WHO = {"Hirvi": "elk", "Karhu": "bear", "Kettu": "fox", "Susi": "wolf", "Jänis": "hare"}
DOES = {"nukkuu": "sleeps", "laulaa": "sings", "juoksee": "runs", "syö kalaa": "eats fish"}
GOOD = {f"{who} {does}.": f"The {WHO[who]} {DOES[does]}." for who, does in product(WHO, DOES)}
# What a format could lose or take for its own.
AWKWARD = 'Tab\t, "quotes", \\N, \\., 100%s, \r\n\\.\nä 😀 \u2028'
MOMENT = datetime(2026, 3, 29, 0, 59, 59, 999_999, UTC)
_VALUES = {
    "BinaryField": b"\0\xff",
    "BooleanField": True,
    "DateField": MOMENT.date(),
    "DateTimeField": MOMENT,
    "FloatField": 0.1 + 0.2,
    "JSONField": {"text": AWKWARD, "numbers": [1, 0.1 + 0.2, None]},
    "TextField": AWKWARD,
    "CharField": "sample",
}


def fill():
    with ExitStack() as stack:
        # This process plays the workers and the decoder.
        stack.enter_context(patch.object(lifecycle, "send", lambda job: None))
        register(settings, LocalEngine())
        _use_the_site(Path(stack.enter_context(TemporaryDirectory())) / "baseline")
        _add_awkward_values()
    fill_empty_tables()


def fill_empty_tables():
    for model in latest_models().get_models(include_auto_created=True):
        _some_row(model)


def _work():
    while tasks.tick() or (job := Job.objects.filter(state="queued", due_at=None).first()):
        tasks.perform(job.pk)
    assert not (failed := Job.objects.exclude(state="done")), [job.log for job in failed]


def _use_the_site(model):
    consent = {"licence": settings.LICENCE, "consented_at": MOMENT}
    expert = make_volunteer("expert", trusted=True, **consent)
    newcomer = make_volunteer("newcomer", **consent)
    news = make_project("news", reviews_wanted=1, retrain_after=1000)
    train(PAIRS, LANGS, model)
    system = baselines.install(news, model).system
    add_sentences(news, GOOD)
    other = make_project("imported", reviews_wanted=1, retrain_after=1000)
    raw = [Entry(1, source, target.replace("The", "One")) for source, target in GOOD.items()]
    import_entries(other, raw, role="output", system="rival")
    _work()
    for project, author in ((news, expert), (other, newcomer)):
        for _ in range(12):
            correct(project, author, GOOD[begin(project, author).sentence.text])
        _work()
    for learner in (system, other.systems.get(name="rival")):
        lifecycle.request(learner, Job.Kind.RETRAIN)
    studies.start_experiment(Experiment(system=system, recipes=["cautious"], folds=2))
    _work()
    roles.grant(news, expert, "curator")
    roles.issue_token(expert)
    votes.cast(newcomer, expert.reviews.earliest("pk"), 1)
    suggestions.suggest(newcomer, news, "Ilves nukkuu.", "The lynx sleeps.")
    Upload.objects.create(project=news, file=ContentFile(b"Ilves laulaa.\n", "lisää uutisia.txt"))
    Client().force_login(expert)


def _add_awkward_values():
    first = Review.objects.filter(pk=Review.objects.earliest("pk").pk)
    first.update(
        original_correction=AWKWARD,
        step_started_at=MOMENT.replace(microsecond=0),
        finished_at=MOMENT,
        accuracy_seconds=0.1 + 0.2,
        correction_seconds=5e-324,
    )
    Domain.objects.filter(profile=None).update(profile=b"")
    Volunteer.objects.create(username="gone").delete()  # whose number must never be used again


def _some_row(model):
    if row := model.objects.order_by("pk").first():
        return row
    row = model()
    for field in model._meta.concrete_fields:
        if field.is_relation:
            setattr(row, field.name, _some_row(field.related_model))
        elif not (field.has_default() or field.generated or field == model._meta.auto_field):
            choices = [value for value, _ in field.choices or ()]
            value = choices[0] if choices else _VALUES.get(field.get_internal_type(), 1)
            setattr(row, field.name, "" if field.get_internal_type() == "FileField" else value)
    row.save()
    return row
