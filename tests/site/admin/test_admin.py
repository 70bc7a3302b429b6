import pytest
from django.contrib import admin
from django.contrib.auth.models import Permission

from feedback.corrections import selection
from feedback.models import Flag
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
from translation.models import Job, Project, Sentence, Translation
from translation.versions import registry


def reword(client, sentence, text):
    inlines = {
        f"{name}-{count}_FORMS": 0
        for name in ("translations", "references")
        for count in ("TOTAL", "INITIAL")
    }
    return client.post(
        f"/admin/translation/sentence/{sentence.pk}/change/", {"text": text, **inlines}
    )


@pytest.fixture
def flag(project, volunteer):
    add_translated(project, 3)
    review = correct(project, volunteer)
    workflow.flag(review.round, review.pk, "offensive", "")
    return Flag.objects.get()


def test_every_page_opens_for_an_admin_and_none_for_a_volunteer(
    admin_client, logged_in, flag, baseline
):
    assert admin_client.get("/admin/").status_code == 200  # loading the URLs completes the site
    admin.autodiscover()
    assert admin.site.check(None) == []
    for model in admin.site._registry:
        listing = f"/admin/{model._meta.app_label}/{model._meta.model_name}/"
        pages = [
            f"{listing}{row.pk}/change/"
            for row in admin_client.get(listing).context["cl"].result_list
        ]
        for url in [listing, f"{listing}?q=x", *pages]:
            assert admin_client.get(url).status_code == 200, url
            assert logged_in.get(url).status_code == 302, url


def test_upholding_a_flag_retires_its_sentence(admin_client, flag, project):
    assert "Retired 1 sentence." in act(admin_client, "feedback/flag", "uphold", flag).text
    assert Flag.objects.get().state == "upheld"
    assert Sentence.objects.get(status="retired") == flag.sentence
    assert Translation.objects.get(in_pool=False).sentence == flag.sentence

    act(admin_client, "translation/sentence", "restore", flag.sentence)
    assert selection.usable(project).count() == 1


def test_dismissing_a_flag_lets_the_correction_count_again(admin_client, flag, project):
    assert selection.usable(project).count() == 0
    act(admin_client, "feedback/flag", "dismiss", flag)
    assert selection.usable(project).count() == 1


def test_permission_to_look_is_not_permission_to_act(client, flag):
    onlooker = make_volunteer("volunteer2", is_staff=True)
    onlooker.user_permissions.set(Permission.objects.filter(codename__startswith="view_"))
    client.force_login(onlooker)
    act(client, "feedback/flag", "uphold", flag)
    act(client, "translation/sentence", "retire", flag.sentence)
    assert not Sentence.objects.filter(status="retired").exists()


def test_a_sentence_is_reworded_in_place_only_until_it_is_seen(admin_client, project, volunteer):
    seen, unseen = (each.sentence for each in add_translated(project, 2))
    begin(project, volunteer)
    assert "already has this sentence" in reword(admin_client, unseen, seen.text).text
    reword(admin_client, seen, "Toinen sanamuoto.")
    reword(admin_client, unseen, "Uusi\nsanamuoto.")
    assert [each.text for each in project.sentences.order_by("pk")] == [
        seen.text,
        "Uusi sanamuoto.",
        "Toinen sanamuoto.",
    ]
    assert Translation.objects.get().sentence == seen
    assert Job.objects.get().kind == "translate"


def test_an_admin_can_ask_for_retraining(admin_client, project):
    act(admin_client, "translation/project", "retrain", project)
    assert Job.objects.values_list("kind", "state").get() == ("retrain", "queued")


def test_an_admin_can_go_back_to_an_earlier_version(admin_client, system, baseline, work, settings):
    registry.promote(registry.record(system, settings.ENGINE.folder("new"), verdict="unchecked"))
    work()
    act(admin_client, "translation/modelversion", "promote", baseline)
    work()
    assert system.versions.get(serving=True) == baseline


def test_a_project_made_in_the_admin_takes_sentences(admin_client):
    fields = {"slug": "x", "name": "X", "source_code": "sv", "target_code": "pt_BR"}
    admin_client.post(
        "/admin/translation/project/add/",
        {
            **fields,
            "goal": 9,
            "agreement_share": 0,
            "agreement_raters": 2,
            "reviews_wanted": 1,
            "retrain_after": 5,
            "flags_to_retire": 3,
            "min_words": 1,
            "max_words": 9,
            "seed": 0,
            "order": "imported",
            "translates_for": "members",
        },
    )
    project = Project.objects.get()
    admin_client.post("/admin/translation/sentence/add/", {"project": project.pk, "text": "Hej."})
    assert project.sentences.get().text == "Hej."
    assert Job.objects.get().system == project.systems.get()


def test_a_project_can_be_deleted_only_while_it_holds_no_reviews(
    admin_client, project, baseline, work, volunteer
):
    used = make_project("used")
    add_translated(used, 1)
    correct(used, volunteer)
    add_sentences(project, ["Turha."])
    work()
    for each in (project, used):
        admin_client.post(f"/admin/translation/project/{each.pk}/delete/", {"post": "yes"})
    assert Project.objects.get() == used
