"""Calls a decoder over Moses's XML-RPC: ours, moses or moses2."""

import http.client
import re
import xmlrpc.client
from collections.abc import Sequence
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit
from xml.parsers.expat import ExpatError

from translation.engine.text.escaping import tokens_of
from translation.engine.text.normalise import normalise

# Only our service lists this method, which gives the names of the models that it can serve.
VERSIONS_METHOD = "mtreview.versions"
NO_SUCH_MODEL, DAMAGED_MODEL = "404 No Such Model", "503 Model Cannot Be Opened"
TRANSLATE_TIMEOUT, PROBE_TIMEOUT = 120.0, 3.0  # seconds
_SPAN_MARK = re.compile(r"\|\d+-\d+\|")


class DecoderUnavailable(Exception):
    """The decoder is down, died or timed out. The same request may succeed later."""


class ModelUnavailable(DecoderUnavailable):
    """Our service works, but the model that was named is damaged or missing there."""


class DecoderFault(Exception):
    """The decoder answered, and refused this input."""


class Service(NamedTuple):
    versions: bool  # whether it serves models by name; real Moses has one fixed model


class Hypothesis(NamedTuple):
    words: list[str]
    unknown: list[int] | None  # positions of the unknown words, if the decoder says


def probe(url: str) -> Service:
    try:
        methods = call(url, "system.listMethods", timeout=PROBE_TIMEOUT)
    except DecoderFault as error:
        raise DecoderUnavailable(str(error)) from error
    if not isinstance(methods, list) or "translate" not in methods:
        raise DecoderUnavailable("The service at the decoder's address has no translate method.")
    return Service(VERSIONS_METHOD in methods)


def version_url(url: str, name: str) -> str:
    return f"{url.removesuffix('/RPC2').rstrip('/')}/{quote(name, safe='')}/RPC2"


def call(url: str, method: str, *arguments: Any, timeout: float = TRANSLATE_TIMEOUT) -> Any:
    """One request on one connection. Unlike ServerProxy, this never sends a request twice."""
    address = urlsplit(url)
    kind = http.client.HTTPSConnection if address.scheme == "https" else http.client.HTTPConnection
    where = address.netloc.rpartition("@")[2]
    body = xmlrpc.client.dumps(arguments, method).encode()
    try:
        connection = kind(where, timeout=timeout)
        try:
            connection.request("POST", address.path or "/RPC2", body, {"Content-Type": "text/xml"})
            response = connection.getresponse()
            if response.status != http.HTTPStatus.OK:
                status = f"{response.status} {response.reason}"
                ours = status in {NO_SUCH_MODEL, DAMAGED_MODEL}
                raise (ModelUnavailable if ours else DecoderUnavailable)(
                    f"The decoder at {where}{address.path} says {status}"
                )
            return xmlrpc.client.loads(response.read())[0][0]
        finally:
            connection.close()
    except xmlrpc.client.Fault as fault:
        raise DecoderFault(fault.faultString) from fault
    except (
        OSError,
        http.client.HTTPException,
        ExpatError,
        xmlrpc.client.Error,
        IndexError,
    ) as error:
        raise DecoderUnavailable(f"The decoder at {where} did not answer: {error}") from error


def decode(url: str, tokens: Sequence[str], count: int = 1) -> list[Hypothesis]:
    """Translate escaped tokens: up to `count` wordings, best first. moses2 gives only one."""
    # Switches are strings, as a boolean can kill real Moses.
    request: dict[str, str | int] = {"text": " ".join(tokens), "report-unknown": "true"}
    if count > 1:
        request |= {"nbest": count, "nbest-distinct": "true"}
    reply = call(url, "translate", request)
    try:
        items = [(item["hyp"], item) for item in reply.get("nbest", ())][:count]
        return [_read(text, item, set(tokens)) for text, item in items or [(reply["text"], reply)]]
    except (AttributeError, KeyError, TypeError) as error:
        raise DecoderFault("The decoder's reply has no text.") from error


def ask_neural(url: str, name: str, value: str | Sequence[str]) -> list[str]:
    """Send `texts` or a `word` to a neural model on our service, and return its texts."""
    clean = normalise(value) if isinstance(value, str) else list(map(normalise, value))
    return list(call(url, "translate", {name: clean})["texts"])


def _read(text: str, item: dict[str, Any], source: set[str]) -> Hypothesis:
    words = [word for word in tokens_of(text) if not _SPAN_MARK.fullmatch(word)]
    marked = [i for i, word in enumerate(words) if word.startswith("UNK") and word[3:] in source]
    words = [word[3:] if i in marked else word for i, word in enumerate(words)]
    return Hypothesis(words, item.get("unknown", marked or None))
