"""Finds the sentences that the model translates differently because of one volunteer.

Comparing an old version with a new one would credit them with everybody's work. So a worker
builds the serving model again without their corrections, and compares the two. A difference is
shown only if it brings in a word of a correction of theirs whose source the sentence resembles.
"""

import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from django.db import transaction
from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from feedback.assignment import exposure
from feedback.corrections import selection
from feedback.corrections.diff import stems, words
from feedback.models import Change, Effect, Review, Volunteer
from translation.engine.recipe_names import LAYER
from translation.jobs import lifecycle
from translation.jobs.lifecycle import Run
from translation.models import Job, ModelVersion, Project, Sentence
from translation.projects import curation
from translation.systems.translator import Translator
from translation.training import held_out
from translation.training.training_set import CAUTIOUS, Correction, CorrectionId, synthetic_of
from translation.versions import registry

SHOWN, MOST_NEW = 3, 2  # each sentence that is new to them is one that they can never be given
SEARCHED, TRIED = 5_000, 30
FRESH = timedelta(minutes=1)  # a busy site has a new version every few seconds


@dataclass(frozen=True)
class Report:
    learned: int  # how many of their corrections the serving model has learned from
    busy: bool = False
    changes: Sequence[Change] = ()


def report(project: Project, volunteer: Volunteer) -> Report | None:
    """Report a volunteer's effect as last traced, and request a new trace if that is stale."""
    system = registry.first_system(project)
    serving = system.versions.filter(serving=True).first() if system else None
    if system is None or serving is None:
        return None
    usable = selection.usable(project).filter(volunteer=volunteer)
    own = set(usable.values_list("pk", flat=True)).intersection(serving.learned)
    if not own:
        return Report(0)
    effect, _ = Effect.objects.get_or_create(volunteer=volunteer, system=system)
    found = effect.changes.filter(sentence__text=F("source")).select_related("sentence", "cause")
    changes = [change for change in found.order_by("pk") if change.cause_id in own]
    recent = changes and effect.traced_at and effect.traced_at > timezone.now() - FRESH
    if effect.wanted or (effect.version_id != serving.pk and not recent):
        _request(effect)
    return Report(len(own), effect.wanted, exposure.reveal_rows(volunteer, changes))


@transaction.atomic
def _request(effect: Effect) -> None:
    under_way = effect.system.jobs.filter(kind=Job.Kind.EFFECT, state__in=Job.ACTIVE)
    if not (effect.wanted and under_way.exists()):
        effect.wanted = True
        effect.save(update_fields=["wanted"])
        lifecycle.request(effect.system, Job.Kind.EFFECT)


def trace_wanted(run: Run, usable: Sequence[Correction]) -> str:
    """Trace one waiting volunteer's effect. One a job keeps a periodic run from waiting long."""
    waiting = Effect.objects.filter(system=run.system, wanted=True)
    effect = waiting.order_by(F("traced_at").asc(nulls_first=True)).first()
    if effect is None:
        return "Nobody is waiting."
    serving = run.system.versions.filter(serving=True).first()
    changes: list[Change] = []
    try:
        if serving:
            changes = _trace(run, effect, serving, usable)
    finally:  # a failure is not repeated until there is a new version
        with transaction.atomic():
            effect.changes.all().delete()
            row = waiting.filter(pk=effect.pk)
            if row.update(wanted=False, version=serving, traced_at=timezone.now()):
                Change.objects.bulk_create(changes)
            if waiting.exists():
                lifecycle.request(run.system, Job.Kind.EFFECT)
    return f"Found {len(changes)} sentences that volunteer {effect.volunteer_id} has changed."


def _trace(
    run: Run, effect: Effect, serving: ModelVersion, usable: Sequence[Correction]
) -> list[Change]:
    learned = set(serving.learned)
    own_ids = learned.intersection(effect.volunteer.reviews.values_list("pk", flat=True))
    own = [correction for correction in usable if correction.id in own_ids]
    if not own:
        return []
    reviewed = Review.objects.filter(pk__in=[each.id for each in own[-TRIED:]])
    theirs = [review.sentence for review in reviewed.select_related("sentence").order_by("-pk")]
    with _model_of(run, serving, usable, learned - own_ids) as without:
        decoders = [run.system.backend.translator(run, model) for model in (without, serving.path)]
        changes: list[Change] = []
        for sentences, most in ((_related(effect, own), MOST_NEW), (theirs, SHOWN)):
            for sentence in sentences:
                if len(changes) < most and (change := _change(effect, sentence, decoders, own)):
                    changes.append(change)
    return changes


@contextmanager
def _model_of(
    run: Run, serving: ModelVersion, usable: Sequence[Correction], ids: set[CorrectionId]
) -> Iterator[Path]:
    """Build, for the block, the serving model as it would be with only these corrections."""
    split = held_out.Split(run.system, usable)
    recipe = serving.recipe or CAUTIOUS
    training_set = split.training_set(recipe, lambda each: each.id in ids, synthetic_of(serving))
    if recipe == LAYER:
        training_set = training_set.with_drafts(run.system)
    if not (training_set.corrections or training_set.synthetic):
        yield serving.origin.path
        return
    with training_set.learn(serving.origin, weights_from=serving.path) as folder:
        yield folder
        shutil.rmtree(folder)


def _related(effect: Effect, own: Sequence[Correction]) -> list[Sentence]:
    """Find sentences that share rare words with these corrections, from the pool's far end."""
    sources = {correction.example.source for correction in own}
    taught = set().union(*map(words, sources))
    pool = curation.for_volunteers(effect.system.project)
    if effect.system.backend.keeps_raw_output:  # which is not asked for anything more
        pool = pool.filter(Exists(effect.system.translations.filter(sentence=OuterRef("pk"))))
    shared = {
        sentence: words(sentence.text) & taught
        for sentence in pool.order_by("-pk")[:SEARCHED]
        if sentence.text not in sources
    }
    frequency = Counter(word for common in shared.values() for word in common)
    rarity = {each: sum(1 / frequency[word] for word in common) for each, common in shared.items()}
    return [each for each in sorted(rarity, key=lambda s: -rarity[s])[:TRIED] if rarity[each]]


def _change(
    effect: Effect, sentence: Sentence, decoders: Sequence[Translator], own: Sequence[Correction]
) -> Change | None:
    before, after = (decoder.outputs([sentence.text])[0].text for decoder in decoders)
    if not (before and after):
        return None
    gained, own_stems = words(after) - words(before), stems(sentence.text)

    def likeness(correction: Correction) -> int:
        source, target, *_ = correction.example
        return sum(map(len, gained & words(target))) * sum(map(len, own_stems & stems(source)))

    cause = max(own, key=likeness)
    if not likeness(cause):
        return None
    texts = {"source": sentence.text, "before": before, "after": after}
    return Change(effect=effect, sentence=sentence, cause_id=int(cause.id), **texts)
