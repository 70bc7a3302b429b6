"""Getting the drafts that a layer learns from and is checked on, at a bounded cost."""

from collections.abc import Sequence
from contextlib import suppress

from translation.jobs.lifecycle import Run
from translation.models import ModelVersion, System
from translation.systems import outside, raw_output
from translation.systems.decoding import Decoder, UntranslatableError
from translation.training.training_set import Lesson

# Corrections of a service's own output come with their drafts. Others are bought up to these.
BOUGHT_TO_LEARN, BOUGHT_TO_CHECK = 1_000, 500
DECODED, DECODED_AT_ONCE = 5_000, 20  # the newest corrections


def gather(run: Run, baseline: ModelVersion, lesson: Lesson, held_out: Sequence[str]) -> int:
    """For a periodic run. Returns how many drafts it has to wait for."""
    system = run.system
    if system.service:
        for sources, enough in ((held_out, BOUGHT_TO_CHECK), (_sources(lesson), BOUGHT_TO_LEARN)):
            raw_output.order(system, sources, enough)
        if waiting := system.drafts.exclude(ordered="").count():
            outside.wake(System.objects.filter(pk=system.pk))
        return waiting
    if not system.imported:
        # All afresh, since Moses may have been started on another model.
        _decode(run, baseline, [*held_out, *_sources(lesson)[-DECODED:]])
    return 0


def decode_missing(run: Run, baseline: ModelVersion, lesson: Lesson) -> None:
    """For an instant update, which waits for no service."""
    if not run.system.outside:
        newest = _sources(lesson)[-DECODED_AT_ONCE:]
        have = raw_output.stored(run.system, newest)
        _decode(run, baseline, [source for source in newest if source not in have])


def _sources(lesson: Lesson) -> list[str]:
    return list(dict.fromkeys(correction.example.source for correction in lesson.corrections))


def _decode(run: Run, baseline: ModelVersion, sources: Sequence[str]) -> None:
    decoder = Decoder(run, baseline.path)
    for source in sources:
        with suppress(UntranslatableError):
            raw_output.keep(run.system, source, decoder.draft(source).text)
