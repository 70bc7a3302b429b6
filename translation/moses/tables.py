"""Reads phrase tables and reordering tables in Moses's text format."""

from array import array
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from translation.engine.alignment.pharaoh import link_numbers
from translation.engine.corpus import Bitext, Text, TextBuilder
from translation.engine.decoder.options import MAX_SPAN
from translation.engine.kernels.arrays import Floats, Records, offsets
from translation.engine.phrases.table import ORIENTATIONS, PAIR, PhraseTable, pair_keys
from translation.engine.text.escaping import tokens_of
from translation.errors import InputError
from translation.moses.text_files import at_line, numbered_lines

_LOWEST_SCORE = -100.0  # Moses's floor for the logarithm of a probability
_MAX_TARGET_LENGTH = 255


def read_phrase_table(path: Path, score_count: int, reordering_path: Path | None) -> PhraseTable:
    """Read a table. A pair that the reordering table lacks gets scores of 0 there, as in Moses."""
    bitext, scores = _read(path, score_count)
    table = _point_into(bitext)
    reordering = np.zeros((len(table), 2 * ORIENTATIONS), np.float32)
    if reordering_path:
        listed, values = _read(reordering_path, 2 * ORIENTATIONS)
        known, wanted = pair_keys(listed, _point_into(listed)), pair_keys(bitext, table)
        order = np.argsort(known)
        rows = order[np.minimum(np.searchsorted(known[order], wanted), len(known) - 1)]
        reordering = np.where((known[rows] == wanted)[:, None], values[rows], reordering)
    return PhraseTable.of(bitext, table, scores, reordering)


@lru_cache(maxsize=1 << 16)
def _links(field: str) -> tuple[list[int], int, int] | None:
    """A pair's links, sorted and flat, and how many source and target words they need."""
    numbers = link_numbers(field)
    if numbers is None:
        return None
    links = sorted(set(zip(numbers[::2], numbers[1::2], strict=True)))
    sources, targets = (max(numbers[side::2], default=-1) + 1 for side in (0, 1))
    return [place for link in links for place in link], sources, targets


def _read(path: Path, score_count: int) -> tuple[Bitext, Floats]:
    """The pairs as the sentences of a Bitext, and their scores."""
    sources, targets = TextBuilder(), TextBuilder()
    scores, links, link_counts = array("d"), array("i"), array("i")
    for number, line in numbered_lines(path):
        fields = line.split("|||", 4)
        if len(fields) < 3:
            raise at_line(path, number, 'is not "source ||| target ||| scores"')
        source, target, values = tokens_of(fields[0]), tokens_of(fields[1]), fields[2].split()
        if len(values) != score_count:
            raise at_line(
                path, number, f"has {len(values)} scores where {score_count} are expected"
            )
        if not source or len(source) > MAX_SPAN:
            continue  # Moses never uses these either
        if len(target) > _MAX_TARGET_LENGTH:
            raise at_line(path, number, f"has more than {_MAX_TARGET_LENGTH} target words")
        inner = _links(fields[3] if len(fields) > 3 else "")
        if inner is None or inner[1] > len(source) or inner[2] > len(target):
            raise at_line(path, number, "has a word alignment that does not fit its phrases")
        try:
            scores.extend(map(float, values))
        except ValueError as error:
            raise at_line(path, number, "has a score that is not a number") from error
        sources.add(source)
        targets.add(target)
        links.extend(inner[0])
        link_counts.append(len(inner[0]) // 2)
    texts = Text(*sources.finish()), Text(*targets.finish())
    _refuse_unsupported(path, texts)
    starts = np.repeat(np.column_stack([text.starts[:-1] for text in texts]), link_counts, axis=0)
    bitext = Bitext(*texts, (np.array(links, np.int64).reshape(-1, 2) + starts).astype(np.int32))
    return bitext, _logarithms(path, np.frombuffer(scores).reshape(-1, score_count))


def _refuse_unsupported(path: Path, texts: Sequence[Text]) -> None:
    if not len(texts[0]):
        raise InputError(f"{path} holds no phrase pairs.")
    for text in texts:
        if "[X][X]" in text.vocabulary.spellings:
            raise InputError(f"{path} is a hierarchical rule table. Train a phrase-based model.")
        if factored := next((word for word in text.vocabulary.spellings if "|" in word), None):
            raise InputError(f"{path} has the factored word {factored}. Train without factors.")


def _logarithms(path: Path, probabilities: Floats) -> Floats:
    if not (np.isfinite(probabilities) & (probabilities >= 0)).all():
        raise InputError(f"{path} has a negative or infinite score. Scores are probabilities.")
    return np.log(np.maximum(probabilities, np.exp(_LOWEST_SCORE))).astype(np.float32)


def _point_into(bitext: Bitext) -> Records:
    """Make a phrase pair that spans each whole sentence pair."""
    source, target, links = bitext
    pairs = np.zeros(len(source), PAIR)
    pairs["source"], pairs["source_length"] = source.starts[:-1], source.lengths
    pairs["target"], pairs["target_length"] = target.starts[:-1], target.lengths
    first_links = offsets(np.bincount(links[:, 0], minlength=len(source.words)))[source.starts]
    pairs["links"], pairs["link_count"] = first_links[:-1], np.diff(first_links)
    return pairs
