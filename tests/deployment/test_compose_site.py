"""The compose file's own commands, environment and health checks, on real PostgreSQL and Redis.

The database is a new one on DATABASE_URL's server. Redis is started by the file's command.
"""

import os
import re
import time
import uuid
from contextlib import closing
from urllib.parse import urlsplit

import httpx
import psycopg2
import pytest

from mtreview.launcher.demo import TEXT
from tests.deployment.compose import OURS, Compose, free_port

pytestmark = pytest.mark.skipif(
    not (os.environ.get("DATABASE_URL") and os.environ.get("REDIS_URL")),
    reason="needs DATABASE_URL and REDIS_URL",
)

PATIENCE = 400  # seconds; only a hang should reach it, even while kernels compile
PASSWORD = "a phrase for tests"
SITE = "https://review.example.org"
RUNNING = [*(name for name in OURS if name != "prepare"), "update-worker.2"]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.3)
    return result


def succeed(compose, service, command=None):
    result = compose.run(service, command)
    assert result.returncode == 0, result.stderr
    return result.stdout


class Visitor:
    """A browser's requests, as a TLS proxy passes them on."""

    def __init__(self, compose):
        self.cookies = {}
        self.root = f"http://127.0.0.1:{compose.ports['8000']}"

    def ask(self, path, data=None):
        headers = {
            "Host": urlsplit(SITE).netloc,
            "Origin": SITE,
            "X-Forwarded-For": "203.0.113.7",
            "X-Forwarded-Proto": "https",
            "X-CSRFToken": self.cookies.get("csrftoken", ""),
            "Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items()),
        }
        method = "POST" if data else "GET"
        reply = httpx.request(
            method, self.root + path, data=data, headers=headers, trust_env=False, timeout=60
        )
        self.cookies |= dict(reply.cookies)
        return self.ask(reply.headers["Location"]) if reply.status_code == 302 else reply


@pytest.fixture(scope="module")
def new_database():
    server, names = os.environ["DATABASE_URL"], []
    with closing(psycopg2.connect(server)) as connection:
        connection.autocommit = True

        def create():
            names.append(f"test_{uuid.uuid4().hex}")
            connection.cursor().execute(f"CREATE DATABASE {names[-1]}")
            return urlsplit(server)._replace(path=names[-1]).geturl()

        yield create
        for name in names:
            connection.cursor().execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(scope="module")
def secrets():
    names = ("POSTGRES_PASSWORD", "REDIS_PASSWORD", "MTREVIEW_KEY_MAIN", "mail", "link")
    return {name: uuid.uuid4().hex for name in names}


@pytest.fixture(scope="module")
def compose(tmp_path_factory, new_database, secrets):
    dot_env = {name: value for name, value in secrets.items() if name.isupper()} | {
        "DATABASE_URL": new_database(),
        "SITE_URL": SITE,
        "MTREVIEW_PROXIES": "127.0.0.1",
        "EMAIL_URL": f"smtp://mailer:{secrets['mail']}@127.0.0.1:{free_port()}",  # which is down
    }
    compose = Compose(tmp_path_factory.mktemp("compose"), dot_env)
    compose.ports["5432"] = urlsplit(dot_env["DATABASE_URL"]).port or 5432
    try:
        compose.start("redis", "--bind", "127.0.0.1", "--port", str(compose.ports["6379"]))
        wait_until(lambda: compose.healthy("redis") and compose.healthy("postgres"))
        succeed(compose, "prepare")
        assert not any(map(compose.healthy, RUNNING))
        for name in RUNNING:
            compose.start(name)
        yield compose
    finally:
        compose.kill(*compose.processes)
        print(compose.logs())  # pytest shows it if a test failed


@pytest.fixture(scope="module")
def volunteer(compose):
    """Signed up on a healthy site, which has translated one sentence."""
    for lang in ("fi", "en"):
        lines = (TEXT / f"baseline.{lang}").read_text().splitlines(keepends=True)
        (compose.folder / "backups" / f"corpus.{lang}").write_text("".join(lines[:200]))
    (compose.folder / "backups" / "news.fi").write_text("Tämä on hyvä päivä.\n")
    for command in (
        "train --langs fi-en --preset moses --corpus /backups/corpus --out /backups/model",
        "import_sentences /backups/news.fi --project news --langs fi-en",
        "install_model --model /backups/model --project news",
    ):
        succeed(compose, "web", f"mtreview {command}")
    for name in RUNNING:
        assert compose.processes[name].poll() is None, compose.logs(name)
        wait_until(lambda name=name: compose.healthy(name))
    wait_until(lambda: "Translated" in compose.logs("translation-worker"))
    visitor = Visitor(compose)
    visitor.ask("/accounts/signup/")
    form = {"username": "volunteer1", "password1": PASSWORD, "password2": PASSWORD}
    about = {"skill_fi": "good", "skill_en": "good", "consent": "on", "address": "v@example.org"}
    assert "Log out" in visitor.ask("/accounts/signup/", form | about).text
    return visitor


