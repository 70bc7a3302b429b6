"""Holds a service's address and key, and keeps both out of the messages that people read."""

import os
import re
from typing import NamedTuple
from urllib.parse import urlsplit

from translation.adapters.errors import Misconfigured
from translation.errors import InputError

# Whoever names the variable also names the address, so no other secret may be within reach.
KEY_PREFIX = "MTREVIEW_KEY_"
TELLING = 4  # characters of a secret in a row; OpenAI's errors quote a key's last four
LONGEST_MESSAGE = 300
_PLAIN_WORD = re.compile(r"\W{0,2}([^\W\d]{1,24}([-'’][^\W\d]{1,12})?|\d{1,6})\W{0,2}")


class Endpoint(NamedTuple):
    address: str
    key_variable: str = ""
    model: str = ""

    def key(self) -> str:
        """Read the key from the environment. No object holds it, so none can print it."""
        if not self.key_variable:
            return ""
        try:
            check_key_variable(self.key_variable)
        except InputError as error:
            raise Misconfigured(str(error)) from None
        key = os.environ.get(self.key_variable, "").strip()
        if not key:
            raise Misconfigured("The key's variable is not set in the site's environment.")
        if not re.fullmatch("[!-~]+", key):
            raise Misconfigured("The key has spaces or characters that are not ASCII.")
        return key

    def censored(self, message: str) -> str:
        """Blank out each word of a server's message that could be part of the key or address."""
        secrets = [secret.lower() for secret in (self.key(), urlsplit(self.address).netloc)]
        pieces = {
            secret[start : start + TELLING]
            for secret in secrets
            for start in range(max(len(secret) - TELLING + 1, bool(secret)))
        }
        return " ".join(
            word
            if _PLAIN_WORD.fullmatch(word) and not any(piece in word.lower() for piece in pieces)
            else "…"
            for word in message[:LONGEST_MESSAGE].split()
        )


def check_key_variable(name: str) -> None:
    if not re.fullmatch(f"{KEY_PREFIX}[A-Z0-9_]+", name):
        raise InputError(
            f"Give the name of an environment variable, such as {KEY_PREFIX}MAIN, and not the key "
            f"itself. The name begins with {KEY_PREFIX} and is in capitals."
        )


def check_address(address: str) -> None:
    try:
        parts = urlsplit(address)
        usable = parts.scheme in {"http", "https"} and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or " " in address or not address.isprintable():
        raise InputError("Give an address that starts with http:// or https://.")
    if "@" in parts.netloc or "?" in address or "#" in address:
        raise InputError(
            "An address has no user name, password, ? or #. A key goes into the environment."
        )
