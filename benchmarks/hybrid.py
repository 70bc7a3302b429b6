"""The example index, Lin-EBMT and the hybrid against the decoder, and the cost of a look-up."""

import random
import re
import shutil
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from benchmarks import timing
from benchmarks.timing import MTREVIEW, lines_of, table
from benchmarks.workspace import Workspace
from translation.engine.examples import Example, wording
from translation.engine.memory.hybrid import LEAST_SIMILARITY
from translation.engine.memory.index import Index
from translation.engine.memory.tokens import keys
from translation.engine.metrics.bootstrap import compare
from translation.engine.metrics.scores import score
from translation.engine.model import LocalTranslator
from translation.engine.storage.manifest import read_manifest
from translation.engine.text.normalise import normalise

Pairs = Sequence[tuple[str, str]]
EXAMPLES, QUERIES, SCANNED = 1_000_000, 2000, 100
_WHOLE_NUMBER = re.compile(r"(?<![\d.,:] )(?<![\w.,:])[2-9]\d{0,3}(?![\w:]|[., ]\d)")


def run(space: Workspace) -> None:
    rows = [_engines("fi-en news", space.model("auto"), *_news(space))]
    for domain in ("support", "software"):
        training, test = held_out(_pairs(space.data / "de-en" / domain, "de"))
        baseline = space.model("auto", langs="de-en")
        model = _adapted(space, baseline, training, "de")
        rows.append(_engines(f"de-en {domain}", baseline, model, test))
    header = "Task", "Sentences", "Baseline", "Decoder", "Lin-EBMT", "Hybrid"
    table("BLEU / chrF", (*header, "Hybrid less baseline", "Origins", "Tuning"), rows)


def held_out(pairs: Pairs) -> tuple[Pairs, Pairs]:
    """A random 5% of the sources, none of which is left in the rest in any case or punctuation."""
    sources = sorted({wording(source) for source, _ in pairs})
    drawn = set(random.Random(0).sample(sources, len(sources) // 20))
    return (
        [pair for pair in pairs if wording(pair[0]) not in drawn],
        [pair for pair in pairs if wording(pair[0]) in drawn],
    )


def _pairs(corpus: Path, lang: str) -> Pairs:
    return list(
        zip(*(lines_of(corpus.with_suffix(f".{own}")) for own in (lang, "en")), strict=True)
    )


def _adapted(space: Workspace, baseline: Path, pairs: Pairs, lang: str) -> Path:
    for side, own in enumerate((lang, "en")):
        space.write(f"train.{own}", [pair[side] for pair in pairs])
    out = space.folder / "adapted"
    shutil.rmtree(out, ignore_errors=True)
    corpus = space.folder / "train"
    timing.run([*MTREVIEW, "adapt", "--model", baseline, "--corpus", corpus, "--out", out])
    return out


def _news(space: Workspace) -> tuple[Path, Pairs]:
    pairs = [
        p for name in ("corrections", "dev") for p in _pairs(space.data / "fi-en" / name, "fi")
    ]
    model = _adapted(space, space.model("auto"), pairs, "fi")
    translate = LocalTranslator(model).translate
    returned = sum(translate(source).text == normalise(target) for source, target in pairs)
    changed = []
    for source, target in pairs:
        if (number := _WHOLE_NUMBER.search(source)) and number[0] in re.findall(r"\d+", target):
            new = str(int(number[0]) + 13)
            output = translate(source[: number.start()] + new + source[number.end() :])
            changed.append((new in re.findall(r"\d+", output.text), output.origin == "repaired"))
    kept, repaired = np.sum(changed, axis=0)
    table(
        "Corrections asked for again",
        ("Pairs", "As written", "With a number changed", "Have that number", "By repair"),
        [(len(pairs), returned, len(changed), kept, repaired)],
    )
    return model, _pairs(space.data / "fi-en/test", "fi")


def _engines(task: str, baseline: Path, model: Path, test: Pairs) -> Sequence[object]:
    local, references = LocalTranslator(model), [[target] for _, target in test]
    engines = (
        LocalTranslator(baseline).draft,
        local.draft,
        local.hybrid.by_examples,
        local.translate,
    )
    outputs = [[engine(source) for source, _ in test] for engine in engines]
    texts = [[output.text for output in own] for own in outputs]
    scores = ["{:.2f} / {:.2f}".format(*score(own, references)) for own in texts]
    gain = compare(texts[0], texts[-1], references)["BLEU"]
    significance = "{:+.1f} to {:+.1f}, p = {:.3f}".format(*gain.interval, 1 - gain.p_better)
    origins = Counter(str(output.origin) for output in outputs[-1])
    return (
        task,
        len(test),
        *scores,
        significance,
        dict(origins),
        read_manifest(model).trained_on["tuning"],
    )


def run_look_up(space: Workspace) -> None:
    """Each example is the start of one real sentence and the end of another, so that words have
    their real frequencies and many examples are alike."""
    draw = random.Random(0)
    sentences = [line.split() for line in lines_of(space.data / "fi-en/base.en")]
    sources: dict[str, None] = {}
    while len(sources) < EXAMPLES:
        first, second = draw.choices(sentences, k=2)
        sources[" ".join(first[: len(first) * 3 // 4 + 1] + second[len(second) // 4 :])] = None
    started = time.perf_counter()
    folder = space.folder / "index"
    Index.of(Example(source, source) for source in sources).save(folder)
    seconds, index = time.perf_counter() - started, Index.load(folder)
    size = sum(file.stat().st_size for file in folder.iterdir())
    print(
        f"\n{len(index):,} examples were indexed in {seconds:.0f} s, and take {size / 1e6:.0f} MB."
    )

    known = [normalise(text) for text in draw.sample(list(sources), QUERIES)]
    queries = {
        "Exact": known,
        "Two words changed": [_changed(text, draw, sentences) for text in known],
        "Unrelated news": lines_of(space.data / "fi-en/more-news.en")[:QUERIES],
        "Short, of common words": [" ".join(words) for words in sentences[:QUERIES]],
    }
    everything = [keys(index.source(number)) for number in range(len(index))]
    rows = [(name, *_looked_up(index, own, everything)) for name, own in queries.items()]
    header = "Median ms", "99th percentile", "Slowest", "Full scan, ms", "Best match found"
    table("A look-up among a million examples", ("Query", *header), rows)


def _changed(text: str, draw: random.Random, sentences: Sequence[list[str]]) -> str:
    words = text.split()
    for _ in range(2):
        words[draw.randrange(len(words))] = draw.choice(draw.choice(sentences))
    return " ".join(words)


def _looked_up(index: Index, queries: Sequence[str], everything: list[list[str]]) -> list[str]:
    """The full scan is rapidfuzz's, on text that is tokenised already."""
    times, found = [], []
    for text in queries:
        started = time.perf_counter()
        matches = index.exact(text) or index.similar(text, 3, LEAST_SIMILARITY)
        times.append(1000 * (time.perf_counter() - started))
        found.append(1 if isinstance(matches, Example) else matches[0].similarity if matches else 0)
    started, hits = time.perf_counter(), []
    for text, ours in zip(queries[:SCANNED], found, strict=False):
        scorer = Levenshtein.normalized_similarity
        best = process.extractOne(keys(text), everything, scorer=scorer, score_cutoff=0.6)
        hits += [ours >= best[1] - 1e-6] if best else []
    scan = 1000 * (time.perf_counter() - started) / SCANNED
    figures = *np.percentile(times, (50, 99, 100)), scan
    return [*(f"{value:.2f}" for value in figures), f"{sum(hits)} of {len(hits)}"]
