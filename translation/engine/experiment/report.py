"""Writes an experiment's report.html, with its charts and each table as CSV and LaTeX."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from itertools import combinations
from pathlib import Path

import numpy as np

from translation.engine.experiment.analysis import LEVEL, METRICS, Result, best, rank
from translation.engine.experiment.cross_validation import CURVE_FOLDS, Sentences
from translation.engine.experiment.parts import Outputs
from translation.engine.metrics.bootstrap import RESAMPLES, interval_of
from translation.engine.metrics.scores import BLEU, signature
from translation.engine.reports import charts
from translation.engine.reports.tables import Cell, Table

_FAMILIES = {
    "B": "Baselines",
    "L": "Language model adaptation",
    "C": "Concatenation",
    "I": "Two phrase tables",
    "P": "Post-editing",
}
_EXAMPLES = 10
_METHOD = f"""Each sentence is translated by a model that saw neither it nor its references. BLEU,
chrF, TER and WER are for all those translations together, with a 95% bootstrap interval for BLEU.
Training is the BLEU of a model that saw every pair. The last columns follow the thesis: the mean
of the folds' scores, and the mean, 95% interval and relative standard deviation of {RESAMPLES:,}
resamples of each fold alone, which vary more because a fold is small."""
_TESTS = f"""The better recipe comes first. The bootstrap's p-value is the share of paired resamples
of all sentences in which it does not lead. Wilcoxon's signed-rank test and the paired t-test are
two-sided, on the folds' scores. The level is {LEVEL:.0%}, with no correction for the number of
comparisons."""


@dataclass(frozen=True)
class Report:
    summary: str
    recipes: Mapping[str, str]  # what each is
    sentences: Sentences
    outputs: Outputs
    results: Sequence[Result]
    reference: Result  # what the others are compared with
    curve: Sequence[tuple[int, float]]  # the best recipe's BLEU by the number of training pairs
    curve_reference: float


def write_report(report: Report, folder: Path) -> None:
    page, leader = _Page(folder), best(report.results)
    page.add("h1", "Adaptation experiment")
    page.add("p", report.summary)
    page.add("h2", "Scores")
    page.add("p", _METHOD)
    page.table(_scores(report.results), "scores")
    page.add("p", signature(report.sentences.references, METRICS))
    page.add("h2", "Rankings")
    page.add("p", _TESTS)
    page.downloads(_rankings(report.results), "rankings")
    for number, (title, results) in enumerate(_families(report), 1):
        page.add("h3", title)
        described = [(result.recipe, report.recipes[result.recipe]) for result in results]
        page.table(Table(("Recipe", "What it is"), described))
        page.table(_rankings(results))
        samples = {result.recipe: result.fold_resamples for result in results}
        page.chart(
            charts.histograms(samples, "BLEU"), f"histogram-{number}", f"{title}: BLEU of resamples"
        )
    _add_learning_curve(page, report, leader)
    if leader is not report.reference:
        _add_examples(page, report, leader)
    page.add("h2", "Every translation")
    page.downloads(_translations(report), "translations", latex=False)
    page.finish()


def _families(report: Report) -> list[tuple[str, list[Result]]]:
    families: dict[str, list[Result]] = {}
    for result in report.results:
        families.setdefault(_FAMILIES.get(result.recipe[0], "Other recipes"), []).append(result)
    if len(families) > 2:
        families["The best of each family"] = [
            best(own) for title, own in families.items() if title != _FAMILIES["B"]
        ]
    others = {
        title: [r for r in own if r is not report.reference] for title, own in families.items()
    }
    groups = [(title, [report.reference, *own]) for title, own in others.items() if own]
    return groups or [("One recipe", [report.reference])]


def _scores(results: Sequence[Result]) -> Table:
    header = "Recipe", "BLEU", "Low", "High", "chrF", "TER", "WER", "Training", "Fold mean"
    rows: list[Sequence[Cell]] = []
    for result in results:
        bleu, *others = result.scores.values()
        numbers = [bleu, *interval_of(result.pooled_resamples), *others, result.training]
        numbers += [float(result.by_fold.mean()), float(result.fold_resamples.mean())]
        numbers += [*interval_of(result.fold_resamples), result.relative_deviation]
        rows.append((result.recipe, *numbers))
    return Table((*header, "Bootstrap mean", "Fold low", "Fold high", "RSD %"), rows)


def _rankings(results: Sequence[Result]) -> Table:
    names = "bootstrap", "Wilcoxon", "t-test"
    rows: list[Sequence[Cell]] = []
    for pair in combinations(results, 2):
        leader, other = sorted(pair, key=lambda result: -result.scores[BLEU.name])
        p_values = rank(leader, other)
        agreeing = [name for name, p in zip(names, p_values, strict=True) if p < LEVEL]
        lead = leader.scores[BLEU.name] - other.scores[BLEU.name]
        rows.append((leader.recipe, other.recipe, lead, *p_values, ", ".join(agreeing) or "none"))
    header = (
        "Recipe",
        "Against",
        "Lead in BLEU",
        *(f"p, {name}" for name in names),
        "Significant by",
    )
    return Table(header, rows, decimals=3)


def _add_learning_curve(page: "_Page", report: Report, leader: Result) -> None:
    page.add("h2", "Learning curve")
    page.add(
        "p", f"{leader.recipe}, the best recipe, on the sentences of up to {CURVE_FOLDS} folds."
    )
    flat = [(size, report.curve_reference) for size in (0, report.curve[-1][0])]
    series = {report.reference.recipe: flat, leader.recipe: list(report.curve)}
    page.chart(
        charts.lines(series, "Training pairs", "BLEU"), "learning-curve", "BLEU by training pairs"
    )
    page.table(Table(("Training pairs", "BLEU"), report.curve), "learning-curve")


def _add_examples(page: "_Page", report: Report, leader: Result) -> None:
    old, new = report.reference.recipe, leader.recipe
    gains = leader.sentence_chrf - report.reference.sentence_chrf
    columns = report.sentences.sources, report.outputs[old], report.outputs[new]
    for name, sign in (("gained", 1), ("lost", -1)):
        order = [
            i for i in np.argsort(-sign * gains, kind="stable")[:_EXAMPLES] if sign * gains[i] > 0
        ]
        rows = [
            (float(gains[i]), *(own[i] for own in columns), report.sentences.references[i][0])
            for i in order
        ]
        page.add("h2", f"The sentences that {name} most")
        page.table(Table(("chrF change", "Source", old, new, "Reference"), rows, 1), f"{name}-most")


def _translations(report: Report) -> Table:
    sources, references, folds = report.sentences
    most = max(map(len, references))
    rows: list[Sequence[Cell]] = [
        (
            int(folds[i]) + 1,
            source,
            *references[i],
            *[""] * (most - len(references[i])),
            *(own[i] for own in report.outputs.values()),
        )
        for i, source in enumerate(sources)
    ]
    return Table(
        ("Fold", "Source", *(f"Reference {n + 1}" for n in range(most)), *report.outputs), rows
    )


class _Page:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._parts: list[str] = []

    def add(self, tag: str, text: str) -> None:
        self._parts.append(f"<{tag}>{escape(text)}</{tag}>")

    def table(self, table: Table, name: str = "") -> None:
        self._parts.append(table.html() if table.rows else "<p>None.</p>")
        if name:
            self.downloads(table, name)

    def downloads(self, table: Table, name: str, latex: bool = True) -> None:
        table.write_csv(self._folder / f"{name}.csv")
        if latex:
            table.write_latex(self._folder / f"{name}.tex")
        names = [f"{name}.csv", f"{name}.tex"][: 1 + latex]
        links = " · ".join(f'<a href="{file}">{file}</a>' for file in names)
        self._parts.append(f"<p>{links}</p>")

    def chart(self, svg: str, name: str, description: str) -> None:
        (self._folder / f"{name}.svg").write_text(svg, "utf-8")
        self._parts.append(f'<img src="{name}.svg" alt="{escape(description)}">')

    def finish(self) -> None:
        head = (
            '<!doctype html>\n<html lang="en"><meta charset="utf-8">\n'
            '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
            '<title>Adaptation experiment</title><link rel="stylesheet" href="report.css">\n<main>'
        )
        (self._folder / "report.html").write_text(
            "\n".join([head, *self._parts, "</main></html>\n"]), "utf-8"
        )
        (self._folder / "report.css").write_bytes((files(__package__) / "report.css").read_bytes())
