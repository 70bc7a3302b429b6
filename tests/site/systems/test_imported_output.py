"""The wrong file was imported as a system's output."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from feedback.accounts import roles
from feedback.models import Review
from tests.site.factories import begin, correct, make_project, make_volunteer
from tests.site.imports.test_importer import upload
from tests.site.stand_in_engine import LocalEngine, register
from translation.engine.memory.hybrid import Hybrid
from translation.formats.entries import Entry
from translation.imports.importer import import_entries
from translation.models import System, Translation, UnsettledImport
from translation.projects import curation
from translation.versions import registry

SOURCES = ["Yksi talo.", "Kaksi taloa.", "Kolme taloa."]
RIGHT = "fi,en\n" + "".join(f"{source},Right {n}.\n" for n, source in enumerate(SOURCES))


def import_output(project, word, name="rival", sources=SOURCES):
    entries = [Entry(n, source, f"{word} {n}.") for n, source in enumerate(sources)]
    return import_entries(project, entries, role="output", system=name)


@pytest.fixture
def rival(project, settings):
    register(settings, LocalEngine())
    import_output(project, "Wrong")
    return project.systems.get(name="rival")


def offered():
    return sorted(Translation.objects.filter(in_pool=True).values_list("text", flat=True))


def page(system, action="change"):
    return f"/admin/translation/system/{system.pk}/{action}/"


def set_paused(client, system, paused):
    form = {"name": system.name, "learning": "auto", **({"paused": "on"} if paused else {})}
    assert client.post(page(system), form).status_code == 302


def correct_one(project, volunteer):
    begin(project, volunteer, size=1)
    correct(project, volunteer, "One house.")


def work_done():
    return list(
        Review.objects.values_list("translation__system__name", "translation__text", "correction")
    )


@pytest.mark.parametrize("way", ["admin", "command", "API"])
def test_importing_again_replaces_it(way, project, rival, admin_client, command, work, tmp_path):
    if way == "admin":
        preview = upload(admin_client, project, "a.csv", RIGHT, role="output", system="rival")
        admin_client.post(preview.wsgi_request.path, {"confirm": "1"})
    elif way == "API":
        file = SimpleUploadedFile("a.csv", RIGHT.encode())
        form = {"file": file, "role": "output", "system": "rival"}
        admin_client.post("/api/projects/news/imports/", form)
    else:
        (tmp_path / "a.csv").write_text(RIGHT)
        arguments = tmp_path / "a.csv", "--project", "news", "--system", "rival"
        assert "Replaced 3 outputs." in command("import_sentences", *arguments)
    work()
    assert offered() == ["Right 0.", "Right 1.", "Right 2."]
    assert list(System.objects.filter(kind="imported")) == [rival]


def test_what_was_seen_keeps_its_text_and_reviews_apart_from_the_right_output(
    project, rival, volunteer, command, tmp_path
):
    correct_one(project, volunteer)
    import_output(project, "Right")
    assert work_done() == [("rival (withdrawn)", "Wrong 0.", "One house.")]
    assert offered() == ["Right 0.", "Right 1.", "Right 2."]
    assert rival.learns()
    curation.restore(project.sentences.all())
    assert "Wrong 0." not in offered()
    command("export_corpus", "--project", "news", "--format", "jsonl", "--out", tmp_path / "out")
    (row,) = map(json.loads, (tmp_path / "out").read_text().splitlines())
    assert {"One house.", "Wrong 0.", "rival (withdrawn)"} <= set(map(str, row.values()))


def test_a_sentence_that_was_seen_can_be_replaced_again_and_again(project, rival):
    project.sentences.exclude(text=SOURCES[0]).delete()
    for word in "Second", "Third":
        correct_one(project, make_volunteer(word))
        import_output(project, word, sources=SOURCES[:1])
    names = sorted(row[:2] for row in work_done())
    assert names == [("rival (withdrawn 2)", "Second 0."), ("rival (withdrawn)", "Wrong 0.")]
    assert offered() == ["Third 0."]


def test_the_same_file_again_changes_nothing_even_if_it_repeats_a_sentence(project, volunteer):
    import_output(project, "Right", sources=SOURCES * 2)
    correct(project, volunteer)
    before = list(Translation.objects.order_by("pk").values())
    assert import_output(project, "Right", sources=SOURCES * 2).replaced == 0
    assert list(Translation.objects.order_by("pk").values()) == before


def test_an_import_that_fails_replaces_nothing(project, rival, monkeypatch):
    monkeypatch.setattr("translation.imports.importer.BATCH", 1)

    def failing():
        yield from (Entry(1, source, "Right.") for source in SOURCES)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        import_entries(project, failing(), role="output", system="rival")
    assert offered() == ["Wrong 0.", "Wrong 1.", "Wrong 2."]


def test_a_job_that_read_the_old_output_does_not_write_it_back(project, rival, work, monkeypatch):
    translate = Hybrid.translate

    def overtaken(layer, text, system):
        output = translate(layer, text, system)
        import_output(project, "Right")
        return output

    monkeypatch.setattr(Hybrid, "translate", overtaken)
    rival.translations.update(version=registry.current(rival))  # so the job takes them for stale
    work()
    assert offered() == ["Right 0.", "Right 1.", "Right 2."]


def test_paused_output_is_not_offered_whatever_is_imported_meanwhile(
    project, rival, admin_client, volunteer
):
    set_paused(admin_client, rival, True)
    import_output(project, "Right", sources=[*SOURCES, "Neljä taloa."])
    assert begin(project, volunteer) is None
    import_output(project, "Other", "third", SOURCES[:1])
    assert offered() == ["Other 0."]
    curation.retire(project.sentences.filter(text=SOURCES[1]))
    set_paused(admin_client, rival, False)
    assert offered() == ["Other 0.", "Right 0.", "Right 2.", "Right 3."]


def test_output_that_nobody_saw_is_deleted_whole(project, rival, logged_in, volunteer, work):
    roles.grant(project, volunteer, "curator")
    logged_in.post(page(rival, "delete"), {"post": "yes"})
    work()
    assert not (System.objects.filter(kind="imported").exists() or Translation.objects.exists())
    assert project.sentences.count() == 3


def test_deleting_keeps_volunteers_work_and_frees_the_name(project, rival, volunteer, admin_client):
    correct_one(project, volunteer)
    assert "Volunteers have seen 1 of" in admin_client.get(page(rival, "delete")).text
    admin_client.post(page(rival, "delete"), {"post": "yes"})
    assert (offered(), Translation.objects.count()) == ([], 1)
    assert work_done() == [("rival (withdrawn)", "Wrong 0.", "One house.")]
    set_paused(admin_client, System.objects.get(pk=rival.pk), False)
    assert import_output(project, "Late", "rival (withdrawn)").left_out.total() == 3
    import_output(project, "Right")
    assert offered() == ["Right 0.", "Right 1.", "Right 2."]
    assert admin_client.get("/projects/news/results/").status_code == 200


def test_only_ones_own_imported_output_can_be_deleted(project, rival, logged_in, volunteer):
    other = make_project("other")
    roles.grant(other, volunteer, "curator")
    for system in rival, other.systems.get():
        logged_in.post(page(system, "delete"), {"post": "yes"})
        assert System.objects.filter(pk=system.pk).exists()


def test_it_is_not_deleted_from_under_an_import(project, rival, admin_client):
    UnsettledImport.objects.create(project=project)
    refused = admin_client.post(page(rival, "delete"), {"post": "yes"}, follow=True)
    assert "An import into the project is under way" in refused.text
    assert len(offered()) == 3
