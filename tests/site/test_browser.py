"""What the scripts add to a round, in a real browser. Its clock is under the tests' control."""

from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.db.models import F
from playwright.sync_api import expect

from feedback.models import Review
from tests.browsing import press
from tests.site.factories import PASSWORD, add_translated, begin, rate
from translation.models import Translation

pytestmark = pytest.mark.django_db(transaction=True)

SET_HIDDEN = """hidden => {
  Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
  document.dispatchEvent(new Event("visibilitychange"));
}"""


@pytest.fixture
def review(project, volunteer):
    add_translated(project, 3)
    return begin(project, volunteer)


@pytest.fixture
def visit(live_server, review):
    def visit(page):
        page.goto(f"{live_server.url}/rounds/{review.round_id}/")
        if "login" in page.url:
            log_in(page)
        return page

    return visit


def log_in(page):
    page.get_by_label("Username").fill("volunteer1")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Enter")


def stop_the_clock(page):
    """Also starts the step two hours ago, so that the server's cap on active time is far off."""
    Review.objects.update(step_started_at=F("step_started_at") - timedelta(hours=2))
    page.clock.install(time=0)
    page.clock.pause_at(10)


def saved(review):
    return Review.objects.get(pk=review.pk)


def test_a_sentence_takes_one_key_for_each_rating_and_control_enter(page, visit, review):
    visit(page)
    press(page, "2")
    press(page, "4")
    page.keyboard.press("End")
    page.keyboard.type(" 5 more.")
    press(page, "Control+Enter")
    done = saved(review)
    assert (done.intelligibility, done.accuracy, done.correction) == (2, 4, "Output 00001. 5 more.")
    expect(page.locator(".position")).to_contain_text("Sentence 2 of 10")


def test_a_sentence_can_be_done_on_a_phone_without_javascript(browser, visit, review):
    Translation.objects.update(text="pitkäsana" * 20)
    phone = {"width": 390, "height": 800}
    with browser.new_context(java_script_enabled=False, viewport=phone) as context:
        page = visit(context.new_page())
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        page.get_by_role("button", name="Roughly").click()
        page.get_by_role("button", name="Nearly all").click()
        page.get_by_label("Make it a good translation").fill("By hand.")
        page.get_by_role("button", name="Save and continue").click()
        expect(page.locator(".position")).to_contain_text("Sentence 2 of 10")
    done = saved(review)
    assert (done.intelligibility, done.accuracy, done.correction) == (3, 4, "By hand.")


def test_an_unknown_word_is_unreadable_until_touched(page, visit):
    Translation.objects.update(unknown=[[0, 6]])
    word = visit(page).locator(".unknown")
    expect(word).to_have_css("color", "rgba(0, 0, 0, 0)")
    word.focus()
    expect(word).not_to_have_css("color", "rgba(0, 0, 0, 0)")


def test_a_digit_in_a_flags_comment_is_not_a_rating(page, visit, review):
    visit(page).get_by_text("Flag this sentence").click()
    page.get_by_label("Something else").check()
    page.get_by_label("Comment").press_sequentially("Says 3 twice")
    press(page, "Enter")
    assert saved(review).intelligibility is None
    assert review.sentence.flags.get().comment == "Says 3 twice"


def test_enter_in_an_input_method_submits_nothing(page, visit, review):
    rate(review)
    editor = visit(page).locator("textarea")
    editor.dispatch_event("keydown", {"key": "Enter", "ctrlKey": True, "isComposing": True})
    assert page.locator("[name=active_seconds]").input_value() == ""  # a submit would fill it
    assert saved(review).step == "correction"


def test_a_reload_keeps_the_draft_and_the_time(page, visit, review):
    rate(review)
    stop_the_clock(page)
    visit(page).locator("textarea").fill("Half done")
    page.clock.run_for(10_000)
    page.reload()
    page.clock.run_for(5_000)
    press(page, "Control+Enter")
    assert (saved(review).correction, saved(review).correction_active_seconds) == ("Half done", 15)


def test_two_tabs_do_not_count_the_same_time_twice(page, visit, review):
    stop_the_clock(page)
    visit(page)
    visit(page.context.new_page())
    page.clock.run_for(60_000)
    press(page, "3")
    assert 0 < saved(review).intelligibility_active_seconds <= 60


def test_a_hidden_tab_counts_as_elapsed_time_only(page, visit, review):
    stop_the_clock(page)
    visit(page).clock.run_for(4_000)
    page.evaluate(SET_HIDDEN, True)
    page.clock.run_for(20_000)
    page.clock.fast_forward(3_600_000)
    page.evaluate(SET_HIDDEN, False)
    press(page, "3")
    assert saved(review).intelligibility_active_seconds == 4
    assert saved(review).intelligibility_seconds > 3600


@pytest.mark.parametrize("lost", ["login", "token"])
def test_a_correction_outlives_an_expired_login_or_token(page, visit, review, lost):
    rate(review)
    visit(page).locator("textarea").fill("Too good to lose.")
    if lost == "login":
        Session.objects.all().delete()
        press(page, "Control+Enter")
        log_in(page)
    else:
        page.context.clear_cookies(name="csrftoken")
        press(page, "Control+Enter")
        page.get_by_role("link", name="Open the page again").click()
    expect(page.locator("textarea")).to_have_value("Too good to lose.")
    press(page, "Control+Enter")
    assert saved(review).correction == "Too good to lose."
