"""Every page that a volunteer sees, under axe-core. With SCREENSHOTS=DIR, each is also saved."""

import os
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from django.utils import timezone
from playwright.sync_api import expect

from feedback.corrections.leaderboard import this_week
from feedback.models import Change, Effect, Review, Score, Volunteer
from feedback.rounds import workflow
from feedback.rounds.tutorial import EXERCISES
from tests.browsing import PHONE, answer
from tests.site import crowd
from tests.site.factories import add_translated, begin, correct, make_volunteer
from tests.site.translator_fixtures import open_to_all, stand_in
from translation.models import Job, ModelVersion, Project, Translation
from translation.systems import dictionary

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]

WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]
AUDIT = """async tags => (await axe.run({runOnly: tags, resultTypes: ["violations"]})).violations
  .map(each => `${each.id}: ${each.nodes.map(node => node.html.slice(0, 120))}`)"""
WIDE = {"width": 1000, "height": 700}
# Between them these two have every colour and every layout.
LOOKS = [("light", WIDE), ("dark", PHONE)]
OTHER_LOOKS = [("dark", WIDE), ("light", PHONE)]
PAIRS = {each.source: each.output for each in EXERCISES} | {
    "Uusi uimahalli avataan ensi syksynä.": "New uimahalli will open in next autumn.",
    "Sen piti valmistua jo viime vuonna.": "It had to be completed already last year.",
}


@pytest.fixture
def audit(page, live_server):
    found = []

    def audit(name, address=None):
        if address:
            page.goto(live_server.url + address)
        if not page.evaluate("'axe' in window"):
            page.evaluate(AXE_SCRIPT)
        folder = os.environ.get("SCREENSHOTS")
        for scheme, size in LOOKS + (OTHER_LOOKS if folder else []):
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size(size)
            if folder:
                file = Path(folder, f"{name}-{scheme}-{size['width']}.png")
                page.screenshot(path=file, full_page=True)
            if page.evaluate("document.documentElement.scrollWidth") > size["width"]:
                found.append(f"{name} scrolls sideways at {size['width']} px")
            if (scheme, size) in LOOKS:
                found.extend(f"{name}, {scheme}: {each}" for each in page.evaluate(AUDIT, WCAG))

    yield audit
    assert not found, "\n".join(found)


