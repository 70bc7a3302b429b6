"""Every figure of the results page, made again from the export of judgements and its card.

Nothing after the fixtures uses the site's own code: only SciPy, sacreBLEU and plain formulas.
"""

import csv
import io
import json
import random
import re
from collections import Counter, defaultdict
from datetime import timedelta
from itertools import accumulate, combinations, permutations
from statistics import fmean

import numpy as np
import pytest
import sacrebleu
from django.db.models import F
from scipy import stats

from feedback.accounts import roles
from feedback.models import Review, Volunteer
from feedback.moderation import decisions
from feedback.rounds import workflow
from tests.site.exports.test_exports import download
from tests.site.factories import add_sentences, begin, correct, make_volunteer, rate
from translation.analysis import keyness
from translation.domains import corpus_statistics
from translation.evaluation import second_rounds, studies
from translation.formats.entries import Entry
from translation.imports.importer import import_entries
from translation.models import CorpusComparison, Project, Sentence
from translation.projects import curation

URL = "/projects/news/results/"
SCALES = "intelligibility", "accuracy"
WORDS = ["the", "a", "cat", "dog", "sleeps", "runs", "now", "here", "fast", "home"]


@pytest.fixture
def study(project, system, baseline, work, admin_client, monkeypatch):
    """Two systems, of which one learns, and reviews of every sort that does or does not count."""
    dice = random.Random(0)
    for module in "assignment.pool", "rounds.workflow":
        monkeypatch.setattr(f"feedback.{module}.random", random.Random(0))

    def words():
        return " ".join(dice.sample(WORDS, dice.randint(4, 8)))

    def review(volunteer, count):
        for _ in range(count):
            begun = begin(project, volunteer)
            grades = [min(5, 1 + begun.translation_id % 4 + dice.randint(0, 2)) for _ in SCALES]
            rate(begun, *grades)
            if dice.random() < 0.15:
                workflow.skip(begun.round, begun.pk)
            elif begun.check_item is None:
                text = " ".join([*begun.output.split()[dice.randint(0, 3) :], *words().split()[:2]])
                measured = workflow.Measured(dice.choice([None, 0.0]))
                workflow.answer(begun.round, begun.pk, "correction", text, measured)

    Project.objects.update(agreement_share=40)
    project.refresh_from_db()
    add_sentences(project, sources := [f"Uutinen numero {n}." for n in range(80)])
    work()
    review(make_volunteer("early", trusted=True), 14)
    rival = [Entry(n, each, words(), "", words(), "rival") for n, each in enumerate(sources[:70])]
    import_entries(project, rival)
    work()
    people = {name: make_volunteer(name) for name in ("a", "b", "c", "out", "new", "insider")}
    roles.grant(project, people["insider"], "researcher")
    for volunteer in people.values():
        review(volunteer, 12)
    monkeypatch.setattr(second_rounds, "SIZE", 4)
    studies.start_against_baseline(system)
    work()
    for name in "ab":
        review(people[name], 8)

    done = Review.objects.filter(step="done", volunteer__username__in="abc").order_by("pk")
    picked = [Review.objects.filter(pk=each.pk) for each in done]
    decisions.make_check_items(picked[0])
    review(make_volunteer("checked"), 14)
    for rejected in picked[1:4]:
        decisions.decide(rejected, "rejected")
    decisions.edit(picked[4].get(), "Nothing like it.")
    picked[5].update(kind="damaged", damaged="Garbled.")
    picked[6].update(kind="afresh", intelligibility=None, accuracy=None)
    picked[7].update(step="flagged", correction="")
    picked[8].update(step="skipped", accuracy=None, correction="")
    curation.retire(Sentence.objects.filter(pk=picked[9].get().sentence_id))
    decisions.set_excluded(Volunteer.objects.filter(username="out"), True)
    correct(project, people["c"])
    rate(begin(project, people["c"]))
    Volunteer.objects.filter(username="new").update(stranger=True)
    Review.objects.filter(volunteer__username="early").update(
        finished_at=F("finished_at") - timedelta(days=2)
    )
    compare_corpora(project)
    admin_client.get(URL)
    work()


def compare_corpora(project):
    """The stand-in engine has no training text."""
    own, other = Counter(uutinen=80, numero=80, ja=5), Counter(uutinen=3, ja=200, on=90)
    findings = {
        "sizes": [["This project", 80, own.total(), 3], ["The baseline", 50, other.total(), 3]],
        "unknown": 0.485,
        "own": keyness.keywords(own, other, 9),
        "other": keyness.keywords(other, own, 9),
    }
    basis = corpus_statistics.basis(project)
    CorpusComparison.objects.create(project=project, basis=basis, findings=findings)


