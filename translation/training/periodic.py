"""The periodic run: adapt the baseline, check the result, and promote it if it is no worse."""

from collections.abc import Sequence
from dataclasses import asdict

from django.db import transaction

from translation.engine.recipe_names import EBMT, LAYER
from translation.errors import DamagedModel
from translation.jobs import lifecycle
from translation.jobs.lifecycle import Run
from translation.models import Job, ModelVersion, System
from translation.systems.decoding import is_fixed
from translation.training import held_out, post_editing_data, synthesis
from translation.training.training_set import CAUTIOUS, Correction, Lesson
from translation.training.validation import Check, Verdict, check
from translation.versions import damage, registry


def retrain(run: Run, corrections: Sequence[Correction]) -> str:
    system = run.system
    promoted = registry.promoted(system)
    if not system.learns():
        return "The system is not to learn from corrections. Its page in the admin changes that."
    if advice := damage.to_restore(system):
        raise DamagedModel(advice)  # what stands in for the baseline must not replace it for good
    baseline, fixed = registry.on_trial(system) or promoted.origin, is_fixed(run)
    layered = fixed or system.recipe == LAYER
    split = held_out.Split(system, corrections, layered=layered, baseline=baseline)
    if layered and split.training:
        if waiting := post_editing_data.gather(run, baseline, split.lesson(LAYER), split.sources()):
            return f"The service is to translate {waiting:,} sentences first. Then this runs again."
        # Again, since a correction of raw output can judge a layer, and that output is now known.
        split = held_out.Split(system, corrections, layered=layered, baseline=baseline)
    lesson = _lesson(system, split, layered)
    if not (lesson.corrections or lesson.synthetic):
        return f"Nothing to learn from: 0 of {len(corrections):,} corrections are not held out."
    run.log(
        f"Learning from {len(lesson.corrections):,} of {len(corrections):,} corrections"
        + (f" and {len(lesson.synthetic):,} synthetic pairs" if lesson.synthetic else "")
        + f", with the {lesson.recipe} recipe."
    )
    note = ""
    if fixed and not promoted.outside and system.recipe not in {LAYER, EBMT}:
        note = _adapt_for_export(run, baseline, split.lesson(system.recipe))
    return _try(run, promoted, baseline, lesson, split, note)


def _lesson(system: System, split: held_out.Split, layered: bool) -> Lesson:
    if layered:
        return split.lesson(LAYER).with_drafts(system)
    if len(split.references()) < held_out.MINIMUM:
        return split.lesson(CAUTIOUS)
    return split.lesson(system.recipe, synthetic=synthesis.examples(system.project))


def _try(
    run: Run,
    promoted: ModelVersion,
    baseline: ModelVersion,
    lesson: Lesson,
    split: held_out.Split,
    note: str,
) -> str:
    system, on_trial = run.system, baseline != promoted.origin
    best = _best(promoted, lesson)
    rivals, references = _contest(split, [registry.current(system) or promoted, best])
    with registry.new_folder(system) as folder:
        lesson.learn(baseline, folder, progress=run.log)
        if len(references) < held_out.MINIMUM:
            result = _too_few(system, lesson.recipe, len(references))
        else:
            result = check(run, folder, rivals, references)
        with transaction.atomic():
            version = registry.record(
                system,
                folder,
                baseline=baseline,
                best=None if result.matches(best) else best,
                dormant=sorted(registry.cleared(promoted) - {c.id for c in lesson.corrections}),
                **lesson.fields(),
                **asdict(result),
            )
            run.log(f"Recorded version {version.number}.")
            unchecked = result.verdict == Verdict.UNCHECKED
            passed = result.verdict == Verdict.NO_WORSE or (unchecked and not on_trial)
            # If an admin chose another version meanwhile, the check was against the wrong one.
            if promote := passed and registry.promoted(system) == promoted:
                registry.promote(version)
            lifecycle.request(system, Job.Kind.UPDATE)  # for whatever changed during the run
            verdict = f"{version} is {'promoted' if promote else 'not promoted'}."
            if on_trial and not promote:
                verdict += " It has the new baseline, so the old one stays unless you promote it."
            return run.conclude(f"{verdict} {result.reason} {note}".rstrip())


def _contest(
    split: held_out.Split, rivals: Sequence[ModelVersion]
) -> tuple[list[ModelVersion], dict[str, list[str]]]:
    """Choose the versions to match, and sentences to match them on that none of them has learned.

    Where too few are left, a version that has learned some gives way to its baseline.
    """
    references = split.references()
    learned = {rival: split.learned_by(rival) for rival in rivals}
    spoilt = set().union(*learned.values())
    unspoilt = {source: own for source, own in references.items() if source not in spoilt}
    if len(unspoilt) >= held_out.MINIMUM:
        return list(learned), unspoilt
    return list(dict.fromkeys(r.origin if learned[r] else r for r in rivals)), references


def _best(promoted: ModelVersion, lesson: Lesson) -> ModelVersion:
    """The high-water mark, which keeps losses that are each within noise from adding up.

    A mark that was set with corrections that no longer count may be out of reach, so it lapses.
    """
    best = promoted.best or promoted
    still_count = set(best.learned) <= {correction.id for correction in lesson.corrections}
    return best if still_count and best.folder and not best.damage else promoted.origin


def _too_few(system: System, recipe: str, count: int) -> Check:
    own = ", which must have this system's output" if system.imported else ""
    return Check(
        Verdict.UNCHECKED,
        f"A check takes {held_out.MINIMUM} held-out sentences{own}, and the project has {count} to "
        f"judge by, so this version has the {recipe} recipe, unchecked. More come with more "
        "corrections, or from `mtreview import_sentences --held-out`.",
        count,
    )


def _adapt_for_export(run: Run, baseline: ModelVersion, lesson: Lesson) -> str:
    with registry.new_folder(run.system) as folder:
        lesson.learn(baseline, folder, progress=run.log)
        reason = (
            "The decoder at MOSES_URL serves one fixed model. To use this version, run "
            f"`mtreview export_model --model {folder} --out DIR` and start Moses on the result."
        )
        fields = {"verdict": Verdict.UNCHECKED, "reason": reason, **lesson.fields()}
        with transaction.atomic():
            version = registry.record(run.system, folder, baseline=baseline, **fields)
            run.log(f"Recorded version {version.number}.")
    return f"{version} has adapted tables. {reason}"
