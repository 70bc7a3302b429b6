import csv
import re

import pytest

from tests.engine.toy import demo_examples, mtreview, write_corpus
from translation.engine.examples import Example
from translation.engine.experiment.runner import run_experiment
from translation.engine.metrics.bootstrap import compare
from translation.engine.metrics.scores import TER, WER, score
from translation.engine.reports.tables import Table
from translation.errors import InputError

NEWS = demo_examples("heldout")[:60]
# A word of its own in a sentence that is given twice, which only a leak could translate.
REPEATED = [
    Example("Poliisi löysi zorpin.", f"The police found {word} quux.") for word in ("a", "the")
]


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def reports(demo_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("experiment")
    pairs = [REPEATED[0], *NEWS, REPEATED[1]]
    run_experiment(
        demo_model, pairs, folder / "first", recipes=["B2", "cautious", "P1"], folds=3, seed=4
    )
    options = (
        "--recipes",
        "B2,cautious",
        "P1",
        "--folds",
        3,
        "--seed",
        4,
        "--out",
        folder / "second",
    )
    mtreview(
        "experiment",
        "--model",
        demo_model,
        "--corpus",
        write_corpus(folder / "news", pairs),
        *options,
    )
    return folder / "first", folder / "second"


def test_the_same_seed_gives_the_same_report_from_the_command_too(reports):
    first, second = (
        {path.name: path.read_bytes() for path in folder.iterdir()} for folder in reports
    )
    assert first == second
    linked = re.findall(r'(?:href|src)="([^"]+)"', first["report.html"].decode())
    assert (
        {*linked, "report.html"}
        == first.keys()
        >= {"scores.tex", "learning-curve.svg", "lost-most.csv"}
    )


def test_the_scores_are_those_of_the_listed_translations(reports):
    listed = rows(reports[0] / "translations.csv")
    references = [list(filter(None, (row["Reference 1"], row["Reference 2"]))) for row in listed]
    for row in rows(reports[0] / "scores.csv"):
        expected = score([own[row["Recipe"]] for own in listed], references)
        assert (float(row["BLEU"]), float(row["chrF"])) == pytest.approx(expected[:2], abs=1e-4)
        assert float(row["Low"]) < float(row["BLEU"]) < float(row["High"])


def test_adaptation_wins_significantly_and_scores_higher_on_its_training_pairs(reports):
    (ranking,) = [r for r in rows(reports[0] / "rankings.csv") if "P1" not in r.values()]
    assert (ranking["Recipe"], ranking["Against"]) == ("cautious", "B2")
    assert "bootstrap" in ranking["Significant by"]
    scores = rows(reports[0] / "scores.csv")[1]
    assert float(scores["Training"]) > float(scores["BLEU"]) + 5


def test_a_repeated_sentence_is_tested_once_against_both_references_and_never_learnt(reports):
    (row,) = [row for row in rows(reports[0] / "translations.csv") if "zorpin" in row["Source"]]
    assert [row["Reference 1"], row["Reference 2"]] == [example.target for example in REPEATED]
    assert "quux" not in row["cautious"] + row["P1"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 10}, "too few different"),
        ({"folds": 1}, "2 to 50"),
        ({"recipes": ["Z"]}, "no recipe Z"),
    ],
)
def test_an_impossible_experiment_is_refused(demo_model, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        run_experiment(demo_model, NEWS[:4], tmp_path / "out", **{"recipes": ["B2"]} | options)
    assert not list(tmp_path.iterdir())


def test_text_stays_text_in_every_format(tmp_path):
    table = Table(["Text", "Score"], [["=1+1 <b> 5% \\x", -1.5]])
    table.write_csv(tmp_path / "table.csv")
    table.write_latex(tmp_path / "table.tex")
    assert rows(tmp_path / "table.csv") == [{"Text": "'=1+1 <b> 5% \\x", "Score": "-1.5"}]
    assert (
        r"\textless{}b\textgreater{} 5\% \textbackslash{}x & -1.50"
        in (tmp_path / "table.tex").read_text()
    )
    assert "&lt;b&gt;" in table.html()


def test_a_moved_word_is_one_edit_for_ter_and_two_for_wer():
    outputs, references = ["b c d a"], [["A b c d"]]
    assert [metric.score(metric.statistics(outputs, references)) for metric in (TER, WER)] == [
        25,
        50,
    ]


def test_the_paired_bootstrap_tells_a_real_difference_from_none():
    good = [example.target for example in NEWS]
    cut, references = [line.rpartition(" ")[0] for line in good], [[line] for line in good]
    better, same = compare(cut, good, references)["BLEU"], compare(cut, cut, references)["chrF"]
    assert (better.p_better, better.p_worse, better.interval[0] > 0) == (1, 0, True)
    assert (same.p_better, same.p_worse, same.interval) == (0, 0, (0, 0))
