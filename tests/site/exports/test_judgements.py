"""The export of every judgement, and its list in the API."""

import json

import pytest
from django.core.management import CommandError

from feedback.accounts import roles
from feedback.models import Flag, Review, Volunteer
from feedback.moderation import decisions
from feedback.rounds import workflow
from tests.site.exports.test_exports import download
from tests.site.factories import add_translated, begin, correct, make_volunteer, rate

API = "/api/projects/news/"


def exported(client, query=""):
    response = client.get(f"{API}export/?format=judgements{query}")
    return [json.loads(line) for line in b"".join(response.streaming_content).splitlines()]


def only(review):
    return Review.objects.filter(pk=review.pk)


@pytest.fixture
def marks(project):
    """A review of every sort, with what marks it."""
    add_translated(project, 12)
    skipped = rate(begin(project, make_volunteer("skips")))
    workflow.skip(skipped.round, skipped.pk)
    rejected, edited, excluded, damaged, afresh = (
        correct(project, make_volunteer(name), "Own.") for name in "abcde"
    )
    decisions.decide(only(rejected), "rejected")
    decisions.edit(edited, "Edited.")
    decisions.set_excluded(Volunteer.objects.filter(username="c"), True, [project.pk])
    only(damaged).update(kind="damaged", damaged="Garbled.", passed=True)
    only(afresh).update(kind="afresh", intelligibility=None, accuracy=None)
    decisions.make_check_items(only(edited))
    checked = begin(project, make_volunteer("checked"))
    checked.round.check_after = 0
    workflow.skip(checked.round, checked.pk)
    checked = rate(workflow.current_review(checked.round))
    return {
        skipped: {"step": "skipped", "accuracy": 3, "correction": "", "left_out": ""},
        rejected: {"decision": "rejected", "correction": "Own.", "check_item": False},
        edited: {"correction": "Own.", "curator_correction": "Edited.", "kind": ""},
        excluded: {"excluded": True, "left_out": "excluded", "system": "phrase-based"},
        damaged: {"kind": "damaged", "output": "Garbled.", "system": None, "passed": True},
        afresh: {"kind": "afresh", "output": "", "accuracy": None, "left_out": "no_output"},
        checked: {"check_item": True, "step": "checked"},
    }


def test_every_judgement_is_marked_alike_in_the_command_the_page_and_the_api(
    marks, admin_client, command, tmp_path
):
    rows = exported(admin_client)
    for row, (review, expected) in zip(rows, marks.items(), strict=True):
        assert (row["id"], row["translation"]) == (review.pk, review.translation_id)
        assert json.dumps({name: row[name] for name in expected}) == json.dumps(expected)

    out = tmp_path / "all.jsonl"
    report = command("export_corpus", "--project", "news", "--format", "judgements", "--out", out)
    assert report.startswith("Wrote 7 of 7 judgements.")
    files = download(admin_client, format="judgements")
    assert out.read_text() == files["news.judgements.jsonl"]
    assert [json.loads(line) for line in out.read_text().splitlines()] == rows
    assert "| `excluded` | by excluded volunteers | 1 |" in files["news.card.md"]
    assert admin_client.get(f"{API}judgements/").json()["results"] == rows
    assert admin_client.get(f"{API}judgements/{rows[0]['id']}/").json() == rows[0]


def test_judgements_take_filters_but_no_splits(marks, admin_client, command, tmp_path):
    assert [row["decision"] for row in exported(admin_client, "&accepted=1")] == ["accepted"]
    response = admin_client.get(f"{API}export/?format=judgements&system=phrase-based")
    assert response["Export-Report"].startswith("5 of 7 judgements. Left out 2 by the filter")
    options = "--format", "judgements", "--dev", 10, "--out", tmp_path / "out"
    with pytest.raises(CommandError, match="--dev: Judgements are not split"):
        command("export_corpus", "--project", "news", *options)


def test_a_review_that_is_under_way_is_kept_from_its_author(
    project, volunteer, client, admin_client
):
    add_translated(project, 1)
    roles.grant(project, volunteer, "researcher")
    review = rate(begin(project, volunteer))
    client.force_login(volunteer)
    assert exported(client) == client.get(f"{API}judgements/").json()["results"] == []
    assert client.get(f"{API}judgements/{review.pk}/").status_code == 404
    assert "0 of 0 judgements" in client.get("/projects/news/export/?format=judgements").text
    assert [row["left_out"] for row in exported(admin_client)] == ["unfinished"]


def test_a_retired_sentence_gives_its_ratings_and_none_of_its_text(project, admin_client):
    add_translated(project, {"Salainen.": "Secret output."})
    review = correct(project, make_volunteer(), "Secret correction.", accuracy=4)
    decisions.edit(review, "Secret edit.")
    review.sentence.references.create(text="Secret reference.")
    workflow.flag(review.round, review.pk, "offensive", "")
    decisions.uphold(Flag.objects.all())
    (row,) = exported(admin_client)
    assert (row["accuracy"], row["sentence_status"], row["source"]) == (4, "retired", None)
    given = [*download(admin_client, format="judgements").values()]
    given.append(admin_client.get(f"{API}judgements/").text)
    assert not any(word in text for text in given for word in ("Salainen", "Secret"))
