"""The hybrid engine: people's translations first, and a system for what they do not cover.

It runs wherever text is translated, the web process included, and so without Numba.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from translation.engine.examples import Example
from translation.engine.memory.index import Index, Match
from translation.engine.memory.lin_ebmt import LinEbmt
from translation.engine.memory.repair import merge, swap_literals
from translation.engine.output import Origin, Output, Translate, TranslateAll
from translation.engine.post_editing.editor import PostEditor
from translation.engine.storage.checksums import verify
from translation.engine.storage.json_files import read_json, write_json
from translation.engine.storage.manifest import read_manifest
from translation.engine.text.normalise import normalise
from translation.errors import InputError

LEAST_SIMILARITY = 0.5
ALWAYS = 0.0
_MATCHES_TRIED = 3
_NO_LIN_EBMT = "This model has no Lin-EBMT. Adapt with --recipe ebmt."
_INDEX, _LIN_EBMT, _POST_EDITOR, _HANDOVER = "memory", "ebmt", "post-editing", "handover.json"


class Thresholds(NamedTuple):
    """How similar an example must be for each method to take over from the system. None is never.

    Exact matches, and those that differ only in numbers and names, need no threshold.
    """

    merge: float | None = 0.7  # until there are held-out sentences to say otherwise
    lin_ebmt: float | None = None

    def described(self) -> str:
        merge, lin_ebmt = ("never" if own is None else f"from {own:.0%} similar" for own in self)
        return f"Changed phrases are repaired {merge}, and Lin-EBMT takes over {lin_ebmt}."


@dataclass(frozen=True)
class Memory:
    index: Index
    lang: str  # of the targets
    drafts_stored: bool  # or else the system may be asked to translate an example's source
    thresholds: Thresholds = field(default_factory=Thresholds)
    lin_ebmt: LinEbmt | None = None

    def translate(self, text: str, system: Translate) -> Output:
        if self.thresholds.lin_ebmt == ALWAYS:
            return self.by_examples(text)
        system = cache(system)
        clean = normalise(text)
        if example := self.index.exact(clean):
            return Output(example.target, [], Origin.CORRECTION)
        matches = self.index.similar(clean, _MATCHES_TRIED, LEAST_SIMILARITY)
        return next(filter(None, self._attempts(text, matches, system)), None) or system(text)

    def by_examples(self, text: str) -> Output:
        if self.lin_ebmt is None:
            raise InputError(_NO_LIN_EBMT)
        if example := self.index.exact(normalise(text)):
            return Output(example.target, [], Origin.CORRECTION)
        return self.lin_ebmt.translate(normalise(text), self.lang)

    def _attempts(
        self, text: str, matches: list[Match], system: Translate
    ) -> Iterator[Output | None]:
        clean = normalise(text)
        for match in matches:
            yield swap_literals(clean, match.example, lambda: system(text))
        for _, example, similarity in matches:
            if _reaches(similarity, self.thresholds.merge):
                draft = example.draft if self.drafts_stored else system(example.source).text
                yield merge(clean, example._replace(draft=draft), system(text)) if draft else None
        if matches and _reaches(matches[0].similarity, self.thresholds.lin_ebmt):
            output = self.by_examples(text)
            yield None if output.unknown else output

    def save(self, model: Path) -> None:
        self.index.save(model / _INDEX)
        if self.lin_ebmt:
            self.lin_ebmt.save(model / _LIN_EBMT)
        own = {"drafts_stored": self.drafts_stored, "lin_ebmt": self.lin_ebmt is not None}
        write_json(model / _INDEX / _HANDOVER, own | {"thresholds": self.thresholds._asdict()})


def _reaches(similarity: float, threshold: float | None) -> bool:
    return threshold is not None and similarity >= threshold


class Hybrid:
    """A model folder's translation memory and post-editor. A baseline has neither."""

    def __init__(self, model: Path) -> None:
        lang = read_manifest(model).langs[1]
        verify(model, inner=False)
        self.memory = _open_memory(model, lang) if (model / _INDEX).exists() else None
        has_editor = (model / _POST_EDITOR).exists()
        self.post_editor = PostEditor.load(model / _POST_EDITOR) if has_editor else None

    def translate(self, text: str, system: Translate) -> Output:
        output = self.memory.translate(text, system) if self.memory else system(text)
        if self.post_editor is not None and output.origin == Origin.DECODER:
            return self.post_editor.edit(text, output)
        return output

    def translate_all(self, texts: Sequence[str], system: TranslateAll) -> list[Output]:
        """Translate with a system that is quicker when it is asked for many texts at once."""
        memory = self.memory
        new = [text for text in texts if not (memory and memory.index.exact(normalise(text)))]
        drafts = dict(zip(new, system(new), strict=True)) if new else {}
        return [self.translate(t, lambda own: drafts.get(own) or system([own])[0]) for t in texts]

    def by_examples(self, text: str) -> Output:
        if self.memory is None:
            raise InputError(_NO_LIN_EBMT)
        return self.memory.by_examples(text)

    def similar(self, text: str, count: int) -> list[Example]:
        matches = self.memory.index.similar(normalise(text), count) if self.memory else []
        return [match.example for match in matches]


def _open_memory(model: Path, lang: str) -> Memory:
    drafts_stored, thresholds, has_lin_ebmt = read_json(
        model / _INDEX / _HANDOVER,
        lambda own: (own["drafts_stored"], Thresholds(**own["thresholds"]), own["lin_ebmt"]),
    )
    index = Index.load(model / _INDEX)
    lin_ebmt = LinEbmt.load(model / _LIN_EBMT, index) if has_lin_ebmt else None
    return Memory(index, lang, drafts_stored, thresholds, lin_ebmt)


def save_post_editor(editor: PostEditor, model: Path) -> None:
    editor.save(model / _POST_EDITOR)
