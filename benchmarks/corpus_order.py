"""Whether the learning order beats random order, with references standing in for corrections."""

from itertools import accumulate
from pathlib import Path
from random import Random
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.timing import table
from translation.analysis import feature_decay
from translation.engine.adaptation.adapt import adapt, open_baseline
from translation.engine.examples import Example
from translation.engine.metrics.scores import score
from translation.engine.model import LocalTranslator
from translation.formats.corpus import read_corpus

Pairs = list[tuple[str, str]]
LANGS = ("fi", "en")
SHARE = 0.2  # of the pool's words: the effort that every order gets
SEEDS = range(5)


def run(data: Path, baseline: Path) -> None:
    pool = read_corpus([str(data / "fi-en" / name) for name in ("corrections", "dev")], LANGS)
    test = read_corpus([str(data / "fi-en/test")], LANGS)
    model = open_baseline(baseline)
    tokens = [model.sides[0].tokens(source) for source, _ in pool]
    known = feature_decay.count_known(model.table.bitext.source, tokens)
    orders = {"Learning order": [pool[i] for i in feature_decay.order(tokens, known)]}
    orders |= {f"Random, seed {seed}": Random(seed).sample(pool, len(pool)) for seed in SEEDS}
    budget = int(SHARE * sum(len(source.split()) for source, _ in pool))
    chosen = {name: _within(pairs, budget) for name, pairs in orders.items()}
    taken = {source for pairs in chosen.values() for source, _ in pairs}
    rest = [pair for pair in pool if pair[0] not in taken]
    scores = {name: _quality(baseline, pairs, [test, rest]) for name, pairs in chosen.items()}
    scores["Random, mean"] = [fmean(column) for column in zip(*[*scores.values()][1:], strict=True)]
    table(
        f"After correcting {budget:,} source words of {len(pool):,} sentences. "
        f"The rest are the {len(rest):,} that no order chose",
        ["Order", "Test BLEU", "Test chrF", "Rest BLEU", "Rest chrF"],
        [[name, *(f"{value:.2f}" for value in values)] for name, values in scores.items()],
    )


def _within(pairs: Pairs, budget: int) -> Pairs:
    spent = accumulate(len(source.split()) for source, _ in pairs)
    return pairs[: sum(words <= budget for words in spent)]


def _quality(baseline: Path, pairs: Pairs, tests: list[Pairs]) -> list[float]:
    found: list[float] = []
    with TemporaryDirectory(dir=baseline.parent) as folder:
        model = Path(folder, "model")
        adapt(baseline, [Example(*pair) for pair in pairs], model, recipe="cautious")
        translator = LocalTranslator(model)
        for test in tests:
            outputs = [translator.translate(source).text for source, _ in test]
            found += score(outputs, [[target] for _, target in test])[:2]
    return found
