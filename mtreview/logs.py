"""The form of a log line: one line for an event, with its request, and without secrets."""

import copy
import logging
import os
import re
from collections.abc import Iterator
from http import HTTPStatus
from urllib.parse import parse_qs, unquote, urlsplit

from django.http import HttpRequest

HIDDEN = "***"
# A shorter one would blot out parts of ordinary words. In an address it is hidden all the same.
SHORTEST_SECRET = 6
_ADDRESSES = ("DATABASE_URL", "REDIS_URL", "EMAIL_URL", "MOSES_URL")
_SECRET_NAME = re.compile(r"MTREVIEW_KEY_.*|SECRET_KEY|.*PASSWORD")
# What follows each of these lets its reader in.
_BEFORE_SECRET = re.compile(
    r"(://[^\s/:@]*:)[^\s/]+(?=@)|(/join/)[^\s/]+|(/accounts/reset/[^\s/]+/)[^\s/]+"
)


class Formatter(logging.Formatter):
    """Hides secrets in the finished text, since a library's message or traceback may quote any."""

    def __init__(self, secret_key: str) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        secrets = {each.strip() for each in (secret_key, *_secrets())}
        long_enough = [each for each in secrets if len(each) >= SHORTEST_SECRET]
        self._secrets = sorted(long_enough, key=len, reverse=True)

    def format(self, record: logging.LogRecord) -> str:
        record = copy.copy(record)
        if getattr(record, "status_code", 500) < HTTPStatus.INTERNAL_SERVER_ERROR:
            record.exc_info = record.exc_text = None  # the client's mistake, and none of ours
        text = super().format(record)
        for secret in self._secrets:
            text = text.replace(secret, HIDDEN)
        return _BEFORE_SECRET.sub(lambda found: found[found.lastindex or 0] + HIDDEN, text)

    def formatMessage(self, record: logging.LogRecord) -> str:
        """Format one line, without control characters, so that users' text cannot forge another."""
        line = super().formatMessage(record) + _about_request(record)
        return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", line).rstrip()


def _about_request(record: logging.LogRecord) -> str:
    request = getattr(record, "request", None)
    if not isinstance(request, HttpRequest):
        return ""
    user = vars(request).get("_cached_user")  # asking for it could need the database that failed
    account = f", account {user.pk}" if user and user.pk else ""
    status, address = getattr(record, "status_code", "-"), request.META.get("REMOTE_ADDR")
    return f" ({request.method} {status} from {address}{account})"


def _secrets() -> Iterator[str]:
    yield from (value for name, value in os.environ.items() if _SECRET_NAME.fullmatch(name))
    for name in _ADDRESSES:
        address = urlsplit(os.environ.get(name, ""))
        yield from (address.password or "", unquote(address.password or ""))
        yield from parse_qs(address.query).get("password", [])
