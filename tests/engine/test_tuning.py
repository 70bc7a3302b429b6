from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU
from scipy.optimize import approx_fprime

from tests.engine.toy import demo_examples, sentences
from translation.engine.adaptation import jackknife
from translation.engine.adaptation.adapt import open_baseline
from translation.engine.adaptation.components import AdaptationData
from translation.engine.decoder.features import Kind, weight_vector
from translation.engine.examples import Example
from translation.engine.kernels.arrays import offsets
from translation.engine.kernels.hashing import word_keys
from translation.engine.metrics.folds import assign_folds
from translation.engine.training.train import silent
from translation.engine.tuning import tuner
from translation.engine.tuning.bleu import log_bleu, statistics
from translation.engine.tuning.tuner import Sentence, tune

texts = st.lists(sentences("abc", 8), min_size=1, max_size=3)


@given(texts, texts)
def test_bleu_statistics_equal_those_of_sacrebleu(hypotheses, references):
    words = word_keys(word for hypothesis in hypotheses for word in hypothesis)
    starts = offsets(np.array([len(hypothesis) for hypothesis in hypotheses]))
    rows = statistics(words, starts, [word_keys(reference) for reference in references])
    for hypothesis, row in zip(hypotheses, rows, strict=True):
        theirs = BLEU(effective_order=True).sentence_score(
            " ".join(hypothesis), list(map(" ".join, references))
        )
        assert row.tolist() == [*theirs.counts, *theirs.totals, theirs.ref_len]


@pytest.mark.parametrize("reference_length", [80, 100, 120])
def test_the_gradient_of_log_bleu_is_its_slope(reference_length):
    totals = np.array([60, 30, 15, 7, 100, 95, 90, 85, reference_length], float)
    slopes = approx_fprime(totals, lambda point: log_bleu(point, 0.01)[0], 1e-6)
    assert log_bleu(totals, 0.01)[1] == pytest.approx(slopes, abs=1e-5)


@pytest.fixture(scope="module")
def problem(demo_model):
    baseline = open_baseline(demo_model)
    source, target = baseline.sides
    news = demo_examples("heldout")
    return baseline.features, [
        Sentence(source.tokens(e.source), [word_keys(target.tokens(e.target))], 0) for e in news
    ]


@pytest.mark.parametrize("word_penalty", [3.0, -6.0])
def test_tuning_mends_output_that_is_far_too_short_or_too_long(problem, word_penalty):
    features, data = problem
    bad = [
        replace(f, weights=(word_penalty,)) if f.kind == Kind.WORD_PENALTY else f for f in features
    ]
    tuned = tune([bad], data, silent)
    assert tuned.bleu_after > tuned.bleu_before + 5


def test_weights_that_are_worse_on_the_check_sentences_are_not_returned(problem):
    features, data = problem
    long = [replace(f, weights=(-6.0,)) if f.kind == Kind.WORD_PENALTY else f for f in features]
    decoder = tuner.Decoder(long)
    # The sentences that are fitted want rambling output, and the check sentences do not.
    misleading = [
        sentence._replace(references=[decoder.decode(sentence.tokens).word_keys()[0]])
        if i % 5
        else sentence
        for i, sentence in enumerate(data)
    ]
    assert tune([features], misleading, silent).weights.tolist() == weight_vector(features).tolist()


def test_no_sentence_is_tuned_on_a_model_that_was_built_from_it(demo_model, monkeypatch):
    news, built, seen = demo_examples("heldout"), {}, []
    in_domain = AdaptationData(open_baseline(demo_model), news + news[:10])

    def recipe(own):
        features = list(own.baseline.features)
        built[id(features)] = features, list(own.source)
        return [features]

    def spy(systems, data, progress):
        seen.extend(sentence.tokens in built[id(systems[sentence.system])][1] for sentence in data)
        return None, 0, 0

    monkeypatch.setattr(jackknife, "FEWEST_SENTENCES", 50)
    monkeypatch.setattr(jackknife, "tune", spy)
    jackknife.tuned(recipe, in_domain, silent)
    assert seen == [False] * len(news)


rows = st.tuples(
    st.sampled_from([*"abcdefghij", "A!", "b."]), st.sampled_from(["", "", "d1", "d2"])
)


@given(st.lists(rows, min_size=1, max_size=30), st.integers(2, 5), st.integers(0, 99))
def test_folds_never_divide_a_source_sentence(rows, count, seed):
    folds = assign_folds([Example(source, "", document=name) for source, name in rows], count, seed)
    placed = {(source[0].lower(), fold) for (source, _), fold in zip(rows, folds, strict=True)}
    assert len(placed) == len({source for source, _ in placed})
    assert set(folds) == set(range(folds.max() + 1)) <= set(range(count))


def test_folds_keep_documents_whole_unless_there_are_too_few():
    examples = [Example(f"sentence {i}", "", document=f"article {i % 8}") for i in range(40)]
    folds = assign_folds(examples, 4)
    assert np.bincount(folds).tolist() == [10] * 4
    assert len({(e.document, fold) for e, fold in zip(examples, folds, strict=True)}) == 8
    assert np.bincount(assign_folds(examples, 10)).tolist() == [4] * 10


def test_sources_with_the_same_translation_share_a_fold():
    examples = [Example(f"sentence {i}", f"translation {i % 5}") for i in range(20)]
    assert (
        len({(e.target, fold) for e, fold in zip(examples, assign_folds(examples, 5), strict=True)})
        == 5
    )
