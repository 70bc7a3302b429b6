import threading
from collections import Counter

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from feedback import tasks
from feedback.corrections import selection
from feedback.learning import training_data
from tests.site.factories import act, add_translated, begin, make_project, make_volunteer
from translation.errors import InputError
from translation.formats.entries import Entry
from translation.imports import additions, importer, staging, uploads
from translation.imports.importer import import_entries
from translation.models import Job, Reference, Sentence, Translation, UnsettledImport, Upload


def entries(count, **fields):
    return [Entry(n, f"Lause {n}.", **fields) for n in range(1, count + 1)]


@pytest.fixture
def small_steps(monkeypatch):
    monkeypatch.setattr(importer, "BATCH", 2)
    monkeypatch.setattr(staging, "CHUNK", 2)
    monkeypatch.setattr(staging, "PAUSE", 0)


@pytest.mark.parametrize("error", [InputError, KeyboardInterrupt])
def test_a_late_fault_takes_everything_back(project, small_steps, error):
    import_entries(project, entries(1))

    def failing():
        yield from entries(7, target="Reference.", output="Output.")
        raise error

    with pytest.raises(error):
        import_entries(project, failing())
    counts = [model.objects.count() for model in (Sentence, Reference, Translation)]
    assert (counts, project.systems.count()) == ([1, 0, 0], 1)


@pytest.mark.parametrize(("committed", "left"), [(False, []), (True, ["active"] * 5)])
def test_the_scheduler_settles_what_a_killed_import_left(
    project, small_steps, monkeypatch, committed, left
):
    with monkeypatch.context() as killed:
        killed.setattr(staging, "_settle", lambda project: None)
        import_entries(project, entries(5, output="Output."))
    UnsettledImport.objects.update(committed=committed)
    tasks.tick()
    assert list(Sentence.objects.values_list("status", flat=True)) == left
    assert Translation.objects.filter(in_pool=True).count() == len(left)


@pytest.mark.django_db(transaction=True)
def test_volunteers_work_during_an_import_and_see_none_of_it(project, small_steps):
    add_translated(project, 1)
    got = []

    def meanwhile():
        tasks.tick()  # which must not take a living import for an abandoned one
        got.extend(begin(project, make_volunteer(name)).sentence.text for name in "ab")
        connection.close()

    def slow():
        yield from entries(4, output="Output.")
        thread = threading.Thread(target=meanwhile)
        thread.start()
        thread.join(20)

    assert import_entries(project, slow()).added == 4
    assert got == ["Lähde 00001."] * 2
    assert project.sentences.filter(status="active").count() == 5


def test_what_selection_leaves_out_is_counted_kept_and_restorable(admin_client):
    project = make_project(min_words=2, max_words=3)
    texts = ["Hei.", "Hei taas.", ", ja niin.", "Yksi kaksi kolme neljä."]
    report = import_entries(project, [Entry(1, text, output="Output.") for text in texts])
    assert report.unselected == {
        "shorter than 2 words": 1,
        "longer than 3 words": 1,
        "beginning with a comma or the like": 1,
    }
    assert Translation.objects.get(in_pool=True).sentence.text == "Hei taas."
    left_out = admin_client.get("/admin/translation/sentence/?status=left_out").context["cl"]
    act(admin_client, "translation/sentence", "restore", *left_out.result_list)
    assert Translation.objects.filter(in_pool=True).count() == 4


def test_a_sample_is_even_over_lengths_and_follows_only_the_seed():
    texts = [
        f"{'sana ' * words}{n}." for words, many in ((1, 40), (2, 9), (3, 1)) for n in range(many)
    ]

    def sample(slug, seed, texts):
        project = make_project(slug, sample_size=9, seed=seed)
        import_entries(project, [Entry(1, text) for text in texts])
        return set(project.sentences.filter(status="active").values_list("text", "words"))

    first = sample("a", 1, texts)
    assert Counter(words for _, words in first) == {2: 4, 3: 4, 4: 1}
    assert first == sample("b", 1, texts[::-1]) != sample("c", 2, texts)


def test_a_missing_output_is_a_gap_that_shows(project, command, tmp_path, admin_client):
    add_translated(project, 3)
    (tmp_path / "a.csv").write_text(
        "fi,en\nLähde 00001.,One.\nLähde 00002.,\nLähde 00003.,Three.\n"
    )
    arguments = "import_sentences", tmp_path / "a.csv", "--project", "news", "--system", "rival"
    assert "Added 2 outputs. 1 have no output." in command(*arguments)
    assert "Left out 2 outputs for sentences that had one" in command(*arguments)
    assert Translation.objects.filter(system__name="rival", in_pool=True).count() == 2
    assert not Job.objects.filter(system__name="rival").exists()
    assert "rival has no output for 1." in admin_client.get("/projects/news/results/").text


def test_a_reference_never_fills_a_gap_in_a_systems_output(project):
    rows = [Entry(1, "Yksi.", "One.", output="Won."), Entry(2, "Kaksi.", "Two.")]
    assert import_entries(project, rows, role="output", system="rival").gaps == 1
    assert (Translation.objects.get().text, Reference.objects.count()) == ("Won.", 2)


