"""The periodic run: adapt the baseline, check the result, and promote it if it is no worse."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from django.db import transaction

from translation import held_out, versions
from translation.checking import Check, Verdict, check
from translation.decoding import wait_for_service
from translation.jobs import Run
from translation.lessons import CAUTIOUS, Correction, Lesson
from translation.models import ModelVersion


def retrain(run: Run, corrections: Sequence[Correction]) -> str:
    system = run.system
    promoted = versions.promoted(system)
    split = held_out.Split(system.project, corrections)
    if not split.training:
        return f"Nothing to learn from: 0 of {len(corrections):,} corrections are not held out."
    references = split.references(system)
    checkable = len(references) >= held_out.MINIMUM
    lesson = split.lesson(system.recipe if checkable else CAUTIOUS)
    run.log(
        f"Learning from {len(lesson.corrections):,} of {len(corrections):,} corrections, "
        f"with the {lesson.recipe} recipe."
    )

    best = _best(promoted, lesson)
    with versions.new_folder(system) as folder:
        lesson.learn(promoted.origin, folder, progress=run.log)
        switchable = wait_for_service(run).versions
        if not switchable:
            result = _for_real_moses(folder)
        elif not checkable:
            result = _too_few(len(references))
        else:
            rivals = dict.fromkeys([versions.current(system) or promoted, best])
            result = check(run, folder, list(rivals), references)
        with transaction.atomic():
            version = versions.record(
                system,
                folder,
                baseline=promoted.origin,
                best=None if result.matches(best) else best,
                **lesson.fields(),
                **asdict(result),
            )
            run.log(f"Recorded version {version.number}.")
            # If an admin chose another version meanwhile, the check was against the wrong one.
            promote = (
                switchable
                and result.verdict != Verdict.WORSE
                and versions.promoted(system) == promoted
            )
            if promote:
                versions.promote(version)
    return f"{version} is {'promoted' if promote else 'not promoted'}. {result.reason}"


def _best(promoted: ModelVersion, lesson: Lesson) -> ModelVersion:
    """The high-water mark, which keeps losses that are each within noise from adding up.

    A mark that was set with corrections that no longer count may be out of reach, so it lapses.
    """
    best = promoted.best or promoted
    still_count = set(best.learned) <= {correction.id for correction in lesson.corrections}
    return best if still_count else promoted.origin


def _too_few(count: int) -> Check:
    return Check(
        Verdict.UNCHECKED,
        f"A check takes {held_out.MINIMUM} held-out sentences, and the project has {count} to "
        f"judge by, so this version has the {CAUTIOUS} recipe. More come with more corrections, "
        "or from `mtreview import_sentences --held-out`.",
        count,
    )


def _for_real_moses(candidate: Path) -> Check:
    return Check(
        Verdict.UNCHECKED,
        "The decoder at MOSES_URL serves one fixed model. To use this version, run "
        f"`mtreview export_model --model {candidate} --out DIR` and start Moses on the result.",
    )
