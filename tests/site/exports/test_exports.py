import csv
import io
import json
import re
import zipfile

import openpyxl
import pytest

from feedback.models import Review, Volunteer
from feedback.moderation import decisions
from tests.site.factories import add_translated, correct, make_project, make_volunteer
from translation.formats.entries import Entry
from translation.formats.export_formats import FORMATS
from translation.imports.importer import import_entries


@pytest.fixture
def reviews(project):
    add_translated(project, 3)
    author = make_volunteer("author", email="author@example.org", licence="CC0 1.0")
    return [correct(project, author, f'=Right, "{n}".', accuracy=n) for n in (1, 2, 3)]


def download(client, **options):
    response = client.get("/projects/news/export/", options)
    archive = zipfile.ZipFile(io.BytesIO(b"".join(response.streaming_content)))
    return {name: archive.read(name).decode() for name in archive.namelist()}


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_imports_again_unchanged(reviews, command, tmp_path, format):
    out = tmp_path / f"out.{FORMATS[format].ending}".rstrip(".")
    command("export_corpus", "--project", "news", "--format", format, "--out", out)
    make_project("copy")
    command("import_sentences", out, "--project", "copy", "--corrections")
    for slug in "news", "copy":
        command("export_corpus", "--project", slug, "--out", tmp_path / slug)
    for lang in "fi", "en":
        assert (tmp_path / f"copy.{lang}").read_text() == (tmp_path / f"news.{lang}").read_text()
    assert (tmp_path / "copy.en").read_text().count('=Right, "') == 3


def test_a_download_has_its_card_and_names_nobody(reviews, admin_client):
    files = download(admin_client, format="jsonl", min_accuracy=2)
    assert "2 of 3 corrections. Left out 1 by the filter min_accuracy=2." in files["news.card.md"]
    assert "2 corrections: CC0 1.0" in files["news.card.md"]
    (pseudonym,) = {json.loads(line)["volunteer"] for line in files["news.jsonl"].splitlines()}
    assert pseudonym != str(reviews[0].volunteer_id)
    assert "author" not in "".join(files.values())


def test_an_empty_export_names_the_filter_that_emptied_it(reviews, admin_client):
    options = {"format": "csv", "system": "phrase-based", "min_accuracy": 4}
    page = admin_client.get("/projects/news/export/", options).text
    assert "0 of 3 corrections. Left out 3 by the filter min_accuracy=4." in page


def test_an_export_follows_an_exclusion_and_its_undoing(reviews, admin_client):
    for excluded, report in (True, "0 of 3"), (False, "3 of 3"):
        decisions.set_excluded(Volunteer.objects.filter(username="author"), excluded)
        response = admin_client.get("/api/projects/news/export/?format=tsv")
        assert response["Export-Report"].startswith(report)
        assert b"".join(response.streaming_content).count(b"\n") == 1 + int(report[0])


def test_splits_follow_the_seed_and_divide_no_source_or_document(project, admin_client):
    entries = [
        Entry(n, f"Lause {n}.", f"Text {n} {version}.", f"d{n // 3}" if n < 150 else "")
        for n in range(200)
        for version in "ab"
    ]
    import_entries(project, entries, role="corrections")

    def groups(seed):
        files = download(admin_client, format="jsonl", dev=20, test=20, seed=seed)
        rows = (files[f"news.{name}.jsonl"].splitlines() for name in ("train", "dev", "test"))
        return [{r["document"] or r["source"] for r in map(json.loads, lines)} for lines in rows]

    train, dev, test = groups(1)
    assert len(train) + len(dev) + len(test) == len(train | dev | test) == 100
    assert 8 < len(dev) < 32 > len(test) > 8
    assert groups(1) == [train, dev, test] != groups(2)


def rows_of(client, **options):
    lines = download(client, format="jsonl", **options)["news.jsonl"].splitlines()
    return [json.loads(line) for line in lines]


