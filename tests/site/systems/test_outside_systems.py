"""The whole loop on the real engine's layer, around each kind of system that is not ours."""

from datetime import timedelta
from itertools import product
from types import SimpleNamespace

import pytest
from django.utils import timezone

from feedback import tasks
from feedback.models import Volunteer
from feedback.moderation import decisions
from tests import stand_in
from tests.site.factories import (
    REFERENCES,
    act,
    add_sentences,
    begin,
    correct,
    hold_out,
    make_project,
    make_volunteer,
)
from tests.site.stand_in_engine import LocalEngine, register
from tests.stand_in import KEY, KEY_VARIABLE
from translation.engine.output import Output
from translation.evaluation import studies
from translation.formats.entries import Entry
from translation.imports.importer import import_entries
from translation.jobs import lifecycle
from translation.models import Job, Reference, Sentence, System, Translation
from translation.moses.client import DecoderFault, DecoderUnavailable
from translation.systems.services import backend, prefetch
from translation.versions import registry

pytestmark = pytest.mark.slow

WHO = {"Opettaja": "teacher", "Lääkäri": "doctor", "Naapuri": "neighbour", "Kokki": "cook"}
WHO |= {"Poliisi": "officer", "Lapsi": "child"}
DOES = {"avaa": "opens", "sulkee": "closes", "poistaa": "deletes", "kopioi": "copies"}
DOES |= {"siirtää": "moves"}
WHEN = {"tänään": "today", "usein": "often", "taas": "again"}
RAW = {
    f"{who} {does} kansion {when}.": f"The {WHO[who]} {DOES[does]} the binder {WHEN[when]}."
    for when, who, does in product(WHEN, WHO, DOES)
}
GOOD = {source: raw.replace("binder", "folder") for source, raw in RAW.items()}
HELD_OUT = list(RAW)[::7]
POOL = [source for source in RAW if source not in HELD_OUT]
ADMIN = "/admin/translation/system"


@pytest.fixture
def server(monkeypatch):
    backend._client.cache_clear()
    with stand_in.serving(monkeypatch) as server:
        server.translate = lambda text: RAW.get(text, f"Said: {text}")
        yield server


@pytest.fixture
def project(settings):
    register(settings, LocalEngine())
    return make_project(reviews_wanted=1, retrain_after=1000)


@pytest.fixture
def add(project, server, admin_client):
    def run(service="chat", **changes):
        fields = {"project": project.pk, "name": service, "service": service, "learning": "auto"}
        fields |= {"address": server.url, "model_name": "small", "key_variable": KEY_VARIABLE}
        response = admin_client.post(f"{ADMIN}/add/", fields | changes)
        return System.objects.filter(name=service).first() or response

    return run


def import_output(project, name="neural", sources=POOL):
    import_entries(project, [Entry(1, s, RAW[s]) for s in sources], role="output", system=name)
    return project.systems.get(name=name)


@pytest.fixture(params=["libretranslate", "chat", "imported", "moses"])
def any_kind(request, project, add, work, settings):
    held_out = [Entry(1, source, GOOD[source], output=RAW[source]) for source in HELD_OUT]
    import_entries(project, held_out, role="held_out")
    add_sentences(project, POOL)
    if request.param == "moses":
        moses = SimpleNamespace(draft=lambda text: Output(RAW.get(text, text), []))
        register(settings, LocalEngine(moses))
        system = project.systems.get()
    else:
        system = import_output(project) if request.param == "imported" else add(request.param)
    work()
    return system


def contribute(project, volunteer, count, targets=GOOD):
    for _ in range(count):
        correct(project, volunteer, targets[begin(project, volunteer).sentence.text])


def unseen(system):
    return system.translations.filter(seen=False, second_round=None, sentence__held_out=False)


def terms(system):
    return {each.text.split()[4] for each in unseen(system)}


def retrain(system, work):
    lifecycle.request(system, Job.Kind.RETRAIN)
    work()
    return system.versions.filter(parent=None).latest("number")


