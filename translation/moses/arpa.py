"""Language models in ARPA format, whose scores are logarithms to base 10."""

import math
import re
from array import array
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

import numpy as np

from translation.engine.corpus import Vocabulary
from translation.engine.kernels.arrays import Ints, Records, offsets
from translation.engine.lm.ngrams import MARKERS, NGRAM, NGrams, sort_keys
from translation.engine.text.escaping import tokens_of
from translation.errors import InputError
from translation.moses.text_files import at_line, create, numbered_lines

_LN_10 = math.log(10)
_MAX_ORDER = 32
_MISSING = -100.0  # what KenLM gives a marker that the file lacks
_Lines = Iterator[tuple[int, str]]


def read_arpa(path: Path) -> NGrams:
    lines = numbered_lines(path)
    sizes = _read_header(path, lines)
    ids = {marker: i for i, marker in enumerate(MARKERS)}
    orders: list[Records] = [np.zeros(1, NGRAM)]
    for order, size in enumerate(sizes, 1):
        words, rows = _read_order(path, lines, order, size, ids)
        _, line = next(lines, (0, ""))
        if line.strip() != (f"\\{order + 1}-grams:" if order < len(sizes) else "\\end\\"):
            raise InputError(f"{path} does not have the {size:,} {order}-grams that it declares.")
        if order == 1:
            unigrams = np.zeros(len(ids), NGRAM)
            unigrams["probability"] = _MISSING * _LN_10
            unigrams[words[:, 0]] = rows
            rows, words = unigrams, np.arange(len(ids))[:, None]
        if order == len(sizes):
            rows["backoff"] = 0
        rows["context"], rows["word"] = _find_rows(path, orders, words[:, :-1]), words[:, -1]
        orders.append(rows[np.argsort(sort_keys(rows["context"], rows["word"]))])
    ends = offsets(np.array([len(rows) for rows in orders]))[1:]
    return NGrams(Vocabulary.of(list(ids)), np.concatenate(orders), ends)


def _read_header(path: Path, lines: _Lines) -> list[int]:
    sizes: list[int] = []
    for _, line in lines:
        if line.startswith("mmap lm "):
            raise InputError(f"{path} is a binary KenLM model. Name the ARPA file instead.")
        if match := re.fullmatch(r"ngram\s+\d+\s*=\s*(\d{1,10})\s*", line):
            sizes.append(int(match[1]))
            if len(sizes) > _MAX_ORDER:
                raise InputError(f"{path} has n-grams of more than {_MAX_ORDER} words, the limit.")
        elif sizes and line.strip() == "\\1-grams:":
            return sizes
    raise InputError(f"{path} is not a language model in ARPA format: it has no n-gram counts.")


def _read_order(
    path: Path, lines: _Lines, order: int, size: int, ids: dict[str, int]
) -> tuple[Ints, Records]:
    words, scores = array("i"), array("f")
    for number, line in islice(lines, size):
        fields = tokens_of(line)
        if not order < len(fields) <= order + 2:
            raise at_line(path, number, f"is not one of the {size:,} {order}-grams declared")
        if order == 1:
            ids.setdefault(fields[1], len(ids))
        try:
            words.extend(map(ids.__getitem__, fields[1 : order + 1]))
            scores.extend((float(fields[0]), float(fields[-1]) if len(fields) > order + 1 else 0))
        except KeyError as error:
            raise at_line(path, number, f"has the word {error}, which is no 1-gram") from error
        except ValueError as error:
            raise at_line(path, number, "has a score that is not a number") from error
    values = np.maximum(np.array(scores).reshape(-1, 2), _MISSING)
    if not (values < -_MISSING).all():
        raise InputError(f"{path} has a {order}-gram whose score is not a logarithm.")
    rows = np.zeros(len(values), NGRAM)
    rows["probability"], rows["backoff"] = values.T * _LN_10
    return np.array(words, np.int32).reshape(-1, order), rows


def _find_rows(path: Path, orders: list[Records], ngrams: Ints) -> Ints:
    """The row of each n-gram, among the shorter ones that have been read."""
    found, first = np.zeros(len(ngrams), np.int64), 1
    for words, rows in zip(ngrams.T, orders[1:], strict=True):
        wanted = sort_keys(found, words)
        known = np.append(sort_keys(rows["context"], rows["word"]), np.iinfo(np.int64).max)
        places = np.searchsorted(known, wanted)
        if (known[places] != wanted).any():
            raise InputError(f"{path} has a {len(orders)}-gram whose context is not in the file.")
        found, first = places + first, first + len(rows)
    return found


def write_arpa(ngrams: NGrams, path: Path) -> None:
    spellings, ends = ngrams.vocabulary.spellings, ngrams.order_ends.tolist()
    with create(path) as file:
        file.write("\\data\\\n")
        file.writelines(f"ngram {n}={b - a}\n" for n, (a, b) in enumerate(pairwise(ends), 1))
        contexts, first_context = [""], 0
        for order, (first, end) in enumerate(pairwise(ends), 1):
            file.write(f"\n\\{order}-grams:\n")
            texts = []
            for context, word, probability, backoff in ngrams.rows[first:end].tolist():
                text = contexts[context - first_context] + spellings[word]
                tail = f"\t{backoff / _LN_10:.7g}" if order < ngrams.order else ""
                file.write(f"{min(probability, 0) / _LN_10:.7g}\t{text}{tail}\n")
                texts.append(text + " ")
            contexts, first_context = texts, first
        file.write("\n\\end\\\n")
