"""Translates a user's text: it chooses the domain, and stops within a bounded time."""

import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.utils.translation import gettext as _

from feedback.corrections import selection
from feedback.models import Volunteer
from feedback.throttling import translation_quota
from feedback.translator import blinding, documents
from feedback.translator.result import Caution, Gap, Piece, Result
from translation.analysis.sentence_filters import length
from translation.domains import detection
from translation.engine.classifier.profile import Choice
from translation.engine.output import Origin
from translation.errors import InputError
from translation.models import ModelVersion, Project, Sentence, System
from translation.moses.client import DecoderFault, DecoderUnavailable
from translation.systems.translator import Refusal, hybrid
from translation.versions import registry

SECONDS = 25.0  # after which no further sentence is begun
MANY_UNKNOWN, FEW = 0.25, 4  # a share of the words, and a number
# Half of a web process's threads, so that slow translations never hold up a round.
_turns, _TURN_SECONDS = threading.BoundedSemaphore(2), 2.0


class UnavailableError(Exception):
    """Tells a user that the translator cannot be used now, naming no system or address."""

    def __init__(self) -> None:
        super().__init__(_("The translator is busy or does not answer. Try again shortly."))


def translate(
    volunteer: Volunteer,
    systems: Sequence[System],
    text: str,
    *,
    fits: bool | None = None,
    year: int | None = None,
) -> Result:
    """Translate with the nearest of one pair's systems. `fits` overrides detecting a domain."""
    lang = systems[0].project.source_code
    paragraphs = documents.paragraphs(text, lang)
    sentences = list(dict.fromkeys(each for paragraph in paragraphs for each in paragraph))
    translation_quota.spend(volunteer, translation_quota.REQUEST + sum(map(len, sentences)))
    done = {each: Piece(each, each, [], Gap.UNFINISHED) for each in sentences}
    try:
        passages = blinding.passages(paragraphs)
        known = blinding.record(volunteer, lang, passages)
        choice = _by_own_sentences(volunteer, systems, sentences, known)
        choice = choice or detection.classify(systems, sentences)
        chose_general = fits is False
        system, fits = systems[choice.nearest], choice.fits if fits is None else fits
        _check_age(system.project, year)
        current = registry.current(system) or registry.basis(system)
        version = current if fits else current.origin
        for each in blinding.withheld(volunteer, sentences, passages):
            done[each] = done[each]._replace(origin=Gap.WITHHELD)
        with _turn():
            due = [each for each in sentences if done[each].origin == Gap.UNFINISHED]
            done.update((piece.source, piece) for piece in _translations(system, version, due))
        # The model lacks what is held out, and what was suggested for text of no domain.
        open_to = [] if chose_general else [system] if fits else systems
        due = [each for each in due if done[each].origin != Origin.CORRECTION]
        for source, text in _trusted(open_to, due).items():
            done[source] = Piece(source, text, [], Origin.CORRECTION)
    finally:
        unfinished = (each for each in done if done[each].origin == Gap.UNFINISHED)
        translation_quota.refund(volunteer, sum(map(len, unfinished)))
    pieces = list(done.values())
    blinding.record(volunteer, lang, _examples_behind(pieces, version))
    translated = [[done[each] for each in paragraph] for paragraph in paragraphs]
    return Result(system.project, fits, translated, _warnings(pieces, version, fits))


def _by_own_sentences(
    volunteer: Volunteer, systems: Sequence[System], sentences: list[str], known: list[Sentence]
) -> Choice | None:
    """Choose the project that holds most of these very sentences, if one clearly does."""
    owned = {(s.project_id, s.text) for s in known if s.status == Sentence.Status.ACTIVE}
    owned.update(volunteer.suggestions.values_list("project", "source"))
    wanted = set(sentences)
    shares = Counter(project for project, text in owned if text in wanted)
    counts = [shares[system.project_id] for system in systems]
    best = max(counts)
    clear = 2 * best >= len(sentences) and counts.count(best) == 1
    return Choice(counts.index(best), fits=True) if clear else None


def _trusted(systems: Sequence[System], sources: Sequence[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for system in filter(System.learns, systems):
        found = selection.trusted_for(system.project, sources) | found
    return found


def _check_age(project: Project, year: int | None) -> None:
    if year and project.earliest_year and year < project.earliest_year:
        message = _(
            "Text from before %(year)d is not translated here. Language changes, and the system "
            "has learned from nothing that old, so the translation could mislead."
        )
        raise InputError(message % {"year": project.earliest_year})


@contextmanager
def _turn() -> Iterator[None]:
    if not _turns.acquire(timeout=_TURN_SECONDS):
        raise UnavailableError
    try:
        yield
    finally:
        _turns.release()


def _translations(system: System, version: ModelVersion, sources: Sequence[str]) -> Iterator[Piece]:
    """Translate as many sentences as time allows. Only a failure before the first is raised."""
    deadline, begun = time.monotonic() + SECONDS, False
    try:
        outputs = system.backend.live_translator(version).translate(sources)
        for source, output in zip(sources, outputs, strict=True):
            if isinstance(output, Refusal):
                yield Piece(source, source, [], Gap.REFUSED)
            else:
                yield Piece(source, output.text, output.unknown, output.origin)
            begun = True
            if time.monotonic() > deadline:
                return
    except (DecoderUnavailable, DecoderFault, InputError) as error:
        if not begun:
            raise UnavailableError from error


def _examples_behind(pieces: Sequence[Piece], version: ModelVersion) -> set[str]:
    """Find the sources whose corrections were shown, repaired, for near-identical sentences."""
    repaired = [piece.source for piece in pieces if piece.origin == Origin.REPAIRED]
    if not repaired:
        return set()
    index = hybrid(version.path)
    return {example.source for source in repaired for example in index.similar(source, 1)}


def _warnings(pieces: Sequence[Piece], version: ModelVersion, fits: bool) -> list[Caution | Gap]:
    unknown = sum(len(piece.unknown) for piece in pieces)
    words = sum(length(piece.source) for piece in pieces if piece.translated)
    applies: dict[Caution | Gap, bool] = {
        Caution.NO_DOMAIN: not fits,
        Caution.UNTRAINED: fits and not (version.corrections or "recipe" in version.trained_on),
        Caution.UNKNOWN_WORDS: unknown > max(FEW, MANY_UNKNOWN * words),
        **{gap: any(piece.origin == gap for piece in pieces) for gap in Gap},
    }
    return [warning for warning, due in applies.items() if due]
