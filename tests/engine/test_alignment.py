import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engine.toy import bitext_of
from translation.engine.alignment import aligner
from translation.engine.alignment.aligner import align
from translation.engine.alignment.lexicon import Lexicon
from translation.engine.alignment.pharaoh import with_links
from translation.engine.alignment.sampler import UNLINKED
from translation.engine.alignment.symmetrisation import grow_diag_final_and
from translation.engine.alignment.whole_words import link_leading_morphs
from translation.engine.corpus import Text
from translation.errors import InputError


def shuffled_cipher(seed, size):
    """Sentences whose translation renames each word and swaps the first two."""
    random = np.random.default_rng(seed)
    rows = [random.choice(60, random.integers(3, 9), replace=False).tolist() for _ in range(size)]
    source = Text.of([f"f{word}" for word in row] for row in rows)
    return source, Text.of([f"e{word}" for word in (row[1], row[0], *row[2:])] for row in rows)


def share_right(bitext):
    source, target, links = bitext
    pairs = zip(source.words[links[:, 0]], target.words[links[:, 1]], strict=True)
    right = sum(source.vocabulary[f][1:] == target.vocabulary[e][1:] for f, e in pairs)
    return right / max(len(links), len(source.words))


def symmetrised(source_links, target_links):
    sides = [np.array(links, np.uint8) for links in (source_links, target_links)]
    links = grow_diag_final_and(*(np.array([0, len(side)]) for side in sides), *sides)
    return [tuple(link) for link in links.tolist()]


def test_the_aligner_recovers_a_known_alignment_the_same_each_time():
    first, second = (align(*shuffled_cipher(0, 400)) for _ in range(2))
    assert share_right(first) > 0.99
    assert first.links.tolist() == second.links.tolist()


def test_a_larger_corpus_guides_the_alignment_of_a_few_pairs():
    guide, few = Lexicon.of(align(*shuffled_cipher(0, 400))), shuffled_cipher(1, 4)
    assert share_right(align(*few)) < 0.9
    assert share_right(align(*few, guide=guide)) == 1


def test_growing_takes_neighbours_and_the_final_step_only_links_of_two_free_words():
    # Both agree on 0-0. 0-1 is its neighbour; 3-3 stands alone; 0-4 would reuse source word 0.
    source_links, target_links = [0, UNLINKED, UNLINKED, 3], [0, 0, UNLINKED, UNLINKED, 0]
    assert symmetrised(source_links, target_links) == [(0, 0), (0, 1), (3, 3)]


@given(st.data(), st.integers(1, 8), st.integers(1, 8))
def test_symmetrised_links_lie_between_intersection_and_union(data, sources, targets):
    def choices(count, among):
        choice = st.sampled_from([*range(among), UNLINKED])
        return data.draw(st.lists(choice, min_size=count, max_size=count))

    source_links, target_links = choices(sources, targets), choices(targets, sources)
    backward = {(i, j) for i, j in enumerate(source_links) if j != UNLINKED}
    forward = {(i, j) for j, i in enumerate(target_links) if i != UNLINKED}
    links = symmetrised(source_links, target_links)
    assert forward & backward <= set(links) <= forward | backward
    assert links == sorted(set(links))
    for i, j in forward | backward:
        assert any(i == source or j == target for source, target in links)


def test_lexical_weights_average_over_links_and_explain_lone_words_by_nothing():
    bitext = bitext_of([("ab", "xy", {(0, 0), (1, 0)}), ("a", "z", {(0, 0)})])
    source, target = map(np.exp, Lexicon.of(bitext).token_weights(bitext))
    assert target == pytest.approx([(1 / 2 + 1) / 2, 1, 1 / 2])
    assert source == pytest.approx([1 / 2, 1 / 2, 1])


@pytest.mark.parametrize(
    ("lines", "message"),
    [([], "0 lines"), (["0:0"], "Line 1 .* not a list"), (["0-2"], "Line 1 .* 0-2, past the end")],
)
def test_an_alignment_that_does_not_fit_is_refused(lines, message):
    with pytest.raises(InputError, match=message):
        with_links(Text.of(["ab"]), Text.of(["xy"]), lines)


def test_a_corpus_that_is_aligned_in_blocks_is_aligned_as_well(monkeypatch):
    monkeypatch.setattr(aligner, "_BLOCK_CELLS", 4000)
    bitext = align(*shuffled_cipher(0, 400))
    assert share_right(bitext) > 0.99
    assert bitext.links.tolist() == sorted(bitext.links.tolist())


def test_leading_morphs_take_the_links_of_their_word_and_endings_stay_free():
    # Two words of three morphs, and one that has no link at all.
    bitext = bitext_of([("abcdefg", "xyz", {(1, 0), (1, 1), (3, 2)})])
    starts_word = np.array([1, 0, 0, 1, 0, 0, 1], bool)
    links = link_leading_morphs(bitext, starts_word).links.tolist()
    assert links == [[0, 0], [0, 1], [1, 0], [1, 1], [3, 2]]
