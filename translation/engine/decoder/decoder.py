"""Finds the best translations of a list of tokens. One Decoder serves any number of threads."""

import math
import mmap
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from translation.engine.decoder import derivations
from translation.engine.decoder.derivations import Paths, best_paths, new_frontier, new_paths
from translation.engine.decoder.features import Feature, Kind, weight_vector
from translation.engine.decoder.options import (
    Options,
    Table,
    Weights,
    collect,
    new_options,
    prepare,
)
from translation.engine.decoder.results import Results
from translation.engine.decoder.search import MAX_DISTORTION, Limits, search
from translation.engine.decoder.stacks import NONE, Stacks, new_stacks
from translation.engine.kernels.arrays import Ints, Keys
from translation.engine.kernels.hashing import word_keys
from translation.engine.lm.automaton import LanguageModel
from translation.engine.phrases.table import PhraseTable
from translation.errors import InputError

MAX_TOKENS = 1000
MOSES_BEAM = -math.log(1e-5)
_LM_GROUP = 4  # kernels are compiled for this many language models, and then for multiples of it


@dataclass(frozen=True)
class Search:
    """The limits of the search. Beam and slack are in units of the language models' total weight,
    so that they mean the same whatever the scale of the weights."""

    stack_size: int = 100
    beam: float = 9.0
    slack: float = 3.0
    list_beam: float = 2 * MOSES_BEAM  # n-best lists need translations that are far from the best
    detour: float = 1.0
    distortion_limit: int = 6  # negative for as far as the decoder can jump
    drop_unknown: bool = False

    def with_stack_size(self, size: int) -> "Search":
        """Change the stack size, and widen the beam with it, or larger stacks would stay empty."""
        wider = max(0.0, math.log(size / self.stack_size))
        return replace(self, stack_size=size, beam=self.beam + 2 * wider, slack=self.slack + wider)

    @classmethod
    def exhaustive(cls, stack_size: int) -> "Search":
        """Score every extension of every hypothesis, as Moses's normal search does."""
        return cls(stack_size, beam=2 * MOSES_BEAM, slack=math.inf)


class Decoder:
    def __init__(self, features: Sequence[Feature], settings: Search | None = None) -> None:
        self.features, self.settings = features, settings or Search()
        lms = [f.part.automaton for f in features if isinstance(f.part, LanguageModel)]
        self._lms = (*lms, *lms[:1] * (-len(lms) % _LM_GROUP))
        self._parts = [f.part for f in features if isinstance(f.part, PhraseTable)]
        tables = [f for f in features if f.kind == Kind.TABLE]
        self._tables = [_view(i, self._parts[i], feature) for i, feature in enumerate(tables)]
        self._columns = _columns(features, len(lms))

        weights = np.zeros(max(self._columns) + 1)
        weights[self._columns] = weight_vector(features)
        lm_weights = weights[derivations.FIRST_LM :][: len(lms)]
        penalties = weights[derivations.DISTORTION : derivations.FIRST_LM].tolist()
        self._weights = Weights(weights[derivations.REORDERING], lm_weights, *penalties)
        unit = float(np.abs(lm_weights).sum()) or float(np.abs(weights).sum()) or 1.0
        limit = self.settings.distortion_limit
        self._limits = Limits(
            min(limit, MAX_DISTORTION) if limit >= 0 else MAX_DISTORTION,
            self.settings.beam * unit,
            self.settings.slack * unit,
            self.settings.detour * max(0.0, float(self._weights.reordering.mean())),
            lattice=False,
        )
        wide = max(self._limits.beam, self.settings.list_beam * unit)
        self._list_limits = self._limits._replace(beam=wide, lattice=True)

    def decode(self, tokens: Sequence[str], count: int = 1, distinct: bool = False) -> Results:
        """Find up to `count` derivations, and with `distinct` only the best of each wording."""
        if len(tokens) > MAX_TOKENS:
            raise InputError(
                f"The sentence has {len(tokens):,} tokens; the limit is {MAX_TOKENS:,}."
            )
        options = self._options(tokens, word_keys(tokens))
        if tokens:
            stacks = self._search(options, lattice=count > 1)
            paths = _paths(options, stacks, count, distinct and count > 1)
        else:
            paths = Paths(np.zeros(0, np.int64), np.zeros(2, np.int64), np.zeros(1))
        return Results(tokens, self._parts, self._lms, self._columns, options, paths)

    def _options(self, tokens: Sequence[str], keys: Keys) -> Options:
        capacity = 64 * len(keys)
        while True:
            options = new_options(len(keys), capacity, len(self._weights.language_models))
            if all(collect(t, self._lms, self._weights, keys, options) for t in self._tables):
                break
            capacity *= 4
        keep = np.ones(len(keys), np.int64)
        if self.settings.drop_unknown:  # as in Moses, words with digits stay
            keep[:] = [any(letter in "0123456789" for letter in token) for token in tokens]
        prepare(self._lms, self._weights, keys, keep, options)
        return options

    def _search(self, options: Options, lattice: bool) -> Stacks:
        length, size = len(options.spans), self.settings.stack_size
        limits = self._list_limits if lattice else self._limits
        capacity = length * size * (24 if lattice else 8) + len(options.ranked)
        while True:
            stacks = new_stacks(length, size, capacity, len(self._weights.language_models))
            if search(self._lms, self._weights, limits, options, stacks):
                return stacks
            capacity *= 4


def _paths(options: Options, stacks: Stacks, count: int, distinct: bool) -> Paths:
    length = len(options.spans)
    paths = new_paths(count, length)
    capacity = length if count == 1 else 16 * length * (count + 16)
    while True:
        found = best_paths(options, stacks, distinct, new_frontier(capacity, distinct), paths)
        if found != NONE:
            steps = paths.options[: paths.starts[found]]
            return Paths(steps, paths.starts[: found + 1], paths.scores[:found])
        capacity *= 4


def _view(number: int, table: PhraseTable, feature: Feature) -> Table:
    target = table.bitext.target
    # An anonymous mapping takes memory only for the pages that are written.
    shortlists = np.frombuffer(mmap.mmap(-1, 4 * len(table.pairs) + 4), np.uint32)
    return Table(
        number,
        table.index,
        table.pairs,
        table.scores,
        table.reordering,
        target.words,
        target.vocabulary.keys,
        np.array(feature.weights, float),
        feature.limit or len(table.pairs),
        shortlists,
    )


def _columns(features: Sequence[Feature], language_models: int) -> Ints:
    next_column = {
        Kind.REORDERING: derivations.REORDERING.start,
        Kind.DISTORTION: derivations.DISTORTION,
        Kind.WORD_PENALTY: derivations.WORD_PENALTY,
        Kind.PHRASE_PENALTY: derivations.PHRASE_PENALTY,
        Kind.UNKNOWN_PENALTY: derivations.UNKNOWN_PENALTY,
        Kind.LANGUAGE_MODEL: derivations.FIRST_LM,
        Kind.TABLE: derivations.FIRST_LM + language_models,
    }
    columns: list[int] = []
    for feature in features:
        first = next_column[feature.kind]
        next_column[feature.kind] += len(feature.weights)
        columns += range(first, next_column[feature.kind])
    return np.array(columns)
