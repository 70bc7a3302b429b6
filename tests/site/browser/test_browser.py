"""What the scripts add to a round, in a real browser. Its clock is under the tests' control."""

from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.db.models import F
from playwright.sync_api import expect

from feedback.models import Review, Round, Score
from feedback.rounds import workflow
from tests.browsing import PHONE, answer, press
from tests.site.factories import PASSWORD, add_translated, begin, rate
from tests.site.rounds.test_stored_form import OWN_CASES, shared_cases
from translation.engine.text.normalise import normalise
from translation.models import Project, Sentence, Translation
from translation.systems import dictionary

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]

SET_HIDDEN = """hidden => {
  Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
  document.dispatchEvent(new Event("visibilitychange"));
}"""


@pytest.fixture
def review(project, volunteer):
    add_translated(project, 5)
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


def test_a_whole_round_works_by_keyboard_on_a_phone_without_loading_a_page(page, visit, project):
    add_translated(project, 10)
    page.set_viewport_size(PHONE)
    visit(page).evaluate("window.firstLoad = true")
    for number in range(1, 11):
        expect(page).to_have_title(f"Sentence {number} of 10 · mtreview")
        answer(page, "2")
        for _ in range(4):  # the way that needs no shortcut
            page.keyboard.press("Tab")
        answer(page, "Enter")
        page.keyboard.press("Control+End")
        page.keyboard.type(" 5 more.")
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        answer(page, "Control+Enter")
    expect(page.get_by_role("heading", name="Thank you")).to_be_focused()
    assert page.evaluate("window.firstLoad")
    done = Review.objects.order_by("pk").values_list("intelligibility", "accuracy", "correction")
    assert list(done) == [(2, 4, f"Output {n:05}. 5 more.") for n in range(1, 11)]


def test_a_sentence_can_be_done_on_a_phone_without_javascript(browser, visit, review):
    Translation.objects.update(text="pitkäsana" * 20)
    with browser.new_context(java_script_enabled=False, viewport=PHONE) as context:
        page = visit(context.new_page())
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        page.get_by_role("button", name="Roughly").click()
        page.get_by_role("button", name="Nearly all").click()
        page.get_by_label("Make it a good translation").fill("Thrown away")
        page.get_by_role("button", name="Reset").click()
        expect(page.locator("textarea")).to_have_value("pitkäsana" * 20)
        page.locator("textarea").fill("By hand (00001).")
        with context.expect_page() as tab:
            page.get_by_role("button", name="Text around it").click()
        expect(tab.value.locator("#aid")).to_contain_text("Lähde 00002.")
        page.get_by_role("button", name="Save and continue").click()
        page.get_by_role("button", name="It is right, save it").click()
        expect(page.locator(".position")).to_contain_text("Sentence 2 of 10")
    done = saved(review)
    assert (done.intelligibility, done.accuracy, done.correction) == (3, 4, "By hand (00001).")


@pytest.mark.parametrize("touch", ["hover", "Enter", "Space", "tap"])
def test_an_unknown_word_is_hidden_until_touched_and_that_is_recorded(
    browser, visit, review, touch
):
    Translation.objects.update(unknown=[[0, 6], [7, 12]])
    with browser.new_context(has_touch=touch == "tap") as context:
        page = visit(context.new_page())
        page.mouse.move(0, 0)
        page.reload()
        word = page.locator(".unknown").first
        expect(word.locator("span")).to_be_hidden()
        word.press(touch) if touch.istitle() else getattr(word, touch)()
        expect(word.locator("span")).to_be_visible()
        page.mouse.move(0, 0)
        answer(page, "3")
        answer(page, "3")
    assert (saved(review).intelligibility_uncovered, saved(review).accuracy_uncovered) == (1, 0)


def test_tabbing_past_covered_words_opens_none(page, visit, review):
    Translation.objects.update(unknown=[[0, 6], [7, 12]])
    for word in visit(page).locator(".unknown").all():
        page.keyboard.press("Tab")
        expect(word).to_be_focused()
        expect(word.locator("span")).to_be_hidden()
    page.keyboard.press("Tab")
    answer(page, "Enter")
    assert (saved(review).intelligibility, saved(review).intelligibility_uncovered) == (1, 0)


