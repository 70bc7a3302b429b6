"""A job's line to what translates: the decoder service, or an outside system's stored drafts."""

import time
from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Protocol

from django.conf import settings

from translation.engine.memory.hybrid import Hybrid
from translation.engine.output import Output, Translate
from translation.engine.storage.checksums import verify
from translation.engine.storage.manifest import read_manifest
from translation.errors import DamagedModel, InputError
from translation.jobs.lifecycle import Run
from translation.models import Project, System
from translation.moses.client import (
    DecoderFault,
    DecoderUnavailable,
    ModelUnavailable,
    Service,
    probe,
)
from translation.moses.translator import connect
from translation.systems import raw_output

ATTEMPTS = 3
RETRY_SECONDS = 1.0
HARMLESS_TEXT = "1"


class UntranslatableError(Exception):
    """The system and its model work, but not on this text."""


class Line(Protocol):
    def translate(self, text: str) -> Output: ...

    def draft(self, text: str) -> Output:
        """Without the example index and the post-editing rules."""


class Layered:
    """A model folder's example index and post-editing rules, around any system."""

    def __init__(self, model: Path, draft: Translate) -> None:
        self._hybrid, self._draft = hybrid(model), draft

    def translate(self, text: str) -> Output:
        return self._hybrid.translate(text, self._draft)

    def draft(self, text: str) -> Output:
        return self._draft(text)


def hybrid(model: Path) -> Hybrid:
    return _open_hybrid(model, verify(model, inner=False))


@lru_cache(maxsize=16)
def _open_hybrid(model: Path, stamp: int) -> Hybrid:
    return Hybrid(model)


def line(run: Run, model: Path) -> Line:
    """It asks no service, so only the job that drafts is ever held up by one."""
    if run.system.outside:
        return Layered(model, lru_cache(maxsize=1)(partial(_stored, run.system)))
    return Decoder(run, model)


def _stored(system: System, text: str) -> Output:
    if not (draft := raw_output.stored(system, [text]).get(text)):
        raise UntranslatableError("The system has not translated it.")
    return Output(draft, [])


def connect_decoder(langs: tuple[str, str], model: Path) -> Line:
    """Real Moses only has its text prepared by the model, if that is one of the engine's."""
    require_pair(langs)
    if read_manifest(model).outside:
        return Layered(model, connect(settings.MOSES_URL, langs, None).draft)
    return connect(settings.MOSES_URL, langs, model)


def fixed_pair() -> tuple[str, str]:
    """The languages of a decoder with one fixed model, which Moses's protocol does not tell."""
    given: tuple[str, str] | None = settings.MOSES_LANGS
    pairs = [given] if given else Project.objects.values_list("source_code", "target_code")
    if len(set(pairs)) != 1:
        raise InputError(
            "The decoder at MOSES_URL has one fixed model, and the site's projects do not tell "
            "which languages it translates. Set MOSES_LANGS to its pair, such as fi-en."
        )
    return pairs[0]


def require_pair(langs: tuple[str, str]) -> None:
    """Refuse to send text to a fixed decoder of other languages. Our service has every pair."""
    try:
        if (own := fixed_pair()) != langs:
            raise InputError(
                f"The decoder at MOSES_URL translates only {'-'.join(own)}, "
                f"and this project is {'-'.join(langs)}."
            )
    except InputError:
        if not probe(settings.MOSES_URL).versions:
            raise


def is_fixed(run: Run) -> bool:
    """Whether the system's own model is beyond us, so that it can only learn by a layer."""
    return run.system.outside or not wait_for_service(run).versions


def wait_for_service(run: Run) -> Service:
    """A job waits for the decoder as long as it takes, but not in the way of other systems."""
    while True:
        try:
            return probe(settings.MOSES_URL)
        except DecoderUnavailable as error:
            run.progress(f"Waiting for the decoder: {error}")
            run.give_way()
            time.sleep(RETRY_SECONDS)


class Decoder:
    """Translates with one model folder, and tells a dead decoder from a deadly sentence."""

    def __init__(self, run: Run, model: Path) -> None:
        self._run, self._model = run, model
        self._check_model()

    @cached_property
    def _translator(self) -> Line:
        """Made on first use, because connecting can fail just as translating can."""
        return connect_decoder(self._run.system.project.langs, self._model)

    def translate(self, text: str) -> Output:
        return self._blaming(lambda: self._translator.translate(text))

    def draft(self, text: str) -> Output:
        return self._blaming(lambda: self._translator.draft(text))

    def _blaming(self, attempt: Callable[[], Output]) -> Output:
        try:
            return self._persist(attempt)
        except UntranslatableError:
            self._check_model()
            raise

    def _check_model(self) -> None:
        """A broken model must stop the job, rather than have every sentence blamed in turn."""
        try:
            self._persist(lambda: self._translator.translate(HARMLESS_TEXT))
        except UntranslatableError as error:
            raise InputError(f"The model does not work. {error}") from error

    def _persist(self, attempt: Callable[[], Output]) -> Output:
        for _ in range(ATTEMPTS):
            try:
                return attempt()
            except DecoderFault as fault:
                raise UntranslatableError(f"The decoder refused it: {fault}") from fault
            except ModelUnavailable as error:
                raise DamagedModel(f"{error}.") from error
            except DecoderUnavailable as error:
                last_error = error
                wait_for_service(self._run)
        raise UntranslatableError(f"The decoder failed on it {ATTEMPTS} times: {last_error}")