def come_due(system, work):
    System.objects.filter(pk=system.pk).update(due_at=timezone.now())
    work()
    system.refresh_from_db()


def test_light_edits_are_learnt_checked_compared_and_rolled_back(
    any_kind, project, volunteer, server, work
):
    system = any_kind
    contribute(project, volunteer, 24)
    assert terms(system) == {"binder"}
    version = retrain(system, work)
    assert (version.verdict, version.held_out, version.bleu) == ("no_worse", len(HELD_OUT), 100)
    assert terms(system) == {"folder"}
    assert {each.version for each in unseen(system)} == {version}
    assert all(
        each.text == RAW[each.sentence.text] for each in Translation.objects.filter(seen=True)
    )
    if system.backend.keeps_raw_output:
        assert all(each.draft == RAW[each.sentence.text] for each in unseen(system))

    second_round = studies.start_against_baseline(system)
    work()
    rated = {
        (each.version.number, each.text.split()[4]) for each in second_round.translations.all()
    }
    assert rated == {(1, "binder"), (version.number, "folder")}

    registry.roll_back(system)
    work()
    assert all(each.text == RAW[each.sentence.text] for each in unseen(system))
    if system.kind == "libretranslate":
        assert len(server.asked) == len(set(server.asked))
    assert not Job.objects.filter(state="failed", system=system).exists()


def test_rules_that_do_harm_never_serve_even_if_their_author_is_trusted(
    any_kind, project, volunteer, work
):
    spoilt = {source: raw.replace("the binder", "a turnip") for source, raw in RAW.items()}
    contribute(project, volunteer, 24, spoilt)
    assert retrain(any_kind, work).verdict == "worse"
    assert terms(any_kind) == {"binder"}
    decisions.set_trusted(Volunteer.objects.filter(pk=volunteer.pk), True)
    work()
    assert registry.current(any_kind).corrections == 24
    assert terms(any_kind) == {"binder"}


def test_rules_serve_only_once_there_is_something_to_measure_them_on(project, work):
    hold_out(project, REFERENCES)
    import_entries(
        project, [Entry(1, s, "Other.") for s in REFERENCES], role="output", system="neural"
    )
    system, expert = import_output(project), make_volunteer(trusted=True)
    contribute(project, expert, 24)
    work()
    assert terms(system) == {"binder"}
    hold_out(project, {source: GOOD[source] for source in HELD_OUT})
    import_output(project, sources=HELD_OUT)
    contribute(project, expert, 1)
    work()
    assert terms(system) == {"folder"}
    decisions.set_excluded(Volunteer.objects.filter(pk=expert.pk), True)
    work()
    assert terms(system) == {"binder"}


def test_a_rule_from_one_untrusted_author_is_marked_until_another_makes_the_edit(
    any_kind, project, volunteer, work
):
    edited = {source: raw.replace("the binder", "a binder") for source, raw in RAW.items()}
    for source in HELD_OUT:
        Reference.objects.filter(sentence__text=source).update(text=edited[source])
    contribute(project, volunteer, 24, edited)
    retrain(any_kind, work)
    marked = project.reviews.exclude(novelty="").values_list("novelty", flat=True)
    assert set(marked) == {"the → a"}
    contribute(project, make_volunteer("other"), 1, edited)
    retrain(any_kind, work)
    assert not marked.all()


def test_light_edits_of_raw_output_can_judge_a_layer(project, volunteer, work, monkeypatch):
    monkeypatch.setattr("translation.training.held_out.ONE_IN", 3)
    system = import_output(project)
    contribute(project, volunteer, 50)
    version = retrain(system, work)
    assert (version.verdict, version.bleu) == ("no_worse", 100)


def test_imported_post_edits_teach_imported_output(project, work):
    edits = [Entry(1, source, GOOD[source], output=RAW[source]) for source in POOL[:50]]
    import_entries(project, edits, role="corrections")
    system = import_output(project, sources=POOL[50:])
    work()
    assert terms(system) == {"folder"}