def why_left_out(row):
    reasons = {
        "unfinished": row["finished_at"] is None,
        "excluded": row["excluded"],
        "retired": row["sentence_status"] != "active",
        "flagged": row["step"] == "flagged",
        "no_output": row["kind"] != "",
        "one_rating": row["accuracy"] is None,
        "no_standing": not row["standing"],
        "not_blind": not row["blind"],
    }
    return next((name for name, applies in reasons.items() if applies), "")


def grouped(rows, key):
    groups = defaultdict(list)
    for row in rows:
        groups[row[key]].append(row)
    return groups


def means(rows, field):
    return [fmean(row[field] for row in own) for own in grouped(rows, "translation").values()]


def mean_with_interval(values):
    return [fmean(values), *stats.ttest_1samp(values, 0).confidence_interval()]


def amounts(rows, systems, facts):
    total = facts["sentences"]
    coverage = []
    for name, own in systems.items():
        made, rated = facts["translated"][name], len(grouped(own, "translation"))
        coverage.append([name, total - made, made, rated, len(own), 100 * rated / total])
    yield "coverage", coverage
    days, counts = zip(*sorted(Counter(r["finished_at"][:10] for r in rows).items()), strict=True)
    yield "growth", list(zip(days, counts, accumulate(counts), strict=True))
    yield "contributions", Counter(row["volunteer"] for row in rows).most_common()


def seconds(row, steps):
    """Active where the browser told it, and else elapsed."""
    known = [(row[f"{step}_active_seconds"], row[f"{step}_seconds"]) for step in steps]
    times = [elapsed if active is None else active for active, elapsed in known]
    return None if None in times else sum(times)


def box(values):
    q1, median, q3 = np.percentile(values, [25, 50, 75])
    inside = [each for each in values if q1 - 1.5 * (q3 - q1) <= each <= q3 + 1.5 * (q3 - q1)]
    whiskers = min(*inside, q1), max(*inside, q3)
    return [len(values), whiskers[0], q1, median, q3, whiskers[1], len(values) - len(inside)]


def times(rows):
    people = grouped(rows, "volunteer")
    stages = {
        f"{first} to {last}": [row for own in people.values() for row in own[first - 1 : last]]
        for first, last in ((1, 3), (4, 10), (11, 25))
    }
    for name, steps in {"rating": SCALES, "correction": ["correction"]}.items():
        for by, groups in {"volunteer": {"Everyone": rows, **people}, "experience": stages}.items():
            timed = {key: [seconds(row, steps) for row in own] for key, own in groups.items()}
            table = [[key, *box([t for t in own if t is not None])] for key, own in timed.items()]
            yield f"{name}-time-by-{by}", table


def comparisons(systems):
    for scale in SCALES:
        table = []
        for name, own in systems.items():
            counts = [sum(row[scale] == grade for row in own) for grade in range(1, 6)]
            table.append([name, *counts, *mean_with_interval(means(own, scale))])
        yield scale, table
    table = []
    for pair in combinations(systems, 2):
        sides = [systems[name] for name in pair]
        if any(len(grouped(side, "model_version")) > 1 for side in sides):
            start = max(min(row["round"] for row in side) for side in sides)
            sides = [[row for row in side if row["round"] >= start] for side in sides]
        for scale in SCALES:
            first, second = (means(side, scale) for side in sides)
            wins, p = stats.mannwhitneyu(first, second)
            higher = f"{pair[int(wins < len(first) * len(second) / 2)]} is rated higher."
            table.append([scale.title(), *pair, p, higher if p < 0.05 else "No clear difference."])
    yield "rank-sum", table


def alpha(items):
    """Krippendorff's, with his ordinal distance."""
    values = Counter(grade for item in items for grade in item)

    def distance(a, b):
        between = sum(values[grade] for grade in range(min(a, b), max(a, b) + 1))
        return (between - (values[a] + values[b]) / 2) ** 2

    within = sum(
        distance(*two) / (len(item) - 1) for item in items for two in permutations(item, 2)
    )
    chance = sum(values[a] * values[b] * distance(a, b) for a, b in permutations(values, 2))
    return 1 - (values.total() - 1) * within / chance


def kappa(items):
    within = fmean(fmean((a - b) ** 2 for a, b in permutations(item, 2)) for item in items)
    shares = {
        grade: fmean(item.count(grade) / len(item) for item in items) for grade in range(1, 6)
    }
    return 1 - within / sum(shares[a] * shares[b] * (a - b) ** 2 for a in shares for b in shares)


