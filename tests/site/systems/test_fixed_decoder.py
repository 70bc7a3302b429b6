"""Real Moses has one model, and the site has projects of two language pairs."""

from types import SimpleNamespace

import pytest

from mtreview.monitoring import dashboard
from tests.site.admin.test_dashboard import front_page
from tests.site.factories import add_sentences, make_project
from tests.site.stand_in_engine import LocalEngine, register
from translation.engine.output import Output
from translation.errors import InputError
from translation.models import Translation
from translation.projects import curation
from translation.versions import registry


@pytest.fixture(autouse=True)
def _moses(monkeypatch, settings):
    moses = SimpleNamespace(draft=lambda text: Output(f"In English: {text}", []))
    monkeypatch.setattr(dashboard, "probe", register(settings, LocalEngine(moses)).probe)


def with_a_sentence(slug, langs):
    project = make_project(slug, langs)
    add_sentences(project, ["Hyvää päivää."])
    return project


def translated():
    return sorted(Translation.objects.values_list("project__slug", flat=True))


def test_projects_of_one_pair_need_no_setting(work):
    for slug in "news", "sport":
        with_a_sentence(slug, ("fi", "en"))
    work()
    assert translated() == ["news", "sport"]


def test_with_two_pairs_it_is_not_guessed_which_is_the_decoders(work, admin_client):
    with_a_sentence("english", ("fi", "en"))
    with_a_sentence("german", ("fi", "de"))
    assert all("Set MOSES_LANGS" in job.progress for job in work())
    assert translated() == []
    assert "Set MOSES_LANGS" in front_page(admin_client)


def test_only_the_named_pair_is_translated(work, settings):
    settings.MOSES_LANGS = "fi", "en"
    german = with_a_sentence("german", ("fi", "de"))
    with_a_sentence("english", ("fi", "en"))
    work()
    assert translated() == ["english"]
    assert "translates only fi-en" in german.systems.get().jobs.get(state="failed").progress


def test_what_it_wrote_for_another_pair_is_taken_back_and_pages_get_no_more(work, settings):
    german = with_a_sentence("german", ("fi", "de"))
    work()
    assert translated() == ["german"]
    settings.MOSES_LANGS = "fi", "en"
    curation.request_translations(german)
    work()
    assert translated() == []
    system = german.systems.get()
    with pytest.raises(InputError, match="translates only fi-en"):
        system.backend.live_translator(registry.current(system))


def test_moses_at_its_own_address_translates_its_projects_pair(work, admin_client, settings):
    settings.MOSES_LANGS = "fi", "en"
    german = with_a_sentence("german", ("fi", "de"))
    form = {"project": german.pk, "name": "theirs", "service": "moses", "learning": "auto"}
    refused = admin_client.post("/admin/translation/system/add/", form)
    assert "This field is required" in refused.text
    admin_client.post(
        "/admin/translation/system/add/", form | {"address": "http://127.0.0.1:9/RPC2"}
    )
    work()
    system = german.systems.get(name="theirs")
    assert (system.kind, system.backend.address) == ("moses", "http://127.0.0.1:9/RPC2")
    assert Translation.objects.get().system == system
    page = f"/admin/translation/system/{system.pk}/change/"
    assert "127.0.0.1:9" in admin_client.get(page).text
    admin_client.post(page, {"name": "new", "address": "", "recipe": "auto", "learning": "auto"})
    assert german.systems.get(name="new").backend.address == settings.MOSES_URL


def test_a_systems_kind_follows_what_answers_at_moses_url(work, settings):
    project = with_a_sentence("news", ("fi", "en"))
    for moses, kind in (settings.ENGINE.moses, "moses"), (None, "phrase-based"):
        settings.ENGINE.moses = moses
        curation.request_translations(project)
        work()
        assert project.systems.get().kind == kind
