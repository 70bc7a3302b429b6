"""The translation job: unseen sentences whose model has been replaced, then new ones."""

from collections import Counter
from collections.abc import Iterator

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from translation.engine.output import Origin, Output
from translation.engine.recipe_names import LAYER
from translation.engine.text.normalise import normalise
from translation.errors import DamagedModel, InputError
from translation.jobs.lifecycle import Run
from translation.models import Job, ModelVersion, Sentence, System, Translation, Turn
from translation.projects import changes, curation
from translation.systems import outside, prefetch, raw_output
from translation.systems.decoding import (
    Line,
    UntranslatableError,
    fixed_pair,
    is_fixed,
    line,
    require_pair,
)
from translation.versions import registry

BATCH = 50
BEFORE_ALL = -(2**31)


def translate_pending(run: Run) -> str:
    system = run.system
    fixed, current = is_fixed(run), registry.current(system)
    if not fixed and (current is None or current.outside):
        if system.rivals().exists():
            return "It has no model, so only the project's other systems translate."
        training = Job.objects.filter(kind=Job.Kind.TRAIN, state__in=Job.ACTIVE)
        if training.filter(project=system.project).exists():
            return "Translating begins when the baseline has been trained."
        raise InputError(registry.no_model(system))
    if fixed and not system.outside and fixed_pair() != system.project.langs:
        return _stand_down(system)
    current = current or outside.start(system)
    # What real Moses or a file says is not the work of a baseline of ours.
    version = None if fixed and not system.service and current.baseline is None else current
    if current.damage:
        raise DamagedModel(current.damage)
    decoder = line(run, current.path)
    registry.mark_serving(system, version)

    outcomes: Counter[str] = Counter()
    for sentence in _pending(system, version):
        outcomes[_translate(run, sentence, decoder, version)] += 1
        if registry.current(system) != current:
            break  # the switch has asked for the next job
        if outcomes.total() % BATCH == 0:
            run.progress(f"Translated {outcomes.total():,} sentences so far.")
    maker = f"version {version.number}" if version else "the system's own model"
    summary = f"Translated {outcomes['translated']:,} sentences with {maker}."
    if outcomes["set aside"]:
        summary += f" Set {outcomes['set aside']:,} aside."
    return summary


def _stand_down(system: System) -> str:
    """Take back what a fixed decoder of another pair wrote before its languages were known."""
    theirs = system.translations.filter(Q(version=None) | Q(version__recipe=LAYER))
    raw_output.take_back(system, Sentence.objects.filter(pk__in=theirs.values("sentence")))
    system.drafts.all().delete()
    if not system.rivals().exists():
        require_pair(system.project.langs)
    return "The decoder has other languages, so only the project's other systems translate."


def _pending(system: System, version: ModelVersion | None) -> Iterator[Sentence]:
    """In the order that volunteers get them, with no cursor left open in between."""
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

    if system.service:
        yield from _drafted(system)
    elif not system.imported:
        yield from _missing(system)


def _missing(system: System) -> Iterator[Sentence]:
    translated = system.translations.filter(sentence=OuterRef("pk"), second_round=None)
    refused = system.drafts.filter(digest=OuterRef("digest")).exclude(refusal="")
    missing = system.project.sentences.filter(
        ~Exists(translated), ~Exists(refused), status=Sentence.Status.ACTIVE, held_out=False
    )
    yield from missing.filter(rank__isnull=False).order_by("rank")
    last = 0
    while sentences := list(missing.filter(pk__gt=last).order_by("pk")[:BATCH]):
        yield from sentences
        last = sentences[-1].pk


def _drafted(system: System) -> list[Sentence]:
    """Those next in line that the service has translated. It is asked for the others."""
    upcoming = prefetch.upcoming(system)
    done = system.translations.filter(sentence__in=upcoming, second_round=None)
    translated = set(done.values_list("sentence", flat=True))
    missing = [sentence for sentence in upcoming if sentence.pk not in translated]
    have = raw_output.stored(system, (sentence.text for sentence in missing))
    if len(have) < len(missing):
        outside.wake(System.objects.filter(pk=system.pk))
    return [sentence for sentence in missing if sentence.text in have]


def _translate(run: Run, sentence: Sentence, decoder: Line, version: ModelVersion | None) -> str:
    system = run.system
    try:
        output = decoder.translate(sentence.text)
        if output.origin == Origin.CORRECTION and sentence.translations.filter(seen=True).exists():
            # Or a correction of another system's output would be rated as this one's work.
            output = decoder.draft(sentence.text)
        if not normalise(output.text):
            raise UntranslatableError("The decoder returned no text for it.")
        raw = decoder.draft(sentence.text).text if system.outside else ""
    except UntranslatableError as error:
        return "overtaken" if system.outside else _give_up(run, sentence, str(error))
    return "translated" if _store(sentence, output, raw, system, version) else "overtaken"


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
    if system.imported:  # whose output may have been replaced or deleted since it was read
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
