import re
from base64 import b64decode
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F

from feedback.accounts import roles
from feedback.models import Bucket, Exposure, Review
from feedback.translator import documents, translating
from tests.site.factories import add_translated, begin, make_project, make_volunteer, rate
from tests.site.stand_in_engine import StandIn
from tests.site.translator_fixtures import adapted, open_to_all, stand_in
from translation.models import Project
from translation.moses.client import DecoderFault, DecoderUnavailable


@pytest.fixture(autouse=True)
def machine(baseline, monkeypatch):
    open_to_all()
    return stand_in()


def api(client, text, address="/api/translate/", **fields):
    return client.post(address, {"text": text, **fields}, content_type="application/json")


def origins(response):
    return [piece["origin"] for paragraph in response.json()["paragraphs"] for piece in paragraph]


def downloaded(response):
    return b64decode(re.search(r"base64,([^\"]+)", response.text)[1]).decode()


def test_the_page_keeps_paragraphs_marks_unknown_words_and_names_origins(logged_in):
    text = "Yksi xyz. Kaksi!\r\n\r\n<b>Kolme</b>\r\nNeljä."
    page = logged_in.post("/translate/", {"text": text})
    assert downloaded(page) == "YKSI XYZ. KAKSI!\n\n<B>KOLME</B>\nNELJÄ.\n"
    assert "<mark>XYZ</mark>" in page.text
    assert page.text.count("A person’s correction") == 1
    assert "vocabulary may not cover" in page.text
    assert "<B>" not in page.text
    assert "phrase-based" not in page.text


WRAPPED = "juna lähti asemalta aikaisin\naamulla ja kulki koko päivän\nkohti pohjoista ja\nlunta."


@pytest.mark.parametrize(
    "lines",
    [
        "kissa\nkoira\nhevonen\nlehmä",
        "punainen auto\nsininen talo\nvanha puu",
        "osta nämä:\nmaito\nleipä\njuusto\nvoi.",
        "avaa uusi ikkuna\nsulje tämä ikkuna\ntallenna kaikki muutokset",
        "en tule tänään\nnähdään huomenna kello kuusi asemalla\ntuo kirja mukanasi",
    ],
)
def test_a_list_in_lower_case_keeps_its_lines(logged_in, lines):
    assert api(logged_in, lines).json()["text"] == lines.upper()


