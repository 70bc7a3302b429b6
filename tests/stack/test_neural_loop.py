"""The whole loop on a neural system, in a browser, with real workers and a real decoder."""

import os
import re
import shutil
import signal
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.browsing import answer, press
from tests.engine.toy import write_corpus
from tests.stack.conftest import PATIENCE, wait_until

pytestmark = pytest.mark.slow
SLOW = {"timeout": PATIENCE * 1000}


class Admin:
    """A superuser in a browser, who is also a trusted volunteer."""

    def __init__(self, page, site):
        self.page, self.url = page, site.url
        page.goto(f"{site.url}admin/")
        for label, value in zip(("Username", "Password"), site.login.split(" / "), strict=True):
            page.get_by_label(label).fill(value)
        press(page, "Enter")

    def open(self, path):
        self.page.goto(f"{self.url}admin/{path}")
        return self.page

    def wait_for(self, path, text):
        wait_until(lambda: re.search(text, self.open(path).locator("#content").inner_text()))

    def act(self, path, action, *rows):
        page = self.open(path)
        for row in rows:
            link = page.get_by_role("link", name=row, exact=True)
            page.get_by_role("row").filter(has=link).get_by_role("checkbox").check()
        if not rows:
            page.locator("#action-toggle").check()
        page.locator("select[name=action]").select_option(action)
        page.get_by_role("button", name="Go", exact=True).click()
        expect(page.locator(".messagelist .error")).to_have_count(0)

    def wait_for_translation(self, source, *outputs):
        def shown():
            page = self.open(f"translation/sentence/?q={quote(source)}")
            page.get_by_role("link", name=source).click()
            listed = page.locator("#translations-group").inner_text()
            return all(output in listed for output in outputs)

        wait_until(shown)

    def start_round(self):
        self.page.goto(self.url)
        self.page.get_by_role("button", name="Review 10 sentences").click()
        expect(self.page.locator("html")).to_have_class("keys-work")

    def correct(self, translations):
        """Review the next sentence, and return the output that was shown."""
        page, output = self.page, self.page.locator("#translation").inner_text()
        answer(page, "4")
        target = translations[page.locator("#source").inner_text()]
        answer(page, "5" if output == target else "3")
        page.locator("textarea").fill(target)
        answer(page, "Control+Enter")
        return output


