from feedback.models import Score
from feedback.scores import high_scores
from tests.site.factories import add_translated, correct, make_project, make_volunteer


def test_the_counter_counts_this_projects_corrections(client, project, volunteer):
    other = make_project("other")
    for each, corrections in ((project, 2), (other, 1)):
        add_translated(each, 3)
        for _ in range(corrections):
            correct(each, volunteer)
    assert "<b>2</b> corrections so far" in client.get("/").text
    page = client.get("/projects/news/scores/").text
    assert "<b>2</b> corrections in all" in page
    assert "volunteer1" in page


def test_the_list_has_ten_leaders_and_the_viewer_and_ties_share_a_rank(project):
    for n, points in enumerate([50, 40, 40, *range(30, 19, -1)]):
        last = make_volunteer(f"volunteer{n}")
        Score.objects.create(project=project, volunteer=last, points=points)
    scores = high_scores(project, last.pk)
    assert [place.rank for place in scores.places] == [1, 2, 2, 4, 5, 6, 7, 8, 9, 10, 14]
    assert [place.name for place in scores.places if place.own] == ["volunteer13"]
    assert (scores.others, scores.total) == (3, 405)
