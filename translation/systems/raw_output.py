"""The store of raw output: what a system itself made of a text, before any version changed it."""

from collections.abc import Collection, Iterable, Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet, TextField, Value
from django.db.models.functions import Coalesce, NullIf

from translation.db.bulk import batched
from translation.engine.examples import Example, wording
from translation.models import Draft, Sentence, System
from translation.projects import changes
from translation.projects.curation import digest, for_volunteers

MARK_LENGTH = 12
RAW = Coalesce(NullIf("draft", Value("")), "text", output_field=TextField())  # of a translation


def stored(system: System, sources: Iterable[str]) -> dict[str, str]:
    """Look up the raw output of those sources that have it. Nothing is asked of the system."""
    by_digest = {digest(source): source for source in sources}
    rows = (row for digests in batched(by_digest) for row in system.backend.raw_rows(digests))
    return {by_digest[key]: text for key, text in rows}


def of_translations(system: System, digests: Sequence[str]) -> list[tuple[str, str]]:
    sentences = system.project.sentences.filter(digest__in=digests)
    translations = system.translations.filter(sentence__in=sentences, second_round=None)
    return list(translations.values_list("sentence__digest", RAW))


def kept(system: System, digests: Sequence[str]) -> list[tuple[str, str]]:
    own = system.drafts.filter(digest__in=digests).exclude(text="")
    return list(own.values_list("digest", "text"))


def unrefused(system: System) -> QuerySet[Sentence]:
    """Find the sentences that are for volunteers, less those that the system has refused."""
    refused = system.drafts.filter(digest=OuterRef("digest")).exclude(refusal="")
    return for_volunteers(system.project).filter(~Exists(refused))


def keep(
    system: System, source: str, text: str = "", refusal: str = "", shown: Sequence[Example] = ()
) -> None:
    fields = {"text": text, "refusal": refusal, "shown": " ".join(map(_mark, shown)), "ordered": ""}
    Draft.objects.bulk_create(
        [Draft(system=system, digest=digest(source), **fields)],
        update_conflicts=True,
        unique_fields=["system", "digest"],
        update_fields=list(fields),
    )


def order(system: System, sources: Collection[str], enough: int) -> None:
    """Queue sources for a service to translate, until `enough` of them have been asked for."""
    have = stored(system, sources)
    refused = set(system.drafts.exclude(refusal="").values_list("digest", flat=True))
    # By digest, so that the sample is spread evenly, and much the same in every run.
    unasked = {digest(source): source for source in sources if source not in have}
    wanted = sorted(unasked.keys() - refused)
    room = max(0, enough - (len(sources) - len(wanted)))
    rows = (Draft(system=system, digest=key, ordered=unasked[key]) for key in wanted[:room])
    Draft.objects.bulk_create(rows, ignore_conflicts=True)


def forget_prompted(system: System, counting: Iterable[Example]) -> int:
    """Drop what a chat model wrote after being shown a correction that no longer counts."""
    prompted = list(system.drafts.exclude(shown="").values_list("digest", "shown"))
    marks = set(map(_mark, counting)) if prompted else set()
    tainted = [key for key, shown in prompted if not marks.issuperset(shown.split())]
    for digests in batched(tainted):
        with transaction.atomic():
            changes.hold(system.project_id)
            system.drafts.filter(digest__in=digests).delete()
            take_back(system, system.project.sentences.filter(digest__in=digests))
    return len(tainted)


@transaction.atomic
def take_back(system: System, sentences: QuerySet[Sentence]) -> None:
    """Remove the system's translations of these, where nobody has seen them."""
    changes.hold(system.project_id)
    unseen = system.translations.filter(sentence__in=sentences, seen=False, second_round=None)
    locked = list(unseen.select_for_update(of=["self"]).values_list("pk", flat=True))
    system.translations.filter(pk__in=locked).delete()


def _mark(example: Example) -> str:
    return digest(f"{wording(example.source)} {wording(example.target)}")[:MARK_LENGTH]
