"""Sends one JSON request to a service, with limits on time and size, and explains a failure.

Nothing here waits to try again. The caller is a page that must answer, or a job that gives its
thread back and is scheduled anew.
"""

import asyncio
import json
import time
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from http import HTTPStatus
from typing import Any

import httpx

from translation.adapters.endpoint import Endpoint
from translation.adapters.errors import Misconfigured, Outage, Rejected, Throttled

LARGEST_REPLY = 2**20  # bytes
CONNECT_SECONDS = 10.0
# Limits are by the minute, and LibreTranslate bans a client that keeps running into them.
USUAL_WAIT, LONGEST_WAIT = 60.0, 24 * 3600.0
_ADVICE = {
    HTTPStatus.UNAUTHORIZED: "The service does not accept the key",
    HTTPStatus.PAYMENT_REQUIRED: "The account's quota or credit is used up",
    HTTPStatus.FORBIDDEN: "The service does not accept the key, or denies access",
    HTTPStatus.NOT_FOUND: "The service knows no such address or model",
}
_ABOUT_THE_REQUEST = 400, 413, 422
_PASSING = 408, 409
_tls = cache(httpx.create_ssl_context)


def exchange(
    endpoint: Endpoint,
    url: str,
    body: dict[str, Any] | None,
    seconds: float,
    headers: dict[str, str] | None = None,
) -> Any:
    """POST the body, or GET if there is none, and return the reply's JSON."""
    try:
        response, content = asyncio.run(_send(url, body, seconds, headers or {}))
    except (TimeoutError, httpx.TimeoutException):
        raise Outage("The service did not answer in time.") from None
    except (httpx.InvalidURL, UnicodeError):
        raise Misconfigured("The service's address is not valid.") from None
    except httpx.HTTPError as error:  # whose text can quote the address or a header
        raise Outage(f"The service cannot be reached ({type(error).__name__}).") from None
    try:
        reply = json.loads(content)
    except (ValueError, RecursionError):
        reply = None
    if not response.is_success:
        raise _failure(endpoint, response, reply, body or {})
    if reply is None:
        raise Outage("The service's reply is not JSON. Is the address that of its API?")
    return reply


async def _send(
    url: str, body: dict[str, Any] | None, seconds: float, headers: dict[str, str]
) -> tuple[httpx.Response, bytearray]:
    """Send the request by asyncio, for its deadline: a socket's timeout restarts at each byte."""
    timeout, content = httpx.Timeout(None, connect=CONNECT_SECONDS), bytearray()
    headers = {**headers, "Accept-Encoding": "identity"}  # so that the limit is on its real size
    async with (
        asyncio.timeout(seconds),
        httpx.AsyncClient(verify=_tls(), timeout=timeout, follow_redirects=False) as client,
        client.stream("POST" if body else "GET", url, json=body, headers=headers) as response,
    ):
        async for block in response.aiter_raw():
            content += block
            if len(content) > LARGEST_REPLY:
                raise Outage(f"The service's reply is longer than {LARGEST_REPLY:,} bytes.")
    return response, content


def _failure(
    endpoint: Endpoint, response: httpx.Response, reply: Any, body: dict[str, Any]
) -> Exception:
    error = reply.get("error", reply) if isinstance(reply, dict) else ""
    fields = error if isinstance(error, dict) else {"message": error}
    message = str(fields.get("message") or fields.get("detail") or "")
    status, words = response.status_code, endpoint.censored(message)
    said = f"(HTTP {status}: {words})." if words else f"(HTTP {status})."
    if "insufficient_quota" in (fields.get("type"), fields.get("code")):  # comes as a 429
        return Misconfigured(f"{_ADVICE[HTTPStatus.PAYMENT_REQUIRED]} {said}")
    if status in _ABOUT_THE_REQUEST:
        about_support = "support" in f"{message} {fields.get('code')}".lower()
        unsupported = frozenset(name for name in body if about_support and name in message)
        return Rejected(f"The service rejects the request {said}", unsupported)
    if 300 <= status < 400:
        return Misconfigured(f"The address redirects (HTTP {status}). Give the one it leads to.")
    wait = _retry_after(response.headers.get("Retry-After", ""))
    passing = response.is_server_error or status in _PASSING
    if status == HTTPStatus.TOO_MANY_REQUESTS or (passing and wait is not None):
        seconds = USUAL_WAIT if wait is None else min(wait, LONGEST_WAIT)
        return Throttled(f"The service asks for a pause {said}", seconds)
    if passing:
        return Outage(f"The service is failing {said}")
    advice = next((text for code, text in _ADVICE.items() if code == status), "The service refuses")
    return Misconfigured(f"{advice} {said}")


def _retry_after(value: str) -> float | None:
    """Read a Retry-After header as seconds. RFC 9110 allows a number or a date."""
    if value.replace(".", "", 1).isdecimal():
        return float(value)
    date = parsedate_tz(value)
    return max(0.0, mktime_tz(date) - time.time()) if date else None
