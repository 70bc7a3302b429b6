"""Picks the baseline's sentences that are most like in-domain text (Moore and Lewis 2010)."""

import numpy as np

from translation.engine.corpus import Text
from translation.engine.lm.automaton import LanguageModel
from translation.engine.lm.kneser_ney import estimate

_SHARE, _MOST_WORDS = 0.25, 300_000


def most_like(domain: Text, general: Text) -> Text:
    """Select the general sentences that an in-domain model favours most over a general one."""
    chance = len(domain.words) / len(general.words)
    sampled = np.random.default_rng(0).random(len(general)) < chance
    sampled[0] = True
    ours, theirs = (
        LanguageModel.of(estimate(text, 2)) for text in (domain, general.select(sampled))
    )
    firsts = general.starts[:-1] + np.arange(len(general))
    gains = np.add.reduceat(ours.score(general) - theirs.score(general), firsts) / (
        general.lengths + 1
    )
    order = np.argsort(-gains, kind="stable")
    chosen = np.zeros(len(general), bool)
    chosen[order] = np.cumsum(general.lengths[order]) <= min(
        _MOST_WORDS, _SHARE * len(general.words)
    )
    return general.select(chosen)
