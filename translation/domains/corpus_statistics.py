"""Compares a project's text with its baseline's, for the results page."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from django.db.models import Count, Max

from translation.analysis import keyness
from translation.engine.text.escaping import unescape
from translation.engine.text.sides import BOUND
from translation.models import CorpusComparison, ModelVersion, Project, Sentence
from translation.projects import curation
from translation.versions import registry

if TYPE_CHECKING:
    from translation.engine.adaptation.baseline import Baseline

COMPARED = 200_000  # sentences
KEYWORDS = 50


def baseline_of(project: Project) -> ModelVersion | None:
    system = registry.first_phrase_based(project)
    return registry.basis(system).origin if system else None


def opened(version: ModelVersion) -> "Baseline":
    from translation.engine.adaptation.adapt import open_baseline  # only workers load Numba

    return open_baseline(version.path)


def basis(project: Project) -> str | None:
    """Make a stamp that changes when the comparison would, or None with nothing to compare."""
    version = baseline_of(project)
    active = project.sentences.filter(status=Sentence.Status.ACTIVE)
    found = active.aggregate(count=Count("pk"), last=Max("pk"))
    return f"{version.pk} {found['count']} {found['last']}" if version and found["count"] else None


def compare(project: Project) -> None:
    now, version = basis(project), baseline_of(project)
    stored = CorpusComparison.objects.filter(project=project)
    if not (version and now) or stored.filter(basis=now).exists():
        return
    baseline = opened(version)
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