def test_a_sentence_goes_from_import_to_a_translated_round(compose, volunteer):
    assert volunteer.ask("/healthz").json() == {"ok": True, "down": []}
    page = volunteer.ask("/projects/news/rounds/", {"size": 10})
    assert re.fullmatch(r"/rounds/\d+/", page.url.path)
    assert re.search(r'lang="en"[^>]*>[^<]*\bis\b', page.text)
    review = re.search(r'name="review" value="(\d+)"', page.text)[1]
    page = volunteer.ask(page.url.path, {"review": review, "step": "intelligibility", "answer": 3})
    assert "Tämä on hyvä päivä." in re.sub("<[^>]+>", "", page.text)
    assert not re.search("Traceback|ERROR", compose.logs())


def test_a_backup_of_the_running_site_restores_on_new_volumes(
    compose, volunteer, new_database, tmp_path
):
    succeed(compose, "web", "mtreview backup /backups/site.zip --overwrite")
    new = Compose(tmp_path, compose.dot_env | {"DATABASE_URL": new_database()})
    (compose.folder / "backups" / "site.zip").rename(new.folder / "backups" / "site.zip")
    succeed(new, "prepare", "mtreview restore /backups/site.zip")
    succeed(new, "prepare")
    new.start("web")
    try:
        wait_until(lambda: new.healthy("web"))
        returning = Visitor(new)
        returning.cookies = dict(volunteer.cookies)
        assert "volunteer1" in returning.ask("/profile/").text
    finally:
        new.kill("web")


def test_volunteers_get_in_and_logs_keep_secrets_while_servers_are_down(
    compose, volunteer, secrets
):
    compose.kill("redis", "decoder")
    stranger = Visitor(compose)
    stranger.ask("/accounts/login/")
    stranger.ask("/accounts/reset/", {"email": "v@example.org"})
    for path in (f"/join/{secrets['link']}/", f"/accounts/reset/MQ/{secrets['link']}/more/"):
        assert stranger.ask(path, {"any": "thing"}).status_code in {404, 405}
    for name, password in [(PASSWORD, "swapped"), ("volunteer1", "wrong")]:
        stranger.ask("/accounts/login/", {"login": name, "password": password})
    right = {"login": "volunteer1", "password": PASSWORD}
    assert "Log out" in stranger.ask("/accounts/login/", right).text
    assert [compose.healthy(name) for name in ("web", "redis", "decoder")] == [True, False, False]
    wait_until(lambda: "redis://" in compose.logs("*-worker"))

    logs = compose.logs()
    assert "Failed log-in as volunteer1 from 203.0.113.7" in logs
    assert "Failed to send password reset email" in logs
    assert "/join/***/ (POST 405 from 203.0.113.7" in logs
    key = (compose.folder / "data" / "secret-key").read_text()
    hidden = [*secrets.values(), key, PASSWORD, *stranger.cookies.values()]
    assert [each for each in hidden if len(each) > 10 and each in logs] == []


def test_without_its_database_the_web_server_is_unhealthy_and_says_why(tmp_path, secrets):
    password = secrets["POSTGRES_PASSWORD"]
    url = f"postgres://mtreview:{password}@127.0.0.1:{free_port()}/mtreview"
    dot_env = {"POSTGRES_PASSWORD": password, "DATABASE_URL": url, "MTREVIEW_PROXIES": "127.0.0.1"}
    compose = Compose(tmp_path, dot_env | {"SITE_URL": SITE})
    compose.start("web")
    try:
        refused = compose.run("prepare").stderr
        check = "python -m mtreview.vitals web 8000"
        wait_until(lambda: compose.run("web", check).stderr == "the database is down\n")
        page = Visitor(compose).ask(f"/join/{secrets['link']}/")
    finally:
        compose.kill("web")
    assert (page.status_code, "The fault is ours" in page.text) == (500, True)
    assert "/join/***/ (GET 500 from 203.0.113.7)" in compose.logs()
    for output in (refused, compose.logs()):
        assert "Connection refused" in output
        assert password not in output and secrets["link"] not in output
