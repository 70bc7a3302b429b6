"""A curator's answer to flags."""

from django.db import transaction
from django.db.models import QuerySet

from feedback.models import Flag
from translation import curation
from translation.models import Sentence


@transaction.atomic
def uphold(flags: QuerySet[Flag]) -> int:
    """Retire the flagged sentences, which settles their other open flags too."""
    sentences = Sentence.objects.filter(pk__in=list(flags.values_list("sentence", flat=True)))
    flags.update(state=Flag.State.UPHELD)
    Flag.objects.filter(sentence__in=sentences, state=Flag.State.OPEN).update(
        state=Flag.State.UPHELD
    )
    return curation.set_status(sentences, Sentence.Status.RETIRED, "A flag was upheld.")


def dismiss(flags: QuerySet[Flag]) -> int:
    return flags.filter(state=Flag.State.OPEN).update(state=Flag.State.DISMISSED)
