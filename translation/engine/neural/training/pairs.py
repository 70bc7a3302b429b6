"""Prepares corrections for fine-tuning."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from translation.engine.examples import Example, wording
from translation.engine.neural.baseline import Baseline
from translation.engine.neural.network.transformer import Tokens
from translation.engine.neural.segments import token_pairs
from translation.engine.text.normalise import normalise

_MOST_WEIGHT = 2.0  # so that no correction, however popular, drowns the others


class Pair(NamedTuple):
    source: Tokens
    target: Tokens
    weight: float
    digest: int  # of its correction
    lot: int  # of its correction's source, so that every translation of that is held out or none
    synthetic: bool


def training_pairs(
    examples: Sequence[Example], langs: tuple[str, str], model: Baseline
) -> list[Pair]:
    """Encode each wording once, weighted by its authors' reputation and its votes."""
    alike = defaultdict(list)
    for example in examples:
        if example.weight > 0:
            alike[digest(example)].append(example)
    pairs = []
    for key, own in sorted(alike.items()):
        source, target = map(normalise, own[0][:2])
        weight = min(_MOST_WEIGHT, sum(each.weight + each.votes for each in own))
        rest = weight, key, _hash(wording(source)), all(each.synthetic for each in own)
        if weight > 0 and source and target:
            pairs += [Pair(s, t, *rest) for s, t in token_pairs(source, target, langs, model)]
    return pairs


def digest(example: Example) -> int:
    return _hash(f"{example.source}\n{example.target}")


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest())