@pytest.mark.parametrize("is_staff", [False, True])
def test_the_masthead_fits_the_narrowest_phone_in_finnish(page, visit, volunteer, is_staff):
    volunteer.is_staff = is_staff
    volunteer.save()
    page.set_viewport_size({"width": 320, "height": 600})
    visit(page).get_by_role("button", name="Suomi").click()
    page.get_by_role("button", name="English").wait_for()
    assert page.get_by_role("link", name="volunteer1").bounding_box()["width"] >= 44
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_a_slow_double_click_gives_one_rating(page, visit, review):
    visit(page).get_by_role("button", name="Roughly").click()
    page.get_by_role("button", name="Nearly all").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    assert page.locator("[name=active_seconds]").input_value() == ""  # a submit would fill it
    assert (saved(review).intelligibility, saved(review).accuracy) == (3, None)


def test_an_old_tab_cannot_change_the_blind_rating(page, visit, review):
    old = visit(visit(page).context.new_page())
    answer(page, "2")
    answer(old, "4")
    expect(old.get_by_role("alert").first).to_contain_text("Your first rating, 2, stands")
    assert (saved(review).intelligibility, saved(review).accuracy) == (2, None)


def test_the_number_keys_can_be_turned_off(page, visit, volunteer):
    volunteer.number_keys = False
    volunteer.save()
    visit(page).keyboard.press("3")
    assert page.locator("[name=active_seconds]").input_value() == ""


def test_changes_show_as_they_are_typed_and_a_reset_can_be_undone(page, visit, review):
    rate(review, 5, 5)
    editor = visit(page).locator("textarea")
    editor.fill("Result <i> 00001.")
    expect(page.locator("#changes del")).to_have_text("Output")
    expect(page.locator("#changes ins")).to_have_text("Result <i>")
    expect(page.get_by_role("button", name="Already correct")).to_be_hidden()
    page.get_by_role("button", name="Reset").click()
    expect(editor).to_have_value("Output 00001.")
    page.keyboard.press("Control+z")
    expect(editor).to_have_value("Result <i> 00001.")
    page.get_by_role("button", name="Reset").click()
    page.get_by_role("button", name="Already correct").click()
    expect(page.locator(".position")).to_contain_text("Sentence 2 of 10")
    assert saved(review).correction == "Output 00001."


def test_touching_a_source_word_looks_it_up_and_leaves_the_draft(page, visit, review, project):
    dictionary.replace(project, [("lähde", "spring")])
    rate(review)
    visit(page).locator("textarea").fill("Half")
    page.locator("#source").get_by_text("Lähde").click()
    expect(page.locator("#aid")).to_contain_text("spring")
    expect(page.locator("textarea")).to_have_value("Half")


@pytest.mark.parametrize("text", ["A big / large 00001.", "Output 00001. (hard sentence)"])
def test_a_doubtful_correction_is_asked_about_once(page, visit, review, text):
    rate(review)
    visit(page).locator("textarea").fill(text)
    answer(page, "Control+Enter")
    expect(page.locator("#advice")).to_contain_text("One more look")
    assert saved(review).correction == ""
    answer(page, "Control+Enter")
    assert saved(review).correction == text


def test_a_correction_outlives_a_lost_connection_and_a_lost_reply(page, visit, review):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    rate(review)
    visit(page).locator("textarea").fill("Patient 00001.")
    page.context.set_offline(True)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#trouble")).to_contain_text("No connection")
    page.route("**/rounds/*/", lose_the_reply, times=1)
    page.context.set_offline(False)
    expect(page.locator(".position")).to_contain_text("Sentence 2 of 10", timeout=20_000)
    expect(page.locator("#trouble")).to_be_empty()
    assert (saved(review).correction, Score.objects.get().points) == ("Patient 00001.", 1)


def test_a_draft_outlives_a_server_error_and_can_be_edited_after_a_reload(page, visit, review):
    def fail_to_save(route):
        posted = route.request.method == "POST"
        route.fulfill(status=500, body="<main id=main>") if posted else route.continue_()

    rate(review)
    visit(page).route("**/rounds/*/", fail_to_save)
    editor = visit(page).locator("textarea")
    editor.fill("First try.")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#trouble")).to_contain_text("No connection")
    page.reload()
    expect(editor).to_have_value("First try.")
    expect(editor).to_be_editable()


