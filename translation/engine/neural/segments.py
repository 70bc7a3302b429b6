"""Cuts text into the segments that a neural model translates, which it was trained to expect."""

from collections.abc import Iterator

import regex

from translation.engine.neural import masking
from translation.engine.neural.baseline import Baseline
from translation.engine.neural.network.transformer import Tokens
from translation.engine.text.sentences import split_sentences

LONGEST_SEGMENT = 120  # tokens
LONGEST_PAIR = 250  # tokens on a side, of a correction that is learnt from
_CUTS = [regex.compile(cut) for cut in (r"[.!?;:。；！？] ?", r", |[，、] ?| [-–—] ", " ", r"\X")]


def segments(text: str, lang: str, model: Baseline) -> list[str]:
    """Split text into sentences, as models drop all but one of several, and cut overlong ones."""
    inside, found, start, end = _inside_literals(text, model), [], 0, 0
    for sentence in split_sentences(text, lang):
        end = text.index(sentence, end) + len(sentence)
        if end not in inside:
            found += _short(text[start:end].strip(), model)
            start = end
    return found


def _short(text: str, model: Baseline) -> list[str]:
    spells, may_fit = model.source.spells, len(text) < 30 * LONGEST_SEGMENT
    if may_fit and model.source.length(masking.mask(text, spells).text) <= LONGEST_SEGMENT:
        return [text]
    parts = halves(text, model)
    return [own for half in parts for own in _short(half, model)] if parts else [text]


def halves(text: str, model: Baseline) -> list[str]:
    """Cut text near its middle, at the strongest boundary that is not within a literal."""
    inside = _inside_literals(text, model)
    for edge in (len(text) // 5, 0):
        for pattern in _CUTS[:-1] if edge else _CUTS:
            ends = (found.end() for found in pattern.finditer(text))
            if cuts := [end for end in ends if edge < end < len(text) - edge and end not in inside]:
                cut = min(cuts, key=lambda place: abs(2 * place - len(text)))
                return [text[:cut].strip(), text[cut:].strip()]
    return []


def _inside_literals(text: str, model: Baseline) -> set[int]:
    spans = masking.literal_spans(text, model.source.spells)
    return {place for first, last in spans for place in range(first + 1, last)}


def token_pairs(
    source: str, target: str, langs: tuple[str, str], model: Baseline
) -> Iterator[tuple[Tokens, Tokens]]:
    """Encode a correction as the model will meet it: masked, and by sentences if they pair up."""
    sources, targets = segments(source, langs[0], model), list(split_sentences(target, langs[1]))
    alike = len(sources) == len(targets)
    for own, translation in zip(sources, targets, strict=True) if alike else [(source, target)]:
        masked = masking.mask(own, model.source.spells)
        pair = model.source.encode(masked.text), model.target.encode(masked.hide_in(translation))
        if max(map(len, pair)) <= LONGEST_PAIR:
            yield pair
