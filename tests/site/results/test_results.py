import csv
import io

import pytest
from lxml import etree

from feedback.accounts import roles
from feedback.models import Review, Volunteer
from feedback.moderation import decisions
from feedback.results import page
from tests.site.factories import add_translated, correct, make_volunteer
from translation.formats.entries import Entry
from translation.imports.importer import import_entries
from translation.models import Translation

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
        decisions.set_excluded(Volunteer.objects.filter(username="b"), excluded)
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
    assert findings == {"good is rated higher.", "No clear difference."}


def test_a_project_of_imported_output_shows_no_empty_system(project, admin_client):
    import_entries(project, [Entry(1, "Lause.", "", "", "A sentence.", "rival")])
    assert [row["System"] for row in data(admin_client, "coverage")] == ["rival"]
    assert "phrase-based" not in admin_client.get(URL).text


def test_a_small_p_is_never_given_as_zero(project, volunteer, admin_client):
    for system in "good", "poor":
        entries = [Entry(n, f"{system} {n}", "", "", "x", system) for n in range(20)]
        import_entries(project, entries)
    for grade in [5] * 20 + [1] * 20:
        correct(project, volunteer, accuracy=grade)
    assert ">&lt; 0.001</td>" in admin_client.get(URL).text
    assert 0 < float(data(admin_client, "rank-sum")[-1]["p"]) < 1e-8


def test_ratings_that_say_nothing_of_a_system_are_left_out_and_counted(project, admin_client):
    add_translated(project, 4)
    researcher = make_volunteer("researcher")
    roles.grant(project, researcher, "researcher")
    correct(project, make_volunteer("honest"), accuracy=5)
    correct(project, researcher, accuracy=1)
    check = correct(project, make_volunteer("checked"), accuracy=2)
    Review.objects.filter(pk=check.pk).update(kind="damaged", damaged="Garbled.")
    script = correct(project, make_volunteer("script"), accuracy=3).volunteer_id
    Volunteer.objects.filter(pk=script).update(stranger=True)

    (row,) = data(admin_client, "accuracy")
    assert "".join(row[grade] for grade in "12345") == "00001"
    assert len(data(admin_client, "contributions")) == 2
    text = admin_client.get(URL).text
    for reason in (
        "by people who could read",
        "that showed no system",
        "by volunteers without standing",
    ):
        assert f"<li>1 {reason}" in text


def test_ratings_of_output_that_has_left_the_pool_go_on_counting(rated, admin_client):
    before = [data(admin_client, name) for name in ("coverage", "accuracy")]
    Translation.objects.update(in_pool=False)
    assert [data(admin_client, name) for name in ("coverage", "accuracy")] == before


def test_the_edit_rate_is_of_the_volunteers_own_text(rated, project, admin_client, work):
    for review in project.reviews.all():
        decisions.edit(review, "w x y z")
    admin_client.get(URL)
    work()
    assert data(admin_client, "edit-rate")[0]["Mean"] == "50.0"