def test_wrapped_text_is_joined_but_not_a_list_within_it(logged_in):
    unpunctuated = "juna lähti asemalta aikaisin aamulla ja\nkulki koko päivän"
    assert "\n" not in api(logged_in, unpunctuated).json()["text"]
    joined = WRAPPED.replace("\n", " ")
    response = api(logged_in, f"{WRAPPED}\n\nkissa\nkoira\nlehmä")
    assert response.json()["text"] == f"{joined}\n\nkissa\nkoira\nlehmä".upper()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_reads_the_same_however_it_was_saved(logged_in, encoding):
    text = "Tämä rivi jatkuu\r\nseuraavalla rivillä ja\r\npäättyy tähän.\r\n\r\nHyvää yötä.\r\n"
    file = SimpleUploadedFile("a.txt", text.encode(encoding))
    page = logged_in.post("/translate/", {"text": "Vanha.", "file": file})
    assert downloaded(page) == (
        "TÄMÄ RIVI JATKUU SEURAAVALLA RIVILLÄ JA PÄÄTTYY TÄHÄN.\n\nHYVÄÄ YÖTÄ.\n"
    )
    assert "Hyvää yötä.</textarea>" in page.text  # so that another domain can be tried


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"PK\x03\x04\x14\0\0\0\x08\0word/document.xml", "not a plain text file"),
        (b"%PDF-1.7\n1 0 obj", "not a plain text file"),
        (b" \n\n", "Write or paste"),
        (b"a" * 500_000, "at most 100,000 characters"),
        (b"Sana sana. " * 10_000, "at most 100,000 characters"),
        (b"A\n" * (documents.MOST_SENTENCES + 1), "3,000 sentences"),
        (b"sana " * 1_100, "at most 5,000 characters"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused_with_the_reason(logged_in, machine, content, reason):
    page = logged_in.post("/translate/", {"file": SimpleUploadedFile("a.txt", content)})
    assert page.status_code == 400
    assert reason in re.search(r'id="outcome".*', page.text)[0]
    assert not machine.asked


def test_an_old_document_is_declined_but_not_one_that_mentions_an_old_year(logged_in):
    assert "before 1900" in api(logged_in, "Vanhaa.", year=1899).json()["detail"]
    assert api(logged_in, "Uutta.", year=1900).status_code == 200
    assert api(logged_in, "Vuonna 1809 tapahtui paljon.").status_code == 200
    Project.objects.update(earliest_year=None)
    assert api(logged_in, "Vanhaa.", year=1500).status_code == 200


def test_the_domain_can_be_overridden_either_way(logged_in, system, machine):
    assert list(api(logged_in, "Yksi.", domain="news").json()["warnings"]) == ["untrained"]
    adapted(system)
    assert api(logged_in, "Yksi.", domain="news").json()["warnings"] == {}
    assert list(api(logged_in, "Yksi.", domain="(none)").json()["warnings"]) == ["no_domain"]
    assert [version for _, version, _ in machine.asked] == [1, 2, 1]


def test_a_project_translates_only_for_its_members_until_it_is_opened(client, volunteer):
    assert make_project("other").translates_for == Project.Audience.MEMBERS
    assert client.get("/translate/").status_code == 302
    client.force_login(volunteer)
    Project.objects.update(translates_for=Project.Audience.MEMBERS)
    assert "No project translates for you" in client.post("/translate/", {"text": "Hei"}).text
    assert api(client, "Hei").status_code == 403
    assert api(client, "Hei", "/api/projects/news/translate/").status_code == 403
    roles.grant(Project.objects.get(slug="news"), volunteer, "researcher")
    assert api(client, "Hei").json()["text"] == "HEI"


def test_an_outside_service_is_offered_to_all_only_on_purpose(logged_in, monkeypatch):
    monkeypatch.setattr(StandIn, "metered", True)
    assert api(logged_in, "Hei").status_code == 403
    Project.objects.update(translates_for=Project.Audience.ACCOUNTS_AT_A_COST)
    assert api(logged_in, "Hei").status_code == 200
    assert "outside translation service" in logged_in.get("/translate/").text


def test_only_members_can_ask_for_a_system_by_name(logged_in, project, volunteer):
    def ask(name):
        return api(logged_in, "Hei", "/api/projects/news/translate/", system=name).status_code

    assert [ask("phrase-based"), ask("other")] == [403, 403]
    roles.grant(project, volunteer, "researcher")
    assert [ask("phrase-based"), ask("other")] == [200, 400]


def test_a_pool_sentence_that_was_translated_is_never_given_to_them(logged_in, project, volunteer):
    add_translated(project, {"Yksi. Kaksi.": "One. Two.", "Kolme.": "Three."})
    api(logged_in, "Alku. Yksi.  Kaksi. Loppu.")
    assert Exposure.objects.count() == 1  # nothing is kept of the rest
    assert begin(project, volunteer).sentence.text == "Kolme."


def test_a_sentence_under_review_is_withheld(logged_in, project, volunteer):
    add_translated(project, {"Uusi kirjasto avataan keväällä.": "New library."})
    rate(begin(project, volunteer))
    response = api(logged_in, "Uusi kirjasto avataan kevääl! Muuta.")
    assert origins(response) == ["withheld", "decoder"]
    assert "withheld" in response.json()["warnings"]


def test_a_review_whose_source_was_still_secret_is_skipped(logged_in, project, volunteer):
    add_translated(project, {"Yksi.": "One.", "Kaksi.": "Two.", "Kolme.": "Three."})
    review = begin(project, volunteer)
    assert origins(api(logged_in, "Yksi. Kaksi.")) == ["decoder", "decoder"]
    assert Review.objects.get(pk=review.pk).step == "skipped"
    assert begin(project, volunteer).sentence.text == "Kolme."


def test_what_fails_or_takes_too_long_is_left_as_it_is(logged_in, machine, monkeypatch):
    def fail(text):
        if error := {"Paha.": DecoderFault, "Alas.": DecoderUnavailable}.get(text):
            raise error("at secret.example")

    machine.before = fail
    response = api(logged_in, "Yksi. Paha. Kaksi. Alas. Kolme.")
    assert response.json()["text"] == "YKSI. Paha. KAKSI. Alas. Kolme."
    assert origins(response) == ["decoder", "refused", "decoder", "unfinished", "unfinished"]
    page = logged_in.post("/translate/", {"text": "Alas."})
    assert (page.status_code, api(logged_in, "Alas.").status_code) == (503, 503)
    assert "Alas.</textarea>" in page.text
    assert "secret" not in page.text
    monkeypatch.setattr(translating, "SECONDS", -1)
    assert origins(api(logged_in, "Yksi. Kaksi.")) == ["decoder", "unfinished"]


def test_the_limit_counts_characters_for_each_account_in_page_and_api(client, volunteer, settings):
    settings.TRANSLATE_RATE = 1_000
    client.force_login(volunteer)
    long = "sana " * 100
    assert client.post("/translate/", {"text": long}).status_code == 200
    refused = api(client, long)
    assert (refused.status_code, int(refused["Retry-After"]) // 60) == (429, 23)
    assert client.post("/translate/", {"text": long}).status_code == 429
    assert api(client, "Lyhyt.").status_code == 200
    Bucket.objects.update(full_at=F("full_at") - timedelta(minutes=40))
    assert api(client, long).status_code == 200
    client.force_login(make_volunteer("classmate"))
    assert api(client, long).status_code == 200


@pytest.mark.parametrize(
    "body",
    [[], {"text": ["a"]}, {"text": "a", "domain": "x"}, {"text": "a", "year": "x"}, {"file": "x"}],
)
def test_a_malformed_request_is_refused(logged_in, body):
    assert logged_in.post("/api/translate/", body, "application/json").status_code == 400
