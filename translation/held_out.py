"""Which sentences check a new model, and which text may therefore train it."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import islice

from django.db.models import Exists, OuterRef

from translation.engine.examples import wording
from translation.lessons import SELF_TRAINING, Correction, Lesson
from translation.models import Project, Reference, Sentence, System, Translation

MINIMUM = 10  # fewer held-out sentences than this decide nothing
ONE_IN = 10  # the share of sentences held out in a project without enough references
MOST_KEPT = 0.5  # of a correction's words; with more, it is too like the output to judge by
LEAST_WEIGHT = 0.5  # below this reputation, a correction judges nothing
SOURCE_TEXT_LIMIT = 5_000  # sentences for self-training, each of which has to be translated


class Split:
    """Nothing in `training` shares its source, translation or document with what is held out."""

    def __init__(self, project: Project, corrections: Sequence[Correction]) -> None:
        self._project = project
        imported = Reference.objects.filter(sentence__project=project, sentence__held_out=True)
        rows = imported.order_by("pk").values_list("sentence__text", "text", "sentence__status")
        self._imported = [row[:2] for row in rows if row[2] == Sentence.Status.ACTIVE]
        self._draws = len(dict(self._imported)) < MINIMUM
        self._held = [c for c in corrections if self._drawn(c.example.source, c.example.document)]

        # Retired ones too, because they can be restored.
        barred = list(project.sentences.filter(held_out=True).values_list("text", "document"))
        barred += [(held.example.source, held.example.document) for held in self._held]
        self._sources = {wording(source) for source, _ in barred}
        self._documents = {document for _, document in barred if document}
        targets = {wording(row[1]) for row in rows}
        targets |= {wording(held.example.target) for held in self._held}
        self.training = [
            correction
            for correction in corrections
            if self._free(correction.example.source, correction.example.document)
            and wording(correction.example.target) not in targets
        ]

    def lesson(self, recipe: str, admits: Callable[[Correction], bool] = lambda _: True) -> Lesson:
        wanted = SOURCE_TEXT_LIMIT if recipe == SELF_TRAINING else 0
        return Lesson(
            recipe, list(filter(admits, self.training)), list(islice(self.uncorrected(), wanted))
        )

    def uncorrected(self) -> Iterator[str]:
        """Sentences that nobody has seen, let alone flagged, and that will never be held out."""
        seen = Translation.objects.filter(sentence=OuterRef("pk"), seen=True)
        sentences = self._project.sentences.filter(
            ~Exists(seen), status=Sentence.Status.ACTIVE, held_out=False
        )
        for text, document in sentences.order_by("pk").values_list("text", "document").iterator():
            if self._free(text, document):
                yield text

    def references(self, system: System) -> dict[str, list[str]]:
        """By held-out sentence, its translations that can judge this system's versions fairly."""
        pairs = self._imported + [
            (held.example.source, held.example.target)
            for held in self._held
            if held.example.weight >= LEAST_WEIGHT and _independent(held, system)
        ]
        references = defaultdict(list)
        for source, target in pairs:
            references[source].append(target)
        return dict(references)

    def _free(self, source: str, document: str) -> bool:
        return not (
            wording(source) in self._sources
            or document in self._documents
            or self._drawn(source, document)
        )

    def _drawn(self, source: str, document: str) -> bool:
        """By a hash, so that the answer is the same in every run, whatever else has arrived."""
        if not self._draws:
            return False
        group = document or wording(source)
        return int.from_bytes(hashlib.sha256(group.encode()).digest()) % ONE_IN == 0


def _independent(correction: Correction, system: System) -> bool:
    """Whether it owes little to this system's output.

    People keep what is good enough. Against a light edit, the version that wrote the output
    therefore beats any other, even a better one.
    """
    if correction.system_id != system.pk:
        return True
    output, corrected = _words(correction.made_from), _words(correction.example.target)
    blocks = SequenceMatcher(None, output, corrected, autojunk=False).get_matching_blocks()
    return sum(block.size for block in blocks) <= MOST_KEPT * len(corrected)


def _words(text: str) -> list[str]:
    """Text that is written without spaces counts by character."""
    words = [wording(word) for word in text.split()]
    return words if len(words) > 1 else list(wording(text))