def agreement(rows):
    """The bootstrap's draws are not the site's, so its intervals agree only roughly."""
    table, dice = [], random.Random(0)
    several = [own for own in grouped(rows, "translation").values() if len(own) > 1]
    for scale in SCALES:
        items = [[row[scale] for row in own] for own in several]
        for name, measure in {"Krippendorff's alpha": alpha, "Weighted kappa": kappa}.items():
            drawn = [measure(dice.choices(items, k=len(items))) for _ in range(1000)]
            interval = [pytest.approx(end, abs=0.1) for end in np.percentile(drawn, [2.5, 97.5])]
            table.append([scale.title(), name, measure(items), *interval])
    yield "agreement", table
    pairs = Counter((row["intelligibility"], row["accuracy"]) for row in rows)
    yield "scales", [[x, *(pairs[x, y] for y in range(1, 6))] for x in range(1, 6)]


def scored(rows, references):
    metrics = {
        "BLEU": sacrebleu.BLEU(lowercase=True, effective_order=True),
        "chrF": sacrebleu.CHRF(lowercase=True),
        "TER": sacrebleu.TER(),
    }
    return [
        row
        | {
            name: min(100, metric.sentence_score(row["output"], references(row)).score)
            for name, metric in metrics.items()
        }
        for row in rows
        if row["step"] == "done" and references(row)
    ]


def metrics(rows, systems):
    def correction(row):
        return [row["correction"]] * (row["decision"] != "rejected")

    rates = {name: means(scored(own, correction), "TER") for name, own in systems.items()}
    yield "edit-rate", [[name, len(own), *mean_with_interval(own)] for name, own in rates.items()]
    for prefix, references in {"": correction, "reference-": lambda r: r["references"]}.items():
        table, own = [], scored(rows, references)
        for metric in "BLEU", "chrF", "TER":
            for scale in SCALES:
                both = means(own, metric), means(own, scale)
                r, rho = stats.pearsonr(*both), stats.spearmanr(*both).statistic
                table.append([metric, scale.title(), r.statistic, *r.confidence_interval(), rho])
        yield f"{prefix}correlations", table


def corpora(found):
    yield "corpora", [[*row, row[3] / row[2]] for row in found["sizes"]]
    tokens = [row[2] for row in found["sizes"]]
    for name, key, sizes in ("project", "own", tokens), ("baseline", "other", tokens[::-1]):
        table = []
        for word, *counts, _ in found[key]:
            cells = [counts, np.subtract(sizes, counts)]
            test = stats.chi2_contingency(cells, correction=False, lambda_="log-likelihood")
            table.append([word, *counts, test.statistic])
        yield f"{name}-words", table


def shown(client, name):
    text = client.get(f"{URL}{name}.csv").content.decode("utf-8-sig")
    _, *rows = csv.reader(io.StringIO(text))
    return [[float(c) if re.fullmatch(r"-?[\d.]+(e-\d+)?", c) else c for c in row] for row in rows]


def test_every_figure_of_the_results_can_be_recomputed_from_the_export(study, admin_client):
    files = download(admin_client, format="judgements")
    every = [json.loads(line) for line in files["news.judgements.jsonl"].splitlines()]
    facts = json.loads(re.search(r"```json(.*)```", files["news.card.md"], re.DOTALL)[1])
    assert [row["left_out"] for row in every] == [why_left_out(row) for row in every]
    counted = [row for row in every if why_left_out(row) in {"", "not_blind"}]
    blind = [row for row in counted if row["blind"]]
    systems = grouped((row for row in blind if not row["second_round"]), "system")
    assert len({why_left_out(row) for row in every}) == 9
    for mark in "second_round", "check_item", "curator_correction":
        assert any(row[mark] for row in blind), mark

    expected = dict(
        [
            *amounts(counted, systems, facts),
            *times(counted),
            *comparisons(systems),
            *agreement(blind),
            *metrics(blind, systems),
            *corpora(facts["corpora"]),
        ]
    )
    page = admin_client.get(URL).text
    assert set(re.findall(r'<section class="card" id="([\w-]+)">\s*<h3>', page)) == set(expected)
    for name, table in expected.items():
        close = [
            [pytest.approx(c, abs=2e-6) if isinstance(c, float) else c for c in row]
            for row in table
        ]
        found = shown(admin_client, name)
        assert len(found) == len(close), name
        for row in close:
            assert row in found, name

    r = stats.pearsonr(*([row[scale] for row in blind] for scale in SCALES))
    low, high = r.confidence_interval()
    assert f"r is {r.statistic:.2f} (95% from {low:.2f} to {high:.2f})" in page
    assert f"does not know {facts['corpora']['unknown']:.1%}" in page
    rated = (row for row in every if row["finished_at"] and row["intelligibility"])
    left_out = Counter(filter(None, map(why_left_out, rated)))
    assert sorted(map(int, re.findall(r"<li>(\d+) ", page))) == sorted(left_out.values())
