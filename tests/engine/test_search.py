"""The decoder against a brute-force enumeration of every derivation of a small random model."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.engine.toy import backoff_model
from translation.engine.corpus import Bitext, Text
from translation.engine.decoder.decoder import MAX_TOKENS, Decoder, Search
from translation.engine.decoder.features import Feature, Kind, weight_vector
from translation.engine.decoder.results import unknown_positions
from translation.engine.lm.automaton import LanguageModel
from translation.engine.lm.kneser_ney import estimate
from translation.engine.phrases.table import PAIR, PhraseTable
from translation.errors import InputError

UNPRUNED = Search(stack_size=5000, beam=math.inf, slack=math.inf)


def random_table(random, size):
    def phrase(alphabet, longest):
        return tuple(random.choice(list(alphabet), random.integers(1, longest + 1)).tolist())

    entries = sorted({(phrase("abc", 2), phrase("wxyz", 3)) for _ in range(size)})
    source, target = (Text.of(side) for side in zip(*entries, strict=True))
    pairs = np.zeros(len(entries), PAIR)
    pairs["source"], pairs["source_length"] = source.starts[:-1], source.lengths
    pairs["target"], pairs["target_length"] = target.starts[:-1], target.lengths
    scores, reordering = (-3 * random.random((len(entries), width)) for width in (2, 6))
    bitext = Bitext(source, target, np.zeros((0, 2), np.int32))
    listed = list(zip(entries, scores, reordering, strict=True))
    return PhraseTable.of(bitext, pairs, scores, reordering), listed


class RandomModel:
    def __init__(self, seed, lms=2):
        random = np.random.default_rng(seed)

        def weights(count):
            return tuple(random.uniform(-0.2, 1, count))

        tables = [random_table(random, 5) for _ in range(2)]
        texts = [Text.of(random.choice(list("wxy"), (12, 4)).tolist()) for _ in range(lms)]
        ngrams = [estimate(text, int(random.integers(2, 5))) for text in texts]
        self.entries, self.lms = [listed for _, listed in tables], list(map(backoff_model, ngrams))
        self.features = [
            Feature(Kind.REORDERING, "", weights(6)),
            *(Feature(kind, "", weights(1)) for kind in (Kind.DISTORTION, Kind.WORD_PENALTY)),
            *(
                Feature(kind, "", weights(1))
                for kind in (Kind.PHRASE_PENALTY, Kind.UNKNOWN_PENALTY)
            ),
            *(Feature(Kind.LANGUAGE_MODEL, "", weights(1), LanguageModel.of(n)) for n in ngrams),
            *(Feature(Kind.TABLE, "", weights(2), table) for table, _ in tables),
        ]

    def options(self, source, start, end):
        found = [
            (target, np.concatenate([scores * (number == own) for own in (0, 1)]), reordering, 0)
            for number, listed in enumerate(self.entries)
            for (phrase, target), scores, reordering in listed
            if phrase == tuple(source[start:end])
        ]
        return found or [((source[start],), np.zeros(4), np.zeros(6), -100)] * (end == start + 1)

    def derivations(self, source, limit, steps=()):
        free = [i for i in range(len(source)) if not any(a <= i < b for a, b, _ in steps)]
        if not free:
            yield self.measure(steps)
        for start in free:
            for end in range(start + 1, len(source) + 1):
                jump = abs(start - (steps[-1][1] if steps else 0))
                can_return = start == free[0] or end - free[0] <= limit
                if set(range(start, end)) <= set(free) and jump <= limit and can_return:
                    for option in self.options(source, start, end):
                        yield from self.derivations(source, limit, (*steps, (start, end, option)))

    def measure(self, steps):
        reordering, distortion, last = np.zeros(6), 0, (0, 0, (None, None, np.zeros(6)))
        for start, end, option in steps:
            side = 0 if start == last[1] else 1 if end == last[0] else 2
            reordering[side] += option[2][side]
            reordering[3 + side] += last[2][2][3 + side]
            distortion -= abs(start - last[1])
            last = start, end, option
        words = [word for *_, option in steps for word in option[0]]
        marked = ["<s>", *words, "</s>"]
        lms = [
            sum(lm(marked[:i][-4:], marked[i]) for i in range(1, len(marked))) for lm in self.lms
        ]
        unknown, tables = (sum(option[i] for *_, option in steps) for i in (3, 1))
        values = [*reordering, distortion, -len(words), len(steps), unknown, *lms, *tables]
        return weight_vector(self.features) @ values, " ".join(words), values


def wording(results, rank=0):
    return " ".join(word for phrase in results.phrases(rank) for word in phrase.words)


seeds, limits = st.integers(0, 2**32), st.sampled_from([0, 1, 2, 3, 6])
sources = st.lists(st.sampled_from("abcq"), min_size=1, max_size=4)


@given(seeds, sources, limits)
def test_unpruned_search_finds_the_best_derivation_and_its_feature_values(seed, source, limit):
    model = RandomModel(seed)
    score, words, values = max(model.derivations(source, limit))
    results = Decoder(model.features, replace(UNPRUNED, distortion_limit=limit)).decode(source)
    assert results.score() == pytest.approx(score, abs=1e-3)
    assert wording(results) == words
    assert results.values()[0] @ weight_vector(model.features) == pytest.approx(score, abs=1e-3)
    assert results.values()[0][-6:] == pytest.approx(values[-6:], abs=1e-3)


@settings(max_examples=50)
@given(seeds, sources, limits, st.booleans())
def test_the_n_best_list_is_the_top_of_all_derivations(seed, source, limit, distinct):
    model = RandomModel(seed)
    everything = sorted(model.derivations(source, limit))
    scores = [score for score, *_ in everything]
    if distinct:
        scores = sorted({words: score for score, words, _ in everything}.values())
    decoder = Decoder(model.features, replace(UNPRUNED, distortion_limit=limit))
    results = decoder.decode(source, 25, distinct)
    assert results.paths.scores == pytest.approx(scores[::-1][:25], abs=1e-3)
    assert results.values() @ weight_vector(model.features) == pytest.approx(
        results.paths.scores, abs=1e-3
    )
    assert not distinct or len({wording(results, i) for i in range(len(results))}) == len(results)


@settings(max_examples=30)
@given(seeds, st.integers(1, 150), st.sampled_from([-1, 0, 3, 63]), st.integers(1, 4))
def test_however_hard_it_prunes_search_covers_each_word_once(seed, length, limit, stack_size):
    source = np.random.default_rng(seed).choice(list("abcq"), length).tolist()
    search = Search(stack_size, beam=0.1, slack=0, distortion_limit=limit)
    phrases = Decoder(RandomModel(seed).features, search).decode(source).phrases()
    assert sorted(i for p in phrases for i in range(p.start, p.end)) == list(range(length))


def test_the_table_limit_keeps_the_options_with_the_best_estimates():
    source, target = Text.of(["a"] * 300), Text.of([f"w{i}"] for i in range(300))
    pairs = np.zeros(300, PAIR)
    pairs["target"], pairs["source_length"], pairs["target_length"] = np.arange(300), 1, 1
    scores = -np.random.default_rng(0).random((300, 1))
    table = PhraseTable.of(
        Bitext(source, target, np.zeros((0, 2))), pairs, scores, np.zeros((300, 6))
    )
    lm = Feature(Kind.LANGUAGE_MODEL, "", (1,), LanguageModel.of(estimate(target, 2)))
    for limit, kept in (3, 3), (0, 300):
        decoder = Decoder([lm, Feature(Kind.TABLE, "", (1,), table, limit)], UNPRUNED)
        for _ in ("ranking", "from the shortlist"):
            results = decoder.decode(["a"], 1000)
            best = [f"w{i}" for i in np.argsort(-scores[:, 0])[:kept]]
            assert [wording(results, rank) for rank in range(len(results))] == best


def test_unknown_words_are_copied_and_named_or_dropped_unless_they_have_digits():
    features = RandomModel(1).features
    kept = Decoder(features, Search(distortion_limit=0)).decode(["q", "r2"])
    assert (wording(kept), unknown_positions(kept.phrases())) == ("q r2", [0, 1])
    assert wording(Decoder(features, Search(drop_unknown=True)).decode(["q", "r2"])) == "r2"


def test_an_empty_sentence_has_an_empty_translation():
    results = Decoder(RandomModel(1).features).decode([], 5)
    assert (len(results), results.phrases(), results.values().any()) == (1, [], False)


def test_a_sentence_past_the_limit_is_refused():
    with pytest.raises(InputError, match="1,001 tokens"):
        Decoder(RandomModel(1).features).decode(["a"] * (MAX_TOKENS + 1))
