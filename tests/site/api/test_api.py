import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from rest_framework.throttling import SimpleRateThrottle

from feedback.accounts import roles
from feedback.models import Review
from feedback.moderation import decisions
from tests.site.factories import add_translated, correct, make_volunteer
from translation.models import Sentence, Upload
from translation.projects import curation

API = "/api/projects/news/"


def client_of(project, role):
    member = make_volunteer(role)
    roles.grant(project, member, role)
    return Client(headers={"Authorization": f"Token {roles.issue_token(member)}"})


@pytest.fixture
def curator(project):
    return client_of(project, "curator")


def test_a_token_is_shown_once_and_can_be_revoked(logged_in, project):
    token = re.search(r"Token (\S+)</code>", logged_in.post("/api/token/").text)[1]
    assert token not in logged_in.get("/api/token/").text
    program = Client(headers={"Authorization": f"Token {token}"})
    assert program.get(API).json()["role"] == "volunteer"
    logged_in.post("/api/token/", {"revoke": ""})
    assert program.get(API).status_code == 401


def test_sending_the_token_form_again_keeps_the_token(logged_in, project):
    page = logged_in.get("/api/token/").text
    for _ in ("the first token", "one in its place"):
        form = dict(re.findall(r'name="(replaces)" value="([^"]*)"', page))
        token = re.search(r"Token (\S+)</code>", logged_in.post("/api/token/", form).text)[1]
        page = logged_in.post("/api/token/", form).text
        assert "Authorization" not in page
        assert roles.holder_of(token)


def test_lists_are_paged_and_filtered(curator, project):
    add_translated(project, 5)
    url, texts = f"{API}sentences/?page_size=2", []
    while url:
        page = curator.get(url).json()
        url, texts = page["next"], texts + [row["text"] for row in page["results"]]
    assert texts == [f"Lähde 0000{n}." for n in range(1, 6)]
    assert len(curator.get(f"{API}sentences/?search=00004").json()["results"]) == 1
    assert curator.get(f"{API}translations/?sentence={2**70}").status_code == 400
    assert curator.get(f"{API}translations/?cursor=cD14").status_code == 404


def test_a_volunteer_gets_only_their_own_reviews_and_no_system(logged_in, project, volunteer):
    add_translated(project, 2)
    correct(project, volunteer, "Mine.")
    correct(project, make_volunteer("other"), "Theirs.")
    response = logged_in.get(f"{API}own-reviews/")
    assert [row["correction"] for row in response.json()["results"]] == ["Mine."]
    assert "phrase-based" not in response.text


def test_own_reviews_are_what_one_saw_and_wrote_less_retired_ones(logged_in, project, volunteer):
    add_translated(project, 2)
    check, retired = (correct(project, volunteer, "Mine.") for _ in range(2))
    Review.objects.filter(pk=check.pk).update(kind="damaged", damaged="Garbled.")
    decisions.edit(check, "The curator's.")
    curation.retire(Sentence.objects.filter(pk=retired.sentence_id))
    (row,) = logged_in.get(f"{API}own-reviews/").json()["results"]
    assert (row["output"], row["correction"]) == ("Garbled.", "Mine.")
    assert "damaged" not in row.values()


def test_a_researcher_reads_pseudonyms_and_only_a_curator_decides(curator, project, volunteer):
    add_translated(project, 1)
    url = f"{API}reviews/{correct(project, volunteer).pk}/"
    researcher = client_of(project, "researcher")
    assert researcher.get(url).json()["system"] == "phrase-based"
    assert volunteer.username not in researcher.get(url).text
    assert researcher.post(f"{url}reject/").status_code == 403
    assert curator.post(f"{url}reject/").json()["decision"] == "rejected"


def test_an_import_is_a_job_and_a_bad_file_is_refused_at_once(curator, engine, work):
    def post(content):
        return curator.post(f"{API}imports/", {"file": SimpleUploadedFile("a.csv", content)})

    assert post(b"German,French\nJa,Oui\n").json()["detail"].startswith("a.csv, line 1: none of")
    assert not Upload.objects.exists()
    job = post(b"fi,en\nHei.,Hi.\n").json()["id"]
    work()
    assert curator.get(f"{API}jobs/{job}/").json()["progress"].startswith("Added 1 of 1")
    retired = curator.post(f"{API}sentences/{Sentence.objects.get().pk}/retire/").json()
    assert (retired["status"], retired["references"]) == ("retired", ["Hi."])


def test_too_many_requests_are_throttled(curator, monkeypatch):
    monkeypatch.setitem(SimpleRateThrottle.THROTTLE_RATES, "user", "2/minute")
    assert [curator.get(API).status_code for _ in range(3)] == [200, 200, 429]


def test_the_schema_is_valid_and_describes_tokens(command):
    schema = command("spectacular", "--validate", "--fail-on-warn")
    assert "tokenAuth" in schema
    assert "/api/projects/{slug}/export/" in schema
