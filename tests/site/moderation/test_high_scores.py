from datetime import timedelta

from django.db.models import F

from feedback.corrections.leaderboard import high_scores
from feedback.models import Review, Score
from feedback.moderation import decisions
from tests.site.factories import add_translated, correct, make_project, make_volunteer


def test_the_counter_counts_this_projects_corrections(client, project, volunteer):
    other = make_project("other")
    for each, corrections in ((project, 2), (other, 1)):
        add_translated(each, 5)
        for _ in range(corrections):
            correct(each, volunteer)
    assert "<b>2</b> corrections so far" in client.get("/").text
    page = client.get("/projects/news/scores/").text
    assert "<b>2</b> corrections so far" in page
    assert "volunteer1" in page


def test_the_list_has_ten_leaders_and_the_viewer_and_ties_share_a_rank(project):
    for n, points in enumerate([50, 40, 40, *range(30, 19, -1)]):
        last = make_volunteer(f"volunteer{n}")
        Score.objects.create(project=project, volunteer=last, points=points)
    scores = high_scores(project, last.pk)
    assert [place.rank for place in scores.places] == [1, 2, 2, 4, 5, 6, 7, 8, 9, 10, 14]
    assert [place.name for place in scores.places if place.own] == ["volunteer13"]
    assert (len(scores.thanked), scores.unnamed, scores.total) == (3, 0, 405)


def test_the_week_starts_afresh_and_follows_rejections(project, volunteer):
    def points():
        return [high_scores(project, None, weekly=weekly).total for weekly in (True, False)]

    add_translated(project, 5)
    correct(project, volunteer)
    Score.objects.update(week=Score.objects.get().week - timedelta(days=7))
    Review.objects.update(finished_at=F("finished_at") - timedelta(days=7))
    assert points() == [0, 1]
    *_, last = [correct(project, volunteer) for _ in range(3)]
    assert points() == [3, 4]
    decisions.decide(Review.objects.filter(pk=last.pk), "rejected")
    assert points() == [2, 3]


def test_whoever_opts_out_is_counted_but_neither_named_nor_browsable(project, logged_in):
    add_translated(project, 2)
    shy = make_volunteer("bashful", listed=False)
    correct(project, shy)
    page = logged_in.get("/projects/news/scores/").text
    assert "bashful" not in page
    assert "<b>1</b> correction so far" in page
    assert "1 volunteer who is not named" in page
    assert logged_in.get(f"/projects/news/scores/{shy.pk}/").status_code == 404
