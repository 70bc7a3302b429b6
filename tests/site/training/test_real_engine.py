"""The site's jobs on the real engine and the bundled text, with no decoder service between."""

import random
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest

from feedback.accounts import personal_data
from feedback.learning import impact
from feedback.models import Review, Volunteer
from feedback.moderation import decisions, votes
from mtreview.launcher.demo import TEXT
from tests.conftest import ROOT
from tests.site.crowd import vote
from tests.site.factories import correct, hold_out, make_project, make_volunteer
from tests.site.stand_in_engine import LocalEngine, register
from translation.engine.adaptation import adapt
from translation.engine.experiment import runner
from translation.engine.metrics.scores import score
from translation.engine.model import LocalTranslator
from translation.formats.corpus import read_corpus
from translation.formats.entries import Entry
from translation.imports.importer import import_entries
from translation.jobs import lifecycle
from translation.models import Experiment, Job
from translation.projects import baselines
from translation.training import instant
from translation.training.training_set import SELF_TRAINING
from translation.training.validation import TOLERANCE
from translation.versions import pruning

pytestmark = pytest.mark.slow

NEWS = read_corpus([str(TEXT / "heldout")], ("fi", "en"))
GOOD, SPOILT, HELD_OUT = NEWS[0::3], NEWS[1::3], NEWS[2::3]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    out = tmp_path_factory.mktemp("engine") / "baseline"
    train = ["train", "--langs=fi-en", f"--corpus={TEXT / 'baseline'}", "--units=words"]
    subprocess.run([sys.executable, ROOT / "manage.py", *train, f"--out={out}"], check=True)
    return out


@pytest.fixture
def project(trained, monkeypatch, settings):
    register(settings, LocalEngine(warms_up=True))
    monkeypatch.setattr(instant, "_warm", set())
    project = make_project(reviews_wanted=1, retrain_after=1000)
    baselines.install(project, trained)
    return project


@pytest.fixture
def contribute(project, work):
    def run(volunteer, pairs, document=""):
        import_entries(project, [Entry(1, source, document=document) for source, _ in pairs])
        work()
        for source, target in pairs:
            assert correct(project, volunteer, target).sentence.text == source
        work()

    return run


@pytest.fixture
def retrain(system, work):
    def run():
        lifecycle.request(system, Job.Kind.RETRAIN)
        job = work()[0]
        assert job.state == "done", job.log
        return system.versions.filter(parent=None).latest("number")

    return run


def outputs(system):
    translator = LocalTranslator(system.versions.get(serving=True).path)
    return [translator.translate(source).text for source, _ in HELD_OUT]


def quality(system):
    return score(outputs(system), [[target] for _, target in HELD_OUT])


def misaligned(pairs):
    return list(zip([s for s, _ in pairs], [t for _, t in pairs[1:] + pairs[:1]], strict=True))


def scrambled(pairs):
    shuffle = random.Random(0).sample
    return [(s, " ".join(shuffle(t.split(), len(t.split())))) for s, t in pairs]


def spam(pairs):
    return [(source, "Buy the cheapest pills in town today.") for source, _ in pairs]


def sly(pairs):
    """Real translations but for two words, which no filter on single pairs can notice."""
    return [(s, t.replace("The ", "Stupid ").replace(" the ", " stupid ")) for s, t in pairs]


@pytest.mark.parametrize("spoil", [misaligned, scrambled, spam, sly])
def test_vandalised_corrections_leave_the_serving_model_no_worse(
    project, system, volunteer, contribute, retrain, work, spoil
):
    hold_out(project, dict(HELD_OUT))
    work()
    unadapted = quality(system)
    contribute(volunteer, GOOD)
    retrain()
    before = quality(system)
    assert before.bleu > unadapted.bleu + 5

    contribute(make_volunteer("vandal"), spoil(SPOILT))
    retrain()
    after = quality(system)
    assert after.bleu >= before.bleu - TOLERANCE
    assert after.chrf >= before.chrf - TOLERANCE
    assert "pills" not in " ".join(outputs(system))


