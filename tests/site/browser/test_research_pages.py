"""The results, export and token pages in a real browser."""

import pytest
from playwright.sync_api import expect

from feedback.accounts import roles
from tests.site.factories import add_translated, correct
from tests.site.results.test_recomputing import study  # noqa: F401

pytestmark = pytest.mark.django_db(transaction=True)

CUT_OFF = """[...document.querySelectorAll(".scrolls")]
  .filter(each => each.scrollWidth > each.clientWidth).map(each => each.closest("section").id)"""


@pytest.mark.usefixtures("study")
def test_no_table_of_results_is_cut_off_on_a_laptop(page, visit, project):
    project.systems.filter(name="rival").update(name="Online-B, as submitted in 2024")
    project.reviews.update(correction_active_seconds=1234.5)
    page.set_viewport_size({"width": 1280, "height": 800})
    visit("/projects/news/results/")
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.locator(".scrolls").count() == 18
    assert page.evaluate(CUT_OFF) == []


def test_the_notice_of_an_empty_export_goes_with_the_next_download(page, visit, project, volunteer):
    add_translated(project, 1)
    correct(project, volunteer)
    visit("/projects/news/export/?format=csv&accepted=1&changed=0")
    expect(page.get_by_text("0 of 1 corrections")).to_be_visible()
    expect(page.get_by_label("Only corrections that change")).not_to_be_checked()
    page.get_by_label("Only what a curator accepted").uncheck()
    page.get_by_label("Leave out suggestions").check()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert download.value.suggested_filename.startswith("news-csv-")
    expect(page.get_by_text("0 of 1 corrections")).to_be_hidden()


def test_reloading_the_token_page_keeps_the_token(page, visit):
    visit("/api/token/")
    page.get_by_role("button", name="Make a new token").click()
    token = page.locator("code").first.inner_text().split()[-1]
    page.reload()
    expect(page.get_by_text("it was shown only then")).to_be_visible()
    assert roles.holder_of(token)
