"""Sentence alignment beside NLTK's Gale–Church, and whether synthetic pairs help."""

import random
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

from benchmarks import timing
from benchmarks.corpora_damage import Damaged, Link, articles, damaged
from benchmarks.timing import MTREVIEW, lines_of, table
from benchmarks.workspace import Workspace
from translation.engine.adaptation.adapt import adapt
from translation.engine.examples import Example
from translation.engine.metrics.bootstrap import compare
from translation.formats import synthetic
from translation.formats.corpus import read_corpus
from translation.formats.document_pairs import SURE
from translation.formats.sentence_alignment.aligner import Document, align

LANGS = "fi", "en"
SHARES = 0.15, 0.3
BOOK = slice(63_200, 84_700)  # of the baseline corpus: Europarl, MuCoW and LibreOffice's help
Aligner = Callable[[Damaged], dict[Link, float]]


def run(space: Workspace) -> None:
    alignment(space)
    speed(space)
    synthesis(space)


def _ours(document: Damaged) -> dict[Link, float]:
    beads = align(Document(document.source), Document(document.target))
    return {(bead.source, bead.target): bead.confidence for bead in beads}


def _nltk(document: Damaged) -> dict[Link, float]:
    """With the paper's parameters, but the documents' own ratio of lengths."""
    from nltk.translate import gale_church

    ours, theirs = (list(map(len, side)) for side in document[:2])

    class Parameters(gale_church.LanguageIndependent):
        AVERAGE_CHARACTERS = sum(theirs) / sum(ours)

    targets, sources = defaultdict(list), defaultdict(list)
    for i, j in gale_church.align_blocks(ours, theirs, Parameters):
        targets[i].append(j)
        sources[j].append(i)
    groups = ((sources[js[0]], js) for js in targets.values())
    return {(range(min(a), max(a) + 1), range(min(b), max(b) + 1)): 1.0 for a, b in groups}


def _aligners() -> dict[str, Aligner]:
    return {"mtreview": _ours} | ({"NLTK": _nltk} if find_spec("nltk") else {})


def _quality(aligner: Aligner, documents: Sequence[Damaged]) -> list[str]:
    started = time.process_time()
    found = [(link in d.links, p >= SURE) for d in documents for link, p in aligner(d).items()]
    seconds = time.process_time() - started
    right = sum(ok for ok, _ in found)
    sure, doubtful = ([ok for ok, is_sure in found if is_sure == kind] for kind in (True, False))
    shares = [right / sum(len(d.links) for d in documents), right / len(found)]
    if doubtful:
        shares += [len(doubtful) / len(found), doubtful.count(False) / len(doubtful)]
        shares += [doubtful.count(False) / max(len(found) - right, 1), sum(sure) / len(sure)]
    return [*(f"{share:.1%}" for share in shares), *[""] * (6 - len(shares)), f"{seconds:.1f}"]


def alignment(space: Workspace) -> None:
    rows, refusals = [], []
    for name in "more-news", "test":
        texts = articles(space.data / "fi-en" / name)
        for share in SHARES:
            chance = random.Random(0)
            documents = [damaged(article, share, chance) for article in texts]
            for label, aligner in _aligners().items():
                rows.append((name, f"{share:.0%}", label, *_quality(aligner, documents)))
        wrong = [
            _ours(Damaged([pair[0] for pair in one], [pair[1] for pair in other], set()))
            for one, other in zip(texts, texts[1:] + texts[:1], strict=True)
        ]
        taken = sum(p >= SURE for found in wrong for p in found.values())
        refusals.append((name, len(texts), wrong.count({}), taken))
    header = "Articles", "Damage", "Aligner", "Recall", "Precision", "Doubtful", "Wrong among those"
    more = "Errors doubted", "Precision of the sure", "CPU seconds"
    table("Sentence alignment", (*header, *more), rows)
    header = "Articles", "Given the next one's translation", "Refused", "Sure pairs in the rest"
    table("Unrelated documents", header, refusals)


