"""Whether the learning order beats random order, with references standing in for corrections."""

from itertools import accumulate
from pathlib import Path
from random import Random
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.timing import table
from translation.analysis import learning_order
from translation.engine.adaptation import adapt, open_baseline
from translation.engine.evaluation import Scores, score
from translation.engine.examples import Example
from translation.engine.model import LocalTranslator
from translation.formats.corpus import read_corpus

LANGS = ("fi", "en")
SHARE = 0.2  # of the pool's words: the effort that every order gets
SEEDS = range(5)


def run(data: Path, baseline: Path) -> None:
    pool = read_corpus([str(data / "fi-en" / name) for name in ("corrections", "dev")], LANGS)
    test = read_corpus([str(data / "fi-en/test")], LANGS)
    model = open_baseline(baseline)
    tokens = [model.sides[0].tokens(source) for source, _ in pool]
    known = learning_order.count_known(model.table.bitext.source, tokens)
    orders = {"Learning order": [pool[i] for i in learning_order.order(tokens, known)]}
    orders |= {f"Random, seed {seed}": Random(seed).sample(pool, len(pool)) for seed in SEEDS}
    budget = int(SHARE * sum(len(source.split()) for source, _ in pool))
    rows, results = [], []
    for name, pairs in orders.items():
        spent = accumulate(len(source.split()) for source, _ in pairs)
        chosen = pairs[: sum(words <= budget for words in spent)]
        results.append(_quality(baseline, chosen, test))
        rows.append([name, len(chosen), f"{results[-1].bleu:.2f}", f"{results[-1].chrf:.2f}"])
    bleu, chrf = (fmean(result[i] for result in results[1:]) for i in (0, 1))
    rows.append(["Random, mean", "", f"{bleu:.2f}", f"{chrf:.2f}"])
    title = f"fi-en/test after correcting {budget:,} source words of {len(pool):,} sentences"
    table(title, ["Order", "Sentences", "BLEU", "chrF"], rows)


def _quality(baseline: Path, pairs: list[tuple[str, str]], test: list[tuple[str, str]]) -> Scores:
    with TemporaryDirectory(dir=baseline.parent) as folder:
        model = Path(folder, "model")
        adapt(baseline, [Example(*pair) for pair in pairs], model, recipe="cautious")
        translator = LocalTranslator(model)
        outputs = [translator.translate(source).text for source, _ in test]
    return score(outputs, [[target] for _, target in test])
