"""Which sentences check a new model, and which corrections may therefore train it."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from translation.engine.examples import Example
from translation.models import Project, Reference, Sentence

MINIMUM = 10  # fewer held-out sentences than this decide nothing
ONE_IN = 10  # the share of corrections held out in a project without enough references


@dataclass(frozen=True)
class Split:
    training: list[Example]
    references: dict[str, list[str]]  # by held-out source sentence


def split(project: Project, corrections: Sequence[Example]) -> Split:
    """No training example shares its wording or its document with a held-out sentence."""
    references: defaultdict[str, list[str]] = defaultdict(list)
    imported = Reference.objects.filter(
        sentence__project=project, sentence__held_out=True, sentence__status=Sentence.Status.ACTIVE
    )
    for source, target in imported.order_by("pk").values_list("sentence__text", "text"):
        references[source].append(target)
    # Retired ones too, because they can be restored.
    barred = list(project.sentences.filter(held_out=True).values_list("text", "document"))

    if len(references) < MINIMUM:
        for example in filter(_drawn, corrections):
            references[example.source].append(example.target)
            barred.append((example.source, example.document))

    wordings = {_wording(source) for source, _ in barred}
    documents = {document for _, document in barred if document}
    training = [
        example
        for example in corrections
        if _wording(example.source) not in wordings and example.document not in documents
    ]
    return Split(training, dict(references))


def _drawn(example: Example) -> bool:
    """By a hash, so that the answer is the same in every run, whatever else has arrived."""
    group = example.document or _wording(example.source)
    return int.from_bytes(hashlib.sha256(group.encode()).digest()) % ONE_IN == 0


def _wording(text: str) -> str:
    """The same for sentences that differ only in case, spacing or punctuation."""
    return "".join(filter(str.isalnum, text.casefold())) or text
