"""Compares a project's text with its baseline's, for the learning order and for a report."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.db.models import Count, Max, OuterRef

from translation.analysis import feature_decay, keyness
from translation.engine.text.escaping import unescape
from translation.engine.text.sides import BOUND
from translation.jobs.lifecycle import Run
from translation.models import CorpusComparison, ModelVersion, Project, Sentence, Translation
from translation.projects import curation
from translation.training.training_set import Correction
from translation.versions import registry

if TYPE_CHECKING:
    from translation.engine.adaptation.baseline import Baseline

CANDIDATES, ORDERED = 50_000, 2_000  # sentences
COMPARED = 200_000  # sentences
KEYWORDS = 50


def _baseline(project: Project) -> ModelVersion | None:
    system = registry.first_phrase_based(project)
    return registry.basis(system).origin if system else None


def _open(version: ModelVersion) -> "Baseline":
    from translation.engine.adaptation.adapt import open_baseline  # only workers load Numba

    return open_baseline(version.path)


def put_in_order(run: Run, corrections: Sequence[Correction]) -> str:
    project, chosen = run.project, []
    if project.order == Project.Order.LEARNING and (version := _baseline(project)):
        baseline = _open(version)
        unseen = curation.for_volunteers(project).filter(~curation.SEEN).order_by("pk")
        rows = list(unseen.values_list("pk", "text")[:CANDIDATES])
        tokens = baseline.sides[0].tokens
        pool = [tokens(text) for _, text in rows]
        known = feature_decay.count_known(baseline.table.bitext.source, pool)
        known += feature_decay.count_known((tokens(c.example.source) for c in corrections), pool)
        chosen = [rows[i][0] for i in islice(feature_decay.order(pool, known), ORDERED)]
    with transaction.atomic():
        ranked = project.sentences.filter(rank__isnull=False)
        Translation.objects.filter(sentence__in=ranked).update(rank=None)
        ranked.update(rank=None)
        for rank, pk in enumerate(chosen, start=-len(chosen)):
            Sentence.objects.filter(pk=pk).update(rank=rank)
        rank_of = Sentence.objects.filter(pk=OuterRef("sentence")).values("rank")
        Translation.objects.filter(sentence__in=ranked).update(rank=rank_of)
        curation.request_translations(project)
    return f"Put {len(chosen):,} sentences ahead of the others."


def basis(project: Project) -> str | None:
    """Make a stamp that changes when the comparison would, or None with nothing to compare."""
    version = _baseline(project)
    active = project.sentences.filter(status=Sentence.Status.ACTIVE)
    found = active.aggregate(count=Count("pk"), last=Max("pk"))
    return f"{version.pk} {found['count']} {found['last']}" if version and found["count"] else None


def compare(project: Project) -> None:
    now, version = basis(project), _baseline(project)
    stored = CorpusComparison.objects.filter(project=project)
    if not (version and now) or stored.filter(basis=now).exists():
        return
    baseline = _open(version)
    side, theirs = baseline.sides[0], baseline.table.bitext.source
    sentences = curation.for_volunteers(project).order_by("pk")
    texts = sentences.values_list("text", flat=True)[:COMPARED]
    written = Counter(word for text in texts.iterator() for word in side.words(text))
    units = {word: side.units(word) for word in written if any(map(str.isalpha, word))}
    own: Counter[str] = Counter()
    for word, parts in units.items():
        own.update(dict.fromkeys(_words(parts), written[word]))
    other = Counter(word for tokens in theirs for word in _words(tokens))
    spelt = zip(theirs.vocabulary.spellings, theirs.frequencies, strict=True)
    known = {unit for unit, frequency in spelt if frequency}
    unknown = sum(written[word] for word, parts in units.items() if not known.issuperset(parts))
    findings: dict[str, Any] = {
        "sizes": [
            ["This project", texts.count(), own.total(), len(own)],
            ["The baseline", len(theirs), other.total(), len(other)],
        ],
        "unknown": unknown / max(1, sum(written[word] for word in units)),
        "own": keyness.keywords(own, other, KEYWORDS),
        "other": keyness.keywords(other, own, KEYWORDS),
    }
    stored.update_or_create(project=project, defaults={"basis": now, "findings": findings})


def _words(tokens: Iterable[str]) -> Iterator[str]:
    """Join tokens into words with their endings. A compound stays split, as the model has it."""
    words = " ".join(tokens).replace(f" {BOUND}", "").split()
    return (word for word in map(unescape, words) if any(map(str.isalpha, word)))
