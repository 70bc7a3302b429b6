"""Training time and memory on corpora that are made larger from the Finnish–English baseline."""

import random
import re
import shutil
from collections import Counter

from benchmarks import timing
from benchmarks.timing import MTREVIEW, lines_of, table
from benchmarks.workspace import Workspace
from translation.engine.storage.folders import load

_COMMON, _VARIANTS = 200, ["", "q", "x", "z", "w"]
_WORD = re.compile(r"[^\W\d]+")
_LONGEST_PART = 30  # words


def _variants(lines: list[str]) -> list[list[str]]:
    """Copies in which all but the commonest words have another ending, so the vocabulary grows."""
    counts = Counter(word for line in lines for word in _WORD.findall(line))
    common = {word for word, _ in counts.most_common(_COMMON)}
    marked = [_WORD.sub(lambda m: m[0] + "\0" * (m[0] not in common), line) for line in lines]
    return [[line.replace("\0", ending) for line in marked] for ending in _VARIANTS]


def run(workspace: Workspace) -> None:
    sides = {
        lang: _variants(lines_of(workspace.data / f"fi-en/base.{lang}")) for lang in ("fi", "en")
    }
    size, draw = len(sides["en"][0]), random.Random(0)
    short = [i for i, line in enumerate(sides["en"][0]) if len(line.split()) <= _LONGEST_PART]
    # Each pair as the (variant, line) parts that it is joined from.
    corpora = {
        "Baseline": [[(0, i)] for i in range(size)],
        "Ten times": [[(copy % len(_VARIANTS), i)] for copy in range(10) for i in range(size)],
        "Europarl's size": [
            [
                (draw.randrange(len(_VARIANTS)), i)
                for i in draw.choices(short, k=draw.choice((1, 2, 3, 4, 6, 8)))
            ]
            for _ in range(865_000)
        ],
    }
    rows, out = [], workspace.folder / "large"
    for name, pairs in corpora.items():
        for lang, variants in sides.items():
            lines = [" ".join(variants[variant][i] for variant, i in parts) for parts in pairs]
            workspace.write(f"large.{lang}", lines)
        words = sum(len(line.split()) for line in lines) / 1e6
        for preset in ("moses", "auto"):
            options = "--corpus", out, "--preset", preset, "--out", out
            done = timing.run([*MTREVIEW, "train", "--langs", "fi-en", *options])
            phrases = len(load(out / "baseline/table", "pairs")) / 1e6
            shutil.rmtree(out)
            figures = f"{phrases:.1f}", f"{done.cpu_seconds:.0f}", f"{done.cpu_seconds / words:.1f}"
            rows.append(
                (
                    name,
                    f"{len(pairs):,}",
                    f"{words:.1f}",
                    preset,
                    *figures,
                    f"{done.peak_bytes / 1e9:.1f}",
                )
            )
    header = "Corpus", "Pairs", "M English words", "Preset", "M phrase pairs", "CPU seconds"
    table("Scale", (*header, "Per M words", "Peak GB"), rows)
