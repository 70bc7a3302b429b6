"""The held-out check: whether a candidate is measurably worse than the versions it must match."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from translation.engine.metrics.bootstrap import Difference, compare
from translation.engine.metrics.scores import score
from translation.jobs.lifecycle import Run
from translation.models import ModelVersion

Verdict = ModelVersion.Verdict

CONFIDENCE = 0.95  # a loss in this share of the resamples is real, however small
TOLERANCE = 0.5  # points; a larger loss is not put down to noise, however few the sentences


@dataclass(frozen=True)
class Check:
    """Holds the result of a check, under the names of ModelVersion's fields."""

    verdict: Verdict
    reason: str
    held_out: int = 0
    bleu: float | None = None
    chrf: float | None = None
    signature: str = ""
    comparisons: list[dict[str, Any]] = field(default_factory=list)

    def matches(self, rival: ModelVersion) -> bool:
        """Say whether the candidate scored at least as well as this version on every metric."""
        rows = [row for row in self.comparisons if row["version"] == rival.number]
        return bool(rows) and all(row["new"] >= row["old"] for row in rows)


def check(
    run: Run, candidate: Path, rivals: Sequence[ModelVersion], references: dict[str, list[str]]
) -> Check:
    targets = list(references.values())
    outputs = _translations(run, candidate, list(references))
    findings, comparisons, worse = [], [], False
    for rival in rivals:
        run.log(f"Comparing it with version {rival.number} on {len(targets):,} sentences.")
        differences = compare(_translations(run, rival.path, list(references)), outputs, targets)
        for metric, difference in differences.items():
            comparisons.append({"version": rival.number, "metric": metric, **difference._asdict()})
        worse |= any(map(measurably_worse, differences.values()))
        findings.append(_finding(rival, differences))
    scores = score(outputs, targets)
    reason = (
        f"On {len(targets):,} held-out sentences it scores {scores.bleu:.2f} BLEU and "
        f"{scores.chrf:.2f} chrF. {' '.join(findings)}"
    )
    verdict = Verdict.WORSE if worse else Verdict.NO_WORSE
    bleu, chrf = round(scores.bleu, 2), round(scores.chrf, 2)
    return Check(verdict, reason, len(targets), bleu, chrf, scores.signature, comparisons)


def measurably_worse(difference: Difference) -> bool:
    return difference.p_worse >= CONFIDENCE or difference.old - difference.new > TOLERANCE


def _finding(rival: ModelVersion, differences: dict[str, Difference]) -> str:
    changes = " and ".join(
        f"{each.new - each.old:+.2f} {metric} ({each.interval[0]:+.2f} to {each.interval[1]:+.2f})"
        for metric, each in differences.items()
    )
    if any(map(measurably_worse, differences.values())):
        meaning = "measurably worse"
    elif any(each.new < each.old for each in differences.values()):
        meaning = "within noise"
    else:
        meaning = "no loss"
    return f"Against version {rival.number} that is {changes}: {meaning}."


def _translations(run: Run, model: Path, sources: Sequence[str]) -> list[str]:
    """Translate with a model. A sentence that it refuses gets no text, which counts against it."""
    return [each.text for each in run.system.backend.translator(run, model).outputs(sources)]
