"""Builds a language model over word classes, as ATLAS does after Niehues and Waibel (2010)."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from translation.engine.corpus import Text
from translation.engine.lm.automaton import LanguageModel
from translation.engine.lm.kneser_ney import estimate
from translation.engine.text.sides import Side
from translation.errors import InputError

_ORDER = 5
_OTHERS = "UNK"  # the factor that Moses gives an unknown word


def class_model(text: Text, classes: Mapping[str, str]) -> LanguageModel:
    sequences = text.select(text.lengths > 0).rewrite(lambda word: [classes.get(word, _OTHERS)])
    return LanguageModel.of(estimate(sequences, _ORDER)).through(classes, _OTHERS)


def read_tags(lines: Sequence[str], side: Side) -> tuple[Text, dict[str, str]]:
    """Read sentences in Moses's word|TAG form, as tokens and each token's commonest tag."""
    sentences, tags = [], defaultdict[str, Counter[str]](Counter)
    for line in lines:
        tokens = []
        for item in line.split():
            word, _, tag = item.rpartition("|")
            if not (word and tag):
                raise InputError(f"Tagged text has word|TAG for every word, but one is {item!r}.")
            for token in side.tokens(word):
                tags[token][f"t:{tag}"] += 1  # so that no tag is taken for a sentence marker
                tokens.append(token)
        sentences.append(tokens)
    return Text.of(sentences), {token: own.most_common(1)[0][0] for token, own in tags.items()}
