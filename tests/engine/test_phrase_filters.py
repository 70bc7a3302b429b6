from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import hypergeom

from tests.engine.toy import LANGS, aligned_sentences, bitext_of, demo_examples, spelt
from translation.engine.adaptation.adapt import open_baseline
from translation.engine.phrases.extraction import Extractor
from translation.engine.phrases.literals import Literals
from translation.engine.phrases.significance import SignificanceTest
from translation.engine.settings import PRESETS
from translation.engine.training.train import train


@given(st.lists(aligned_sentences(3), min_size=1, max_size=12), st.integers(1, 4))
def test_significance_is_fishers_exact_test_at_alpha_plus_epsilon(rows, repeats):
    rows = rows + rows[:1] * repeats
    bitext = bitext_of(rows)
    counts = Extractor(bitext).count()
    for pair, kept in zip(counts.pairs, SignificanceTest(bitext)(counts), strict=True):
        source, target = (
            {i for i, row in enumerate(rows) if "".join(phrase) in "".join(row[side])}
            for side, phrase in enumerate(spelt(bitext, pair))
        )
        p_value = hypergeom.sf(len(source & target) - 1, len(rows), len(source), len(target))
        assert kept == (p_value < 0.999 / len(rows))


def test_pruning_shrinks_the_table_and_leaves_the_scores_of_what_stays(demo_model, tmp_path):
    pairs = [example[:2] for example in demo_examples("baseline")]
    train(pairs, LANGS, tmp_path / "pruned", settings=replace(PRESETS["auto"], prune=True))
    full, pruned = (
        {spelt(t.bitext, pair): row for pair, row in zip(t.pairs, t.scores.tolist(), strict=True)}
        for t in (open_baseline(model).table for model in (demo_model, tmp_path / "pruned"))
    )
    assert 0 < len(pruned) < len(full) / 2
    assert pruned.items() <= full.items()


@pytest.mark.parametrize(
    ("source", "target", "kept"),
    [
        ("100 000", "100,000", True),
        ("prosenttia", "%", True),
        ("&#91; 7", "&#91; 7", True),
        ("12", "13", False),
        ("2 €", "$ 2", False),
        ("vuonna", "in 2004", False),
        ("2,5", "2.5", False),
        ("&#124;", "or", False),
    ],
)
def test_pairs_that_change_a_number_or_lose_a_sign_are_dropped(source, target, kept):
    source, target = source.split(), target.split()
    links = {(i, j) for i in range(len(source)) for j in range(len(target))}
    bitext = bitext_of([(source, target, links)])
    assert Literals(bitext).are_kept(Extractor(bitext).count().pairs).tolist() == [kept]
