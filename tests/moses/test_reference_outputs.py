"""Our tables, scores and translations against those that real Moses recorded."""

import gzip
import math
from dataclasses import replace

import numpy as np
import pytest

from tests.engine.toy import mtreview
from translation.engine.corpus import Text
from translation.engine.lm.automaton import LanguageModel
from translation.engine.model import open_model
from translation.engine.training.train import PRESETS, train
from translation.formats.corpus import read_corpus
from translation.formats.plain import read_lines
from translation.moses.arpa import read_arpa
from translation.moses.export import export


@pytest.fixture(scope="module")
def exported(shared, tmp_path_factory):
    folder, reference = tmp_path_factory.mktemp("reference"), shared / "moses/training"
    train(
        read_corpus([str(reference / "corpus")], ("fi", "en")),
        ("fi", "en"),
        folder / "model",
        settings=replace(PRESETS["moses"], tokenized=True),
        alignment=read_lines(reference / "aligned.grow-diag-final-and"),
    )
    export(open_model(folder / "model"), folder / "export")
    return folder / "export"


def entries(path):
    with gzip.open(path, "rt", encoding="utf-8") as file:
        if "arpa" not in path.name:
            rows = (line.split(" ||| ") for line in file)
            return {(row[0], row[1]): np.array(row[2].split(), float) for row in rows}
        rows = (line.strip().split("\t") for line in file if "\t" in line)
        return {row[1]: 10 ** np.array([row[0], *row[2:]], float) for row in rows}


@pytest.mark.parametrize("name", ["phrase-table.gz", "reordering-table.gz", "lm.arpa.gz"])
def test_training_gives_the_entries_that_moses_does(shared, exported, name):
    theirs, ours = entries(shared / "moses/training" / name), entries(exported / name)
    assert ours.keys() == theirs.keys()
    close = [(abs(ours[key] / theirs[key] - 1) <= 0.002).all() for key in theirs]
    assert np.mean(close) >= 0.999


def test_sentences_score_as_in_kenlm(shared):
    folder = shared / "moses/training"
    lm = LanguageModel.of(read_arpa(folder / "lm.arpa.gz"))
    ours = [lm.score(Text.of([line.split()])).sum() for line in read_lines(folder / "query.en")]
    theirs = [float(line.split()[1]) for line in read_lines(folder / "query.scores")]
    assert np.array(ours) / math.log(10) == pytest.approx(theirs, abs=1e-3)


def parsed(lines):
    """N-best lines as (sentence number, words, feature names, feature values, total)."""
    rows = []
    for number, words, features, total in (line.split(" ||| ") for line in lines):
        names = [field for field in features.split() if field.endswith("=")]
        values = [float(field) for field in features.split() if not field.endswith("=")]
        rows.append((int(number), words, names, values, float(total)))
    return rows


def decoded(shared, name, lines, *flags):
    folder = shared / "moses/decoding"
    text = "".join(f"{line}\n" for line in read_lines(folder / "input.fi")[:lines])
    done = mtreview("moses", "-f", folder / f"{name}.ini", "-threads", 2, *flags, stdin=text)
    return parsed(done.stdout.splitlines())


@pytest.mark.parametrize("name", ["moses", "two-tables"])
@pytest.mark.parametrize("search", [("-search-algorithm", 0, "-s", 200), ()])
def test_search_finds_the_translations_and_feature_values_that_moses_does(shared, name, search):
    theirs = parsed(read_lines(shared / f"moses/decoding/{name}.best"))
    pairs = list(
        zip(decoded(shared, name, 300, *search, "-n-best-list", "-", 1), theirs, strict=True)
    )
    assert np.mean([ours[4] >= best[4] - 0.01 for ours, best in pairs]) >= 0.97
    same = [
        (ours, best)
        for ours, best in pairs
        if ours[:3] == best[:3] and abs(ours[4] - best[4]) <= 0.01
    ]
    assert len(same) >= 0.95 * len(pairs)
    assert np.mean([ours[3] == pytest.approx(best[3], abs=0.01) for ours, best in same]) >= 0.99


def test_the_n_best_list_agrees_with_that_of_moses(shared):
    flags = "-search-algorithm", 0, "-s", 200, "-n-best-list", "-", 20, "distinct"
    ours = {row[:2]: row for row in decoded(shared, "moses", 20, *flags)}
    theirs = parsed(read_lines(shared / "moses/decoding/moses.nbest"))
    found = [(ours[row[:2]], row) for row in theirs if row[:2] in ours]
    assert len(found) >= 0.97 * len(theirs)
    assert np.mean([own[3] == pytest.approx(row[3], abs=0.01) for own, row in found]) >= 0.97
