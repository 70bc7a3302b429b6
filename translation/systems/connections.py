"""Translating new text with a system of any kind, for a caller that cannot wait long."""

import threading
from functools import lru_cache, partial

from translation.adapters.chat import Chat
from translation.adapters.endpoint import Endpoint
from translation.adapters.errors import NoTranslation, unquoted
from translation.adapters.libretranslate import LibreTranslate
from translation.engine.examples import Example, wording
from translation.engine.output import Output, Translate
from translation.models import ModelVersion, System
from translation.moses.client import DecoderFault, DecoderUnavailable
from translation.projects.curation import digest
from translation.systems import decoding, outside, raw_output

PAGE_SECONDS = 20.0
# A process has four threads for pages, and a slow service must leave some to volunteers.
_waiting = threading.BoundedSemaphore(2)


def can_translate(system: System) -> bool:
    return not (system.imported or system.paused)


def translator(system: System, version: ModelVersion) -> Translate:
    """It raises DecoderUnavailable if it is worth trying later, and DecoderFault if it is not."""
    if system.imported:
        raise DecoderFault("Imported output cannot translate new text.")
    if system.service:
        return decoding.Layered(version.path, partial(_stored_or_asked, system, version)).translate
    return decoding.connect_decoder(system.project.langs, version.path).translate


def adapter(system: System) -> Chat | LibreTranslate:
    return _adapter(system.service, system.endpoint, system.project.langs)


@lru_cache(maxsize=256)
def _adapter(service: str, endpoint: Endpoint, langs: tuple[str, str]) -> Chat | LibreTranslate:
    """Kept, with what it has found out about its server."""
    return (Chat if service == System.Service.CHAT else LibreTranslate)(endpoint, langs)


def ask(system: System, version: ModelVersion, text: str, seconds: float) -> str:
    """The service's translation, which is kept. So is the reason if its answer is none."""
    service = adapter(system)
    shown = _similar(version, text, service.EXAMPLES)
    try:
        draft = service.translate(text, shown, seconds)
    except NoTranslation as error:
        raw_output.keep(system, text, refusal=str(error), shown=shown)
        raise
    raw_output.keep(system, text, draft, shown=shown)
    return draft


def _similar(version: ModelVersion, text: str, count: int) -> list[Example]:
    """Never the text's own correction, or its draft would teach that the model needs no editing."""
    found = decoding.hybrid(version.path).similar(text, count + 1) if count else []
    return [example for example in found if wording(example.source) != wording(text)][:count]


def _stored_or_asked(system: System, version: ModelVersion, text: str) -> Output:
    """Nothing is kept of the text, which may be a visitor's own."""
    known = system.drafts.filter(digest=digest(text), ordered="").first()
    if known and known.refusal:
        raise NoTranslation(known.refusal)
    if known:
        return Output(known.text, [])
    in_order = outside.services().filter(pk=system.pk, trouble="")
    if not in_order.exists():
        raise DecoderUnavailable("The service is not being asked just now.")
    if not _waiting.acquire(blocking=False):
        raise DecoderUnavailable("Too many requests are waiting for a service.")
    try:
        service = adapter(system)
        shown = _similar(version, text, service.EXAMPLES)
        return Output(service.translate(text, shown, PAGE_SECONDS), [])
    except DecoderUnavailable as error:
        # Unless a curator has mended the connection, or the failure was noted, meanwhile.
        if same := in_order.filter(
            address=system.address, key_variable=system.key_variable
        ).first():
            outside.note_failure(same, error, unquoted(error))
        raise
    finally:
        _waiting.release()
