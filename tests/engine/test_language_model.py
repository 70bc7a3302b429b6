import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engine.toy import backoff_model, sentences
from translation.engine.corpus import Text
from translation.engine.lm.automaton import LanguageModel
from translation.engine.lm.interpolation import fit_share, interpolate
from translation.engine.lm.kneser_ney import estimate

corpora = st.lists(sentences("abcde", 8), min_size=1, max_size=40)
orders = st.integers(1, 5)


@given(corpora, orders, sentences("abcdez", 5))
def test_probabilities_sum_to_one_after_any_history(corpus, order, history):
    lm = LanguageModel.of(estimate(Text.of(corpus), order))
    words = sorted({word for sentence in corpus for word in sentence} | {"unseen"})
    next_words = [lm.score(Text.of([[*history, word]]))[len(history)] for word in words]
    end = lm.score(Text.of([history]))[-1]
    assert np.exp([*next_words, end]).sum() == pytest.approx(1, abs=1e-5)


@given(corpora, orders, sentences("abcdez", 9))
def test_the_automaton_scores_as_the_back_off_definition_does(corpus, order, sentence):
    ngrams = estimate(Text.of(corpus), order)
    marked, reference = ["<s>", *sentence, "</s>"], backoff_model(ngrams)
    expected = [reference(marked[:i], marked[i]) for i in range(1, len(marked))]
    assert LanguageModel.of(ngrams).score(Text.of([sentence])) == pytest.approx(expected, abs=1e-4)


def test_a_word_that_follows_many_words_beats_a_more_frequent_one_that_follows_one():
    corpus = [["san", "francisco"]] * 9 + [[first, "town"] for first in "abcde"]
    reference = backoff_model(estimate(Text.of(corpus), 2))
    assert reference(["new"], "town") > reference(["new"], "francisco")


def test_a_saved_model_scores_the_same(tmp_path):
    text = Text.of([list("abcab"), list("bca")])
    lm = LanguageModel.of(estimate(text, 3))
    lm.save(tmp_path)
    assert LanguageModel.load(tmp_path).score(text).tolist() == lm.score(text).tolist()


@given(
    corpora, st.lists(sentences("cdefg", 6), min_size=1, max_size=9), orders, sentences("abcfg", 4)
)
def test_a_mixture_sums_to_one_and_is_exact_on_seen_n_grams(first, second, order, history):
    parts = [estimate(Text.of(corpus), order) for corpus in (first, second)]
    mixture = interpolate(*parts, 0.3)
    mixed, words = backoff_model(mixture), set(mixture.vocabulary.spellings) - {"<s>"}
    assert sum(np.exp(mixed(history, word)) for word in words) == pytest.approx(1, abs=1e-4)
    *context, word = ["<s>", *second[0]][: max(order, 2)][-order:]
    ours, theirs = (
        np.exp(backoff_model(part)(context, word)) * (word in part.vocabulary.spellings)
        for part in parts
    )
    assert np.exp(mixed(context, word)) == pytest.approx(0.7 * ours + 0.3 * theirs, rel=1e-4)


def test_the_mixtures_share_follows_the_held_out_text():
    first, second = (
        LanguageModel.of(estimate(Text.of([text]), 2)) for text in ("ababab", "xyxyxy")
    )
    held_out = Text.of(["xyxy" * 9] * 3 + ["abab" * 9])
    assert fit_share(first, second, held_out) == pytest.approx(0.75, abs=0.02)
