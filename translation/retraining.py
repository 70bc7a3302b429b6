"""The retraining job: adapt the baseline, check the result, and promote it if it is no worse."""

import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from django.db import transaction

from translation import held_out, versions
from translation.decoding import Decoder, UntranslatableError, wait_for_service
from translation.engine.errors import InputError
from translation.engine.evaluation import Scores, score
from translation.engine.examples import Example
from translation.jobs import Run
from translation.models import ModelVersion

Verdict = ModelVersion.Verdict


@dataclass(frozen=True)
class Check:
    verdict: Verdict
    reason: str
    held_out: int = 0
    bleu: float | None = None
    chrf: float | None = None
    signature: str = ""


def retrain(run: Run, corrections: Sequence[Example]) -> str:
    from translation.engine.adaptation import adapt  # loads Numba, which only this job needs

    system = run.system
    current = versions.promoted(system)
    if current is None:
        raise InputError(versions.no_model(system))
    split = held_out.split(system.project, corrections)
    if not split.training:
        return f"Nothing to learn from: 0 of {len(corrections):,} corrections are not held out."
    run.log(f"Learning from {len(split.training):,} of {len(corrections):,} corrections.")

    # Always from the baseline, so that a correction that is withdrawn leaves no trace.
    baseline = current.baseline or current
    folder = versions.new_folder(system)
    adapt(baseline.path, split.training, folder, progress=run.log)
    try:
        check = _check(run, folder, current, split.references)
        with transaction.atomic():
            version = versions.record(
                system, folder, baseline=baseline, corrections=len(split.training), **asdict(check)
            )
            run.log(f"Recorded version {version.number}.")
            # If an admin chose another version meanwhile, the check was against the wrong one.
            promote = check.verdict == Verdict.NO_WORSE and versions.promoted(system) == current
            if promote:
                versions.promote(version)
    except Exception:
        shutil.rmtree(folder)
        raise
    return f"{version} is {'promoted' if promote else 'not promoted'}. {check.reason}"


def _check(
    run: Run, candidate: Path, current: ModelVersion, references: dict[str, list[str]]
) -> Check:
    if not wait_for_service(run).versions:
        return Check(
            Verdict.UNCHECKED,
            "The decoder at MOSES_URL serves one fixed model. To use this version, run "
            f"`mtreview export_model --model {candidate} --out DIR` and start Moses on the result.",
        )
    count = len(references)
    if count < held_out.MINIMUM:
        return Check(
            Verdict.UNCHECKED,
            f"Checking it takes {held_out.MINIMUM} held-out sentences, and the project has "
            f"{count}. Wait for more corrections, add some with `mtreview import_sentences "
            "--held-out`, or promote it in the admin.",
            count,
        )
    run.log(f"Comparing it with version {current.number} on {count:,} held-out sentences.")
    old, new = (_score(run, model, references) for model in (current.path, candidate))
    # chrF is steadier on few sentences, and BLEU notices word order. Neither may fall.
    no_worse = new.bleu >= old.bleu and new.chrf >= old.chrf
    reason = (
        f"On {count:,} held-out sentences it scores {new.bleu:.2f} BLEU and {new.chrf:.2f} chrF, "
        f"against {old.bleu:.2f} and {old.chrf:.2f} for version {current.number}."
    )
    verdict = Verdict.NO_WORSE if no_worse else Verdict.WORSE
    return Check(verdict, reason, count, round(new.bleu, 2), round(new.chrf, 2), new.signature)


def _score(run: Run, model: Path, references: dict[str, list[str]]) -> Scores:
    decoder = Decoder(run, model)
    outputs = []
    for source in references:
        try:
            outputs.append(decoder.translate(source).text)
        except UntranslatableError:
            outputs.append("")  # counts against this model
    return score(outputs, list(references.values()))
