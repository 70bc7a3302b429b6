"""The adaptation recipes by name. The codes are those of Dobrinkat's thesis (2008, section 3.3)."""

from collections.abc import Collection

from translation.errors import InputError

THESIS_RECIPES = {
    "B1": "Baseline, with a language model of every target sentence, uncleaned",
    "B2": "Baseline as trained",
    "B3": "Baseline, with a language model that leaves out long sentences too",
    "L1": "One language model of both corpora",
    "L2": "Two language models, weighted 0.4 and 0.6",
    "L3": "The in-domain language model alone",
    "C1": "Phrase and reordering tables of both corpora",
    "C2": "C1 with L1's language model",
    "I1": "A second, in-domain phrase table, weighted 0.25 against 0.75",
    "I2": "I1 with L1's language model",
    "I3": "I1, aligned with the help of the baseline's lexicon",
    "I4": "I3 with L1's language model",
    "P1": "A post-editing model that translates the baseline's output again",
    "P2": "P1 with L1's language model",
}
DECODER_RECIPES = {
    "auto": "In-domain table over the baseline's counts, in-domain language model, tuned",
    "cautious": "As auto, but never tuned",
    "factored": "As auto, with a sequence model over word classes",
    "self-training": "As auto, with a third table from its own translations of in-domain text",
    "atlas": "C1 with a linearly interpolated language model",
    **THESIS_RECIPES,
}
NEURAL_RECIPES = {
    "auto": "Fine-tuned, with the nearest neighbours among the corrections on top",
    "cautious": "The nearest neighbours alone, with no training",
}
LAYER, EBMT = "layer", "ebmt"
RECIPES = {
    **DECODER_RECIPES,
    LAYER: "The system as it is, behind the example index and followed by post-editing rules",
    EBMT: "Lin-EBMT alone: fragments of the corrections, and no decoder",
}


def check_recipe(name: str, among: Collection[str] = RECIPES) -> None:
    if name not in among:
        raise InputError(f"There is no recipe {name} for this. Choose from: {', '.join(among)}.")
