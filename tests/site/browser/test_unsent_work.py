"""What becomes of typed text on a slow link, over a log-in and after an account's end."""

import time

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from feedback.accounts import personal_data
from feedback.models import Comment, Flag, Review, Suggestion, Vote
from tests.browsing import answer, press
from tests.site.factories import PASSWORD, add_translated, begin, correct, make_volunteer, rate
from tests.site.translator_fixtures import open_to_all, stand_in

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]

STORED = "JSON.stringify([localStorage, sessionStorage])"
KEPT = "Your unfinished work is kept"


def log_in(page, name="volunteer1"):
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Enter")


def click(page, name):
    """Clicks a button that leads to another page, and waits for that page's scripts."""
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).first.click()


def hang(page, address):
    """Holds back what is sent to an address. Returns the list in which those requests gather."""
    held = []
    page.route(address, lambda route: held.append(route), times=1)
    return held


@pytest.fixture
def visit(page, live_server, volunteer):
    # A first route that is added to an open page can miss the request that follows it.
    page.route("**/nowhere", lambda route: route.abort())

    def visit(path):
        page.goto(live_server.url + path)
        if "login" in page.url:
            log_in(page)

    return visit


@pytest.fixture
def editor(page, visit, project, volunteer):
    add_translated(project, 5)
    visit(f"/rounds/{rate(begin(project, volunteer)).round_id}/")
    page.locator("textarea").fill("My secret 00001.")
    return page.locator("textarea")


@pytest.fixture
def text(page, visit, baseline, monkeypatch):
    stand_in()
    open_to_all()
    visit("/translate/")
    page.locator("#id_text").fill("Salainen lause.")
    return page.locator("#id_text")


@pytest.fixture
def suggestion(page, text):
    click(page, "Translate")
    page.get_by_text("Suggest a better translation").click()
    page.get_by_label("Your translation").fill("A secret sentence.")
    return page.get_by_label("Your translation")


@pytest.fixture
def flag_comment(page, editor):
    page.get_by_role("button", name="Reset").click()
    page.get_by_text("Flag this sentence").click()
    page.get_by_label("Something else").check()
    page.get_by_label("Comment").fill("First words")
    return page.get_by_label("Comment")


@pytest.mark.parametrize("link", ["slow", "reply lost"])
def test_a_correction_on_its_way_is_locked_and_says_so(page, editor, link):
    held = hang(page, "**/rounds/*/")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#trouble")).to_contain_text("locked")
    if link == "reply lost":
        held[0].fetch()
        held[0].abort()
        expect(page.locator("#trouble")).to_contain_text("No connection. Your answer is locked")
    page.keyboard.type("Changed")
    page.get_by_role("button", name="Reset").click()
    page.get_by_role("button", name="Skip").click()
    expect(editor).to_have_value("My secret 00001.")
    if link == "slow":
        held[0].continue_()
    expect(page.locator(".position")).to_contain_text("Sentence 2 of 10", timeout=20_000)
    expect(page.locator("#trouble")).to_be_empty()
    assert Review.objects.earliest("pk").correction == "My secret 00001."


def test_a_flag_on_its_way_is_locked(page, flag_comment):
    held = hang(page, "**/rounds/*/")
    page.keyboard.press("Enter")
    expect(flag_comment).not_to_be_editable()
    page.locator("[name=reason]").first.click()
    expect(page.get_by_label("Something else")).to_be_checked()
    held[0].continue_()
    page.get_by_text("A curator will look").wait_for()
    assert Flag.objects.get().comment == "First words"


def test_a_suggestion_is_locked_only_while_on_its_way(page, suggestion):
    held = hang(page, "**/suggest/")
    page.get_by_role("button", name="Send").click()
    expect(suggestion).not_to_be_editable()
    expect(page.locator("#trouble")).to_contain_text("locked")
    held[0].continue_()
    page.get_by_text("Your suggestion is stored").wait_for()
    expect(suggestion).to_be_editable()


def test_a_failed_look_up_promises_to_send_nothing_and_locks_nothing(page, editor):
    page.context.set_offline(True)
    page.locator("#source").get_by_text("Lähde").click()
    expect(page.locator("#trouble")).to_contain_text("could not be looked up")
    expect(editor).to_be_editable()
    page.context.set_offline(False)
    expect(page.locator("#aid")).to_contain_text("Lähde")
    expect(page.locator("#trouble")).to_be_empty()


@pytest.mark.parametrize("button", ["Skip", "Flag it and move on"])
def test_leaving_a_sentence_asks_before_it_throws_a_draft_away(page, editor, button):
    page.get_by_text("Flag this sentence").click()
    page.get_by_label("Something else").check()
    asked = []
    page.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    page.get_by_role("button", name=button).click()
    assert asked == ["Your correction is not saved. Throw it away and move on?"]
    expect(editor).to_be_editable()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name=button).click()
    expect(page.locator(".scale")).to_be_visible()


def test_deleting_an_account_leaves_nothing_in_the_browser(page, visit, editor):
    visit("/profile/delete/")
    page.get_by_label("password").fill("A wrong one")
    press(page, "Enter")
    assert "secret" in page.evaluate(STORED)
    page.get_by_label("password").fill(PASSWORD)
    press(page, "Enter")
    assert page.evaluate(STORED) == "[{},{}]"
    assert "draft_owner" not in page.evaluate("document.cookie")


