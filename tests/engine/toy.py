"""A model-written corpus of ten pairs, and builders of small random ones."""

import subprocess
import sys
from pathlib import Path

from hypothesis import strategies as st

from translation.engine.alignment.pharaoh import with_links
from translation.engine.corpus import Text
from translation.engine.examples import Example
from translation.formats.corpus import read_corpus

ROOT = Path(__file__).resolve().parents[2]
DEMO = ROOT / "mtreview/demo_text"
MTREVIEW = [sys.executable, str(ROOT / "manage.py")]
LANGS = "fi", "en"
PAIRS = [
    ("Kissa nukkuu.", "The cat sleeps."),
    ("Koira nukkuu.", "The dog sleeps."),
    ("Kissa syö kalaa.", "The cat eats fish."),
    ("Koira syö lihaa.", "The dog eats meat."),
    ("Lintu laulaa.", "The bird sings."),
    ("Lintu syö kalaa.", "The bird eats fish."),
    ("Kissa juoksee nopeasti.", "The cat runs fast."),
    ("Koira juoksee Helsinkiin.", "The dog runs to Helsinki."),
    ("Hevonen juoksee.", "The horse runs."),
    ("Hevonen syö nopeasti.", "The horse eats fast."),
]


def mtreview(*arguments, stdin=b"", cwd=None):
    """Runs the command as a user does."""
    data = stdin.encode() if isinstance(stdin, str) else stdin
    done = subprocess.run(
        [*MTREVIEW, *map(str, arguments)], input=data, capture_output=True, cwd=cwd, timeout=300
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    return done


def demo_examples(name):
    return [Example(*pair) for pair in read_corpus([str(DEMO / name)], LANGS)]


def write_corpus(prefix, pairs):
    for side, lang in enumerate(LANGS):
        Path(f"{prefix}.{lang}").write_text("".join(f"{pair[side]}\n" for pair in pairs), "utf-8")
    return prefix


def sentences(alphabet, longest):
    return st.lists(st.sampled_from(alphabet), min_size=1, max_size=longest)


@st.composite
def aligned_sentences(draw, longest=9):
    source, target = draw(sentences("abc", longest)), draw(sentences("xyz", longest))
    places = st.tuples(st.integers(0, len(source) - 1), st.integers(0, len(target) - 1))
    return source, target, draw(st.sets(places, max_size=longest))


def bitext_of(rows):
    sources, targets, links = zip(*rows, strict=True)
    lines = [" ".join(f"{i}-{j}" for i, j in row) for row in links]
    return with_links(Text.of(sources), Text.of(targets), lines)


def spelt(bitext, pair):
    """A phrase pair's two sides, as tuples of words."""
    sides = (bitext.source, "source"), (bitext.target, "target")
    return tuple(
        tuple(text.vocabulary[w] for w in text.words[pair[side] :][: pair[f"{side}_length"]])
        for text, side in sides
    )


def backoff_model(ngrams):
    """The textbook definition of a back-off model, as a function of a history and a word."""
    spellings, rows = [()], {}
    for context, word, probability, backoff in ngrams.rows[1:].tolist():
        spellings.append((*spellings[context], ngrams.vocabulary[word]))
        rows[spellings[-1]] = probability, backoff

    def log_probability(history, word):
        *history, word = (w if (w,) in rows else "<unk>" for w in (*history, word))
        if (*history, word) in rows:
            return rows[(*history, word)][0]
        return rows.get(tuple(history), (0, 0))[1] + log_probability(history[1:], word)

    return log_probability