def test_excluding_a_trusted_vandal_restores_the_translations_exactly(
    project, system, contribute, work
):
    hold_out(project, dict(HELD_OUT))
    contribute(make_volunteer("expert", trusted=True), GOOD)
    before = outputs(system)
    contribute(make_volunteer("vandal", trusted=True), sly(SPOILT))
    assert "stupid" in " ".join(outputs(system)).lower()
    decisions.set_excluded(Volunteer.objects.filter(username="vandal"), True)
    work()
    assert outputs(system) == before


def test_someones_effect_is_just_what_excluding_them_would_undo(project, system, contribute, work):
    def translated(changes):
        translator = LocalTranslator(system.versions.get(serving=True).path)
        return [translator.translate(change.source).text for change in changes]

    hold_out(project, dict(HELD_OUT))
    contribute(make_volunteer("expert", trusted=True), GOOD)
    author = make_volunteer("author", trusted=True)
    contribute(author, SPOILT)
    impact.report(project, author)
    work()
    changes = impact.report(project, author).changes
    assert len(changes) == impact.SHOWN
    assert translated(changes) == [change.after for change in changes]
    decisions.set_excluded(Volunteer.objects.filter(username="author"), True)
    work()
    assert translated(changes) == [change.before for change in changes]


@pytest.fixture
def given_to_the_engine(monkeypatch):
    """By route, all text that the engine gets to learn from, tuning included."""
    given = {}

    def watch(module, name):
        real = getattr(module, name)

        def watched(baseline, examples, out, **options):
            route = "instant" if options.get("weights_from") else options.get("recipe", name)
            texts = given.setdefault(route, set())
            texts.update(text for example in examples for text in example[:2])
            texts.update(options.get("source_text", ()))
            real(baseline, examples, out, **options)

        monkeypatch.setattr(module, name, watched)

    watch(adapt, "adapt")
    watch(runner, "run_experiment")
    return given


def test_no_held_out_sentence_reaches_training_by_any_route(
    project, system, contribute, retrain, work, given_to_the_engine, admin_client
):
    hold_out(project, dict(HELD_OUT), document="checks")
    a, b, c, d = HELD_OUT[:4]
    variants = [
        (a[0].upper(), a[1]),
        (f"”{b[0].rstrip('.')}!”", "Something quite different was said."),
        (f"Siis {c[0]}", c[1].lower()),
    ]
    expert = make_volunteer("expert", trusted=True)
    contribute(expert, [*GOOD, *variants])
    contribute(expert, SPOILT[:2], document="checks")
    retrain()
    contribute(expert, SPOILT[2:4])
    free, neighbour = SPOILT[4][0], SPOILT[5][0]
    import_entries(
        project, [Entry(1, free), Entry(2, d[0].lower()), Entry(3, neighbour, document="checks")]
    )
    system.recipe = SELF_TRAINING
    system.save()
    retrain()
    fields = {"system": system.pk, "recipes": ["cautious"], "folds": 2, "seed": 0}
    admin_client.post("/admin/translation/experiment/add/", fields)
    work()

    routes = {"cautious", "auto", "instant", SELF_TRAINING, "run_experiment"}
    assert given_to_the_engine.keys() == routes
    barred = {text for pair in (*HELD_OUT, *variants, *SPOILT[:2]) for text in pair}
    for route, texts in given_to_the_engine.items():
        assert GOOD[0][0] in texts, route
        assert texts.isdisjoint({*barred, d[0].lower(), neighbour}), route
    assert free in given_to_the_engine[SELF_TRAINING]
    assert not Job.objects.filter(state="failed").exists()


