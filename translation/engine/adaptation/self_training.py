"""Untranslated in-domain sentences in, a table of the system's own surest translations out
(Ueffing et al. 2007)."""

import numpy as np

from translation.engine.adaptation.components import Materials
from translation.engine.adaptation.tables import separate_table
from translation.engine.corpus import Text
from translation.engine.decoder.decoder import Decoder
from translation.engine.decoder.features import Feature
from translation.engine.decoder.results import unknown_positions
from translation.engine.phrases.table import PhraseTable

_MOST_SENTENCES = 5000
_KEPT_SHARE = 0.5


def self_trained_table(materials: Materials, features: list[Feature]) -> PhraseTable | None:
    longest = materials.baseline.settings.max_length
    lines = materials.source_text[:: len(materials.source_text) // _MOST_SENTENCES + 1]
    sources = [t for t in map(materials.source_side.tokens, lines) if 0 < len(t) <= longest]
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
    bitext, fit = materials.aligned(Text.of(source), Text.of(target), guided=True)
    table = separate_table(materials.baseline, bitext, np.ones(fit.sum()), alone=False)
    if materials.examples:
        table = table.with_reordering_of(materials.overlay_table)
    return table