def test_the_edit_box_follows_its_language_whatever_it_starts_with(page, visit, review):
    Project.objects.update(target_code="ar")
    Translation.objects.update(text="GPS يعمل.")
    rate(review)
    editor = visit(page).locator("textarea")
    for element in (editor, page.locator("#translation")):
        expect(element).to_have_css("direction", "rtl")
    assert editor.evaluate("box => [box.lang, box.spellcheck]") == ["ar", True]


@pytest.mark.parametrize("origin", ["own", "shared"])
def test_awkward_text_is_shown_and_stored_as_text(page, visit, review, project, request, origin):
    cases = OWN_CASES if origin == "own" else shared_cases(request.getfixturevalue("shared"))
    Translation.objects.exclude(pk=review.translation_id).delete()
    Sentence.objects.exclude(pk=review.sentence_id).delete()
    add_translated(project, {normalise(text): normalise(text) for text, _ in cases})
    Round.objects.update(size=len(cases))
    workflow.skip(Round.objects.get(), review.pk)
    page.on("dialog", lambda dialog: pytest.fail("a script in a sentence ran"))
    visit(page)
    for text, stored in cases:
        answer(page, "5")
        answer(page, "5")
        for shown in ("#source", "#translation"):
            assert page.locator(shown).text_content() == (stored or text)
        page.locator("textarea").fill(text)
        answer(page, "Control+Enter")
        if page.locator("#advice.notice").count():
            answer(page, "Control+Enter")
    stored = [stored or text for text, stored in cases]
    assert page.locator(".entries .passage").all_text_contents() == stored


def test_a_digit_in_a_flags_comment_is_not_a_rating(page, visit, review):
    visit(page).get_by_text("Flag this sentence").click()
    page.get_by_label("Something else").check()
    page.get_by_label("Comment").press_sequentially("Says 3 twice")
    answer(page, "Enter")
    assert saved(review).intelligibility is None
    assert review.sentence.flags.get().comment == "Says 3 twice"


def test_enter_in_an_input_method_submits_nothing(page, visit, review):
    rate(review)
    editor = visit(page).locator("textarea")
    editor.dispatch_event("keydown", {"key": "Enter", "ctrlKey": True, "isComposing": True})
    editor.press("Enter")
    assert page.locator("[name=active_seconds]").input_value() == ""  # a submit would fill it
    assert saved(review).step == "correction"


def test_a_reload_keeps_the_draft_and_the_time(page, visit, review):
    rate(review)
    stop_the_clock(page)
    visit(page).locator("textarea").fill("Half done 00001")
    page.clock.run_for(10_000)
    page.reload()
    page.clock.run_for(5_000)
    answer(page, "Control+Enter")
    assert (saved(review).correction, saved(review).correction_active_seconds) == (
        "Half done 00001",
        15,
    )


def test_two_tabs_do_not_count_the_same_time_twice(page, visit, review):
    stop_the_clock(page)
    visit(page)
    visit(page.context.new_page())
    page.clock.run_for(60_000)
    answer(page, "3")
    assert 0 < saved(review).intelligibility_active_seconds <= 60


def test_a_hidden_tab_counts_as_elapsed_time_only(page, visit, review):
    stop_the_clock(page)
    visit(page).clock.run_for(4_000)
    page.evaluate(SET_HIDDEN, True)
    page.clock.run_for(20_000)
    page.clock.fast_forward(3_600_000)
    page.evaluate(SET_HIDDEN, False)
    answer(page, "3")
    assert saved(review).intelligibility_active_seconds == 4
    assert saved(review).intelligibility_seconds > 3600


@pytest.mark.parametrize("lost", ["login", "token"])
def test_a_correction_outlives_an_expired_login_or_token(page, visit, review, lost):
    rate(review)
    visit(page).locator("textarea").fill("Too good to lose, 00001.")
    if lost == "login":
        Session.objects.all().delete()
        press(page, "Control+Enter")
        log_in(page)
        expect(page.locator("textarea")).to_have_value("Too good to lose, 00001.")
    else:
        page.context.clear_cookies(name="csrftoken")
    answer(page, "Control+Enter")
    assert saved(review).correction == "Too good to lose, 00001."
