"""Translates ordinary text with a neural model, and tries another way when an output is flawed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import regex

from translation.engine.neural import masking
from translation.engine.neural.masking import STYLES, Masked
from translation.engine.neural.model import Model
from translation.engine.neural.requirements import has_gpu
from translation.engine.neural.search import Hypothesis, Search, beam_search, token_scores
from translation.engine.neural.segments import halves, segments
from translation.engine.output import Output
from translation.engine.parallel import Batch, cores
from translation.engine.text.normalise import normalise
from translation.engine.text.tokeniser import FULL_WIDTH, UNSPACED

_WARY = Search(margin=4.0, allows_unknown=False, longest_repeat=6, exhaustive=True)
_GUIDED = Search(margin=1.5)  # with neighbours, a wider beam measures better
_FOR_WORDS = Search(beam=12, margin=6.0, longest_repeat=2, exhaustive=True)
_BATCH_CHARACTERS = 2_500
_LONG, _LEAST_SHARE = 12, 1 / 3  # with a smaller share of a long source's tokens, it is cut off
_LOOP = regex.compile(r"(.{3,80}?)\1{3,}|(.{16,200}?)\2{2,}")
_LETTER, _UNSPACED = regex.compile(r"\p{L}"), regex.compile(f"{UNSPACED}|{FULL_WIDTH}")


class NeuralTranslator:
    batch_lines, forks = 500, False  # a forked process cannot use its parent's GPU

    def __init__(self, folder: Path) -> None:
        self.model, self._threads = Model(folder), 1
        self.hybrid, self._source = self.model.hybrid, self.model.baseline.source

    def translate(self, text: str) -> Output:
        return self.translations([text])[0]

    def lines(self, batches: Iterable[Batch], hybrid: bool) -> Iterator[list[str]]:
        """Translate batches of lines on every core."""
        self._threads = 1 if has_gpu() else cores()
        translate = self.translations if hybrid else self.drafts
        return ([output.text for output in translate(lines)] for _, lines in batches)

    def translations(self, texts: Sequence[str]) -> list[Output]:
        """Translate by people's translations where there are any, and otherwise by the model."""
        return self.hybrid.translate_all(texts, self.drafts)

    def drafts(self, texts: Sequence[str]) -> list[Output]:
        """Translate by the model and its neighbours alone."""
        model = self.model
        parts = [segments(normalise(text), model.langs[0], model.baseline) for text in texts]
        done = self._translate(chain.from_iterable(parts))
        return [Output(_joined(done[part] for part in own), []) for own in parts]

    def wordings(self, word: str) -> list[str]:
        """List the likeliest translations of a word or a short phrase."""
        masked = masking.mask(normalise(word)[:100], self._source.spells)
        (found,) = self._search([word], [masked], _FOR_WORDS)
        return list(dict.fromkeys(filter(None, (self._checked(masked, own) for own in found))))

    def _translate(self, texts: Iterable[str]) -> dict[str, str]:
        done: dict[str, str] = dict.fromkeys(texts, "")
        model = self.model
        searches = _GUIDED if model.plain.neighbours else Search(), _WARY
        with ThreadPoolExecutor(self._threads) as pool:
            for search, style in zip(searches, STYLES, strict=True):
                alike = defaultdict(list)
                for text in (text for text, output in done.items() if not output):
                    alike[model.predictor(text) is model.plain].append(text)
                batches = chain.from_iterable(map(_batches, alike.values()))
                for outputs in pool.map(partial(self._attempt, search, style), batches):
                    done |= outputs
        return {text: output or self._in_parts(text) for text, output in done.items()}

    def _attempt(self, search: Search, style: str, texts: list[str]) -> dict[str, str]:
        masked = {text: masking.mask(text, self._source.spells, style) for text in texts}
        outputs = {text: text for text in texts if not self._has_words(text)}
        if wordy := [text for text in texts if text not in outputs]:
            results = self._search(wordy, [masked[text] for text in wordy], search)
            for text, found in zip(wordy, results, strict=True):
                sound = (self._checked(masked[text], hypothesis) for hypothesis in found)
                outputs[text] = next(filter(None, sound), "")
        return outputs

    def _has_words(self, text: str) -> bool:
        spans = masking.literal_spans(text, self._source.spells)
        return any(_LETTER.search(text, *gap) for gap in masking.gaps(spans, len(text)))

    def _search(
        self, texts: Sequence[str], masked: Sequence[Masked], search: Search
    ) -> list[list[Hypothesis]]:
        model, sources = self.model, [self._source.encode(each.text) for each in masked]
        network, neighbours = model.predictor(texts[0])  # which is that of the whole batch
        guide = neighbours.guide(texts) if neighbours else None
        return beam_search(network, sources, model.baseline.target, search, guide)

    def _checked(self, source: Masked, hypothesis: Hypothesis) -> str:
        """Write a hypothesis out, or return nothing if it is empty, cut off, looping or lossy."""
        written = self.model.baseline.target.decode(hypothesis.tokens)
        text = self.model.speller.fill(written, partial(self._scores, source.text))
        length = self._source.length(source.text)
        if not text or not any(map(str.isalnum, text)):
            return ""
        if length >= _LONG and len(hypothesis.tokens) < _LEAST_SHARE * length:
            return ""
        may_repeat = _LOOP.search(f"{source.text} ") and len(text) < 1.5 * len(source.text) + 20
        if _LOOP.search(f"{text} ") and not may_repeat:
            return ""
        return source.restore(text) or ""

    def _scores(self, source: str, beginnings: list[str]) -> list[float]:
        network, target = self.model.plain.network, self.model.baseline.target
        targets, given = [target.encode(own)[:-1] for own in beginnings], len(target.side.before)
        states = network.force([self._source.encode(source)] * len(targets), targets, given)
        scores = token_scores(network, states, np.concatenate([own[given:] for own in targets]))
        ends = np.cumsum([len(own) - given for own in targets])
        return [float(own.sum()) for own in np.split(scores, ends[:-1])]

    def _in_parts(self, text: str) -> str:
        """Translate around a literal, or else in halves. What cannot be cut stays as it is."""
        if spans := masking.literal_spans(text, self._source.spells):
            start, end = min(spans, key=lambda span: min(span[0], len(text) - span[1]))
            left, right = text[:start].rstrip(), text[end:].lstrip()
            done = self._translate([left, right])
            return done[left] + text[len(left) : len(text) - len(right)] + done[right]
        may_cut = " " in text or self._source.length(text) >= _LONG
        parts = halves(text, self.model.baseline) if may_cut else []
        return _joined(map(self._translate(parts).__getitem__, parts)) or text


def _batches(texts: list[str]) -> Iterator[list[str]]:
    """Group texts of like length, so that those of a batch end at about the same step."""
    batch, size = list[str](), 0
    for text in sorted(texts, key=len, reverse=True):
        batch.append(text)
        if (size := size + len(text) + 20) >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _joined(parts: Iterable[str]) -> str:
    text = ""
    for part in parts:
        text += part if not text or _UNSPACED.match(text[-1]) else f" {part}"
    return text
