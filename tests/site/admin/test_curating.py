from datetime import timedelta
from html import escape

from django.utils import timezone

from feedback.accounts import roles
from feedback.corrections import leaderboard
from feedback.learning import training_data
from feedback.models import Review, Score, Volunteer
from feedback.moderation import decisions
from feedback.rounds import workflow
from tests.site.factories import (
    act,
    add_sentences,
    add_translated,
    begin,
    correct,
    make_project,
    make_volunteer,
)
from translation.admin import changelist
from translation.admin.sentences import SentenceAdmin
from translation.formats.entries import Entry
from translation.imports.importer import import_entries
from translation.models import Job, Sentence
from translation.projects import baselines
from translation.versions import registry


def test_enough_flags_retire_a_sentence_until_one_stops_counting(project):
    add_translated(project, 1)
    project.flags_to_retire = 2
    project.save()
    states = []
    for name in "ab":
        review = begin(project, make_volunteer(name))
        workflow.flag(review.round, review.pk, "other", "")
        states.append(Sentence.objects.get().status)
    for excluded in True, False:
        decisions.set_excluded(Volunteer.objects.filter(username="b"), excluded)
        states.append(Sentence.objects.get().status)
    decisions.dismiss(Sentence.objects.get().flags.all())
    assert [*states, Sentence.objects.get().status] == ["active", "retired"] * 2 + ["active"]


def test_an_edit_keeps_the_original_and_reaches_the_model(
    admin_client, project, volunteer, baseline, engine, work
):
    add_translated(project, {"Lähde.": "A big hause."})
    review = correct(project, volunteer, "A big huose.")
    assert "<del>hause</del>" in admin_client.get("/admin/feedback/review/").text
    for text in "A big house.", "A large  house.":
        admin_client.post(f"/admin/feedback/review/{review.pk}/change/", {"correction": text})
        work()
    review = Review.objects.get()
    assert (review.original_correction, review.decision) == ("A big huose.", "accepted")
    assert [example.target for example in engine.adapted[-1][1]] == ["A large house."]
    assert training_data.for_learning(project)[0].example.target == "A large house."


def test_rewording_a_rated_sentence_leaves_the_review_with_its_text(
    admin_client, project, volunteer
):
    add_translated(project, {"Lähdr.": "Output."})
    review = correct(project, volunteer)
    page = f"/admin/translation/sentence/{review.sentence_id}/change/"
    inlines = {
        f"{name}-{key}_FORMS": 0
        for name in ("translations", "references")
        for key in ("TOTAL", "INITIAL")
    }
    admin_client.post(page, {"text": "Lähde.", **inlines})
    rated, new = Review.objects.get().sentence, Sentence.objects.get(status="active")
    assert (rated.text, rated.status, new.text, new.replaces) == (
        "Lähdr.",
        "retired",
        "Lähde.",
        rated,
    )


def test_versions_are_compared_and_rolled_back(admin_client, project, baseline, settings):
    settings.ENGINE.folder("next")
    newer = baselines.install(project, settings.MODELS_DIR / "next")
    listing = "translation/modelversion"
    assert "phrase-based, version 2" in act(admin_client, listing, "compare", baseline, newer).text
    act(admin_client, listing, "roll_back", newer)
    assert registry.basis(baseline.system) == baseline
    assert "no earlier version" in act(admin_client, listing, "roll_back", newer).text


def test_only_a_job_that_came_to_nothing_is_retried(admin_client, system):
    done, failed = (
        system.jobs.create(project=system.project, kind="translate", state=s)
        for s in ("done", "failed")
    )
    page = act(admin_client, "translation/job", "retry", done, failed)
    assert "has neither failed nor been cancelled" in page.text
    assert Job.objects.filter(state="queued").count() == 1


def test_a_long_list_is_not_counted_and_every_page_is_reached(admin_client, project, monkeypatch):
    monkeypatch.setattr(SentenceAdmin, "list_per_page", 2)
    monkeypatch.setattr(changelist, "PAGES_AHEAD", 1)
    add_translated(project, 9)
    assert "At least 4 sentences" in admin_client.get("/admin/translation/sentence/").text
    last = admin_client.get("/admin/translation/sentence/?p=5")
    assert [each.text for each in last.context["cl"].result_list] == ["Lähde 00001."]


