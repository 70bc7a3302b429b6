import random
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from benchmarks.corpora_damage import articles, damaged
from translation.formats.document_pairs import SURE
from translation.formats.sentence_alignment import anchors, lattice
from translation.formats.sentence_alignment.aligner import Document, align
from translation.formats.sentence_alignment.lattice import SHAPES, Band

DEMO = Path(__file__).resolve().parents[2] / "mtreview/demo_text"
CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопщрстувшжыз")


@cache
def pairs():
    sides = ((DEMO / f"baseline.{lang}").read_text().splitlines() for lang in ("fi", "en"))
    return list(zip(*sides, strict=True))


def links(source, target, least=0, **options):
    beads = align(Document(source), Document(target), **options)
    return {bead[:2] for bead in beads if bead.confidence >= least}


def paths(band, scores, i=0, j=0):
    """Every way from a cell to the last, with its weight. A gap's step is a whole run."""
    if (i, j) == (len(band.low) - 1, band.high[-1] - 1):
        yield 1.0, []
    steps = [(*shape, None) for shape in SHAPES]
    for size in range(1, 6):
        weight = lattice._OPEN * (lattice._EXTEND - lattice._OPEN) ** (size - 1)
        steps += [(size, 0, weight), (0, size, weight)]
    for shape, (down, right, weight) in enumerate(steps):
        y, x = i + down, j + right
        if y < len(band.low) and band.low[y] <= x < band.high[y]:
            bead = [] if weight else [(range(i, y), range(j, x))]
            weight = weight or np.exp(scores[shape, band.starts[y] + x - band.low[y]])
            yield from ((weight * w, bead + rest) for w, rest in paths(band, scores, y, x))


@pytest.mark.parametrize("bounds", [([0] * 4, [5] * 4), ([0, 0, 1, 2, 2], [2, 3, 5, 5, 5])])
def test_posteriors_are_those_of_listing_every_path(bounds):
    band = Band(*map(np.array, bounds))
    scores = np.random.default_rng(0).normal(-3, 1, (len(SHAPES), len(band)))
    every = list(paths(band, scores))
    beads, _ = lattice.likely_beads(band, scores)
    assert len(beads) > 5
    for bead in beads:
        through = sum(weight for weight, path in every if bead[:2] in path)
        assert bead.confidence == pytest.approx(through / sum(weight for weight, _ in every))


def test_the_chain_of_anchors_rises_on_both_sides():
    points = [(1, 1), (2, 9), (3, 3), (3, 4), (4, 4), (5, 0), (6, 7)]
    assert anchors.chain(points) == [(1, 1), (3, 3), (4, 4), (6, 7)]


def test_merged_and_dropped_sentences_are_found_and_errors_are_doubted():
    source, target, right = damaged(pairs(), 0.15, random.Random(0))
    found, sure = links(source, target), links(source, target, SURE)
    assert len(found & right) > 0.95 * len(right)
    assert len(sure) > 0.8 * len(right)
    assert len(sure - right) < min(0.01 * len(sure), len(found - right) / 2)
    assert len(found & right) > len(links(source, target, passes=1) & right)


@pytest.mark.parametrize("missing", [slice(0, 500), slice(200, 700), slice(400, 900)])
def test_a_long_missing_passage_is_survived_with_no_letter_in_common(missing):
    source = [source for source, _ in pairs()[-900:]]
    target = [target.lower().translate(CYRILLIC) for _, target in pairs()[-900:]]
    kept = list(range(900))
    del kept[missing]
    right = {(range(i, i + 1), range(j, j + 1)) for j, i in enumerate(kept)}
    assert len(links(source, [target[i] for i in kept]) & right) > 0.95 * len(right)


def test_the_ratio_of_lengths_comes_from_the_documents():
    source, target, right = damaged(pairs()[-150:], 0.1, random.Random(0))
    assert len(links(source, [text * 3 for text in target]) & right) > 0.9 * len(right)


@pytest.mark.parametrize("clues", [("1917", "1917"), ("Katolinen", "Catholic"), ("٢٠", "20")])
@pytest.mark.parametrize("which", [4, 5])
def test_a_number_or_cognate_tells_apart_what_lengths_cannot(clues, which):
    source, target = map(list, zip(*pairs()[-10:], strict=True))
    source[4:4] = [f"Se oli {clues[0] if n == which else 'x' * len(clues[0])}." for n in (4, 5)]
    target.insert(4, f"It was {clues[1]}.")
    assert (range(which, which + 1), range(4, 5)) in links(source, target)


@pytest.mark.parametrize("end", [4, 5])
def test_paragraphs_tell_apart_what_words_cannot(end):
    source, target = map(list, zip(*pairs()[-30:], strict=True))
    source[4:4] = [source[4]]
    ends = frozenset(range(8, 30, 3))
    ours = Document(source, frozenset({end, *(index + 1 for index in ends)}))
    beads = align(ours, Document(target, ends | {4}))
    assert (range(end, end + 1), range(4, 5)) in {bead[:2] for bead in beads}


@pytest.mark.parametrize("size", [40, 400])
def test_unrelated_documents_give_nothing(size):
    assert not links([s for s, _ in pairs()[-size:]], [t for _, t in pairs()[-2 * size : -size]])


@pytest.mark.parametrize("sizes", [(1, 1), (1, 3), (2, 1), (1, 500), (500, 1), (300, 300)])
@pytest.mark.parametrize("text", ["…", "Sama 1."])
def test_any_text_gives_beads_in_order(sizes, text):
    beads = align(*(Document([text] * size) for size in sizes))
    for side in 0, 1:
        used = [index for bead in beads for index in bead[side]]
        assert used == sorted(set(used) & set(range(sizes[side])))
    assert all(0 <= bead.confidence <= 1 for bead in beads)


def test_news_articles_are_recovered(shared):
    chance, found, total = random.Random(0), 0, 0
    for article in articles(shared / "data/fi-en/dev"):
        source, target, right = damaged(article, 0.15, chance)
        found, total = found + len(links(source, target) & right), total + len(right)
    assert found >= 0.95 * total