def test_compared_output_stays_as_it_came_unless_an_admin_says_otherwise(
    project, work, admin_client
):
    hold_out(project, {source: GOOD[source] for source in HELD_OUT})
    system = import_output(project, sources=RAW)
    contribute(project, make_volunteer(trusted=True), 24)
    work()
    assert terms(system) == {"folder"}
    rival = import_output(project, "rival", RAW)
    work()
    assert terms(system) == terms(rival) == {"binder"}
    assert not unseen(system).exclude(version=None).exists()

    admin_client.post(f"{ADMIN}/{rival.pk}/change/", {"name": "rival", "learning": "on"})
    work()
    found = {(each.sentence.text in POOL[:24], each.text.split()[4]) for each in unseen(rival)}
    assert found == {(False, "folder"), (True, "binder")}  # never the other's correction


def test_a_chat_model_is_shown_corrections_until_they_are_withdrawn(project, add, server, work):
    import_entries(project, [Entry(1, s, GOOD[s]) for s in HELD_OUT], role="held_out")
    add_sentences(project, POOL[:1])
    system = add()
    work()
    review = correct(project, make_volunteer(trusted=True), "The teacher opens the wallet.")
    work()
    server.translate = lambda text: (
        "wallet" if "wallet" in str(server.requests[-1].body) else "file"
    )
    add_sentences(project, POOL[1:2])
    retrain(system, work)
    assert unseen(system).get().text == "wallet"
    assert not any(GOOD[s] in str(request.body) for s in HELD_OUT for request in server.requests)
    decisions.decide(project.reviews.filter(pk=review.pk), "rejected")
    work()
    assert unseen(system).get().text == "file"


def test_a_service_is_asked_only_a_little_ahead_of_volunteers(
    project, add, server, volunteer, work, monkeypatch
):
    monkeypatch.setattr(backend.Chat, "ahead", 5)
    monkeypatch.setattr("feedback.learning.schedule.TOP_UP", timedelta(0))
    add_sentences(project, POOL)
    add()
    work()
    assert server.asked == POOL[:5]
    contribute(project, volunteer, 2)
    work()
    assert server.asked == POOL[:8]  # a third is on their screen


def test_a_periodic_run_buys_a_bounded_number_of_drafts_once(
    project, add, server, work, monkeypatch
):
    monkeypatch.setattr(backend.LibreTranslate, "ahead", 0)
    monkeypatch.setattr(backend, "BOUGHT_TO_CHECK", 10)
    monkeypatch.setattr(backend, "BOUGHT_TO_LEARN", 20)
    import_entries(project, [Entry(1, s, GOOD[s]) for s in HELD_OUT], role="held_out")
    import_entries(project, [Entry(1, s, GOOD[s]) for s in POOL], role="corrections")
    system = add("libretranslate")
    work()
    assert retrain(system, work).held_out == 10
    assert len(server.asked) == 30


def test_an_outage_is_waited_out_ever_longer_and_holds_nobody_up(
    project, add, server, volunteer, work
):
    server.intercept = lambda request: (503, {})
    import_output(project, sources=POOL[:3])
    system, waits = add(), []
    for _ in range(4):
        come_due(system, work)
        waits.append((system.due_at - timezone.now()).total_seconds())
    assert waits == sorted(waits) and waits[-1] > 4 * waits[0]
    assert begin(project, volunteer)
    server.intercept = lambda request: None
    come_due(system, work)
    assert (system.translations.count(), system.trouble) == (3, "")


def test_retry_after_is_kept_whatever_else_arrives(project, add, server, work):
    server.intercept = lambda request: (429, {}, {"Retry-After": "600"})
    add_sentences(project, POOL[:3])
    system = add()
    work()
    add_sentences(project, POOL[3:6])
    work()
    system.refresh_from_db()
    assert len(server.asked) == 1
    assert (system.due_at - timezone.now()).total_seconds() > 590


