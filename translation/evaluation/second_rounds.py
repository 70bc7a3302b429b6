"""The blind second round: two versions' translations of fresh sentences go into the pool."""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from translation.engine.output import Output
from translation.engine.recipe_names import LAYER
from translation.engine.text.normalise import normalise
from translation.errors import InputError
from translation.jobs.lifecycle import Run
from translation.models import ModelVersion, Sentence, System, Translation
from translation.projects import changes, curation
from translation.systems import raw_output

SIZE = 50  # sentences, and so twice as many translations to rate
MOST_TRIED = 20 * SIZE


def prepare(run: Run) -> str:
    system, second_round = run.system, run.job.second_round
    if second_round.stopped:
        raise InputError(f"{second_round} has been stopped. Start a new one.")
    if second_round.translations.exists():
        return "An earlier attempt put the sentences before volunteers."
    sides = [second_round.old, second_round.new]
    layers = all(side.recipe in {"", LAYER} for side in sides)
    if not (system.backend.ready(run).trainable or layers):
        raise InputError("The system's decoder serves one fixed model, and this takes two.")
    pairs, tried = _differing(run, sides)
    if not pairs:
        raise InputError(
            f"The two versions translate all {tried:,} sentences that were tried alike."
            if tried
            else "It takes sentences that no volunteer has seen, and none is left. Import more."
        )
    run.log(f"The versions differ on {len(pairs):,} of {tried:,} sentences.")
    with transaction.atomic():
        changes.hold(system.project_id)
        # A curator may have retired or reworded one meanwhile.
        unchanged = _fresh(system).filter(digest__in=[sentence.digest for sentence in pairs])
        unchanged = unchanged.filter(pk__in=[sentence.pk for sentence in pairs])
        sentences = list(unchanged.select_for_update(no_key=True))
        texts = [sentence.text for sentence in sentences]
        raw = raw_output.stored(system, texts) if system.backend.keeps_raw_output else {}
        Translation.objects.bulk_create(
            Translation(
                project=system.project,
                system=system,
                sentence=sentence,
                version=version,
                **Translation.fields_of(output, raw.get(sentence.text, "")),
                second_round=second_round,
                quota=1,
            )
            for sentence in sentences
            for version, output in zip(sides, pairs[sentence], strict=True)
        )
        # Stopping the round cancels its job, and then this takes the translations back.
        return run.conclude(
            f"Both translations of {len(sentences):,} sentences are next in line for volunteers."
        )


def _fresh(system: System) -> QuerySet[Sentence]:
    """Find the unseen sentences, which neither version has learned and anyone can judge blind."""
    taken = Translation.objects.filter(Q(seen=True) | Q(quota__gt=0), sentence=OuterRef("pk"))
    return curation.for_volunteers(system.project).filter(~Exists(taken))


def _differing(run: Run, sides: list[ModelVersion]) -> tuple[dict[Sentence, list[Output]], int]:
    """Sample the sentences that the versions translate differently, and count those tried."""
    translators = [run.system.backend.translator(run, version.path) for version in sides]
    pairs: dict[Sentence, list[Output]] = {}
    tried = 0
    fresh = _fresh(run.system)
    if run.system.backend.keeps_raw_output:
        fresh = fresh.filter(Exists(run.system.translations.filter(sentence=OuterRef("pk"))))
    sample = list(fresh.order_by("?")[:MOST_TRIED])
    answers = (each.translate([sentence.text for sentence in sample]) for each in translators)
    for sentence, *both in zip(sample, *answers, strict=True):
        if len(outputs := [each for each in both if isinstance(each, Output)]) < len(both):
            continue
        tried += 1
        old, new = (normalise(output.text) for output in outputs)
        if old and new and old != new:
            pairs[sentence] = outputs
        if len(pairs) == SIZE:
            break
    return pairs, tried
