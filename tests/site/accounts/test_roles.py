"""Walks every URL, so that a new one must be closed to outsiders unless it is listed here."""

import re

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.urls import get_resolver

from feedback.accounts import roles
from feedback.models import Comment, Invitation, Membership, Review, Volunteer, Vote
from feedback.moderation import decisions
from feedback.rounds import workflow
from tests.site.factories import act, add_translated, correct, make_project, make_volunteer
from translation.evaluation import studies
from translation.models import Experiment, Sentence

SECRETS = "Salainen", "Secret output", "Secret correction", "secret-system", "author@example.org"
# What anyone with an account may open, of the addresses that name one of this project's rows.
OPEN = re.compile(
    r"/projects/news/(scores|votes|learning|effect|rounds)/.*|/api/projects/news/(own-reviews/)?"
    r"|/tutorial/.*|/join/.*|/accounts/reset/.*|/admin/(feedback|translation)/"
)
ROWS = {
    "sentences": "sentence",
    "models": "modelversion",
    "own-reviews": "review",
    "synthesis": "synthesis",
}


@pytest.fixture
def private(project, system, baseline):
    """A row of every kind."""
    system.name = "secret-system"
    system.save()
    add_translated(project, {"Salainen lause.": "Secret output."})
    author = make_volunteer("author", email="author@example.org", listed=False)
    review = correct(project, author, "Secret correction.")
    workflow.flag(review.round, review.pk, "other", "Salainen")
    decisions.make_check_items(Review.objects.all())
    Vote.objects.create(review=review, voter=author, value=1)
    Comment.objects.create(volunteer=author, text="Salainen")
    Invitation.objects.create(name="Salainen")
    suggested = {"source": "Salainen", "correction": "Secret correction"}
    project.suggestions.create(volunteer=author, finished_at=review.finished_at, **suggested)
    roles.grant(project, author, "researcher")
    studies.start_second_round(baseline, baseline)
    studies.start_experiment(Experiment(system=system, recipes=["cautious"]))
    synthesis = project.syntheses.create(job=project.jobs.create(kind="synthesise"))
    synthesis.pairs.create(project=project, source="Salainen", target="Secret output")
    project.uploads.create(file=ContentFile(b"Salainen", "a.txt"))


def routes(patterns=None, prefix=""):
    for each in patterns or get_resolver().url_patterns:
        route = prefix + str(each.pattern)
        yield from routes(each.url_patterns, route) if hasattr(each, "url_patterns") else [route]


def urls():
    """Each with whether it names something of the project's."""
    models = {model._meta.model_name: model for model in apps.get_models()}
    for route in routes():
        parts = re.sub(r"^api/projects/[^/]*/|^admin/[^/]*/", "", route).split("/")
        model = models.get(ROWS.get(parts[0], parts[0].removesuffix("s")), Review)
        row = model.objects.order_by("pk").first()
        values = {"slug": "news", "name": "accuracy", "ending": "csv", "app_label": "translation"}
        url = re.sub(
            r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>",
            lambda match: str(values.get(match[1] or match[2], row.pk if row else 1)),  # noqa: B023
            route,
        )
        yield "/" + url.replace("^", "").replace("$", ""), "<" in route


def state():
    kept = [m for m in apps.get_models() if m._meta.app_label == "translation"]
    return [list(model.objects.values()) for model in (*kept, Review, Membership)]


@pytest.mark.parametrize("who", ["visitor", "volunteer", "curator of another project"])
def test_no_url_shows_or_changes_anything_for_an_outsider(private, client, who):
    outsider = make_volunteer("outsider")
    if "curator" in who:
        roles.grant(make_project("other"), outsider, "curator")
    before, walked = state(), list(urls())
    assert len(walked) > 150
    for url, names_a_row in walked:
        if who != "visitor" and "_auth_user_id" not in client.session:
            client.force_login(outsider)
        for response in client.get(url), client.post(url, {"post": "yes", "confirm": "1"}):
            assert response.status_code < 500 or url == "/healthz", url
            assert not [secret for secret in SECRETS if secret in response.text], url
            if names_a_row and not OPEN.fullmatch(url):
                assert response.status_code in {301, 302, 401, 403, 404, 405}, url
    assert state() == before


def test_the_projects_own_curator_opens_those_urls(private, project, client):
    curator = make_volunteer("curator")
    roles.grant(project, curator, "curator")
    client.force_login(curator)
    own = r"/api/projects/news/(?!own|imp|exp|translate|suggest/)[\w-]+/(\d+/)?"
    own += r"|/projects/news/(res|exp).*"
    pages = r"/admin/(translation|feedback)/(?!volunteer|comment|invit)\w+/(\d+/change/)?"
    opened = [url for url, _ in urls() if re.fullmatch(f"{own}|{pages}", url)]
    assert len(opened) > 35
    for url in opened:
        response = client.get(url)
        assert response.status_code == 200, url
        assert "author@example.org" not in response.text, url


def test_a_curator_reaches_no_other_project_through_a_form_or_an_action(private, project, client):
    curator, other = make_volunteer("curator"), make_project("other")
    roles.grant(other, curator, "curator")
    add_translated(other, {"Muu.": "Other."})
    author = Volunteer.objects.get(username="author")
    correct(other, author)
    client.force_login(curator)
    before = state()
    act(client, "translation/sentence", "retire", Sentence.objects.get(project=project))
    for page, form in {
        "feedback/membership": {"volunteer": "curator", "role": "curator"},
        "translation/sentence": {"text": "Uusi."},
        "translation/experiment": {"system": project.systems.get().pk, "recipes": "cautious"},
    }.items():
        response = client.post(f"/admin/{page}/add/", {"project": project.pk, **form})
        assert "Select a valid choice" in response.text
    assert state() == before


def test_a_role_opens_the_admin_and_its_end_closes_it(admin_client, logged_in, project, volunteer):
    form = {"project": project.pk, "volunteer": volunteer.username, "role": "curator"}
    admin_client.post("/admin/feedback/membership/add/", form)
    assert logged_in.get("/admin/translation/sentence/").status_code == 200
    address = f"/admin/feedback/membership/{Membership.objects.get().pk}/delete/"
    admin_client.post(address, {"post": "yes"})
    assert logged_in.get("/admin/").status_code == 302
