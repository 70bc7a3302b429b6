"""Volunteers and two curators at once on PostgreSQL, with every form sent twice."""

import json
import os
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest
from lxml import html

from tests import servers
from tests.faults.running_site import UNKNOWN_ANIMALS, Site
from tests.site.factories import ALL_ASKED, PASSWORD
from tests.stack.conftest import PATIENCE, Shell
from tests.stack.test_loop import ANIMALS, pairs, write_corpus

VOLUNTEERS, STEPS, DECISIONS = 5, 45, 2  # the last is how often a curator does each thing
REFERENCES = dict(pairs(dict(list(UNKNOWN_ANIMALS.items())[:2])))
INLINES = {
    f"{rows}-{count}_FORMS": 0
    for rows in ("translations", "references")
    for count in ("TOTAL", "INITIAL")
}
ACTIONS = {
    "feedback/review": ["reject", "accept", "undecide", "make_check_items"],
    "feedback/suggestion": ["reject", "accept", "undecide"],
    "feedback/flag": ["uphold", "dismiss"],
    "feedback/contributor": ["trust", "distrust", "exclude_work", "readmit"],
    "translation/sentence": ["retire", "restore"],
    "translation/system": ["retrain", "second_round"],
    "translation/secondround": ["stop"],
    "translation/modelversion": ["promote", "roll_back"],
}


@pytest.fixture
def site(tmp_path):
    if missing := servers.missing():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"install {missing}")
    with ExitStack() as stack:
        postgres = stack.enter_context(servers.running(servers.Postgres))
        redis = stack.enter_context(servers.running(servers.Redis))
        shell = Shell(tmp_path)
        shell.env |= {"DATABASE_URL": postgres.url, "REDIS_URL": redis.url}
        port = servers.free_port()
        shell.env["SITE_URL"] = f"http://127.0.0.1:{port}"
        stack.callback(shell.stop)
        write_corpus(tmp_path / "base", pairs(ANIMALS))
        write_corpus(tmp_path / "news", REFERENCES.items())
        site = Site(shell, postgres, redis)
        text = "--corpus", "base", "--sentences", "news.fi"
        site.launcher = shell.launch("demo", "--langs", "fi-en", *text, port=port)
        # So that everyone meets on the same few sentences.
        settings = "reviews_wanted = 9, agreement_share = 50, agreement_raters = 9"
        site.sql(f"UPDATE translation_project SET {settings}, translates_for = 'accounts'")
        site.wait_for_jobs()
        yield site


class Person:
    def __init__(self, site, name, answers):
        self.site, self.name, self.answers = site, name, answers
        self.random = random.Random(name)
        self.web = httpx.Client(
            base_url=site.launcher.url,
            timeout=PATIENCE,
            trust_env=False,
            limits=httpx.Limits(max_keepalive_connections=0),
        )

    def get(self, path):
        reply = self.web.get(path, follow_redirects=True)
        self.answers[f"GET {path}", reply.status_code] += 1
        return reply

    def twice(self, path, files=None, **fields):
        """Send a form two times at once, and again later if the site asks for patience."""
        data = {**fields, "csrfmiddlewaretoken": self.web.cookies["csrftoken"]}
        with ThreadPoolExecutor(2) as pool:
            replies = list(pool.map(lambda _: self.web.post(path, data=data, files=files), "12"))
        self.answers.update((f"POST {path}", reply.status_code) for reply in replies)
        if all(reply.status_code == 429 for reply in replies):
            time.sleep(1)
            return self.twice(path, files, **fields)
        return replies[0]

    def log_in(self, password=PASSWORD):
        self.get("/accounts/login/")
        self.twice("/accounts/login/", login=self.name, password=password)
        return self

    def sign_up(self):
        self.get("/accounts/signup/")
        account = {"username": self.name, "password1": PASSWORD, "password2": PASSWORD}
        self.twice("/accounts/signup/", **account, skill_fi="good", skill_en="good", consent="on")
        return self

    def some(self, table, condition="true", most=4):
        ids = [pk for (pk,) in self.site.sql(f"SELECT id FROM {table} WHERE {condition}")]
        return self.random.sample(ids, min(most, len(ids)))

    def volunteer(self):
        for number in range(STEPS):
            self._step()
            if number % 9 == 4:
                self._besides(number)

    def _step(self):
        started = self.twice("/projects/fi-en/rounds/", size=10)
        address = started.headers.get("Location", "/")
        page = html.fromstring(self.get(address).text)
        hidden = page.xpath("//form[@class='step']//input[@type='hidden']")
        if not (fields := {each.name: each.value or "" for each in hidden}):
            return  # they are excluded just now
        lot = self.random.random()
        if lot < 0.15:
            self.twice(address, review=fields["review"], step="flag", reason="other")
        elif lot < 0.2:
            self.twice(address, review=fields["review"], step="skip")
        elif fields["step"] == "correction":
            text = REFERENCES.get(page.get_element_by_id("source").text, "Something else.")
            self.twice(address, **fields | {"answer": text, "asked": ALL_ASKED})
        else:
            self.twice(address, **fields, answer=2)

    def _besides(self, number):
        ballot = html.fromstring(self.get("/projects/fi-en/votes/").text)
        for address in ballot.xpath("//form[@class='vote']/@action")[:2]:
            self.twice(address, value=self.random.choice([1, -1]))
        source = self.random.choice(list(REFERENCES))
        self.twice("/translate/", text=source)
        self.twice("/projects/fi-en/suggest/", source=source, correction=f"So {number}.")
        self.twice("/comments/", text=f"Comment {number}")
        self.twice("/profile/", listed="on")
        self.twice("/api/token/")

    def leave(self, with_work):
        new = f"{PASSWORD} 2"
        self.twice(
            "/accounts/password/", old_password=PASSWORD, new_password1=new, new_password2=new
        )
        self.twice("/accounts/logout/")
        self.log_in(new).twice(
            "/profile/delete/", password=new, **{"with_work": "on"} if with_work else {}
        )

    def curate(self):
        deeds = [(listing, action) for listing in ACTIONS for action in ACTIONS[listing]]
        for number in range(DECISIONS):
            for listing, action in self.random.sample(deeds, len(deeds)):
                self._act(listing, action)
                if action == "exclude_work":
                    self._act(listing, "readmit", most=100)
            self._edit(f"{self.name} {number}")

    def _act(self, listing, action, most=4):
        table, condition = listing.replace("/", "_"), "true"
        if listing == "feedback/contributor":
            table, condition = "feedback_volunteer", "NOT is_staff"
        elif listing == "translation/sentence":
            condition = "id IN (SELECT sentence_id FROM feedback_review)"
        chosen = self.some(table, condition, 1 if action == "promote" else most)
        self.twice(f"/admin/{listing}/", action=action, _selected_action=chosen)

    def _edit(self, mark):
        for pk in self.some("feedback_review", "step = 'done'", 1):
            self.twice(f"/admin/feedback/review/{pk}/change/", correction=f"Edited by {mark}.")
        sentences = "/admin/translation/sentence"
        for pk in self.some("translation_sentence", most=2):
            self.twice(f"{sentences}/{pk}/change/", text=f"Sanoin {pk} {mark}.", **INLINES)
        self.twice(f"{sentences}/add/", project=1, text=f"Uusi {mark}.")
        for pk in self.some("translation_sentence", most=1):
            self.twice(f"{sentences}/{pk}/delete/", post="yes")
        file = {"file": ("more.tsv", f"fi\ten\nLause {mark}.\tSentence {mark}.\n".encode())}
        form = {"project": 1, "role": "corrections", "layout": "auto"}
        upload = self.twice("/admin/translation/upload/add/", file, **form)
        self.twice(upload.headers["Location"], confirm="yes")
        self.get("/projects/fi-en/results/")


