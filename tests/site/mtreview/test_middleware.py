from ipaddress import ip_network

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from rest_framework.throttling import SimpleRateThrottle

from feedback.accounts import roles
from mtreview import middleware


@pytest.mark.parametrize(
    ("peer", "forwarded", "address", "secure"),
    [
        ("10.0.0.1", "203.0.113.7", "203.0.113.7", True),
        ("::ffff:10.0.0.1", "2001:db8::1", "2001:db8::1", True),
        ("10.0.0.1", "192.0.2.66, 10.0.0.9", "10.0.0.9", True),
        ("10.0.0.1", "nonsense", "10.0.0.1", True),
        ("127.0.0.1", "203.0.113.7", "127.0.0.1", False),
    ],
)
def test_only_the_proxys_own_word_is_believed(settings, peer, forwarded, address, secure):
    settings.PROXIES = [ip_network("10.0.0.0/8")]
    headers = {"X-Forwarded-For": forwarded, "X-Forwarded-Proto": "https"}
    request = Client(REMOTE_ADDR=peer).get("/help/", headers=headers).wsgi_request
    assert (request.META["REMOTE_ADDR"], request.is_secure()) == (address, secure)


def test_a_client_cannot_choose_its_address_for_the_api(client, monkeypatch):
    monkeypatch.setitem(SimpleRateThrottle.THROTTLE_RATES, "user", "1/minute")
    replies = [client.get("/api/", headers={"X-Forwarded-For": f"192.0.2.{n}"}) for n in (1, 2)]
    assert [reply.status_code for reply in replies] == [200, 429]


def test_only_curators_may_send_large_files(project, logged_in, volunteer, monkeypatch):
    def upload(client, path, size=2_000, **headers):
        data = {"file": SimpleUploadedFile("news.fi", b"Hei.\n" * (size // 5))}
        return client.post(path, data, headers=headers).status_code

    monkeypatch.setattr(middleware, "MOST_BYTES", 1_000)
    monkeypatch.setattr(middleware, "MOST_UPLOAD_BYTES", 5_000)
    api, admin = "/api/projects/news/imports/", "/admin/translation/upload/add/"
    token = {"Authorization": f"Token {roles.issue_token(volunteer)}"}
    assert upload(Client(), "/accounts/login/") == upload(logged_in, admin) == 413
    assert upload(Client(), api, **token) == 413
    roles.grant(project, volunteer, "curator")
    assert (upload(logged_in, admin), upload(Client(), api, **token)) == (200, 202)
    assert upload(logged_in, admin, 6_000) == upload(Client(), api, Authorization="Token x") == 413
