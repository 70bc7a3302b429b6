"""A language model as an automaton, which is how the decoder asks it.

A state is the longest suffix of the words so far that can still affect a score, named by its row
among the n-grams. Two hypotheses in the same state have the same future.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from translation.engine.corpus import Text, Vocabulary
from translation.engine.kernels.arrays import Flags, Floats, Ints, Keys, Records
from translation.engine.kernels.hashing import ENTRY, find, locate, new_table, word_keys
from translation.engine.kernels.jit import as_int, inline, kernel
from translation.engine.lm.ngrams import BEGIN, END, UNKNOWN, NGrams
from translation.engine.storage import folders

ROOT = 0  # the state that remembers nothing
_ARC = np.dtype([("key", "u8"), ("probability", "f4"), ("state", "i4")])
_STATE = np.dtype([("backoff", "f4"), ("shorter", "i4")])
_FILTER_MULTIPLIER = np.uint64(0xD6E8FEB86659FD93)
_FILTER_BITS_PER_ARC = 12
_OVER_CLASSES = "over-classes"


class Automaton(NamedTuple):
    words: Records  # word key -> id; an absent word finds 0, which is <unk>
    unigrams: Records  # the root's arcs, by word id
    arcs: Records  # all others, by state and word
    arc_filter: Keys  # a Bloom filter that spares most failing look-ups their cache miss
    states: Records


@inline
def word_id(lm: Automaton, key: Any) -> int:
    return as_int(lm.words[find(lm.words, key)].first)


@inline
def _arc_key(state: int, word: int) -> Any:
    return np.uint64(state) << np.uint64(32) | np.uint64(word)


@inline
def _filter_bits(lm: Automaton, key: Any) -> tuple[Any, Any]:
    """Which word of the filter stands for an arc, and which two bits of it."""
    mixed, one, low = key * _FILTER_MULTIPLIER, np.uint64(1), np.uint64(63)
    block = (mixed >> np.uint64(32)) * np.uint64(len(lm.arc_filter)) >> np.uint64(32)
    return block, one << (mixed >> np.uint64(26) & low) | one << (mixed >> np.uint64(20) & low)


@inline
def step(lm: Automaton, state: int, word: int) -> tuple[float, int]:
    """The log probability of `word` in `state`, and the state after it."""
    backoff = np.float32(0)
    while state != ROOT:
        key = _arc_key(state, word)
        block, bits = _filter_bits(lm, key)
        if lm.arc_filter[block] & bits == bits:
            arc = lm.arcs[find(lm.arcs, key)]
            if arc.key == key:
                return backoff + arc.probability, as_int(arc.state)
        backoff += lm.states[state].backoff
        state = lm.states[state].shorter
    return backoff + lm.unigrams[word].probability, as_int(lm.unigrams[word].state)


@inline
def sentence_start(lm: Automaton) -> int:
    return as_int(lm.unigrams[BEGIN].state)


@inline
def sentence_end(lm: Automaton, state: int) -> float:
    return step(lm, state, as_int(END))[0]


@kernel
def _connect(lm: Automaton, ngrams: Records, is_state: Flags) -> None:
    """Fill in the arcs, shortest n-grams first, as each needs the arcs of its suffixes."""
    for row in range(1, len(ngrams)):
        ngram = ngrams[row]
        if ngram.context == ROOT:
            shorter, arc = ROOT, lm.unigrams[ngram.word]
        else:
            _, shorter = step(lm, lm.states[ngram.context].shorter, ngram.word)
            key = _arc_key(ngram.context, ngram.word)
            block, bits = _filter_bits(lm, key)
            lm.arc_filter[block] |= bits
            arc = lm.arcs[find(lm.arcs, key)]
            arc.key = key
        arc.probability = ngram.probability
        arc.state = row if is_state[row] else shorter
        lm.states[row].backoff = ngram.backoff
        lm.states[row].shorter = shorter


@kernel
def _score(lm: Automaton, words: Ints, starts: Ints, scores: Floats) -> None:
    for sentence in range(len(starts) - 1):
        state = as_int(sentence_start(lm))
        for position in range(starts[sentence], starts[sentence + 1]):
            scores[position + sentence], state = step(lm, state, words[position])
        scores[starts[sentence + 1] + sentence] = sentence_end(lm, state)


@dataclass(frozen=True)
class LanguageModel:
    ngrams: NGrams
    automaton: Automaton
    over_classes: bool = False

    @classmethod
    def of(cls, ngrams: NGrams) -> Self:
        rows, size = ngrams.rows, len(ngrams.vocabulary)
        words = new_table(ENTRY, size)
        words["first"][locate(words, ngrams.vocabulary.keys, claim=True)] = np.arange(size)
        automaton = Automaton(
            words,
            np.zeros(size, _ARC),
            new_table(_ARC, len(rows) - size),
            np.zeros(len(rows) * _FILTER_BITS_PER_ARC // 64 + 1, np.uint64),
            np.zeros(len(rows), _STATE),
        )
        is_state = rows["backoff"] != 0
        is_state[rows["context"]] = True
        _connect(automaton, rows, is_state)
        return cls(ngrams, automaton)

    def through(self, classes: Mapping[str, str], others: str) -> Self:
        """This model of classes, as one that takes words. `others` is the class of the rest."""
        ids = {name: i for i, name in enumerate(self.ngrams.vocabulary.spellings)}
        words = new_table(ENTRY, len(classes))
        words["first"] = ids.get(others, UNKNOWN)  # which an absent word finds in an empty slot
        slots = locate(words, word_keys(classes), claim=True)
        words["first"][slots] = [ids.get(name, UNKNOWN) for name in classes.values()]
        return replace(self, automaton=self.automaton._replace(words=words), over_classes=True)

    def word_ids(self, vocabulary: Vocabulary) -> Ints:
        table = self.automaton.words
        ids: Ints = table["first"][locate(table, vocabulary.keys)].astype(np.int32)
        return ids

    def score(self, text: Text) -> Floats:
        """The log probability of each word, and after each sentence's words that of its end."""
        scores = np.empty(len(text.words) + len(text))
        _score(self.automaton, self.word_ids(text.vocabulary)[text.words], text.starts, scores)
        return scores

    def save(self, folder: Path) -> None:
        vocabulary, rows, order_ends = self.ngrams
        vocabulary.save(folder)
        folders.save(folder, ngrams=rows, order_ends=order_ends, **self.automaton._asdict())
        if self.over_classes:
            (folder / _OVER_CLASSES).touch()

    @classmethod
    def load(cls, folder: Path) -> Self:
        rows, order_ends = folders.load(folder, "ngrams"), folders.load(folder, "order_ends")
        automaton = Automaton(*(folders.load(folder, name) for name in Automaton._fields))
        ngrams = NGrams(Vocabulary.load(folder), rows, order_ends)
        return cls(ngrams, automaton, (folder / _OVER_CLASSES).exists())