@pytest.mark.parametrize("address", ["/projects/news/export/", "/api/projects/news/export/"])
def test_yes_and_no_mean_what_they_say(reviews, project, admin_client, address):
    correct(project, make_volunteer("lazy"), "Output 00001.")

    def get(query):
        return admin_client.get(f"{address}?format=jsonl&{query}")

    for query in "accepted=0", "accepted=False", "changed=no", "changed=off":
        assert get(query)["Export-Report"] == "4 of 4 corrections."
    for query in "changed=1", "changed=yes", "changed=on":
        assert get(query)["Export-Report"].endswith("Left out 1 by the filter changed.")
    assert get("card=1")["Content-Type"] == "application/zip" != get("card=0")["Content-Type"]
    for query, complaint in {
        "changed=maybe": "Give true or false.",
        "acepted=1": "There is no such parameter. Use accepted, card,",
        "system=a&system=b": "Give it only once.",
    }.items():
        assert complaint in get(query).text


def test_a_zip_is_named_for_its_format_and_time(reviews, admin_client):
    header = admin_client.get("/projects/news/export/?format=tmx")["Content-Disposition"]
    assert re.search(r'filename="news-tmx-\d{8}-\d{6}\.zip"', header)


def test_a_curators_edit_is_told_from_the_volunteers_text(reviews, admin_client):
    before = rows_of(admin_client)
    decisions.edit(reviews[0], "The curator's.")
    edited = rows_of(admin_client)[0]
    assert (edited["target"], edited["original_correction"]) == ("The curator's.", '=Right, "1".')
    assert edited["correction_seconds"] is None
    assert "a curator edited | 1 |" in download(admin_client, format="text")["news.card.md"]
    decisions.decide(Review.objects.all(), "")
    assert rows_of(admin_client) == before


def test_work_without_standing_is_marked_counted_and_can_be_left_out(project, admin_client):
    add_translated(project, 2)
    import_entries(project, [Entry(1, "Tuotu.", "Imported.")], role="corrections")
    correct(project, make_volunteer("invited"))
    stranger = correct(project, make_volunteer("stranger"))
    suggested = {"source": "Oma.", "correction": "Own.", "finished_at": stranger.finished_at}
    project.suggestions.create(volunteer=stranger.volunteer, **suggested)
    Volunteer.objects.filter(username="stranger").update(stranger=True)

    assert [row["standing"] for row in rows_of(admin_client)] == [True, False, None, False]
    assert [row["standing"] for row in rows_of(admin_client, with_standing=1)] == [True, None]
    files = download(admin_client, format="text")
    assert files["news.en"].count("\n") == 4
    assert "without standing | 2 |" in files["news.card.md"]
    table = csv.DictReader(io.StringIO(download(admin_client, format="csv")["news.csv"]))
    assert [row["standing"] for row in table] == ["1", "0", "", "0"]
    assert table.fieldnames[18:20] == ["draft", "standing"]
    book = b"".join(admin_client.get("/api/projects/news/export/?format=xlsx").streaming_content)
    cells = openpyxl.load_workbook(io.BytesIO(book)).active["T"]
    assert [cell.value for cell in cells] == ["standing", 1, 0, None, 0]
    for name, marks in {"reviews": [True, False], "suggestions": [False]}.items():
        listed = admin_client.get(f"/api/projects/news/{name}/").json()["results"]
        assert [row["standing"] for row in listed] == marks


def test_ratings_by_someone_who_can_read_the_sources_are_marked(project, admin_client, admin_user):
    add_translated(project, 2)
    correct(project, make_volunteer())
    correct(project, admin_user)
    listed = admin_client.get("/api/projects/news/reviews/").json()["results"]
    for rows in rows_of(admin_client), listed:
        assert [row["blind"] for row in rows] == [True, False]


def test_a_correction_of_a_silent_check_is_exported_as_of_no_system(reviews, admin_client):
    Review.objects.filter(pk=reviews[0].pk).update(kind="damaged", damaged="Garbled.")
    row = rows_of(admin_client)[0]
    assert (row["target"], row["kind"]) == ('=Right, "1".', "damaged")
    assert not any(row[name] for name in ("output", "system", "intelligibility", "accuracy"))
    for option in {"system": "phrase-based"}, {"min_accuracy": 1}:
        assert len(rows_of(admin_client, **option)) == 2