def test_two_systems_in_a_file_are_not_merged_under_one_name(project):
    rows = [Entry(1, "Yksi.", output=name, system=name) for name in "ab"]
    with pytest.raises(InputError, match="output of 'a' and 'b'"):
        import_entries(project, rows, role="output", system="rival")


def test_imported_corrections_are_learned_from_and_references_are_not(project, baseline):
    import_entries(project, entries(1, target="Reference."))
    import_entries(project, entries(1, target="Correction."), role="corrections")
    assert [c.example.target for c in training_data.for_learning(project)] == ["Correction."]
    assert Job.objects.filter(kind="retrain").exists()


def upload(client, project, name, content, **fields):
    file = SimpleUploadedFile(name, content.encode())
    form = {"project": project.pk, "file": file, "role": "references", "layout": "auto", **fields}
    return client.post("/admin/translation/upload/add/", form, follow=True)


def test_the_admin_previews_and_stores_nothing_until_confirmed(admin_client, project, engine, work):
    preview = upload(admin_client, project, "a.tsv", "<b>Hei</b>\tHi\n")
    assert "&lt;b&gt;Hei" in preview.text
    assert not Sentence.objects.exists()
    for _ in range(2):
        waiting = admin_client.post(preview.wsgi_request.path, {"confirm": "1"}, follow=True)
    assert waiting["Refresh"]
    assert [job.kind for job in work()].count("import") == 1
    assert "Added 1 of 1 sentences" in admin_client.get(preview.wsgi_request.path).text


def test_a_faulty_upload_is_named_as_the_curator_knows_it(admin_client, project, settings):
    page = upload(admin_client, project, "a.jsonl", '{"source": "Hei."}\n{\n')
    assert '"errornote">a.jsonl, line 2: not one whole' in page.text
    assert 'name="confirm"' not in page.text
    folder = settings.MEDIA_ROOT / Upload.objects.get().file.name
    admin_client.post(page.wsgi_request.path.replace("change", "delete"), {"post": "yes"})
    assert not folder.exists()


def test_an_import_that_is_cancelled_midway_stores_nothing_and_can_be_retried(
    admin_client, project, engine, work, monkeypatch
):
    upload(admin_client, project, "a.txt", "Hei.\n")
    uploads.confirm(Upload.objects.get())
    job, stage = Job.objects.get(), importer._Import.stage
    with monkeypatch.context() as patch:
        cancel = lambda: act(admin_client, "translation/job", "cancel", job)  # noqa: E731
        patch.setattr(importer._Import, "stage", lambda *args: (stage(*args), cancel()))
        assert [each.state for each in work()] == ["cancelled"]
    assert not Sentence.objects.exists()
    act(admin_client, "translation/job", "retry", job)
    work()
    assert Sentence.objects.get().status == "active"


def test_a_project_is_set_up_without_a_shell_and_surveyed(admin_client):
    blank = admin_client.get("/admin/translation/project/add/").context["adminform"].form
    form = {field.name: field.value() for field in blank if field.value() is not None}
    form |= {
        "name": "N",
        "slug": "n",
        "source_code": "fi",
        "target_code": "en",
        "order": "learning",
    }
    admin_client.post("/admin/translation/project/add/", form)
    project = make_project("n")
    corpus = "".join(f"Kissa on tässä {n}.\tThe cat is here {n}.\n" for n in range(40))
    upload(admin_client, project, "base.tsv", corpus, role="baseline")
    news = "Kissa on tässä.\n" + "".join(f"Poliisi tutkii {n}.\n" for n in range(9))
    upload(admin_client, project, "news.txt", news)
    for each in Upload.objects.order_by("pk"):
        uploads.confirm(each)
        tasks.perform(each.job_id)
    admin_client.get("/projects/n/results/")
    for kind in "order", "measure":
        tasks.perform(Job.objects.get(kind=kind).pk)
    assert not Job.objects.filter(state="failed").exists()

    system = project.systems.get()
    assert system.versions.get().verdict == "baseline"
    for sentence in project.sentences.all():
        system.translations.create(project=project, sentence=sentence, rank=sentence.rank)
    assert begin(project, make_volunteer()).sentence.text.startswith("Poliisi")
    page = admin_client.get("/projects/n/results/")
    assert "does not know 85.7% of" in page.text
    assert b"poliisi,9,0," in admin_client.get("/projects/n/results/project-words.csv").content


def test_translations_of_old_sentences_are_added_in_steps_that_outlast_the_process(
    project, baseline, small_steps, monkeypatch
):
    import_entries(project, entries(5))
    add = additions.add

    def die_in_the_second_step(*arguments):
        if Reference.objects.exists():
            raise KeyboardInterrupt
        add(*arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(additions, "add", die_in_the_second_step)
        import_entries(project, entries(5, target="Right.") * 2, role="corrections")
    assert Reference.objects.count() == 2
    assert not Job.objects.filter(kind="retrain").exists()
    staging.settle_abandoned()
    assert (selection.imported(project).count(), project.additions.count()) == (5, 0)
    assert Job.objects.filter(kind="retrain").exists()