@pytest.mark.parametrize("with_work", [False, True])
def test_a_draft_goes_when_its_account_was_deleted_elsewhere(page, editor, volunteer, with_work):
    personal_data.delete(volunteer, with_work=with_work)
    page.reload()
    assert page.evaluate(STORED) == "[{},{}]"
    expect(page.get_by_text(KEPT)).to_be_hidden()


def test_the_log_in_page_says_that_a_draft_is_kept(page, editor):
    Session.objects.all().delete()
    press(page, "Control+Enter")
    expect(page.get_by_text(KEPT)).to_be_visible()


def test_the_next_person_to_log_in_gets_no_draft(page, editor, text):
    click(page, "Suomi")
    Session.objects.all().delete()
    click(page, "English")
    log_in(page, make_volunteer("classmate").username)
    expect(text).to_have_value("")
    assert page.evaluate(STORED) == "[{},{}]"


def test_a_text_to_translate_outlives_a_new_language_and_a_log_in_and_no_more(page, text):
    page.locator("#id_year").fill("1999")
    click(page, "Suomi")
    click(page, "English")
    expect(text).to_have_value("Salainen lause.")
    Session.objects.all().delete()
    click(page, "Translate")
    assert not any("Salainen" in str(each.get_decoded()) for each in Session.objects.all())
    log_in(page)
    expect(text).to_have_value("Salainen lause.")
    expect(page.locator("#id_year")).to_have_value("1999")
    click(page, "Translate")
    assert page.evaluate(STORED) == "[{},{}]"
    click(page, "Log out")
    assert page.evaluate(STORED) == "[{},{}]"


def test_a_suggestion_is_stored_after_logging_in_again(page, text, suggestion):
    Session.objects.all().delete()
    click(page, "Send")
    log_in(page)
    expect(page.get_by_text("Your suggestion is stored")).to_be_visible()
    expect(text).to_have_value("Salainen lause.")
    assert Suggestion.objects.get().correction == "A secret sentence."


def test_a_flags_comment_outlives_an_expired_login(page, flag_comment):
    Session.objects.all().delete()
    press(page, "Enter")
    log_in(page)
    expect(flag_comment).to_have_value("First words")
    page.get_by_role("button", name="Flag it and move on").click()
    page.get_by_text("A curator will look").wait_for()


def test_a_comment_outlives_an_expired_login_until_it_is_sent(page, visit):
    visit("/comments/")
    page.get_by_label("Your comment").fill("Too hard")
    Session.objects.all().delete()
    click(page, "Send")
    log_in(page)
    click(page, "Send")
    assert Comment.objects.get().text == "Too hard"
    assert page.evaluate(STORED) == "[{},{}]"


@pytest.mark.parametrize(("name", "counted"), [("volunteer1", [-1]), ("classmate", [])])
def test_a_vote_counts_once_its_voter_has_logged_in_again(page, visit, project, name, counted):
    add_translated(project, 1)
    correct(project, make_volunteer("author"))
    make_volunteer("classmate")
    visit("/projects/news/votes/")
    Session.objects.all().delete()
    click(page, "Needs work")
    log_in(page, name)
    expect(page.get_by_text("Your vote is counted")).to_have_count(len(counted))
    assert list(Vote.objects.values_list("value", flat=True)) == counted


def test_a_doubts_warning_goes_with_the_wording_that_raised_it(page, editor):
    editor.fill("A big / large 00001.")
    answer(page, "Control+Enter")
    editor.fill("A big 00001.")
    expect(page.get_by_text("One more look")).to_be_hidden()
    expect(page.get_by_role("button", name="Save and continue")).to_be_visible()
    editor.fill("A big / large 00001.")
    expect(page.get_by_role("button", name="It is right, save it")).to_be_visible()
    editor.fill("A big / huge 00001.")
    answer(page, "Control+Enter")
    expect(page.get_by_text("One more look")).to_be_visible()


class TestSendingOnce:
    """The site answers 204, so that the page stays, as on a slow link or after a download."""

    @pytest.fixture
    def posts(self, page, visit):
        posts = []

        def take(route):
            posts.append(route.request.post_data)
            route.fulfill(status=204)

        visit("/comments/")
        page.get_by_label("Your comment").fill("Once")
        page.route("**/comments/", take)
        return posts

    @pytest.mark.parametrize("how", ["click", "Enter"])
    def test_a_double_press_sends_once_and_a_changed_form_goes_again(self, page, posts, how):
        send = page.get_by_role("button", name="Send")
        if how == "click":
            send.dblclick(delay=100)
        else:
            send.press("Enter", delay=100)
            page.keyboard.press("Enter", delay=100)
        page.get_by_label("Your comment").fill("Twice")
        with page.expect_response(lambda response: "Twice" in response.request.post_data):
            send.click()
        assert [each.rpartition("=")[2] for each in posts] == ["Once", "Twice"]

    def test_the_same_form_can_be_sent_again_on_purpose(self, page, posts):
        for pause in (1.6, 0):
            with page.expect_response("**/comments/"):
                page.get_by_role("button", name="Send").click()
            time.sleep(pause)
        assert len(posts) == 2

    def test_a_form_works_after_back(self, page, visit):
        visit("/comments/")
        for words in ("One", "Two"):
            page.get_by_label("Your comment").fill(words)
            click(page, "Send")
            page.go_back()
        assert Comment.objects.count() == 2
