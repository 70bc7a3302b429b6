"""Reads environment variables. An error names a bad one, never its value. Empty means unset."""

import os
import re
from ipaddress import IPv4Network, IPv6Network, ip_network
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from translation.languages import CODE


def text(name: str, default: str = "") -> str:
    return os.environ.get(name) or default


def number(name: str, default: int) -> int:
    value = text(name, str(default))
    if not value.isdecimal() or int(value) < 1:
        raise ImproperlyConfigured(f"{name} must be a whole number above zero")
    return int(value)


def switch(name: str) -> bool:
    value = text(name, "false").lower()
    if value in {"true", "yes", "on", "1"}:
        return True
    if value in {"false", "no", "off", "0"}:
        return False
    raise ImproperlyConfigured(f"{name} must be true or false")


def language_pair(name: str) -> tuple[str, str] | None:
    if not text(name):
        return None
    if match := re.fullmatch(f"({CODE})-({CODE})", text(name)):
        return match[1], match[2]
    raise ImproperlyConfigured(f"{name} must be two language codes, such as fi-en")


def address(name: str, *schemes: str) -> str:
    value = text(name)
    if value and not value.startswith(tuple(f"{scheme}://" for scheme in schemes)):
        raise ImproperlyConfigured(f"{name} must start with {':// or '.join(schemes)}://")
    if not _well_formed(value):
        # A library's own error would quote the piece of the password that it took for a port.
        raise ImproperlyConfigured(
            f"{name} has a bad host or port; in a password, write / ? # as %2F %3F %23"
        )
    return value


def _well_formed(address: str) -> bool:
    try:
        parts = urlsplit(address)
        hosts = parts.netloc.rpartition("@")[2].split(",")  # PostgreSQL takes several
        ports = [urlsplit(f"//{host}").port for host in hosts]
    except ValueError:
        return False
    return 0 not in ports and "@" not in parts.path + parts.fragment


def networks(name: str, default: str) -> list[IPv4Network | IPv6Network]:
    try:
        return [ip_network(each.strip(), strict=False) for each in text(name, default).split(",")]
    except ValueError:
        raise ImproperlyConfigured(
            f"{name} must list addresses or networks, as in 192.0.2.1,10.0.0.0/8"
        ) from None
