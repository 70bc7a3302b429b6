"""Aligned documents and synthetic pairs, from the admin to what is learnt, exported and tested."""

from types import SimpleNamespace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from feedback.accounts import roles
from tests.formats import test_documents as news
from tests.formats.test_synthetic import EN, FI
from tests.site.factories import add_sentences, begin, hold_out, make_project
from tests.site.imports.test_importer import upload
from translation.formats.entries import Entry
from translation.imports.importer import import_entries
from translation.jobs import lifecycle
from translation.models import Job, Reference, Sentence, Synthesis, SyntheticPair, Upload
from translation.moses.client import DecoderFault, DecoderUnavailable
from translation.projects import baselines, curation
from translation.training import held_out, synthesis

ADD = "/admin/translation/synthesis/add/"
TEXTS = [f"{word} {FI}" for word in ("Niin,", "Siis,", "Kas,")]


@pytest.fixture
def machine(monkeypatch, baseline, engine):
    machine = SimpleNamespace(asked=[], before=lambda text: None)

    def translate(text):
        machine.asked.append(text)
        machine.before(text)
        return SimpleNamespace(text=f"<b>Machine</b> {text[::-1]}")

    engine.live = lambda system, version: translate
    monkeypatch.setattr(synthesis.time, "sleep", lambda seconds: None)
    return machine


@pytest.fixture
def reverse(baseline, settings):
    project = make_project("reverse")
    baselines.install(project, settings.MODELS_DIR / "base")
    project.source_code, project.target_code = "en", "fi"
    project.save()
    return project.systems.get()


@pytest.fixture
def ask(admin_client, project, system, machine):
    def ask(lines=None, client=admin_client, **fields):
        form = {"project": project.pk, "system": system.pk, "layout": "lines", "most": 10}
        form |= {"least_agreement": 50, "least_round_trip": 40, **fields}
        if lines:
            form["file"] = SimpleUploadedFile("text.txt", "\n".join(lines).encode())
        return client.post(ADD, form, follow=True)

    return ask


def perform():
    job = Job.objects.filter(kind="synthesise").latest("pk")
    lifecycle.perform(job.pk, synthesis.perform)
    return Job.objects.get(pk=job.pk)


def test_a_file_becomes_light_marked_examples_once(ask, project, admin_client):
    page = ask([*TEXTS, "Lyhyt."], most=2)
    assert page["Refresh"]
    assert perform().progress == "Made 2 synthetic pairs from 2 sentences."
    ask([*TEXTS, "Lyhyt."])
    assert "Removed 2 that had a synthetic pair already. Removed 1 not 80" in perform().progress
    examples = synthesis.examples(project)
    assert [example.source for example in examples] == TEXTS
    assert all(example.synthetic and example.weight < 0.5 for example in examples)
    listing = f"/admin/translation/syntheticpair/?synthesis={Synthesis.objects.last().pk}"
    assert admin_client.get(listing).text.count("&lt;b&gt;Machine") == 1
    assert Job.objects.filter(kind="retrain").exists()


def test_target_text_is_back_translated(ask, reverse):
    assert "cannot translate the project" in ask(system=reverse.pk).text
    assert "translates en-fi, not fi-en" in ask([FI], second=reverse.pk).text
    ask([EN], system=reverse.pk)
    perform()
    assert SyntheticPair.objects.values_list("target", "machine_side").get() == (EN, "source")


def test_own_sentences_count_only_while_they_are_unseen_and_in_use(ask, project, work, volunteer):
    hold_out(project, {f"{n} {FI}": f"Reference {n}." for n in range(held_out.MINIMUM)})
    add_sentences(project, TEXTS)
    ask()
    work()
    assert [example.source for example in synthesis.examples(project)] == TEXTS
    assert begin(project, volunteer).translation.sentence.text == TEXTS[0]
    curation.retire(Sentence.objects.filter(text=TEXTS[1]))
    assert [example.source for example in synthesis.examples(project)] == TEXTS[2:]


def test_pairs_are_never_reviewed_exported_or_tested_on(
    ask, project, work, volunteer, command, tmp_path
):
    hold_out(project, {f"Koe {n}.": f"Test {n}." for n in range(held_out.MINIMUM)})
    import_entries(project, [Entry(1, "Hei.", "Hello.")], role="corrections")
    before = Sentence.objects.count(), Reference.objects.count()
    ask(TEXTS)
    work()
    assert SyntheticPair.objects.count() == 3
    assert (Sentence.objects.count(), Reference.objects.count()) == before
    assert not project.systems.get().translations.filter(text__contains=FI[::-1]).exists()
    assert set(held_out.Split(project.systems.get(), []).references()).isdisjoint(TEXTS)
    command("export_corpus", "--project=news", "--format=tsv", "--out", tmp_path / "out.tsv")
    exported = (tmp_path / "out.tsv").read_text()
    assert "Hello." in exported
    assert FI not in exported


