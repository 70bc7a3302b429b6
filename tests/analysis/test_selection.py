import pytest
from hypothesis import given
from hypothesis import strategies as st

from translation.analysis import feature_decay
from translation.analysis.sentence_filters import RULES, Selection, length, quotas


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Hei.", "shorter than 2 words"),
        ("a " * 9 + "b", "longer than 9 words"),
        ("12 - 14", "with no letters"),
        (", joka tuli eilen.", "beginning with a comma or the like"),
        ("HyvÃ¤Ã¤ yÃ¶tÃ¤", "with garbled letters"),
        ("mmm no niin", "beginning with noise such as hhh"),
        ("Se on " + "pitkä" * 11, "with a word of over 50 letters"),
        ("304 17 juna lähti", "beginning with a row of numbers"),
        ("12 500 ihmistä tuli.", ""),
        ("Katso https://example.org/" + "a/" * 40, ""),
        ("今日は雨が降っています。", ""),
    ],
)
def test_a_sentence_is_left_out_for_a_stated_reason(text, reason):
    assert Selection(2, 9, RULES).objection(text, length(text)) == reason


@given(st.dictionaries(st.integers(1, 20), st.integers(1, 30)), st.integers(0, 300))
def test_a_sample_is_full_and_as_even_as_the_lengths_allow(available, size):
    taken = quotas(available, size)
    assert taken.total() == min(size, sum(available.values()))
    for words, count in available.items():
        assert taken[words] == count or max(taken.values()) - 1 <= taken[words] < count


def test_what_is_common_and_unknown_goes_first_and_only_once():
    pool = [text.split() for text in ("old news", "rare bird", "new word", "new word", "new word")]
    pool += [text.split() for text in ("other thing", "other thing", "old news", "old news")]
    known = feature_decay.count_known([["old", "news"]] * 50, pool)
    order = list(feature_decay.order(pool, known))
    assert order[:2] == [2, 5]
    assert sorted(order) == list(range(len(pool)))