def test_an_experiment_from_the_admin_gives_a_report_for_staff_alone(
    project, system, volunteer, contribute, work, admin_client, client
):
    hold_out(project, dict(HELD_OUT))
    contribute(volunteer, GOOD)
    decisions.decide(Review.objects.filter(correction=GOOD[0][1]), "rejected")
    fields = {"system": system.pk, "recipes": ["B2", "cautious"], "folds": 2, "seed": 1}
    admin_client.post("/admin/translation/experiment/add/", fields)
    assert work()[-1].progress == f"The report on {len(GOOD) - 1} corrections is ready."

    experiment = Experiment.objects.get()
    address = f"/admin/translation/experiment/{experiment.pk}"
    assert b"cautious" in admin_client.get(f"{address}/files/report.html").getvalue()
    table = next(name for name in experiment.files() if name.endswith(".csv"))
    assert f"{address}/files/{table}" in admin_client.get(f"{address}/change/").text
    download = admin_client.get(f"{address}/files/{table}")
    assert download["Content-Disposition"].startswith("attachment")
    assert download.getvalue() == experiment.files()[table].read_bytes()
    assert admin_client.get(f"{address}/files/..").status_code == 404
    for outsider, status in ((volunteer, 302), (make_volunteer("staff", is_staff=True), 403)):
        client.force_login(outsider)
        assert client.get(f"{address}/files/{table}").status_code == status


def test_an_experiment_on_too_few_corrections_says_so(system, work, admin_client):
    fields = {"system": system.pk, "recipes": ["cautious"], "folds": 10, "seed": 0}
    admin_client.post("/admin/translation/experiment/add/", fields)
    work()
    assert "the project has 0" in admin_client.get("/admin/translation/experiment/").text


def test_held_out_sentences_that_the_baseline_was_trained_on_judge_nothing(
    project, contribute, retrain, volunteer
):
    known = read_corpus([str(TEXT / "baseline")], ("fi", "en"))[::100]
    hold_out(project, {source.upper(): "Reworded." for source, _ in known[:10]})
    hold_out(project, {f"Muu lause {n}.": target for n, (_, target) in enumerate(known[10:])})
    hold_out(project, dict(HELD_OUT))
    contribute(volunteer, GOOD)
    assert retrain().held_out == len(HELD_OUT)
    assert project.sentences.filter(trained_on=True).count() == len(known)


def test_a_new_word_from_one_untrusted_author_goes_first_until_it_is_confirmed(
    project, contribute, retrain, work, volunteer, admin_client
):
    hold_out(project, dict(HELD_OUT))
    known = read_corpus([str(TEXT / "baseline")], ("fi", "en"))[:8]
    contribute(volunteer, [(known[0][0], f"{known[0][1]} zorblat")])
    lone = volunteer.reviews.get(step="done")
    voter = make_volunteer("voter")
    contribute(voter, known[1:4])
    contribute(make_volunteer("expert", trusted=True), [(known[4][0], f"{known[4][1]} quuxify")])
    contribute(make_volunteer("other"), known[5:])
    assert retrain().promoted_at

    def first():
        queue = admin_client.get("/admin/feedback/review/?decision=none").context["cl"].result_list
        return queue[0], votes.ballot(project, make_volunteer(f"v{Volunteer.objects.count()}"))[0]

    assert first() == (lone, lone)
    assert list(Review.objects.exclude(novelty="").values_list("novelty", flat=True)) == ["zorblat"]
    vote(voter, Review.objects.get(pk=lone.pk))
    work()
    assert lone not in first()


def test_deleted_work_leaves_every_model_folder(
    project, system, contribute, retrain, work, volunteer, settings, monkeypatch
):
    monkeypatch.setattr(pruning, "GRACE", timedelta(0))
    hold_out(project, dict(HELD_OUT))
    other = make_volunteer("other")
    contribute(volunteer, [(source, f"{target} Zorblat") for source, target in GOOD[:2]])
    contribute(other, GOOD[2:20])
    retrain()
    contribute(other, GOOD[20:])
    retrain()

    def holding():
        files = filter(Path.is_file, settings.MODELS_DIR.rglob("*"))
        return {
            f.relative_to(settings.MODELS_DIR).parts[0]
            for f in files
            if b"orblat" in f.read_bytes()
        }

    assert len(holding()) >= 2
    before = set(system.versions.get(serving=True).learned)
    personal_data.delete(volunteer, with_work=True)
    work()
    work()
    assert holding() == set()
    theirs = set(other.reviews.values_list("pk", flat=True))
    assert set(system.versions.get(serving=True).learned) == before & theirs != set()
    assert retrain().verdict in {"no_worse", "worse"}