def speed(space: Workspace) -> None:
    news = list(chain.from_iterable(articles(space.data / "fi-en/test")))
    book = read_corpus([str(space.data / "fi-en/base")], LANGS)[BOOK]
    long, rows = damaged(news, SHARES[0], random.Random(0)), []
    for label, aligner in _aligners().items():
        recall, *_, seconds = _quality(aligner, [long])
        rows.append((f"News as one, {len(long.source):,} sentences", label, recall, seconds))
    whole = damaged(book, SHARES[0], random.Random(0))
    kept = {link for link in whole.links if link[1].stop <= 5000}
    moved = (link for link in whole.links if link[1].start >= 9000)
    kept |= {(ours, range(theirs.start - 4000, theirs.stop - 4000)) for ours, theirs in moved}
    cut = Damaged(whole.source, whole.target[:5000] + whole.target[9000:], kept)
    for name, document in (f"{len(whole.source):,} sentences", whole), ("4,000 missing", cut):
        files = map(space.write, ("book.a.txt", "book.b.txt"), document[:2])
        options = "--langs=fi-en", "--layout=lines", "--overwrite", "--out", space.folder / "book"
        done = timing.run([*MTREVIEW, "align", *files, *options])
        seconds = f"{done.cpu_seconds:.1f}"
        rows.append((name, "`mtreview align`", _quality(_ours, [document])[0], seconds))
    table("Long documents", ("Text", "Aligner", "Recall", "CPU seconds"), rows)


def _synthesised(text: Path, out: Path, *options: str | Path) -> list[Example]:
    files = text, "--layout=lines", "--langs=fi-en", "--overwrite", "--out", out
    timing.run([*MTREVIEW, "synthesise", *files, *options])
    return [synthetic.example(*pair) for pair in read_corpus([str(out)], LANGS, synthetic=True)]


def synthesis(space: Workspace) -> None:
    data, model = space.data / "fi-en", space.model("auto")
    train = [*MTREVIEW, "train", "--langs=en-fi", "--corpus", data / "base", "--out"]
    reverse = space.made("en-fi-auto", lambda out: timing.run([*train, out]).seconds)
    finnish, english = (
        partial(
            _synthesised, data / f"more-news.{lang}", space.folder / "pairs.tsv", "--model", way
        )
        for lang, way in zip(LANGS, (model, reverse), strict=True)
    )
    made = {
        "Finnish text": finnish(),
        "Finnish text, agreement": finnish("--second", space.model("moses")),
        "Finnish text, round trip": finnish("--back", reverse),
        "English text": english(),
        "English text, round trip": english("--back", model),
    }
    corrections = [Example(*pair) for pair in read_corpus([str(data / "corrections")], LANGS)]
    tuned = space.made("corrected", partial(_adapted, model, corrections, None))
    references, rows = [[line] for line in lines_of(data / "dev.en")], []
    for human, plain in (corrections, tuned), ([], model):
        before = _translated(plain, data / "dev.fi")
        for number, (name, pairs) in enumerate({"None": [], **made}.items()):
            after = before
            if pairs:
                make = partial(_adapted, model, human + pairs, plain)
                after = _translated(
                    space.made(f"synthetic-{len(human)}-{number}", make), data / "dev.fi"
                )
            scores = [
                f"{each.new:.2f} ({each.interval[0]:+.2f} to {each.interval[1]:+.2f})"
                for each in compare(before, after, references).values()
            ]
            rows.append((f"{len(human):,}", name, f"{len(pairs):,}", *scores))
    header = "Corrections", "Synthetic pairs", "Number", "BLEU (change)", "chrF (change)"
    table("Synthetic pairs, on fi-en/dev", header, rows)


def _adapted(model: Path, examples: Sequence[Example], like: Path | None, out: Path) -> float:
    """The weights are kept, so that no noise from tuning passes for the pairs' effect."""
    started = time.perf_counter()
    adapt(model, examples, out, weights_from=like)
    return time.perf_counter() - started


def _translated(model: Path, text: Path) -> list[str]:
    return timing.run([*MTREVIEW, "translate", "--model", model], text).output.split("\n")[:-1]
