"""Training and decoding against what real Moses gave for the small corpus in `recorded`.

These tests need nothing outside the repository, so they never skip.
"""

import gzip
from dataclasses import replace
from pathlib import Path

import pytest

from tests.engine.toy import mtreview
from translation.engine.model import open_model
from translation.engine.settings import PRESETS
from translation.engine.training.train import train
from translation.formats.corpus import read_corpus
from translation.formats.plain import read_lines
from translation.moses.export import export

RECORDED = Path(__file__).parent / "recorded"
LANGS = ("fi", "en")
SIX_DIGITS = 2e-5  # as many as Moses prints

# Each of these pairs has two inner alignments that are equally frequent. Moses chooses between them
# once for each direction, and we choose once for both, so one lexical weight differs.
INVERSE_LEXICAL, DIRECT_LEXICAL = 1, 3
TIED = {
    ("kissa näkee", "the cat sees"): INVERSE_LEXICAL,
    ("kissa näkee", "the cat sees the"): INVERSE_LEXICAL,
    ("puutarhassa", "in the garden"): DIRECT_LEXICAL,
    ("talossa", "in the house"): DIRECT_LEXICAL,
}


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recorded")
    train(
        read_corpus([str(RECORDED / "corpus")], LANGS),
        LANGS,
        folder / "model",
        settings=replace(PRESETS["moses"], tokenized=True),
        alignment=read_lines(RECORDED / "alignment"),
    )
    export(open_model(folder / "model"), folder / "export")
    return folder / "export"


def ours_and_theirs(exported, name, parse):
    ours = gzip.decompress((exported / f"{name}.gz").read_bytes()).decode().splitlines()
    return parse(ours), parse(read_lines(RECORDED / name))


def table_scores(lines):
    """Each score of a table, by source phrase, target phrase and column."""
    return {
        (source, target, column): float(score)
        for source, target, scores, *_ in (line.split(" ||| ") for line in lines)
        for column, score in enumerate(scores.split())
    }


def ngram_values(lines):
    """Each n-gram's log probability and back-off, by n-gram and column."""
    return {
        (ngram, column): float(value)
        for probability, ngram, *backoff in (line.split("\t") for line in lines if "\t" in line)
        for column, value in enumerate([probability, *backoff])
    }


def nbest_list(lines):
    """The translations in order, and their values by rank, feature and column."""
    translations, values = [], {}
    for rank, line in enumerate(lines):
        sentence, words, features, total = line.split(" ||| ")
        translations.append((sentence, " ".join(words.split())))
        for field in f"{features} total= {total}".split():
            if field.endswith("="):
                name, column = field, 0
            else:
                values[rank, name, column] = float(field)
                column += 1
    return translations, values


def test_phrase_pairs_and_their_scores_are_those_of_moses(exported):
    ours, theirs = ours_and_theirs(exported, "phrase-table", table_scores)
    for pair, column in TIED.items():
        del ours[*pair, column], theirs[*pair, column]
    assert ours == pytest.approx(theirs, rel=SIX_DIGITS)


def test_reordering_scores_are_those_of_moses(exported):
    ours, theirs = ours_and_theirs(exported, "reordering-table", table_scores)
    assert ours == pytest.approx(theirs, rel=SIX_DIGITS)


def test_the_language_model_is_that_of_lmplz(exported):
    ours, theirs = ours_and_theirs(exported, "lm.arpa", ngram_values)
    assert ours == pytest.approx(theirs, abs=1e-5)


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("nbest", "-search-algorithm 0 -n-best-list - 5 distinct"),
        ("nbest-dl2", "-search-algorithm 0 -dl 2 -n-best-list - 1"),
        ("nbest", "-n-best-list - 5 distinct"),
        ("nbest-dl2", "-dl 2 -n-best-list - 1"),
    ],
)
def test_translations_and_their_feature_values_are_those_of_moses(name, flags):
    command = f"moses -f moses.ini -i input.fi -report-segmentation {flags}"
    done = mtreview(*command.split(), cwd=RECORDED)
    assert done.returncode == 0, done.stderr
    our_translations, our_values = nbest_list(done.stdout.splitlines())
    their_translations, their_values = nbest_list(read_lines(RECORDED / name))
    assert our_translations == their_translations
    assert our_values == pytest.approx(their_values, rel=SIX_DIGITS)
