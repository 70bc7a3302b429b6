"""The translation job, which redoes unseen output of older versions and then does new sentences."""

from collections import Counter
from collections.abc import Iterator

from django.db import transaction
from django.db.models import QuerySet

from translation.db.bulk import batched
from translation.engine.output import Origin, Output
from translation.engine.text.normalise import normalise
from translation.errors import DamagedModel
from translation.jobs.lifecycle import Run
from translation.models import ModelVersion, Sentence, System, Translation, Turn
from translation.projects import changes, curation
from translation.systems import raw_output
from translation.systems.translator import Refusal, Translator
from translation.versions import registry

BATCH = 50
BEFORE_ALL = -(2**31)
NO_TEXT = "The decoder returned no text for it."


def translate_pending(run: Run) -> str:
    system = run.system
    backend = system.backend.ready(run)
    if excuse := backend.excuse():
        return excuse
    current = registry.current(system) or backend.start()
    if current.damage:
        raise DamagedModel(current.damage)
    version, translator = backend.credited(current), backend.translator(run, current.path)
    registry.mark_serving(system, version)

    outcomes: Counter[str] = Counter()
    for sentence, output in _in_batches(translator, _pending(system, version)):
        outcomes[_keep(run, sentence, output, translator, version)] += 1
        if registry.current(system) != current:
            break  # the switch has asked for the next job
        if outcomes.total() % BATCH == 0:
            run.progress(f"Translated {outcomes.total():,} sentences so far.")
    maker = f"version {version.number}" if version else "the system's own model"
    summary = f"Translated {outcomes['translated']:,} sentences with {maker}."
    if outcomes["set aside"]:
        summary += f" Set {outcomes['set aside']:,} aside."
    return summary


def _pending(system: System, version: ModelVersion | None) -> Iterator[Sentence]:
    """Yield the sentences to translate in the pool's order, with no cursor left open between."""
    # By the pool's index, so that the first is found at once however much has been reviewed.
    unseen = system.translations.filter(
        project=system.project, in_pool=True, second_round=None, seen=False
    )
    stale = unseen.exclude(version=version).select_related("sentence").order_by("place")
    for turn in (Turn.UNCORRECTED, Turn.FURTHER):
        last = BEFORE_ALL
        while translations := list(stale.filter(turn=turn, place__gt=last)[:BATCH]):
            yield from (translation.sentence for translation in translations)
            last = translations[-1].place
    yield from system.backend.pending()


def _in_batches(
    translator: Translator, sentences: Iterator[Sentence]
) -> Iterator[tuple[Sentence, Output | Refusal]]:
    for batch in batched(sentences, BATCH):
        yield from zip(batch, translator.translate([each.text for each in batch]), strict=True)


def _keep(
    run: Run,
    sentence: Sentence,
    output: Output | Refusal,
    translator: Translator,
    version: ModelVersion | None,
) -> str:
    """Store a sentence's output, or deal with its refusal. Returns what came of it."""
    keeps_raw, raw = run.system.backend.keeps_raw_output, output
    corrected = isinstance(output, Output) and output.origin == Origin.CORRECTION
    # A correction of another system's output must not be rated as this one's work.
    borrowed = corrected and sentence.translations.filter(seen=True).exists()
    if borrowed or keeps_raw:
        (raw,) = translator.raw([sentence.text])
    output = raw if borrowed else output
    if isinstance(output, Output) and isinstance(raw, Output) and normalise(output.text):
        stored = _store(sentence, output, raw.text if keeps_raw else "", run.system, version)
        return "translated" if stored else "overtaken"
    reason = output.reason if isinstance(output, Refusal) else NO_TEXT
    return "overtaken" if keeps_raw else _give_up(run, sentence, reason)


def _give_up(run: Run, sentence: Sentence, reason: str) -> str:
    system = run.system
    if not system.rivals().exists():
        curation.set_status(_as_it_was(sentence), Sentence.Status.SET_ASIDE, reason)
        return "set aside"
    run.log(f"Sentence {sentence.pk} is left to the other systems. {reason}")
    raw_output.keep(system, sentence.text, refusal=reason)
    raw_output.take_back(system, _as_it_was(sentence))
    return "refused"


@transaction.atomic
def _store(
    sentence: Sentence, output: Output, raw: str, system: System, version: ModelVersion | None
) -> bool:
    """Keep the output, unless a curator or a volunteer got to the sentence in the meantime."""
    changes.hold(system.project_id)
    if not (locked := _as_it_was(sentence).select_for_update(no_key=True).first()):
        return False
    fields = {**Translation.fields_of(output, raw), "version": version}
    if not system.backend.translates_new_text:  # its output may have been replaced or deleted
        own = system.translations.filter(sentence=sentence, second_round=None, seen=False)
        return bool(own.alias(raw=raw_output.RAW).filter(raw=raw).update(**fields))
    translation, created = Translation.objects.get_or_create(
        sentence=sentence,
        system=system,
        second_round=None,
        defaults={
            "project": system.project,
            "rank": locked.rank,
            "covered": sentence.translations.filter(claims__gt=0).exists(),
            **fields,
        },
    )
    unseen = Translation.objects.filter(pk=translation.pk, seen=False)
    return created or bool(unseen.update(**fields))


def _as_it_was(sentence: Sentence) -> QuerySet[Sentence]:
    return Sentence.objects.filter(pk=sentence.pk, digest=sentence.digest, status=sentence.status)