def test_reviews_are_found_by_text_author_and_sentence(admin_client, project, volunteer):
    add_translated(project, 2)
    own = correct(project, volunteer, "A heron.")
    other = correct(project, make_volunteer("heron"), "A gull.")
    correct(project, volunteer, "A tern.")
    for query, found in (
        ("q=heron", [own]),
        ("q=@heron", [other]),
        (f"sentence={own.sentence_id}", [other, own]),
    ):
        assert (
            list(
                admin_client.get(f"/admin/feedback/review/?step=done&{query}")
                .context["cl"]
                .result_list
            )
            == found
        )


def test_a_document_links_to_its_sentences(admin_client, project):
    import_entries(project, [Entry(1, "Yksi.", document="a&b"), Entry(2, "Kaksi.")])
    listing, query = "/admin/translation/sentence/", "?project=news&document=a%26b"
    assert escape(query) in admin_client.get(listing).text
    assert admin_client.get(listing + query).context["cl"].result_list.get().text == "Yksi."


def test_a_project_says_what_it_needs_next(admin_client, project, system):
    def page():
        return admin_client.get("/admin/translation/project/").text

    assert "Import a corpus to train" in page()
    system.project.jobs.create(kind="train")
    assert "Import sentences" in page()
    add_sentences(project, ["Lause."])
    assert "Wait for the first translations" in page()
    add_translated(project, {"Lause.": "Output."})
    assert "Send volunteers" in page()


def test_the_queue_has_only_finished_corrections_without_a_decision(
    admin_client, project, volunteer
):
    add_translated(project, 3)
    decided, waiting = correct(project, volunteer), correct(project, volunteer)
    decisions.decide(Review.objects.filter(pk=decided.pk), "accepted")
    listing = "/admin/feedback/review/"
    assert list(admin_client.get(f"{listing}?decision=none").context["cl"].result_list) == [waiting]
    assert admin_client.get(listing).text.count("Under way:") == 1


def test_a_curator_goes_from_a_review_to_its_author_and_back(client, project, volunteer):
    add_translated(project, 3)
    roles.grant(project, curator := make_volunteer("curator"), "curator")
    for author in volunteer, volunteer, curator:
        review = correct(project, author)
    client.force_login(curator)
    author = f"/admin/feedback/contributor/{curator.pk}/change/"
    assert author in client.get(f"/admin/feedback/review/{review.pk}/change/").text
    assert '?q=%40curator">1 correction<' in client.get(author).text
    busiest = client.get("/admin/feedback/contributor/?o=-2").context["cl"].result_list
    assert [each.total for each in busiest] == [2, 1]


def test_decisions_leave_the_scores_that_a_recount_gives(project, volunteer, monkeypatch):
    monkeypatch.setattr(decisions, "BATCH", 2)
    add_translated(project, 4)
    other = make_volunteer("other")
    ids = [correct(project, author).pk for author in (volunteer, volunteer, volunteer, other)]
    Review.objects.filter(pk=ids[0]).update(finished_at=timezone.now() - timedelta(days=9))
    leaderboard.recount(project, [volunteer.pk, other.pk])
    table = Score.objects.values_list("volunteer", "points", "week_points")
    for chosen, decision in (ids[1:], "rejected"), (ids[:2], "rejected"), (ids, "accepted"):
        decisions.decide(Review.objects.filter(pk__in=chosen), decision)
        kept = set(table.all())
        leaderboard.recount(project, [volunteer.pk, other.pk])
        assert kept == set(table.all())
    assert kept == {(volunteer.pk, 3, 2), (other.pk, 1, 1)}


def test_work_protects_its_project_and_author_from_deletion(admin_client, project, volunteer):
    add_translated(project, 1)
    correct(project, volunteer)
    unused = make_project("unused")
    for listing, row, stays in (
        ("translation/project", project, True),
        ("feedback/volunteer", volunteer, True),
        ("translation/project", unused, False),
    ):
        admin_client.post(f"/admin/{listing}/{row.pk}/delete/", {"post": "yes"})
        assert type(row).objects.filter(pk=row.pk).exists() == stays
