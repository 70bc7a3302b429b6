"""The backends of LibreTranslate and of chat models."""

import threading
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache, partial
from typing import ClassVar

from django import forms
from django.db.models import Exists, OuterRef, QuerySet

from translation.adapters import chat, libretranslate
from translation.adapters.endpoint import Endpoint
from translation.adapters.errors import NoTranslation, unquoted
from translation.engine.examples import Example, wording
from translation.engine.output import Output
from translation.jobs.lifecycle import Run
from translation.models import ModelVersion, Sentence, System, Translation
from translation.moses.client import DecoderUnavailable
from translation.projects.curation import digest
from translation.systems import raw_output
from translation.systems.base import Backend
from translation.systems.forms import AddressForm
from translation.systems.services import schedule
from translation.systems.translator import Translator, hybrid

Client = chat.Chat | libretranslate.LibreTranslate
# Corrections of a service's own output come with that output. More is bought up to these.
BOUGHT_TO_LEARN, BOUGHT_TO_CHECK = 1_000, 500
PAGE_SECONDS = 20.0
# A process has four threads for pages, and a slow service must leave some to volunteers.
_waiting = threading.BoundedSemaphore(2)


class ServiceForm(AddressForm):
    own = "service", "model_name", "address", "key_variable", "paused", "state"


class ChatForm(ServiceForm):
    def clean_model_name(self) -> str:
        if not (name := self.cleaned_data["model_name"]):
            raise forms.ValidationError("Give the model's name, as the service knows it.")
        return str(name)


class Service(Backend):
    metered = True
    client_class: ClassVar[Callable[..., Client]]
    # Sentences that are translated ahead of volunteers. The rest costs nothing until they get near.
    ahead: ClassVar[int]

    @property
    def client(self) -> Client:
        endpoint = Endpoint(self.system.address, self.system.key_variable, self.system.model_name)
        return _client(type(self).client_class, endpoint, self.system.project.langs)

    @property
    def row(self) -> QuerySet[System]:
        return System.objects.filter(pk=self.system.pk)

    def upcoming(self) -> list[Sentence]:
        """List what volunteers get next, less what the service has refused."""
        pool = raw_output.unrefused(self.system)
        seen = Translation.objects.filter(sentence=OuterRef("pk"), seen=True)
        found = _first(pool.filter(~Exists(seen)), self.ahead)
        further = pool.filter(Exists(seen), ~Exists(seen.filter(system=self.system)))
        return found + _first(further, self.ahead - len(found))

    def pending(self) -> list[Sentence]:
        """List the next sentences that the service has answered, and have it asked for others."""
        upcoming = self.upcoming()
        done = self.system.translations.filter(sentence__in=upcoming, second_round=None)
        translated = set(done.values_list("sentence", flat=True))
        missing = [sentence for sentence in upcoming if sentence.pk not in translated]
        have = raw_output.stored(self.system, (sentence.text for sentence in missing))
        if len(have) < len(missing):
            schedule.wake(self.row)
        return [sentence for sentence in missing if sentence.text in have]

    def ask(self, version: ModelVersion, text: str, seconds: float) -> None:
        """Ask the service for a text, and store its translation or the reason why none came."""
        shown = self._similar(version, text)
        try:
            raw = self.client.translate(text, shown, seconds)
        except NoTranslation as error:
            raw_output.keep(self.system, text, refusal=str(error), shown=shown)
            raise
        raw_output.keep(self.system, text, raw, shown=shown)

    def live_translator(self, version: ModelVersion) -> Translator:
        return Translator.layered(version.path, partial(self._stored_or_asked, version))

    def _stored_or_asked(self, version: ModelVersion, text: str) -> Output:
        """Translate a text and keep nothing of it, since it may be a visitor's own."""
        system = self.system
        known = system.drafts.filter(digest=digest(text), ordered="").first()
        if known and known.refusal:
            raise NoTranslation(known.refusal)
        if known:
            return Output(known.text, [])
        in_order = self.row.filter(paused=False, trouble="")
        if not in_order.exists():
            raise DecoderUnavailable("The service is not being asked just now.")
        if not _waiting.acquire(blocking=False):
            raise DecoderUnavailable("Too many requests are waiting for a service.")
        try:
            shown = self._similar(version, text)
            return Output(self.client.translate(text, shown, PAGE_SECONDS), [])
        except DecoderUnavailable as error:
            # Unless a curator has mended the connection, or the failure was noted, meanwhile.
            unmended = in_order.filter(address=system.address, key_variable=system.key_variable)
            if same := unmended.first():
                schedule.note_failure(same, error, unquoted(error))
            raise
        finally:
            _waiting.release()

    def _similar(self, version: ModelVersion, text: str) -> list[Example]:
        """Choose corrections for the prompt, but not the text's own, which it would copy."""
        count = self.client.EXAMPLES
        found = hybrid(version.path).similar(text, count + 1) if count else []
        return [example for example in found if wording(example.source) != wording(text)][:count]

    def gather_raw_output(
        self, run: Run, baseline: ModelVersion, to_learn: Sequence[str], to_check: Sequence[str]
    ) -> int:
        raw_output.order(self.system, to_check, BOUGHT_TO_CHECK)
        raw_output.order(self.system, to_learn, BOUGHT_TO_LEARN)
        if waiting := self.system.drafts.exclude(ordered="").count():
            schedule.wake(self.row)
        return waiting

    def state(self) -> str:
        answers = self.system.drafts
        done, refused = answers.exclude(text="").count(), answers.exclude(refusal="").count()
        trouble = "Paused." if self.system.paused else self.system.trouble
        rest = f", and gave no translation of {refused:,}" if refused else ""
        return f"{trouble} It has translated {done:,} sentence{'s' * (done != 1)}{rest}.".lstrip()

    def saved(self, changed: Collection[str]) -> None:
        if {"kind", "model_name", "address", "key_variable"}.intersection(changed):
            self.system.drafts.exclude(refusal="").delete()
        schedule.resume(self.row.filter(paused=False))


class LibreTranslate(Service):
    label, form = "LibreTranslate", ServiceForm
    client_class, ahead = libretranslate.LibreTranslate, 200


class Chat(Service):
    label, form = "OpenAI-compatible chat", ChatForm
    client_class, ahead = chat.Chat, 40  # the later it is asked, the more it can be shown


@lru_cache(maxsize=256)
def _client(kind: Callable[..., Client], endpoint: Endpoint, langs: tuple[str, str]) -> Client:
    """Make a client, which is kept with what it has found out about its server."""
    return kind(endpoint, langs)


def _first(sentences: QuerySet[Sentence], count: int) -> list[Sentence]:
    ranked = list(sentences.filter(rank__isnull=False).order_by("rank")[:count])
    return ranked + list(sentences.filter(rank=None).order_by("pk")[: count - len(ranked)])
