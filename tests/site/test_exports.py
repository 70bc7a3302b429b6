import io
import json
import zipfile

import pytest

from feedback import moderation
from feedback.models import Volunteer
from tests.site.factories import add_translated, correct, make_project, make_volunteer
from translation.formats.entries import Entry
from translation.formats.layouts import FORMATS
from translation.importing import import_entries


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
        moderation.set_excluded(Volunteer.objects.filter(username="author"), excluded)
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
