"""Chooses the sentences that are held out to check a new model, and keeps them out of training."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import islice
from typing import TYPE_CHECKING, cast

from translation.engine.examples import Example, wording
from translation.engine.recipe_names import LAYER
from translation.engine.registry import engine_of
from translation.errors import InputError
from translation.models import ModelVersion, Reference, Sentence, System
from translation.projects import curation
from translation.systems import raw_output
from translation.training.training_set import SELF_TRAINING, Correction, TrainingSet
from translation.versions import registry

if TYPE_CHECKING:
    from translation.engine.adaptation.training_text import TrainingText

MINIMUM = 10  # fewer held-out sentences than this decide nothing
ONE_IN = 10  # the share of sentences held out in a project without enough references
TOP_UP_FROM = 50  # corrected sentences, with which more than that share is taken if need be
MOST_TRIED = 1_000  # sentences, to top up with
MOST_KEPT = 0.5  # of a correction's words; with more, it is too like the output to judge by
LEAST_WEIGHT = 0.5  # below this reputation, a correction judges nothing
SOURCE_TEXT_LIMIT = 5_000  # sentences for self-training, each of which has to be translated


class Split:
    """Divides corrections so that `training` shares no source or translation with the held-out."""

    def __init__(
        self,
        system: System,
        corrections: Sequence[Correction],
        *,
        layered: bool | None = None,
        baseline: ModelVersion | None = None,
    ) -> None:
        """Make the split, by default for the baseline and the kind of version that serve now."""
        self._system, project, current = system, system.project, registry.current(system)
        if layered is None:
            layered = system.backend.keeps_raw_output or bool(current and current.recipe == LAYER)
        self._layered = layered
        self._trained_on = training_text(baseline or (current and current.origin))

        imported = Reference.objects.filter(sentence__project=project, sentence__held_out=True)
        rows = imported.order_by("pk").values_list("sentence__text", "text", "sentence__status")
        active = [row[:2] for row in rows if row[2] == Sentence.Status.ACTIVE]
        self._references = self._unseen(active)
        self._spoilt = dict(active).keys() - self._references.keys()
        self._draws = len(self._answerable(self._references)) < MINIMUM
        drawn = self._draw(corrections) if self._draws else {}
        self._references = drawn | self._references

        # Retired ones too, because they can be restored.
        barred = list(project.sentences.filter(held_out=True).values_list("text", "document"))
        self._sources = {wording(source) for source in (*dict(barred), *drawn)}
        self._targets = {wording(row[1]) for row in rows}
        self._targets |= {wording(target) for targets in drawn.values() for target in targets}
        self._documents = {document for _, document in barred if document}
        within = sum(each.example.document in self._documents for each in corrections)
        if 2 * within > len(corrections):  # then the name is the whole project's, not an article's
            self._documents = set()
        self.training = [each for each in corrections if self._may_teach(each.example)]
        self._withheld = [each for each in corrections if not self._may_teach(each.example)]

    def training_set(
        self,
        recipe: str,
        admits: Callable[[Correction], bool] = lambda _: True,
        synthetic: Iterable[Example] = (),
    ) -> TrainingSet:
        wanted = SOURCE_TEXT_LIMIT if recipe == SELF_TRAINING else 0
        return TrainingSet(
            recipe,
            list(filter(admits, self.training)),
            list(islice(self.uncorrected(), wanted)),
            list(filter(self._may_teach, synthetic)),
            self._references,
        )

    def uncorrected(self) -> Iterator[str]:
        """Yield the sentences that nobody has seen, and that will never be held out."""
        sentences = curation.for_volunteers(self._system.project).filter(~curation.SEEN)
        for text, document in sentences.order_by("pk").values_list("text", "document").iterator():
            if self._free(text, document) and not (self._draws and _lot(text) < 1 / ONE_IN):
                yield text

    def sources(self) -> list[str]:
        """List the source of every held-out sentence that has a reference."""
        return list(self._references)

    def references(self) -> dict[str, list[str]]:
        """Map each held-out sentence to the translations that can judge versions fairly.

        For a layer, that is only the sentences whose raw output is known.
        """
        return self._with_drafts(self._references) if self._layered else dict(self._references)

    def mark_trained_on(self) -> None:
        """Record which imported held-out sentences the baseline has seen."""
        held_out = self._system.project.sentences.filter(held_out=True)
        rows = held_out.values_list("pk", "text", "trained_on") if self._trained_on else ()
        for pk, text, marked in list(rows):
            if marked != (text in self._spoilt):
                held_out.filter(pk=pk).update(trained_on=not marked)

    def learned_by(self, version: ModelVersion) -> set[str]:
        """Find the held-out sentences that a version learned before they were held out."""
        learned = set(version.learned)
        examples = [each.example for each in self._withheld if each.id in learned]
        known = {wording(text) for example in examples for text in example[:2]}
        return {
            source
            for source, targets in (self._references.items() if known else ())
            if not known.isdisjoint(map(wording, (source, *targets)))
        }

    def _draw(self, corrections: Sequence[Correction]) -> dict[str, list[str]]:
        """Choose the corrected sentences that are held out, with those corrections that can judge.

        It goes by a hash of each sentence, so that the choice is much the same in every run.
        """
        by_source = defaultdict(list)
        for each in corrections:
            by_source[each.example.source].append(each)
        lots = {
            source: 0 if any(each.afresh for each in own) else _lot(source)
            for source, own in by_source.items()
        }
        order = sorted(lots, key=lots.__getitem__)
        share = sum(lot < 1 / ONE_IN for lot in lots.values())
        drawn = self._fair([each for source in order[:share] for each in by_source[source]])
        if len(drawn) < MINIMUM and len(order) >= TOP_UP_FROM:
            spare = order[share : share + MOST_TRIED]
            more = self._fair([each for source in spare for each in by_source[source]])
            drawn |= islice(more.items(), MINIMUM - len(drawn))
        return drawn

    def _fair(self, corrections: Sequence[Correction]) -> dict[str, list[str]]:
        """Pick the corrections that can serve as references, grouped by their source.

        People keep what is good enough, so against a light edit the version that wrote the output
        beats even a better one. A light edit of raw output can still judge a layer, since it
        favours the output without the layer.
        """
        sources = [each.example.source for each in corrections]
        raw = raw_output.stored(self._system, sources) if self._layered else {}

        def fair(each: Correction) -> bool:
            # A suggestion does not say whose output it began with, so it may be this system's.
            others = each.system_id not in {self._system.pk, None}
            of_raw = each.made_from == raw.get(each.example.source)
            return others or of_raw or is_independent(each.made_from, each.example.target)

        weighty = (each for each in corrections if each.example.weight >= LEAST_WEIGHT)
        return self._answerable(self._unseen(each.example[:2] for each in filter(fair, weighty)))

    def _unseen(self, pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
        """Group translations by their source, less what the baseline was trained on."""
        grouped = defaultdict(list)
        for source, target in pairs:
            grouped[source].append(target)
        text = self._trained_on
        return {s: own for s, own in grouped.items() if not (text and text.has(s, own))}

    def _answerable(self, references: dict[str, list[str]]) -> dict[str, list[str]]:
        """Drop the sentences that imported output lacks, since it cannot be asked for them."""
        can_ask = self._system.backend.translates_new_text
        return references if can_ask else self._with_drafts(references)

    def _with_drafts(self, references: dict[str, list[str]]) -> dict[str, list[str]]:
        raw = raw_output.stored(self._system, references)
        return {source: targets for source, targets in references.items() if source in raw}

    def _may_teach(self, example: Example) -> bool:
        free = self._free(example.source, example.document)
        return free and wording(example.target) not in self._targets

    def _free(self, source: str, document: str) -> bool:
        return wording(source) not in self._sources and document not in self._documents


def training_text(baseline: ModelVersion | None) -> "TrainingText | None":
    """Open the text that a baseline was trained on, or return None if it cannot be read."""
    if baseline and baseline.folder and not baseline.outside:
        with suppress(InputError):
            return cast("TrainingText", engine_of(baseline.path)["training_text"](baseline.path))
    return None


def is_independent(output: str, correction: str) -> bool:
    """Say whether a correction keeps few of the words of the output that it was made from."""
    before, after = _words(output), _words(correction)
    blocks = SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
    return sum(block.size for block in blocks) <= MOST_KEPT * len(after)


def _lot(source: str) -> float:
    return int.from_bytes(hashlib.sha256(wording(source).encode()).digest()[:6]) / 2**48


def _words(text: str) -> list[str]:
    """Split text into words, or into characters if it is written without spaces."""
    words = [wording(word) for word in text.split()]
    return words if len(words) > 1 else list(wording(text))
