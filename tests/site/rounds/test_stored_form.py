"""Awkward text shows as the same plain text at every stop: import, round, admin and export."""

import json
from html import escape

from tests.site.factories import begin, make_project, rate, send
from translation.formats.entries import Reading
from translation.formats.export_formats import FORMATS
from translation.formats.plain import read_lines
from translation.models import Translation

OWN_CASES = [
    ("<img src=x onerror=alert(2)> & {{ 7 }} {% x %}", None),
    ('</textarea>"lainaus" \'; DROP TABLE x; --', None),
    ("+A1*2 100%s {0}", None),
    ("ka\u00adhvi\u2029ja\x0cte\u0301e\x85\x00!", "kahvi ja tée !"),
]


def shared_cases(shared):
    cases = map(json.loads, read_lines(shared / "inputs" / "sentences.jsonl"))
    return [(case["text"], case.get("stored")) for case in cases]


def follow(cases, client, command, folder):
    texts, stored = [text for text, _ in cases], [form or text for text, form in cases]
    project = make_project()
    (folder / "in.txt").write_bytes("\n".join(texts).encode())
    command("import_sentences", folder / "in.txt", "--project", "news")
    for sentence in project.sentences.order_by("pk"):
        Translation.objects.create(
            project=project, system=project.systems.get(), sentence=sentence, text=sentence.text
        )
    admin = client.get("/").context["user"]
    for text, form in zip(texts, stored, strict=True):
        review = rate(begin(project, admin))
        url = f"/rounds/{review.round_id}/"
        assert client.get(url).text.count(f">{escape(form)}</") == 3
        send(client, review, "correction", text)
    for listing in ("translation/sentence", "feedback/review"):
        html = client.get(f"/admin/{listing}/").text
        assert [form for form in stored if f">{escape(form)}</" not in html] == []

    for format in ("text", "jsonl"):
        command("export_corpus", "--project", "news", "--format", format, "--out", folder / "out")
    assert read_lines(folder / "out.fi") == stored
    assert (folder / "out.en").read_text(encoding="utf-8").splitlines() == stored
    lines = (folder / "out").read_text(encoding="utf-8").splitlines()
    assert [json.loads(line)["target"] for line in lines] == stored
    for format in ("tmx", "xliff", "xliff2", "csv", "tsv", "xlsx"):
        out = folder / f"out.{FORMATS[format].ending}"
        command("export_corpus", "--project=news", "--format", format, "--out", out, "--overwrite")
        assert [entry[1:3] for entry in Reading(str(out), project.langs)] == [
            (s, s) for s in stored
        ]


def test_markup_and_line_breaks(admin_client, command, tmp_path):
    follow(OWN_CASES, admin_client, command, tmp_path)


def test_text_that_has_broken_other_tools(shared, admin_client, command, tmp_path):
    follow(shared_cases(shared), admin_client, command, tmp_path)
