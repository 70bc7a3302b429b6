"""Builds a phrase table from the system's own surest translations of in-domain sentences (Ueffing
et al. 2007)."""

import numpy as np

from translation.engine.adaptation.components import AdaptationData
from translation.engine.adaptation.tables import separate_table
from translation.engine.corpus import Text
from translation.engine.decoder.decoder import Decoder
from translation.engine.decoder.features import Feature
from translation.engine.decoder.results import unknown_positions
from translation.engine.phrases.table import PhraseTable

_MOST_SENTENCES = 5000
_KEPT_SHARE = 0.5


def self_trained_table(data: AdaptationData, features: list[Feature]) -> PhraseTable | None:
    longest = data.baseline.settings.max_length
    lines = data.source_text[:: len(data.source_text) // _MOST_SENTENCES + 1]
    sources = [t for t in map(data.source_side.tokens, lines) if 0 < len(t) <= longest]
    decoder, scored = Decoder(features), []
    for tokens in sources:
        results = decoder.decode(tokens)
        phrases = results.phrases()
        # A copied word would come back as a translation of itself, and no longer show as unknown.
        if not unknown_positions(phrases):
            words = [word for phrase in phrases for word in phrase.words]
            scored.append((results.score() / len(tokens), tokens, words))
    if not scored:
        return None
    _, source, target = zip(*sorted(scored)[int(len(scored) * (1 - _KEPT_SHARE)) :], strict=True)
    bitext, fit = data.aligned(Text.of(source), Text.of(target), guided=True)
    table = separate_table(data.baseline, bitext, np.ones(fit.sum()), alone=False)
    if data.examples:
        table = table.with_reordering_of(data.overlay_table)
    return table
