"""Finds the phrase pairs that would change a number, or lose a bracket or a sign.

Misalignments make many of them, and a wrong number misleads a reader more than a clumsy word does.
"""

import re

import numpy as np

from translation.engine.corpus import Bitext, Text
from translation.engine.kernels.arrays import Flags, Ints, Records, offsets
from translation.engine.phrases.table import span_sums
from translation.engine.text.escaping import unescape
from translation.engine.text.sides import BOUND

_DECIMAL_COMMA = re.compile(r"\d,\d\d?(?!\d)")
_SIGNS = {sign: 5**i for i, sign in enumerate("()[]<>|&%€$£")}


class Literals:
    def __init__(self, bitext: Bitext) -> None:
        self._source, self._target = _running_totals(bitext.source), _running_totals(bitext.target)

    def are_kept(self, pairs: Records) -> Flags:
        digits, signs = (span_sums(totals, pairs, "source") for totals in self._source)
        their_digits, their_signs = (span_sums(totals, pairs, "target") for totals in self._target)
        kept: Flags = (digits == their_digits) & ((signs == 0) | (signs == their_signs))
        return kept


def _running_totals(text: Text) -> tuple[Ints, Ints]:
    """Accumulate codes for digits and signs, so that a span's sum tells which of them it has."""
    digits, signs = np.zeros((2, len(text.vocabulary)), np.int64)
    for i, token in enumerate(text.vocabulary.spellings):
        if not token.isalpha():
            word = unescape(token.removeprefix(BOUND))
            digits[i] = sum(7 ** int(letter) for letter in word if letter.isdecimal())
            digits[i] += 7**10 * len(_DECIMAL_COMMA.findall(word))
            signs[i] = sum(_SIGNS.get(letter, 0) for letter in word)
    return offsets(digits[text.words]), offsets(signs[text.words])
