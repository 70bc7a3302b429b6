"""Learns a language's Morphology from tokenised text in its original case."""

from collections import Counter
from dataclasses import asdict, replace

from translation.engine.corpus import Text
from translation.engine.morphs.categories import learn_categories
from translation.engine.morphs.morfessor import train_morfessor
from translation.engine.morphs.names import Example, Names, is_name_like, matching_names
from translation.engine.morphs.segmenter import MAX_WORD_LENGTH, Morphology, Segmenter
from translation.engine.text.casing import fold

_FREQUENT = 10  # a word seen this often can be learnt as a whole
_SUFFIX_ODDS = 10  # a suffix is this many times as common inside words as at their start


def word_counts(text: Text) -> Counter[str]:
    """Count the case-folded words that consist of letters."""
    counts: Counter[str] = Counter()
    for word, count in zip(text.vocabulary.spellings, text.frequencies.tolist(), strict=True):
        if word.isalpha() and len(folded := fold(word)) <= MAX_WORD_LENGTH:
            counts[folded] += count
    return counts


def learn_morphology(text: Text, categories: bool) -> Morphology:
    counts = word_counts(text)
    if not counts:
        return Morphology({})
    whole = [word for word, count in counts.items() if count >= _FREQUENT]
    morphology = Morphology(train_morfessor(list(counts)), whole)
    segmenter = Segmenter(morphology)
    words = [segmenter.segment(word)[0] for word in counts]
    if categories:
        return replace(morphology, categories=asdict(learn_categories(words)))
    first = Counter(morphs[0] for morphs in words)
    later = Counter(morph for morphs in words for morph in morphs[1:])
    suffixes = [
        m for m, n in later.items() if n >= _SUFFIX_ODDS * max(1, first[m]) and counts[m] < 3
    ]
    return replace(morphology, suffixes=suffixes)


def with_names(morphology: Morphology, source: Text, target: Text) -> Morphology:
    names = name_examples(source, target)
    uninflected = Names(names).uninflected_endings(word_counts(source))
    return replace(morphology, names=names, uninflected=uninflected)


def name_examples(source: Text, target: Text) -> list[Example]:
    source, target = (text.rewrite(lambda w: [w] * is_name_like(w)) for text in (source, target))
    both = (source.lengths > 0) & (target.lengths > 0)
    return matching_names(zip(source.select(both), target.select(both), strict=True))
