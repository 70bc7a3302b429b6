"""The base of the kinds that speak Moses's protocol: our own decoder service, and real Moses."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from django.conf import settings
from django.db.models import Exists, OuterRef

from translation.engine.storage.manifest import PHRASE_BASED, read_manifest
from translation.errors import DamagedModel, InputError
from translation.jobs.lifecycle import Run
from translation.models import ModelVersion, Project, Sentence, System
from translation.moses import client
from translation.moses.client import DecoderFault, DecoderUnavailable, ModelUnavailable, Service
from translation.systems import raw_output
from translation.systems.base import Backend
from translation.systems.translator import Refusal, Translator, hybrid

if TYPE_CHECKING:
    from translation.moses.translator import Translator as Connection

ATTEMPTS = 3
HARMLESS_TEXT = "1"  # which a working model cannot fail on
BATCH = 50
DECODED, DECODED_AT_ONCE = 5_000, 20  # the newest corrections, for a layer


class Decoder(Backend):
    engine, marks_unknown_words = PHRASE_BASED, True
    keeps_raw_output = False
    retry_seconds = 1.0
    harmless: ClassVar[Any] = HARMLESS_TEXT

    @property
    def address(self) -> str:
        return self.system.address or str(settings.MOSES_URL)

    def probe(self) -> Service:
        return client.probe(self.address)

    @staticmethod
    def connect(url: str, langs: tuple[str, str], model: Path | None) -> "Connection":
        from translation.moses.translator import connect  # slow to load, and few requests need it

        return connect(url, langs, model)

    def ready(self, run: Run) -> Backend:
        """Wait for the decoder, and store which of the two kinds answers at MOSES_URL."""
        service = self._wait(run)
        kind = "phrase-based" if service.versions else "moses"
        if not self.system.address and self.system.kind != kind:
            self.system.kind = kind
            System.objects.filter(pk=self.system.pk).update(kind=kind)
        return self.system.backend

    def translator(self, run: Run, model: Path) -> Translator:
        """Open a translator that waits out an outage, and refuses a text that always fails."""
        connected = cache(partial(self._open, model))  # connecting can fail as translating can

        def persist(method: str, text: Any) -> Any:
            for _ in range(ATTEMPTS):
                try:
                    return connected()[method](text)
                except DecoderFault as fault:
                    raise DecoderFault(f"The decoder refused it: {fault}") from fault
                except ModelUnavailable as error:
                    raise DamagedModel(f"{error}.") from error
                except DecoderUnavailable as error:
                    last_error = error
                    self._wait(run)
            raise DecoderFault(f"The decoder failed on it {ATTEMPTS} times: {last_error}")

        def check_model() -> None:  # or a broken model would have every sentence blamed in turn
            try:
                persist("whole", self.harmless)
            except DecoderFault as error:
                raise InputError(f"The model does not work. {error}") from error

        def blaming(method: str, text: Any) -> Any:
            try:
                return persist(method, text)
            except DecoderFault:
                check_model()
                raise

        check_model()
        return self._translator(blaming)

    def live_translator(self, version: ModelVersion) -> Translator:
        opened = self._open(version.path)
        return self._translator(lambda method, text: opened[method](text))

    def _translator(self, call: Callable[[str, Any], Any]) -> Translator:
        return Translator(partial(call, "whole"), partial(call, "raw"))

    def _open(self, model: Path) -> dict[str, Callable[[Any], Any]]:
        """Connect to the decoder, and return functions for the whole and the raw translation."""
        self.require_pair()
        connect = partial(self.connect, self.address, self.system.project.langs)
        if read_manifest(model).outside:
            raw = connect(None).draft
            return {"whole": partial(hybrid(model).translate, system=raw), "raw": raw}
        connection = connect(model)
        return {"whole": connection.translate, "raw": connection.draft}

    def _wait(self, run: Run) -> Service:
        """Wait for the decoder as long as it takes, but not in the way of other systems' jobs."""
        while True:
            try:
                return self.probe()
            except DecoderUnavailable as error:
                run.progress(f"Waiting for the decoder: {error}")
                run.give_way()
                time.sleep(self.retry_seconds)

    def require_pair(self) -> None:
        """Refuse to send text to a fixed decoder of other languages. Our service has every pair."""
        langs = self.system.project.langs
        try:
            if not self.system.address and (own := fixed_pair()) != langs:
                raise InputError(
                    f"The decoder at MOSES_URL translates only {'-'.join(own)}, "
                    f"and this project is {'-'.join(langs)}."
                )
        except InputError:
            if not self.probe().versions:
                raise

    def pending(self) -> Iterator[Sentence]:
        translated = self.system.translations.filter(sentence=OuterRef("pk"), second_round=None)
        missing = raw_output.unrefused(self.system).filter(~Exists(translated))
        yield from missing.filter(rank__isnull=False).order_by("rank")
        last = 0
        while sentences := list(missing.filter(pk__gt=last, rank=None).order_by("pk")[:BATCH]):
            yield from sentences
            last = sentences[-1].pk

    def look_up(self, version: ModelVersion, word: str) -> list[str]:
        self.probe()  # gives up on a decoder that hangs much sooner than a translation would
        self.require_pair()
        where = self.address, self.system.project.langs, version.path
        return _kept_open(self.connect, *where).look_up(word)

    def gather_raw_output(
        self, run: Run, baseline: ModelVersion, to_learn: Sequence[str], to_check: Sequence[str]
    ) -> int:
        """Translate the texts afresh, since Moses may have been started on another model."""
        self._decode(run, baseline, [*to_check, *to_learn[-DECODED:]])
        return 0

    def top_up_raw_output(self, run: Run, baseline: ModelVersion, sources: Sequence[str]) -> None:
        newest = sources[-DECODED_AT_ONCE:]
        have = raw_output.stored(self.system, newest)
        self._decode(run, baseline, [source for source in newest if source not in have])

    def _decode(self, run: Run, baseline: ModelVersion, sources: Sequence[str]) -> None:
        outputs = self.translator(run, baseline.path).raw(sources)
        for source, output in zip(sources, outputs, strict=True):
            if not isinstance(output, Refusal):
                raw_output.keep(self.system, source, output.text)

    def raw_rows(self, digests: Sequence[str]) -> list[tuple[str, str]]:
        return raw_output.kept(self.system, digests)

    def reconsider(self) -> None:
        """Do nothing, since a decoder does not depend on the project's other systems."""


def fixed_pair() -> tuple[str, str]:
    """Name the languages of real Moses at MOSES_URL, which its protocol does not tell."""
    given: tuple[str, str] | None = settings.MOSES_LANGS
    pairs = [given] if given else Project.objects.values_list("source_code", "target_code")
    if len(set(pairs)) != 1:
        raise InputError(
            "The decoder at MOSES_URL has one fixed model, and the site's projects do not tell "
            "which languages it translates. Set MOSES_LANGS to its pair, such as fi-en."
        )
    return pairs[0]


@lru_cache(maxsize=4)
def _kept_open(connect: Callable[..., "Connection"], *arguments: object) -> "Connection":
    return connect(*arguments)
