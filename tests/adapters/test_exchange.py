import base64
import time
import traceback
from email.utils import formatdate

import pytest

from tests.stand_in import KEY
from translation.adapters.chat import Chat
from translation.adapters.endpoint import check_address
from translation.adapters.errors import Misconfigured, Outage, Rejected, Throttled
from translation.adapters.exchange import LARGEST_REPLY, USUAL_WAIT
from translation.adapters.libretranslate import LibreTranslate
from translation.errors import InputError


@pytest.mark.parametrize(
    ("status", "body", "kind", "words"),
    [
        (401, {"error": {"code": "invalid_api_key"}}, Misconfigured, "not accept the key"),
        (403, {"error": "Invalid API key"}, Misconfigured, "Invalid API key"),
        (404, b"<html>", Misconfigured, "no such address or model"),
        (429, {"error": {"type": "insufficient_quota"}}, Misconfigured, "quota"),
        (429, {"error": {"code": "rate_limit_exceeded"}}, Throttled, "pause"),
        (400, {"error": "request (900) exceeds text limit (500)"}, Rejected, r"limit \(500\)"),
        (503, {"error": {"message": "Loading model"}}, Outage, "Loading model"),
        (200, b"<html>", Outage, "not JSON"),
        (200, {"choices": []}, Outage, "not a chat completion"),
        pytest.param(200, b" " * (LARGEST_REPLY + 1), Outage, "longer than", id="huge"),
    ],
)
def test_a_failure_is_told_for_what_it_is(server, chat, status, body, kind, words):
    server.intercept = lambda request: (status, body)
    with pytest.raises(kind, match=words):
        chat()
    assert len(server.requests) == 1


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_is_read_as_seconds_or_a_date(server, chat, status):
    for value, seconds in (("7", 7), (formatdate(time.time() + 900, usegmt=True), 900)):
        server.intercept = lambda request, value=value: (status, {}, {"Retry-After": value})
        with pytest.raises(Throttled) as raised:
            chat()
        assert raised.value.seconds == pytest.approx(seconds, rel=0.05)


def test_a_rate_limit_that_names_no_time_is_given_a_minute(server, chat):
    server.intercept = lambda request: (429, {"error": "Slowdown"}, {"Retry-After": "soon"})
    with pytest.raises(Throttled) as raised:
        chat()
    assert raised.value.seconds == USUAL_WAIT


def test_a_reply_that_trickles_in_meets_the_deadline(server, chat):
    server.pause = 0.05
    with pytest.raises(Outage, match="in time"):
        chat(seconds=0.2)


def test_a_redirect_is_not_followed(server, chat):
    server.intercept = lambda request: (307, {}, {"Location": f"{server.url}/v1/chat/completions"})
    with pytest.raises(Misconfigured, match="redirects"):
        chat()
    assert len(server.requests) == 1


@pytest.mark.parametrize("status", [400, 401, 429, 500])
def test_an_echo_of_the_key_or_the_address_is_in_no_error(server, chat, status):
    echoes = [KEY, f"sk-proj-****{KEY[-4:]}", KEY[-4:], base64.b64encode(KEY.encode()).decode()]
    message = f"Wrong key {' '.join(echoes)} at {server.url}/v1"
    server.intercept = lambda request: (status, {"error": {"message": message}})
    with pytest.raises(Exception, match="Wrong key") as raised:
        chat()
    printed = "".join(traceback.format_exception(raised.value))
    assert not [secret for secret in (*echoes, "127.0.0.1") if secret in printed]


@pytest.mark.parametrize("adapter", [Chat, LibreTranslate])
@pytest.mark.parametrize(
    ("variable", "value"),
    [("SECRET_KEY", "the-site's-own"), ("MTREVIEW_KEY_A", " "), ("MTREVIEW_KEY_A", "two\nlines")],
)
def test_nothing_is_sent_without_a_proper_key(
    server, endpoint, monkeypatch, adapter, variable, value
):
    monkeypatch.setenv(variable, value)
    with pytest.raises(Misconfigured):
        adapter(endpoint._replace(key_variable=variable), ("fi", "en")).translate("Hei", [], 10)
    assert server.requests == []


@pytest.mark.parametrize(
    "address",
    ["localhost:5000", "file:///x", "http://", "http://a:b@c", "http://c?key=1", "http://c:port"],
)
def test_an_address_is_plain_http_without_credentials(address):
    with pytest.raises(InputError):
        check_address(address)
