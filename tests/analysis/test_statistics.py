import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from translation.analysis import agreement, keyness, sentence_scores, summaries
from translation.formats.plain import read_lines

# Krippendorff (2011), "Computing Krippendorff's Alpha-Reliability": four observers, twelve units.
OBSERVERS = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
ratings = st.lists(st.integers(1, 5), min_size=5, max_size=30).map(lambda x: np.array(x, float))


def tally(observers):
    given = [(i, int(v)) for row in observers for i, v in enumerate(row) if v != "."]
    return agreement.tallies(*np.array(given).T)


@pytest.mark.parametrize(
    ("level", "published"), [("nominal", 0.743), ("ordinal", 0.815), ("interval", 0.849)]
)
def test_alpha_matches_krippendorffs_worked_example(level, published):
    assert agreement.alpha(tally(OBSERVERS), level=level) == pytest.approx(published, abs=5e-4)


def test_kappa_of_two_raters_with_equal_margins_is_cohens():
    # Cohen's quadratic kappa is then Pearson's correlation.
    first, second = "1122334455", "2111354435".replace("111", "121")
    assert sorted(first) == sorted(second)
    expected = np.corrcoef(list(map(int, first)), list(map(int, second)))[0, 1]
    assert agreement.kappa(tally([first, second])) == pytest.approx(expected)


@pytest.mark.parametrize("measure", [agreement.alpha, agreement.kappa])
def test_agreement_has_an_interval_and_is_undefined_without_variation(measure):
    low, high = agreement.interval(measure, tally(OBSERVERS))
    assert low < measure(tally(OBSERVERS)) < high <= 1
    assert measure(tally(["333", "333"])) is None


@given(ratings, ratings)
def test_the_rank_sum_test_is_scipys(first, second):
    wins, p = stats.mannwhitneyu(first, second, method="asymptotic")
    expected = wins / len(first) / len(second), 1 if np.isnan(p) else p
    assert summaries.rank_sum(first, second) == pytest.approx(expected)


def test_intervals_and_correlations_are_scipys():
    xs, ys = np.random.default_rng(0).integers(1, 6, (2, 40)).astype(float)
    assert summaries.mean(xs)[1:] == pytest.approx(stats.ttest_1samp(xs, 0).confidence_interval())
    assert summaries.pearson(xs, ys)[1:] == pytest.approx(
        stats.pearsonr(xs, ys).confidence_interval()
    )
    assert summaries.spearman(xs, ys) == pytest.approx(stats.spearmanr(xs, ys).statistic)
    assert summaries.mean(xs[:4]) is summaries.pearson(xs, xs * 0) is None


def test_a_box_plot_leaves_an_interruption_outside_its_whiskers():
    assert summaries.box(np.array([1, 2, 3, 4, 3600.0])) == (5, 1, 2, 3, 4, 4, 1)


def test_keywords_are_the_significantly_more_frequent_words():
    own, other = Counter(poliisi=30, ja=70, kissa=1), Counter(ja=700, unioni=300, kissa=5)
    (found,) = keyness.keywords(own, other, 10)
    g = stats.chi2_contingency([[30, 0], [71, 1005]], correction=False, lambda_=0).statistic
    assert found == ("poliisi", 30, 0, pytest.approx(g))


def test_log_likelihoods_match_table_a3_of_the_thesis(shared):
    thesis = next((shared / "papers").glob("000_*.txt")).read_text()
    table = thesis.rpartition("Table A.3")[2].partition("Appendix B")[0].replace(" ", "")
    rows = re.findall(r"^\w+\t(\d+)\t[\d.]+\t(\d+)\t[\d.]+\t([\d.]+)$", table, re.MULTILINE)
    assert len(rows) == 39
    for own, other, published in rows:
        found = keyness.log_likelihood(int(own), 886_678, int(other), 17_183_927)
        assert found == pytest.approx(float(published), rel=0.01)


def test_a_two_word_translation_that_equals_its_reference_scores_100():
    assert sentence_scores.scores("Good night", ["Good night"]) == pytest.approx((100, 100, 0))


def test_a_moved_phrase_is_one_edit_and_the_rate_is_capped():
    assert sentence_scores.edit_rate("c d a b", ["a b c d"]) == 25
    assert sentence_scores.edit_rate("a b c d", ["x"]) == 100


def test_edit_rates_match_the_published_ones(shared):
    columns = (read_lines(shared / f"data/ro-en-postedits/test.{e}") for e in ("mt", "pe", "hter"))
    for output, correction, published in zip(*columns, strict=True):
        found = sentence_scores.edit_rate(output, [correction]) / 100
        assert found == pytest.approx(float(published), abs=1e-5)
