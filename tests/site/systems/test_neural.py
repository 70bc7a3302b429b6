"""A neural system with the site's other features, on the real engine and the real service."""

import io
import threading
from datetime import timedelta
from pkgutil import resolve_name
from wsgiref.simple_server import WSGIRequestHandler, make_server

import pytest
from django.core.management import CommandError

from feedback import tasks
from feedback.accounts import personal_data
from feedback.models import Review
from feedback.moderation import decisions
from tests.engine.toy import LANGS, PAIRS
from tests.site.factories import act, add_sentences, correct, hold_out, make_project, make_volunteer
from translation.engine.decoder.decoder import Search
from translation.engine.neural import own_process, requirements
from translation.engine.neural.translator import NeuralTranslator
from translation.engine.training.train import train
from translation.formats.entries import Entry
from translation.imports.importer import import_entries
from translation.jobs import lifecycle
from translation.models import Experiment, Job, Sentence, System
from translation.moses import client as rpc
from translation.moses.output import Style
from translation.moses.service import Service
from translation.projects import baselines
from translation.systems import dictionary
from translation.versions import orphans, pruning, registry

pytestmark = pytest.mark.slow
ASKED, DOG, HOUND = "Koira juo yksin.", "The dog drinks alone.", "The hound drinks alone."


class Quiet(WSGIRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def _service(settings, _isolated, monkeypatch):
    service = Service(None, settings.MODELS_DIR, Search(), Style())

    def application(environ, start_response):  # wsgiref, unlike gunicorn, reads past the body
        body = environ["wsgi.input"].read(int(environ["CONTENT_LENGTH"]))
        return service(environ | {"wsgi.input": io.BytesIO(body)}, start_response)

    def in_this_process(function, *arguments, progress):
        return resolve_name(f"translation.engine.neural.{function}")(*arguments, progress)

    monkeypatch.setattr(own_process, "call", in_this_process)
    with make_server("127.0.0.1", 0, application, handler_class=Quiet) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        settings.MOSES_URL = f"http://127.0.0.1:{server.server_port}/RPC2"
        yield
        server.shutdown()


@pytest.fixture
def project():
    return make_project(reviews_wanted=1, retrain_after=1000)


@pytest.fixture
def system(project, neural_model):
    return baselines.install(project, neural_model).system


@pytest.fixture
def phrase_based(tmp_path):
    train(PAIRS, LANGS, tmp_path / "trained")
    return tmp_path / "trained"


@pytest.fixture
def tuned(project, system, tiny, work):
    """Two volunteers' hounds, among enough other corrections to be fine-tuned on."""
    taught, held_out = tiny.HOUNDS[:12], tiny.HOUNDS[12:-1]
    others = [Entry(1, *pair) for pair in tiny.pairs() if "Koira" not in pair[0]]
    hold_out(project, dict(held_out))
    authors = [make_volunteer(name) for name in ("first", "second")]
    for author, own in zip(authors, (taught[:6], taught[6:]), strict=True):
        add_sentences(project, dict(own))
        work()
        for _, target in own:
            correct(project, author, target)
    add_sentences(project, [ASKED])
    import_entries(project, others, role="corrections")
    lifecycle.request(system, Job.Kind.RETRAIN)
    work()
    assert registry.current(system).trained_on["fine_tuned"]
    assert shown(project) == HOUND
    return authors


def shown(project):
    return project.sentences.get(text=ASKED).translations.get().text


def updated(sent):
    """Do all that is queued but a periodic run."""
    while lifecycle.dispatch() or any(job.kind != Job.Kind.RETRAIN for job in sent):
        for job in [job for job in sent if job.kind != Job.Kind.RETRAIN]:
            sent.remove(job)
            tasks.perform(job.pk)


def test_withdrawing_what_is_in_the_weights_stops_it_at_once_and_retrains_once(
    project, system, tuned, sent, work
):
    runs = system.jobs.filter(kind=Job.Kind.RETRAIN, state=Job.State.QUEUED)
    decisions.decide(Review.objects.all(), Review.Decision.REJECTED)
    updated(sent)
    assert (shown(project), runs.count()) == (DOG, 1)
    assert not registry.current(system).trained_on["fine_tuned"]

    decisions.decide(Review.objects.all(), Review.Decision.ACCEPTED)
    updated(sent)
    assert shown(project) == HOUND
    assert registry.current(system).trained_on["fine_tuned"]
    assert [job.kind for job in work()].count(Job.Kind.RETRAIN) == 1


def test_a_deleted_account_leaves_the_weights_and_the_disk(
    project, system, tuned, work, settings, monkeypatch
):
    monkeypatch.setattr(pruning, "GRACE", timedelta())
    adapter = (registry.current(system).path / "adapter/weights.npy").read_bytes()
    texts = [review.correction.encode() for review in tuned[0].reviews.all()]
    (left := orphans.checkpoint(system)).mkdir()
    personal_data.delete(tuned[0], with_work=True)
    for _ in range(3):
        work()
    stored = [file.read_bytes() for file in settings.MODELS_DIR.rglob("*.*") if file.is_file()]
    assert adapter not in stored
    assert not any(text in content for text in texts for content in stored)
    assert not left.exists()
    assert shown(project) == HOUND  # from the other volunteer


def test_rolling_back_serves_the_untouched_model(project, system, tuned, work, admin_client):
    act(admin_client, "translation/modelversion", "roll_back", registry.current(system))
    work()
    assert shown(project) == DOG


def test_a_checkpoint_is_kept_only_while_its_run_may_go_on(system, monkeypatch):
    monkeypatch.setattr(pruning, "GRACE", timedelta())
    job, folder = lifecycle.request(system, Job.Kind.RETRAIN), orphans.checkpoint(system)
    folder.mkdir()
    pruning.discard_replaced()
    assert folder.exists()
    lifecycle.cancel(job)
    pruning.discard_replaced()
    assert not folder.exists()


def test_projects_share_one_copy_of_the_weights(system, neural_model):
    copied = baselines.install(make_project("second"), neural_model)
    shared = baselines.share(make_project("third"))
    assert copied.system.kind == shared.system.kind == "neural"
    files = [each.path / "baseline/weights.npy" for each in (registry.current(system), copied)]
    assert files[0].samefile(files[1])
    assert not files[0].samefile(neural_model / "baseline/weights.npy")


def test_a_model_of_the_other_engine_becomes_a_second_system(
    project, system, phrase_based, command
):
    install = "install_model", "--project", project.slug, "--model", phrase_based
    with pytest.raises(CommandError, match="is a neural system, and the model is phrase-based"):
        command(*install, "--system", system.name)
    command(*install)
    both = project.systems.order_by("pk").values_list("name", "kind")
    assert list(both) == [("neural", "neural"), ("phrase-based", "phrase-based")]
    assert baselines.of_pair(LANGS).system == system


def test_a_word_is_looked_up(project, system):
    assert dictionary.look_up(project, "Karhu").model[0] == "bear"


def test_the_data_card_names_the_model_and_its_licence(project, system, work, command, tmp_path):
    add_sentences(project, [ASKED])
    work()
    correct(project, make_volunteer(), HOUND)
    for kind in "jsonl", "judgements":
        out = tmp_path / f"{kind}.jsonl"
        command("export_corpus", "--project", project.slug, "--format", kind, "--out", out)
    cards = [file.read_text() for file in tmp_path.glob("*card.md")]
    named = "opus-mt-tiny (licence cc-by-4.0, revision sha256:"
    assert [named in card for card in cards] == [True, True]


def test_an_experiment_takes_the_neural_recipes(project, system, tiny, work, admin_client):
    import_entries(project, [Entry(1, *pair) for pair in tiny.HOUNDS], role="corrections")
    form = {"system": system.pk, "folds": 2, "seed": 0}
    page = admin_client.post("/admin/translation/experiment/add/", form | {"recipes": ["C2"]})
    assert "Choose from: B2, auto, cautious" in page.text
    admin_client.post("/admin/translation/experiment/add/", form | {"recipes": ["B2", "cautious"]})
    work()
    assert (
        "The nearest neighbours alone"
        in Experiment.objects.get().files()["report.html"].read_text()
    )


def test_a_text_that_fails_is_set_aside_and_its_batch_is_translated(
    project, system, work, monkeypatch
):
    drafts = NeuralTranslator.drafts
    monkeypatch.setattr(
        NeuralTranslator,
        "drafts",
        lambda own, texts: 1 / 0 if "Ei." in texts else drafts(own, texts),
    )
    add_sentences(project, ["Kissa syö nyt.", "Ei.", ASKED])
    work()
    assert shown(project) == DOG
    assert project.sentences.get(status=Sentence.Status.SET_ASIDE).text == "Ei."


def test_the_service_answers_as_moses_does_and_refuses_the_rest(system, settings):
    url = rpc.version_url(settings.MOSES_URL, registry.current(system).folder)
    assert rpc.call(url, "translate", {"text": ASKED}) == {"text": DOG}
    for request in {"text": ASKED, "nbest": 2}, {"texts": [1]}, ASKED, {"text": "a " * 20_000}:
        with pytest.raises(rpc.DecoderFault, match=r"just text, texts or word|limit is 20,000"):
            rpc.call(url, "translate", request)


def add(client, project, **fields):
    form = {"project": project.pk, "name": "new", "service": "neural", "learning": "auto"}
    return client.post("/admin/translation/system/add/", form | fields)


def test_an_added_system_gets_opus_mt_unless_a_model_is_named(
    admin_client, project, pretrained, work
):
    add(admin_client, project, name="default")
    default = System.objects.get(name="default")
    assert default.model_name == "Helsinki-NLP/opus-mt-fi-en"
    assert default.backend.state() == "Waiting to download its model."
    admin_client.post(f"/admin/translation/system/{default.pk}/delete/", {"post": "yes"})

    add_sentences(project, [ASKED])
    add(admin_client, project, model_name=pretrained)
    work()
    assert shown(project) == DOG
    page = admin_client.get(
        f"/admin/translation/system/{System.objects.get(name='new').pk}/change/"
    )
    assert list(page.context["adminform"].form.fields) == ["name", "recipe", "learning"]
    assert "C2" not in page.text
    assert not System.objects.filter(name="default").exists()


def test_the_form_refuses_an_address_and_says_what_to_install(
    admin_client, project, tiny, monkeypatch
):
    assert "Leave this empty" in add(admin_client, project, address="http://localhost:1").text
    monkeypatch.setattr(requirements, "find_spec", lambda name: None)
    assert "pip install" in add(admin_client, project).text
    assert project.systems.count() == 1