@pytest.mark.parametrize("status", [400, 500])
def test_a_sentence_that_a_service_cannot_do_stays_for_the_others(
    project, add, server, work, admin_client, status
):
    server.intercept = lambda request: request.text == POOL[0] and (status, {})
    add_sentences(project, POOL[:3])
    system = add()
    for _ in range(4):
        come_due(system, work)
    assert system.translations.count() == 2
    assert not Sentence.objects.exclude(status="active").exists()
    server.intercept = lambda request: None
    act(admin_client, "translation/system", "ask_again", system)
    work()
    assert system.translations.count() == 3


def test_a_sentence_that_the_decoder_refuses_stays_for_the_others(project, baseline, engine, work):
    def refuse(text):
        if text == POOL[0]:
            raise DecoderFault("too long")

    engine.before_translating = refuse
    import_output(project, sources=POOL[:2])
    work()
    assert Translation.objects.filter(in_pool=True).count() == 3


def test_a_dead_decoder_does_not_keep_a_worker_from_other_systems(project, baseline, engine, add):
    engine.down_for = 10**6
    add()
    stuck = baseline.system.jobs.get(kind="update")
    tasks.perform(stuck.pk)
    stuck.refresh_from_db()
    assert (stuck.state, stuck.attempt) == ("queued", 0)


@pytest.mark.parametrize("status", [400, 401])
def test_a_wrong_key_fails_the_job_and_curators_see_no_secret(
    project, add, server, work, client, caplog, status
):
    message = f"Incorrect API key {KEY} for {server.url}"
    server.intercept = lambda request: (status, {"error": {"message": message}})
    add_sentences(project, POOL[:3])
    system = add()
    work()
    job = system.jobs.get(kind="draft")
    assert job.state == "failed" and "Incorrect API key" in job.progress
    assert not system.drafts.exists()

    curator = make_volunteer("curator", is_staff=True)
    project.memberships.create(volunteer=curator, role="curator")
    client.force_login(curator)
    own = f"{ADMIN}/{system.pk}/change/"
    pages = [client.get(page) for page in (own, f"/admin/translation/job/{job.pk}/change/")]
    text = caplog.text + "".join(page.text for page in pages)
    assert all("Incorrect API key" in page.text for page in pages)
    assert not [secret for secret in (KEY, KEY_VARIABLE, "127.0.0.1") if secret in text]
    assert client.get(f"{ADMIN}/?address__startswith=http").status_code == 400
    assert client.get(f"{ADMIN}/add/").status_code == 403
    client.post(own, {"name": "new", "learning": "off", "address": f"{server.url}/other"})
    system.refresh_from_db()
    assert (system.name, system.address) == ("new", server.url)


@pytest.mark.parametrize(
    "changes",
    [{"key_variable": "SECRET_KEY"}, {"key_variable": KEY}, {"address": f"http://a:{KEY}@b"}],
)
def test_the_form_takes_no_secret_and_shows_none_back(add, changes):
    page = add(**changes).text
    assert "errorlist" in page and KEY not in page


def test_a_model_that_never_translates_is_not_paid_for_the_whole_project(
    project, add, server, work
):
    server.translate = lambda text: "Hello!\nHow can I help?"
    add_sentences(project, POOL)
    system = add()
    work()
    assert len(server.asked) == prefetch.MOST_REFUSALS
    assert system.jobs.get(kind="draft").state == "failed"


def test_a_page_keeps_nothing_of_its_text_and_leaves_a_failing_service_alone(add, server):
    system = add()
    translator = system.backend.live_translator(registry.current(system))

    def translate(text):
        return translator.outputs([text])[0]

    assert translate(POOL[0]).text == RAW[POOL[0]]
    assert not system.drafts.exists()
    server.intercept = lambda request: (500, {})
    for text in POOL[1:4]:
        with pytest.raises(DecoderUnavailable):
            translate(text)
    assert server.asked == POOL[:2]