def test_a_crowd_that_sends_everything_twice_meets_no_error_and_no_deadlock(site):
    answers = Counter()
    name, password = site.launcher.login.split(" / ")
    admin = Person(site, name, answers).log_in(password)
    admin.twice(
        "/admin/feedback/invitation/add/",
        name="class",
        expires_at_0="2999-01-01",
        expires_at_1="00:00",
    )
    token = site.value("SELECT token FROM feedback_invitation")
    curator, *volunteers = (Person(site, f"person{n}", answers) for n in range(1 + VOLUNTEERS))
    for invited in volunteers[:3]:
        invited.get(f"/join/{token}/")
    for person in (curator, *volunteers):
        person.sign_up()
    admin.twice(
        "/admin/feedback/membership/add/", project=1, volunteer=curator.name, role="curator"
    )

    def stay_and_leave(person, with_work):
        person.volunteer()
        person.leave(with_work)

    with ThreadPoolExecutor(2 + VOLUNTEERS) as pool:
        running = [pool.submit(each.curate) for each in (admin, curator)]
        running += [pool.submit(stay_and_leave, volunteers[n], n) for n in (0, 1)]
        running += [pool.submit(each.volunteer) for each in volunteers[2:]]
        for each in running:
            each.result()
    site.wait_for_jobs()

    assert [answer for answer in answers if answer[1] >= 500] == []
    assert "deadlock" not in site.postgres.log()
    assert "Traceback" not in site.launcher.log.read_text()
    _check_counts(site)
    for table in ("review", "flag", "vote", "suggestion", "comment", "token"):
        assert site.value(f"SELECT count(*) FROM feedback_{table}"), f"nobody made a {table}"
    assert site.value("SELECT count(*) FROM feedback_volunteer WHERE is_active") == VOLUNTEERS
    assert not site.sql(
        "SELECT 1 FROM feedback_comment GROUP BY volunteer_id, text HAVING count(*) > 1"
    )


def _check_counts(site):
    excluded = """SELECT id FROM feedback_volunteer WHERE excluded
        UNION SELECT volunteer_id FROM feedback_participant WHERE excluded"""
    earning = f"step = 'done' AND decision != 'rejected' AND volunteer_id NOT IN ({excluded})"
    points = site.sql(
        f"SELECT volunteer_id, count(*) FROM feedback_review WHERE {earning} GROUP BY 1"
    )
    assert dict(site.sql("SELECT volunteer_id, points FROM feedback_score")) == dict(points)
    failed = """SELECT volunteer_id FROM feedback_participant p JOIN feedback_volunteer v
        ON v.id = volunteer_id WHERE trial = 'failed' AND NOT (p.trusted OR v.trusted)"""
    holding = f"({earning} AND volunteer_id NOT IN ({failed})) OR claim_expires_at IS NOT NULL"
    claims = f"SELECT count(*) FROM feedback_review WHERE translation_id = t.id AND ({holding})"
    assert not site.sql(f"SELECT id FROM translation_translation t WHERE claims != ({claims})")
    counting = site.sql(f"""SELECT r.id FROM feedback_review r JOIN translation_sentence s
        ON s.id = sentence_id WHERE {earning} AND s.status = 'active'""")
    learned = {
        pk for pk in json.loads(site.serving("CAST(learned AS text)")) if isinstance(pk, int)
    }
    assert learned <= {pk for (pk,) in counting}
