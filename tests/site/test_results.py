import csv
import io

import pytest
from lxml import etree

from feedback import moderation
from feedback.models import Volunteer
from feedback.results import page
from tests.site.factories import add_translated, correct, make_volunteer
from translation.formats.entries import Entry
from translation.importing import import_entries

URL = "/projects/news/results/"


def data(client, name):
    text = client.get(f"{URL}{name}.csv").content.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def rated(project, system, engine):
    """Two people agree that the nth translation deserves n, and change 5 - n of its 4 words."""
    system.name = "<b>=ours"
    system.save()
    add_translated(project, {f"Lähde {n}.": "a b c d" for n in range(1, 6)})
    for name in "ab":
        volunteer = make_volunteer(name)
        for n in range(1, 6):
            text = " ".join("abcd"[: n - 1] + "x" * (5 - n))
            correct(project, volunteer, text, intelligibility=n, accuracy=n)


def test_too_little_data_says_so(project, volunteer, admin_client):
    for _ in range(2):
        text = admin_client.get(URL).text
        assert "it takes 5 translations with several raters, and there are 0" in text
        assert admin_client.get(f"{URL}agreement.csv").status_code == 404
        add_translated(project, 1)
        project.reviews.exists() or correct(project, volunteer)


def test_two_people_who_rate_5_and_1_both_count_until_one_is_excluded(project, admin_client):
    add_translated(project, 1)
    for name, grade in ("a", 5), ("b", 1):
        correct(project, make_volunteer(name), accuracy=grade)
    for excluded, expected in (False, "10001"), (True, "00001"), (False, "10001"):
        moderation.set_excluded(Volunteer.objects.filter(username="b"), excluded)
        (row,) = data(admin_client, "accuracy")
        assert "".join(row[grade] for grade in "12345") == expected


def test_the_figures_are_those_of_the_reviews(rated, project, admin_client, work):
    assert "A worker is bringing" in admin_client.get(URL).text
    work()
    assert "A worker is bringing" not in admin_client.get(URL).text
    assert data(admin_client, "coverage")[0]["Rated, %"] == "100.0"
    assert data(admin_client, "growth")[0]["Total"] == "10"
    assert [row["Reviews"] for row in data(admin_client, "rating-time-by-experience")] == ["6", "4"]
    assert {row["Value"] for row in data(admin_client, "agreement")} == {"1.0"}
    assert data(admin_client, "edit-rate")[0]["Mean"] == "50.0"
    assert data(admin_client, "correlations")[-1]["Pearson"] == "-1.0"

    references = [Entry(n, f"Lähde {n}.", "a b c d" + " x" * n) for n in range(1, 6)]
    import_entries(project, references)
    admin_client.get(URL)
    work()
    assert data(admin_client, "reference-correlations")[-1]["Spearman"] == "1.0"


def test_each_chart_downloads_and_names_stay_text(rated, project, admin_client):
    assert "<b>=ours" not in admin_client.get(URL).text
    charts = [f.slug for figures in page.sections(project).values() for f in figures if f.svg]
    assert len(charts) == 10
    for slug in charts:
        assert etree.fromstring(admin_client.get(f"{URL}{slug}.svg").content).tag.endswith("svg")


def test_the_rank_sum_test_finds_the_better_system(project, volunteer, admin_client):
    for system in "good", "poor":
        import_entries(project, [Entry(n, f"{system} {n}", "", "", "x", system) for n in range(5)])
    for grade in [5] * 5 + [1] * 5:
        correct(project, volunteer, accuracy=grade)
    findings = {row["Finding"] for row in data(admin_client, "rank-sum")}
    assert {"good is rated higher.", "No clear difference."} < findings