@pytest.fixture
def leader(project, baseline):
    Project.objects.update(name="Finnish news", description="Help it to read the morning paper.")
    Project.objects.update(dictionary_link="https://example.org/{word}", goal=400)
    add_translated(project, PAIRS)
    Translation.objects.filter(text__contains="uimahalli").update(unknown=[[4, 13]])
    leader = make_volunteer("volunteer-with-a-long-name", shows_corrections=True)
    for each in EXERCISES:
        grades = {"intelligibility": each.ratings[0].grade, "accuracy": each.ratings[1].grade}
        correct(project, leader, each.correction, **grades)
    Review.objects.filter(correction__contains="snowstorm").update(novelty="snowstorm")
    last = begin(project, leader)
    for _ in range(2):
        workflow.skip(last.round, begin(project, leader).pk)
    for number in range(2, 15):
        other = make_volunteer(f"volunteer{number}", listed=number != 14)
        points = {"points": 3 * number, "week_points": number // 5, "week": this_week()}
        Score.objects.create(project=project, volunteer=other, **points)
    return leader


def test_a_visitors_pages(page, audit, leader, settings):
    settings.EMAIL_URL = "smtp://localhost"
    audit("landing", "/")
    page.get_by_role("button", name="Roughly").click()
    expect(page.locator("#practice")).to_contain_text("Close: you said 3")
    answer(page, "1")
    audit("landing-practice")
    page.locator("textarea").fill("A new library opens next spring.")
    answer(page, "Control+Enter")
    page.get_by_role("link", name="Next practice sentence").wait_for()
    audit("landing-practised")
    audit("tutorial", "/tutorial/3/")
    audit("help", "/help/")
    audit("scores", "/projects/news/scores/")
    audit("login", "/accounts/login/")
    audit("reset", "/accounts/reset/")
    audit("reset-sent", "/accounts/reset/sent/")
    audit("reset-expired", "/accounts/reset/x/y/")
    audit("missing", "/nothing/")
    audit("signup", "/accounts/signup/")
    page.locator("main form").evaluate("form => form.noValidate = true")
    page.get_by_role("button", name="Create account").click()
    page.locator(".errorlist").first.wait_for()
    audit("signup-refused")
    settings.INVITATION_ONLY = True
    audit("signup-closed", "/accounts/signup/")
    page.get_by_role("button", name="Suomi").click()
    page.get_by_role("button", name="English").wait_for()
    audit("finnish", "/")


def show_an_effect(project, volunteer):
    cause, system = volunteer.reviews.earliest("pk"), project.systems.get()
    ModelVersion.objects.update(serving=True, learned=[cause.pk], corrections=1)
    Job.objects.all().delete()
    effect = Effect.objects.create(
        volunteer=volunteer, system=system, version=system.versions.get(), traced_at=timezone.now()
    )
    sentence = project.sentences.earliest("pk")
    texts = {"before": EXERCISES[0].output, "after": "The new library will open next spring."}
    Change.objects.create(
        effect=effect, sentence=sentence, source=sentence.text, cause=cause, **texts
    )


def test_a_volunteers_pages(page, audit, leader, project, volunteer, logged_in, live_server):
    dictionary.replace(project, [("uimahalli", "swimming hall"), ("uimahalli", "indoor pool")])
    ModelVersion.objects.update(current_since=None)  # so that no decoder is asked
    session = logged_in.cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    audit("home", "/")
    page.get_by_role("button", name="Review 10 sentences").click()
    page.locator("html.keys-work form.step").wait_for()
    page.mouse.move(0, 0)
    audit("read")
    answer(page, "3")
    page.get_by_text("Flag this sentence").click()
    audit("compare")
    answer(page, "3")
    page.locator("textarea").fill("The new swimming hall/pool will open next autumn.")
    page.locator("#source").get_by_text("uimahalli").click()
    page.get_by_text("indoor pool").wait_for()
    audit("correct")
    answer(page, "Control+Enter")
    page.get_by_role("button", name="Similar sentences").click()
    page.get_by_text(EXERCISES[0].correction).wait_for()
    audit("doubt")
    round_address = urlsplit(page.url).path
    audit("context", f"/reviews/{begin(project, volunteer).pk}/context/")
    correct(project, volunteer, "The new swimming pool will open next autumn.")
    workflow.skip((last := begin(project, volunteer)).round, last.pk)
    show_an_effect(project, volunteer)
    audit("summary", round_address)
    audit("profile", "/profile/")
    audit("corrections", f"/projects/news/scores/{leader.pk}/")
    page.goto(f"{live_server.url}/projects/news/votes/")
    page.get_by_role("button", name="Needs work").first.click()
    expect(page.locator("[aria-pressed=true]")).to_be_focused()
    audit("ballot")
    audit("comment", "/comments/")
    audit("password", "/accounts/password/")
    audit("delete", "/profile/delete/")


def test_the_translate_page(page, audit, baseline, logged_in, live_server, monkeypatch):
    stand_in()
    open_to_all()
    session = logged_in.cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    page.goto(f"{live_server.url}/translate/")
    page.get_by_role("button", name="Translate").click()
    page.get_by_text("Write or paste some text").wait_for()
    audit("translate-refused")
    page.get_by_label("Text", exact=True).fill("Uusi xylofoni soi. Hyvä!\n\nToinen kappale.")
    page.get_by_role("button", name="Translate").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as text").click()
    assert download.value.path().read_text() == "UUSI XYLOFONI SOI. HYVÄ!\n\nTOINEN KAPPALE.\n"
    page.get_by_text("Suggest a better translation").first.click()
    page.get_by_label("Your translation").first.fill("A new xylophone plays.")
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_text("Your suggestion is stored")).to_be_focused()
    audit("translated")


def test_the_first_page_is_light_and_all_our_own(page, live_server, leader):
    responses = []
    page.on("response", lambda response: responses.append(response))
    page.goto(live_server.url, wait_until="networkidle")
    assert all(response.url.startswith(live_server.url) for response in responses)
    weight = sum(len(response.body()) for response in responses)  # before any compression
    print(f"{len(responses)} requests, {weight:,} bytes")
    assert weight < 50_000


def test_a_silent_check_and_a_fresh_translation_can_be_done_in_a_browser(
    page, live_server, audit, project, baseline, engine, work, client
):
    crowd.stock(project, engine, work)
    newcomer = make_volunteer("newcomer", stranger=True)
    client.force_login(newcomer)
    cookie = {"name": "sessionid", "value": client.cookies["sessionid"].value}
    page.context.add_cookies([{**cookie, "url": live_server.url}])
    crowd.work_through(project, newcomer, lambda review: review.output, count=9)
    check = begin(project, newcomer)
    audit("check", f"/rounds/{check.round_id}/")
    expect(page.locator("#translation")).to_have_text(check.damaged)
    for key in "32":
        answer(page, key)
    page.fill("#correction", crowd.honestly(check))
    answer(page, "Control+Enter")
    expect(page.get_by_text("You are new here")).to_be_visible()
    audit("newcomer")

    Volunteer.objects.update(stranger=False)
    crowd.work_through(project, newcomer, count=31)
    afresh = begin(project, newcomer)
    audit("afresh", f"/rounds/{afresh.round_id}/")
    expect(page.get_by_text("Machine translation")).to_be_hidden()
    page.fill("#correction", crowd.honestly(afresh))
    answer(page, "Control+Enter")
    afresh.refresh_from_db()
    assert (afresh.kind, afresh.correction) == ("afresh", crowd.honestly(afresh))
