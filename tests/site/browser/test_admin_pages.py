"""The admin in a real browser."""

import pytest
from playwright.sync_api import expect

from feedback.models import Invitation, Review
from feedback.rounds.tutorial import EXERCISES
from tests.site.factories import add_translated, correct, make_volunteer

pytestmark = pytest.mark.django_db(transaction=True)

HIDDEN_WIDTH = "each => each.scrollWidth - each.clientWidth"
LISTS = "feedback/review", "feedback/contributor", "translation/job", "translation/system"


@pytest.mark.usefixtures("baseline")
def test_no_list_is_cut_off_on_a_laptop(page, visit, project):
    add_translated(project, {each.source: each.output for each in EXERCISES})
    author = make_volunteer("volunteer-with-a-long-name", trusted=True)
    for _ in EXERCISES:
        correct(project, author, "The swimming hall opens next autumn, a year later than planned.")
    Review.objects.filter(pk=Review.objects.earliest("pk").pk).update(novelty="swimming")
    page.set_viewport_size({"width": 1280, "height": 800})
    for name in LISTS:
        visit(f"/admin/{name}/")
        assert page.locator("#changelist .results").evaluate(HIDDEN_WIDTH) == 0, name


def test_a_double_click_on_save_makes_one_row(page, visit):
    visit("/admin/feedback/invitation/add/")
    page.get_by_label("Name").fill("The evening class")
    page.get_by_role("button", name="Save", exact=True).dblclick()
    expect(page.get_by_text("was added successfully")).to_be_visible()
    assert Invitation.objects.count() == 1
