"""The translation job: new sentences, then unseen ones whose model has been replaced."""

from collections import Counter
from collections.abc import Iterator

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from translation import curation, versions
from translation.decoding import Decoder, UntranslatableError, wait_for_service
from translation.engine.errors import InputError
from translation.engine.text.normalise import normalise
from translation.jobs import Run
from translation.models import ModelVersion, Sentence, System, Translation
from translation.moses.translator import Output

BATCH = 50


def translate_pending(run: Run) -> str:
    system = run.system
    promoted = versions.promoted(system)
    version = None
    if wait_for_service(run).versions:
        if promoted is None:
            raise InputError(versions.no_model(system))
        version = promoted
    decoder = Decoder(run, promoted.path if promoted else None)
    versions.mark_serving(system, version)

    pending = _pending(system, version)
    total = pending.count()
    outcomes: Counter[str] = Counter()
    for batch in _batches(pending):
        outcomes.update(_translate(sentence, decoder, system, version) for sentence in batch)
        run.progress(f"Translated {outcomes.total():,} of {total:,} sentences.")
        if versions.promoted(system) != promoted:
            break  # the promotion has asked for the next job
    maker = f"version {version.number}" if version else "the decoder's own model"
    summary = f"Translated {outcomes['translated']:,} sentences with {maker}."
    if outcomes["set aside"]:
        summary += f" Set {outcomes['set aside']:,} aside."
    return summary


def _pending(system: System, version: ModelVersion | None) -> QuerySet[Sentence]:
    settled = system.translations.filter(Q(seen=True) | Q(version=version), sentence=OuterRef("pk"))
    return system.project.sentences.filter(
        ~Exists(settled), status=Sentence.Status.ACTIVE, held_out=False
    )


def _batches(sentences: QuerySet[Sentence]) -> Iterator[list[Sentence]]:
    """In the order that volunteers get them, with no cursor left open in between."""
    last = 0
    while batch := list(sentences.filter(pk__gt=last).order_by("pk")[:BATCH]):
        yield batch
        last = batch[-1].pk


def _translate(
    sentence: Sentence, decoder: Decoder, system: System, version: ModelVersion | None
) -> str:
    try:
        output = decoder.translate(sentence.text)
        if not normalise(output.text):
            raise UntranslatableError("The decoder returned no text for it.")
    except UntranslatableError as error:
        curation.set_status(_as_it_was(sentence), Sentence.Status.SET_ASIDE, str(error))
        return "set aside"
    return "translated" if _store(sentence, output, system, version) else "overtaken"


@transaction.atomic
def _store(
    sentence: Sentence, output: Output, system: System, version: ModelVersion | None
) -> bool:
    """Keep the output, unless a curator or a volunteer got to the sentence in the meantime."""
    if not _as_it_was(sentence).select_for_update(no_key=True):
        return False
    fields = {"text": output.text, "unknown": output.unknown, "version": version}
    translation, created = Translation.objects.get_or_create(
        sentence=sentence, system=system, defaults={"project": system.project, **fields}
    )
    unseen = Translation.objects.filter(pk=translation.pk, seen=False)
    return created or bool(unseen.update(**fields))


def _as_it_was(sentence: Sentence) -> QuerySet[Sentence]:
    return Sentence.objects.filter(pk=sentence.pk, digest=sentence.digest, status=sentence.status)