def screenshot(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/neural-{name}.png", full_page=True)


def test_a_neural_system_learns_forgets_retrains_and_is_backed_up(shell, page, tiny, pretrained):
    folder, hounds = shell.folder, tiny.HOUNDS
    others = [pair for pair in tiny.pairs() if "Koira" not in pair[0]]
    last, dog, hound = hounds[13][0], hounds[13][1].replace("hound", "dog"), hounds[13][1]
    write_corpus(folder / "news", hounds[:14])
    write_corpus(folder / "check", hounds[14:])
    write_corpus(folder / "more", others)
    shutil.copytree(pretrained, folder / "model")
    own_text = ("--model", "model", "--sentences", "news.fi", "--held-out", "check")
    site = shell.launch("demo", "--langs", "fi-en", *own_text)
    admin = Admin(page, site)
    admin.wait_for_translation(last, dog)

    # One trusted correction reaches another sentence, and its rejection takes that back.
    admin.start_round()
    admin.correct(dict(hounds))
    round_page = page.url
    admin.wait_for_translation(last, hound)
    admin.act("feedback/review/?step__exact=done", "reject")
    admin.wait_for_translation(last, dog)

    # The round goes on although the decoder dies, and ends with the volunteer's effect.
    (decoder,) = (pid for pid, args in site.children().items() if "--server" in args)
    os.kill(decoder, signal.SIGKILL)
    page.goto(round_page)
    expect(page.locator("html")).to_have_class("keys-work")
    for _ in range(9):
        admin.correct(dict(hounds))
    effect = page.locator(".effect li").first
    expect(effect.locator("del")).to_contain_text(["dog"], **SLOW)
    expect(effect.locator("ins")).to_contain_text(["hound"])
    screenshot(page, "effect")

    page.goto(f"{site.url}translate/")
    page.locator("textarea").first.fill("Koira odottaa yksin {name}. Karhu syö nyt 😀.")
    page.get_by_role("button", name="Translate").click()
    expect(page.locator("main")).to_contain_text("The bear eats now 😀.")
    expect(page.locator("main")).to_contain_text("waits alone {name}.")
    screenshot(page, "translate")

    # With enough corrections the periodic run fine-tunes, and its check passes.
    imported = shell.run("import_sentences", "more", "--project", "fi-en", "--corrections")
    assert imported.returncode == 0, imported.stderr
    admin.wait_for("translation/job/?kind__exact=retrain", "is promoted")
    versions = "translation/modelversion/"
    admin.wait_for(f"{versions}?verdict__exact=no_worse", r"auto\s+109")
    page.get_by_role("row").filter(has_text=re.compile(r"auto\s*109")).get_by_role("link").click()
    expect(page.locator("#content")).to_contain_text("Fine-tuned for")
    expect(page.locator("#content")).to_contain_text("licence cc-by-4.0")
    screenshot(page, "version")
    tuned = page.locator("#content h2").first.inner_text()

    # What is in the weights goes at once too. The training worker is kept from making new ones.
    (trainer,) = (pid for pid, args in site.children().items() if "-Q training" in args)
    os.kill(trainer, signal.SIGSTOP)
    try:
        admin.act("feedback/review/?step__exact=done", "reject")
        admin.wait_for_translation(last, dog)
        admin.wait_for("translation/job/?kind__exact=retrain", "Queued")
        admin.act("feedback/review/?step__exact=done", "accept")
        admin.wait_for_translation(last, hound)
    finally:
        os.kill(trainer, signal.SIGCONT)

    admin.act(versions, "second_round", "Version 1", tuned)
    admin.wait_for("translation/job/?kind__exact=second_round", "next in line for volunteers")
    admin.act(versions, "roll_back", tuned)

    # A backup holds the weights once, and serves elsewhere without the model's first folder.
    assert shell.run("backup", "site.zip").returncode == 0
    assert "Traceback" not in site.log.read_text()
    shell.stop()
    shutil.rmtree(folder / "model")
    shell.env |= {"MTREVIEW_DATA": str(folder / "restored"), "DATABASE_URL": ""}
    restored = shell.run("restore", "site.zip")
    assert restored.returncode == 0, restored.stderr
    copies = {file.stat().st_ino for file in folder.glob("restored/models/*/baseline/weights.npy")}
    assert len(copies) == 1
    again = shell.launch("serve")
    again.login = site.login
    page.context.clear_cookies()
    page.goto(f"{Admin(page, again).url}translate/")
    page.locator("textarea").first.fill("Karhu juo usein 12.")
    page.get_by_role("button", name="Translate").click()
    expect(page.locator("main")).to_contain_text("The bear drinks")


def test_a_neural_system_is_added_in_the_admin_and_rated_blind(shell, page, tiny, pretrained):
    write_corpus(shell.folder / "base", [(s, t.replace("The", "A")) for s, t in tiny.pairs()[25:]])
    write_corpus(shell.folder / "news", news := tiny.pairs()[:20])
    site = shell.launch("demo", "--langs", "fi-en", "--corpus", "base", "--sentences", "news.fi")
    admin = Admin(page, site)

    admin.open("translation/system/add/")
    page.get_by_label("Name").fill("pretrained")
    page.get_by_label("Service").select_option("neural")
    page.get_by_label("Model").fill(str(shell.folder / "no such folder"))
    screenshot(page, "add")
    page.get_by_role("button", name="Save", exact=True).click()
    admin.wait_for("translation/system/", "neither a folder nor a public model")
    screenshot(page, "systems")
    page.get_by_role("link", name="pretrained").click()
    page.get_by_label("Model").fill(str(pretrained))
    page.get_by_role("button", name="Save", exact=True).click()
    admin.wait_for_translation(news[-1][0], news[-1][1], "Kissa drinks here")

    # An untrusted volunteer's corrections change neither system during the round.
    assert shell.run("shell", "-c", "Volunteer.objects.update(trusted=False)").returncode == 0
    admin.start_round()
    shown = []
    for _ in range(6):
        expect(page.locator(".unknown")).to_have_count(0)  # which would give one system away
        shown.append(admin.correct(dict(news)))
    assert {text.startswith("The ") for text in shown} == {True, False}
    assert "Traceback" not in site.log.read_text()
