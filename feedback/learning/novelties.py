"""Marks the corrections that taught a model a word or rule that only one untrusted author uses.

They come first on the ballot and in the curators' queue, until someone has confirmed them.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Sum

from feedback.corrections.diff import words
from feedback.corrections.reputation import counted_votes
from feedback.learning.training_data import in_table
from feedback.models.reviews import NOVELTY_LENGTH
from translation.engine.examples import alphanumerics
from translation.engine.post_editing.validation import gain
from translation.engine.recipe_names import LAYER
from translation.models import ModelVersion, Project, System
from translation.projects import changes
from translation.systems import raw_output
from translation.systems.translator import hybrid
from translation.training import held_out
from translation.training.training_set import Correction, CorrectionId
from translation.versions import registry

Support = dict[str, list[Correction]]  # by word or rule, the corrections that it rests on


def mark(
    system: System, corrections: Sequence[Correction], held_back: dict[CorrectionId, str]
) -> None:
    """Bring the project's marks up to date with the current versions of all its systems.

    Corrections that are `held_back` for a planted word need the same attention.
    """
    project = system.project
    net = counted_votes(project).values_list("review").annotate(net=Sum("value"))
    confirmed = {review for review, votes in net if votes > 0}
    marks = {pk: word[:NOVELTY_LENGTH] for pk, word in held_back.items()}
    for name, having in _supports(project, corrections):
        lone = len({each.author for each in having}) == 1 and having[0].author is not None
        if lone and not any(each.trusted or each.id in confirmed for each in having):
            marks |= dict.fromkeys((each.id for each in having), name[:NOVELTY_LENGTH])
    with transaction.atomic():
        changes.hold(project.pk)
        for table, rows in ("", project.reviews), ("suggestion", project.suggestions):
            _store(rows, {pk: marks[each] for pk, each in in_table(table, marks).items()})


def _supports(
    project: Project, corrections: Sequence[Correction]
) -> Iterator[tuple[str, list[Correction]]]:
    for system in registry.systems_with_a_model().filter(project=project):
        version = registry.current(system)
        ids = set(version.learned if version and not version.damage else ())
        learned = [each for each in corrections if each.id in ids]
        if version and any(each.author and not each.trusted for each in learned):
            layered = version.recipe == LAYER
            raw = raw_output.stored(system, (each.example.source for each in learned if layered))
            yield from _new_words(version, learned, raw).items()
            if raw:
                yield from _rules(version, learned, raw).items()


def _new_words(
    version: ModelVersion, learned: Sequence[Correction], raw: dict[str, str]
) -> Support:
    """Find the learned words that are in neither the baseline, the raw output nor the source."""
    text = held_out.training_text(version.origin)
    known = text.target_words if text else frozenset()
    written = {word for draft in raw.values() for word in words(draft)}
    having = defaultdict(list)
    for each in learned:
        for word in sorted(words(each.example.target) - words(each.example.source) - written):
            if not word.isdigit() and alphanumerics(word) not in known:
                having[word].append(each)
    return having


def _rules(version: ModelVersion, learned: Sequence[Correction], raw: dict[str, str]) -> Support:
    editor = hybrid(version.path).post_editor
    if not editor:
        return {}
    having = defaultdict(list)
    for each in learned:
        example = each.example._replace(draft=raw.get(each.example.source, ""))
        for rule in editor.applicable(example.source, example.draft):
            if gain(editor.with_only([rule]), example) > 0:
                having[f"{' '.join(rule.edit.old)} → {rule.spelling.text}"].append(each)
    return having


def _store(rows: Any, marks: dict[int, str]) -> None:
    """Write the marks that changed, in the order of ids, as two updates may do this at once."""
    stored = dict(rows.exclude(novelty="").values_list("pk", "novelty"))
    for pk in sorted(stored.keys() | marks.keys()):
        if stored.get(pk) != marks.get(pk):
            rows.filter(pk=pk).update(novelty=marks.get(pk, ""))
