import io
import json

import pytest
from django.test import Client

from feedback.accounts import personal_data, roles
from feedback.corrections.reputation import reputations
from feedback.learning import training_data
from feedback.models import Flag, Review, Suggestion, Volunteer
from feedback.moderation import decisions, votes
from tests.site.factories import act, add_translated, correct, make_volunteer
from tests.site.translator_fixtures import open_to_all, stand_in
from translation.engine.memory.index import prevailing
from translation.models import Project
from translation.projects import curation
from translation.versions import registry

SOURCE = "Kissa istuu matolla."


@pytest.fixture(autouse=True)
def _open(baseline, monkeypatch):
    open_to_all()
    stand_in()


def suggest(client, correction="The cat sits.", address="/projects/news/suggest/", **fields):
    sent = {"source": SOURCE, "output": "Cat sit.", "correction": correction, "licence": "CC0 1.0"}
    return client.post(address, sent | fields)


def targets(project):
    return [each.example.target for each in training_data.for_learning(project)]


def learned(system):
    return registry.current(system).learned


def test_one_that_is_sent_twice_is_one_correction_and_no_review(logged_in, project):
    assert "Your suggestion is stored" in suggest(logged_in).text
    assert suggest(logged_in, address="/api/projects/news/suggest/").status_code == 200
    (only,) = training_data.for_learning(project)
    assert (only.id.startswith("suggestion"), only.system_id, only.trusted) == (True, None, False)
    assert only.example[:3] == (SOURCE, "The cat sits.", 1.0)
    assert training_data.count_since(project, None, 5) == 1
    assert not (Review.objects.exists() or project.sentences.exists() or project.scores.exists())


def test_a_later_one_replaces_the_authors_earlier(logged_in, project):
    for text in ("First.", "Second.", "First."):
        suggest(logged_in, text)
        assert targets(project) == [text]


def test_nothing_is_stored_without_consent_a_change_or_the_right(logged_in, volunteer):
    assert "Agree to the licence" in suggest(logged_in, licence="other").text
    assert "same as the translation" in suggest(logged_in, " Cat  sit.").text
    assert suggest(logged_in, "").status_code == 400
    decisions.set_excluded(Volunteer.objects.all(), True)
    assert suggest(logged_in).status_code == 404
    decisions.set_excluded(Volunteer.objects.all(), False)
    Project.objects.update(translates_for=Project.Audience.MEMBERS)
    assert suggest(logged_in, address="/api/projects/news/suggest/").status_code == 403
    assert not Suggestion.objects.exists()


def test_they_are_rate_limited_and_the_text_comes_back(logged_in, settings):
    settings.TRANSLATE_RATE = 3_000
    suggest(logged_in)
    refused = suggest(logged_in, "Another.")
    assert (refused.status_code, Suggestion.objects.count()) == (429, 1)
    assert "Another.</textarea>" in refused.text


def test_trust_and_decisions_reach_the_model(logged_in, volunteer, project, system, work):
    curator, admin = make_volunteer("curator"), Client()
    roles.grant(project, curator, "curator")
    admin.force_login(curator)
    suggest(logged_in)
    row = Suggestion.objects.get()
    work()
    assert learned(system) == []
    for listing, action, chosen, counts in [
        ("suggestion", "accept", row, True),
        ("suggestion", "reject", row, False),
        ("suggestion", "undecide", row, False),
        ("contributor", "trust", volunteer, True),
        ("contributor", "exclude_work", volunteer, False),
    ]:
        act(admin, f"feedback/{listing}", action, chosen)
        work()
        assert learned(system) == [f"suggestion {row.pk}"] * counts, action
        if action == "reject":
            assert reputations(project)[volunteer.pk] < 1


def test_a_trusted_one_takes_effect_at_once(logged_in, system, work):
    Volunteer.objects.update(trusted=True)
    work()
    suggest(logged_in)
    work()
    assert len(learned(system)) == 1


def test_only_members_read_them_and_only_curators_decide(logged_in, project, volunteer):
    address = "/api/projects/news/suggestions/"
    pk = suggest(logged_in, address="/api/projects/news/suggest/").json()["id"]
    assert logged_in.get(address).status_code == 403
    roles.grant(project, volunteer, "researcher")
    assert volunteer.username not in logged_in.get(address).text
    assert logged_in.post(f"{address}{pk}/reject/").status_code == 403
    roles.grant(project, volunteer, "curator")
    assert logged_in.post(f"{address}{pk}/reject/").json()["decision"] == "rejected"


def test_one_for_a_projects_sentence_follows_that_sentence(logged_in, project, volunteer):
    add_translated(project, {SOURCE: "Cat sit."})
    project.sentences.update(document="article")
    suggest(logged_in)
    assert training_data.for_learning(project)[0].example.document == "article"
    flag = Flag.objects.create(sentence=project.sentences.get(), volunteer=volunteer, counts=True)
    assert targets(project) == []
    flag.delete()
    curation.retire(project.sentences.all())
    assert targets(project) == []


@pytest.mark.parametrize("with_work", [False, True])
def test_they_are_part_of_an_accounts_data_and_work(logged_in, project, volunteer, with_work):
    suggest(logged_in)
    assert personal_data.personal_data(volunteer)["suggestions"][0]["source"] == SOURCE
    personal_data.delete(volunteer, with_work=with_work)
    assert Suggestion.objects.count() == len(targets(project)) == (not with_work)


def test_exports_mark_them_and_keep_each_source_together(logged_in, project, volunteer):
    def export(query):
        response = logged_in.get(f"/api/projects/news/export/?format=jsonl&{query}")
        rows = map(json.loads, io.BytesIO(b"".join(response.streaming_content)))
        return [(row["target"], row["document"]) for row in rows], response["Export-Report"]

    add_translated(project, {SOURCE: "Cat sit.", "Toinen.": "Other."})
    author = make_volunteer("author")
    correct(project, author, "A cat.")
    correct(project, author, "Second.")
    suggest(logged_in, "New.", source="Uusi.")
    suggest(logged_in, "Replaced.")
    suggest(logged_in)
    roles.grant(project, volunteer, "researcher")
    mark, reviewed = "(suggestions)", [("A cat.", ""), ("Second.", "")]
    assert export("") == (
        [reviewed[0], ("The cat sits.", mark), reviewed[1], ("New.", mark)],
        "4 of 5 corrections. Left out 1 that their author replaced.",
    )
    assert export("no_suggestions=on")[0] == export("min_accuracy=1")[0] == reviewed


def test_votes_count_by_reputation_and_acceptance_beats_them(project, system, work):
    def served():
        return prevailing(each.example for each in training_data.for_learning(project))[0].target

    Project.objects.update(reviews_wanted=3)
    project.refresh_from_db()
    add_translated(project, {SOURCE: "Cat sit."})
    first, second, third = (correct(project, make_volunteer(name), name) for name in "abc")
    decisions.set_trusted(Volunteer.objects.filter(username__in="abc"), True)
    votes.cast(third.volunteer, first, 1)
    votes.cast(make_volunteer("has done nothing"), first, -1)
    weight = reputations(project)[third.volunteer_id]
    assert [each.example.votes for each in training_data.for_learning(project)] == [weight, 0, 0]
    assert (served(), weight > 1) == ("a", True)
    work()
    before = registry.current(system)
    decisions.decide(Review.objects.filter(pk=second.pk), "accepted")
    work()
    assert (served(), registry.current(system) != before) == ("b", True)
