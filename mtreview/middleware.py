"""Middleware that finds where a request is from, and refuses one that is too large."""

from collections.abc import Callable
from http import HTTPStatus
from ipaddress import IPv4Address, IPv6Address, ip_address

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.defaultfilters import filesizeformat

from feedback.accounts import roles
from translation.formats import plain

Handler = Callable[[HttpRequest], HttpResponse]

MOST_BYTES = 5 * 1024**2
MOST_UPLOAD_BYTES = 2 * plain.MAX_BYTES + MOST_BYTES  # sentences and their translations


def forwarded(respond: Handler) -> Handler:
    """Takes the client's address and scheme from the TLS proxy, and from nobody else."""

    def middleware(request: HttpRequest) -> HttpResponse:
        meta = request.META
        peer = _parsed(meta.get("REMOTE_ADDR", ""))
        # The last is the proxy's own word. Any before it came from the client.
        client = _parsed(meta.pop("HTTP_X_FORWARDED_FOR", "").rpartition(",")[2])
        secure = False
        if peer and any(peer in network for network in settings.PROXIES):
            meta["REMOTE_ADDR"] = str(client or peer)
            secure = meta.get("HTTP_X_FORWARDED_PROTO") == "https"
        meta["wsgi.url_scheme"] = "https" if secure else "http"  # gunicorn trusts all of loopback
        return respond(request)

    return middleware


def _parsed(address: str) -> IPv4Address | IPv6Address | None:
    try:
        found = ip_address(address.strip())
    except ValueError:
        return None
    return getattr(found, "ipv4_mapped", None) or found


def bounded(respond: Handler) -> Handler:
    """Refuses a request by its declared size, since Django would write any upload to disk."""

    def middleware(request: HttpRequest) -> HttpResponse:
        try:
            size = int(request.META.get("CONTENT_LENGTH", ""))
        except ValueError:
            size = 0
        if size <= MOST_BYTES:
            return respond(request)
        most = MOST_UPLOAD_BYTES if _curators_upload(request) else MOST_BYTES
        if size <= most:
            return respond(request)
        if request.is_secure() and size <= MOST_UPLOAD_BYTES:
            while request.read(1 << 20):  # or the proxy, cut off in mid-body, would answer 502
                pass
        status = HTTPStatus.REQUEST_ENTITY_TOO_LARGE
        if request.path.startswith("/api/"):
            detail = f"Send at most {MOST_BYTES:,} bytes, or as a curator {MOST_UPLOAD_BYTES:,}."
            return JsonResponse({"detail": detail}, status=status)
        return render(request, "413.html", {"most": filesizeformat(most)}, status=status)

    return middleware


def _curators_upload(request: HttpRequest) -> bool:
    words = request.headers.get("Authorization", "").split()
    by_token = len(words) == 2 and words[0].lower() == "token"
    sender = roles.holder_of(words[1]) if by_token else request.user
    return request.content_type == "multipart/form-data" and bool(sender and sender.is_staff)