@pytest.mark.parametrize("role", ["references", "corrections", "held_out", "baseline", "output"])
def test_a_file_of_synthetic_pairs_is_not_imported(admin_client, project, role):
    page = upload(
        admin_client, project, "a.tsv", f"fi\ten\tsynthetic\n{FI}\t{EN}\ttarget\n", role=role
    )
    assert "marked as synthetic" in page.text
    assert 'name="confirm"' not in page.text


def test_retraining_learns_them_but_not_what_is_held_out(ask, project, reverse, engine, work):
    hold_out(project, {f"Koe {n}.": f"{n} {EN}" for n in range(held_out.MINIMUM)})
    ask([EN, f"3 {EN}"], system=reverse.pk)
    work()
    assert SyntheticPair.objects.count() == 2
    assert [(each.target, each.synthetic) for each in engine.adapted[-1][1]] == [(EN, True)]


def test_a_system_that_stops_answering_is_connected_to_afresh(ask, machine, engine):
    def broken(text):
        raise DecoderUnavailable("the model is gone")

    connections = iter([broken, engine.live(None, None)])
    engine.live = lambda system, version: next(connections)
    ask(TEXTS)
    assert perform().state == "done"
    assert machine.asked == TEXTS


def test_a_dead_system_soon_ends_the_job_and_a_retry_goes_on(ask, machine):
    def fail(text):
        if text == TEXTS[1]:
            raise DecoderUnavailable("connection refused")

    machine.before = fail
    ask(TEXTS)
    job = perform()
    assert job.state == "failed"
    assert "does not answer (connection refused); retry to go on. Made 1" in job.progress
    assert len(machine.asked) <= 1 + synthesis.PATIENCE_SECONDS / synthesis.RETRY_SECONDS
    machine.asked, machine.before = [], lambda text: None
    lifecycle.retry(job)
    assert perform().state == "done"
    assert machine.asked == TEXTS[1:]


def test_refusals_are_counted_until_there_is_nothing_else(ask, machine, monkeypatch):
    def refuse(text):
        raise DecoderFault("no")

    machine.before = refuse
    ask(TEXTS)
    assert "Removed 3 not translated" in perform().progress
    monkeypatch.setattr(synthesis, "MOST_REFUSALS", 2)
    ask(TEXTS, most=11)
    assert "refuses everything" in perform().progress


def test_a_slow_system_ends_the_job(ask, monkeypatch):
    monkeypatch.setattr(synthesis, "LONGEST_SECONDS", -1)
    ask(TEXTS)
    assert "Stopped after" in perform().progress


def test_deleting_a_synthesis_takes_its_pairs_and_file_and_updates(ask, admin_client, settings):
    page = ask(TEXTS)
    perform()
    Job.objects.filter(kind="update").delete()
    file = settings.MEDIA_ROOT / Synthesis.objects.get().file.name
    first = SyntheticPair.objects.first().pk
    admin_client.post(f"/admin/translation/syntheticpair/{first}/delete/", {"post": "yes"})
    assert SyntheticPair.objects.count() == 2
    admin_client.post(page.wsgi_request.path.replace("change", "delete"), {"post": "yes"})
    assert not (SyntheticPair.objects.exists() or file.exists())
    assert Job.objects.filter(kind="update").exists()


def test_a_curator_has_only_their_own_systems_and_pairs(ask, logged_in, volunteer, reverse):
    ask(TEXTS)
    perform()
    roles.grant(reverse.project, volunteer, "curator")
    assert "Select a valid choice" in ask(TEXTS, logged_in, project=reverse.project_id).text
    assert not logged_in.get("/admin/translation/syntheticpair/").context["cl"].result_list
    assert Synthesis.objects.count() == 1


def test_the_admin_aligns_and_shows_what_is_doubtful(
    admin_client, project, engine, work, client, volunteer
):
    translation = SimpleUploadedFile("b.txt", "\n".join(news.EN[:30] + news.EN[33:]).encode())
    fields = {"translations": translation, "align": "on", "role": "corrections"}
    page = upload(admin_client, project, "a.txt", "\n".join(news.FI), **fields)
    assert "Sentences without a counterpart: 3." in page.text
    assert news.FI[31] in page.text
    doubts = f"/admin/translation/upload/{Upload.objects.get().pk}/doubtful.tsv"
    assert news.FI[31] in admin_client.get(doubts).text
    roles.grant(make_project("other"), volunteer, "curator")
    client.force_login(volunteer)
    assert client.get(doubts).status_code == 404
    admin_client.post(page.wsgi_request.path, {"confirm": "1"})
    work()
    stored = set(Reference.objects.values_list("sentence__text", "text"))
    assert len(stored) > 90
    assert stored <= set(zip(news.FI, news.EN, strict=True))
    assert "Left out 3 without a counterpart" in Upload.objects.get().job.progress
