from collections import Counter, defaultdict
from itertools import combinations_with_replacement, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engine.toy import aligned_sentences, bitext_of, spelt
from translation.engine.phrases import extraction
from translation.engine.phrases.extraction import MAX_PHRASE_LENGTH, Extractor


def brute_force(source, target, links):
    """Every pair of spans that holds a link and that no link leaves, with its orientations."""
    corners = links | {(-1, -1), (len(source), len(target))}

    def orientation(in_order, swapped, neighbour):
        found = (in_order, neighbour) in corners, (swapped, neighbour) in corners
        return {(True, False): 0, (False, True): 1}.get(found, 2)

    spans = [combinations_with_replacement(range(len(side)), 2) for side in (source, target)]
    for (a, b), (c, d) in product(*spans):
        inside = [(a <= i <= b, c <= j <= d) for i, j in links]
        fits = max(b - a, d - c) < MAX_PHRASE_LENGTH
        if fits and (True, True) in inside and all(left == right for left, right in inside):
            sides = orientation(a - 1, b + 1, c - 1), 3 + orientation(b + 1, a - 1, d + 1)
            yield (tuple(source[a : b + 1]), tuple(target[c : d + 1])), sides


@given(st.lists(aligned_sentences(), min_size=1, max_size=3))
def test_extraction_finds_exactly_the_consistent_pairs_and_their_orientations(rows):
    expected, orientations = Counter(), defaultdict(lambda: [0] * 6)
    for pair, sides in (found for row in rows for found in brute_force(*row)):
        expected[pair] += 1
        for side in sides:
            orientations[pair][side] += 1
    bitext = bitext_of(rows)
    counts = Extractor(bitext).count()
    pairs = [spelt(bitext, pair) for pair in counts.pairs]
    assert len(set(pairs)) == len(pairs)
    assert dict(zip(pairs, counts.pairs["count"], strict=True)) == expected
    assert dict(zip(pairs, counts.orientations.tolist(), strict=True)) == orientations


@given(st.lists(aligned_sentences(), min_size=1, max_size=4))
def test_parts_share_no_source_phrase_and_miss_no_pair(rows):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(extraction, "_PART_SIZE", 2)
        extractor = Extractor(bitext_of(rows))
        parts = [extractor.count(positions) for positions in extractor.parts()]
    whole = extractor.count()
    assert sum(len(part.pairs) for part in parts) == len(whole.pairs)
    assert sum(len(set(part.source_keys)) for part in parts) == len(set(whole.source_keys))


def test_a_pair_keeps_its_most_frequent_inner_alignment():
    straight, crossed = ("ab", "xy", {(0, 0), (1, 1)}), ("ab", "xy", {(0, 1), (1, 0)})
    bitext = bitext_of([straight, crossed, crossed, straight, crossed])
    (pair,) = [pair for pair in Extractor(bitext).count().pairs if pair["source_length"] == 2]
    links = bitext.links[pair["links"] :][:2] - [pair["source"], pair["target"]]
    assert links.tolist() == [[0, 1], [1, 0]]


def test_a_sentences_weight_scales_its_counts():
    bitext = bitext_of([("a", "x", {(0, 0)})] * 2)
    counts = Extractor(bitext, np.array([0.5, 2.0])).count()
    assert counts.pairs["count"].tolist() == [2.5]
    assert counts.orientations.tolist() == [[2.5, 0, 0, 2.5, 0, 0]]
