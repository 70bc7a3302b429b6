"""The site that benchmarks/interfaces.py walks: German software messages, with some of all else."""

import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.core.files.base import ContentFile
from django.db.models import F
from django.utils import timezone

from benchmarks import rounds_site, sites
from benchmarks.timing import MTREVIEW, lines_of
from feedback.accounts import roles
from feedback.models import (
    Comment,
    Flag,
    Invitation,
    Measurement,
    Review,
    Suggestion,
    Volunteer,
    Vote,
)
from feedback.moderation import decisions
from translation.db import bulk
from translation.formats.entries import Entry
from translation.imports.importer import import_entries
from translation.models import Project, Sentence, Upload
from translation.projects import baselines, curation
from translation.systems import dictionary

HELD_OUT = 200
ONE_IN = 30  # reviews has a flag, a vote, a comment and a suggestion beside it
SCORES = "bleu", "chrf", "ter", "reference_bleu", "reference_chrf", "reference_ter"


def pairs_of(prefix: Path) -> list[tuple[str, str]]:
    sides = (lines_of(prefix.with_suffix(f".{lang}")) for lang in ("de", "en"))
    return list(zip(*sides, strict=True))


def fill(data: Path, baseline: Path, size: int) -> Project:
    """Each sentence is two messages, so that up to 100,000 of them differ."""
    pairs = pairs_of(data / "software")
    texts = []
    for number in range(min(size, 100_000)):
        both = pairs[number % len(pairs)], pairs[(number + 1 + number // len(pairs)) % len(pairs)]
        source, correction = (" ".join(side) for side in zip(*both, strict=True))
        first, *rest = correction.split()
        texts.append((source, " ".join([*rest[1:], first]), correction))
    project = rounds_site.add_history(curation.prepare_project("news", ("de", "en")), size, texts)
    held_out = [Entry(1, *pair) for pair in pairs_of(data / "support")[:HELD_OUT]]
    import_entries(project, held_out, role="held_out")
    baselines.install(project, baseline)
    dictionary.replace(project, [(source, target) for source, target in pairs if " " not in source])
    _vary_reviews()
    _add_community(project)
    curator = Volunteer.objects.earliest("pk")
    roles.grant(project, curator, "curator")
    Volunteer.objects.update(licence=settings.LICENCE)
    Volunteer.objects.create_superuser("root")
    Upload.objects.create(project=project, file=upload(data))
    return project


def upload(data: Path) -> ContentFile[bytes]:
    return ContentFile((data / "support.de").read_bytes(), "support.de")


def _vary_reviews() -> None:
    """So that the results page has every figure to draw."""
    times = {field.name: F("pk") * 7 % 97 for field in Review._meta.fields if "sec" in field.name}
    Review.objects.update(intelligibility=F("pk") % 5 + 1, accuracy=F("pk") / 3 % 5 + 1, **times)
    second_opinions = Review.objects.alias(last_digit=F("pk") % 10).filter(last_digit=0)
    second_opinions.update(translation=F("translation") - 1)
    ids = Review.objects.values_list("pk", flat=True)
    rows = [(pk, *(pk * step % 100 for step in (3, 7, 11, 13, 17, 19))) for pk in ids]
    bulk.insert(Measurement, ("review", *SCORES), rows, references=0)


def _add_community(project: Project) -> None:
    some = Review.objects.alias(rest=F("pk") % ONE_IN).filter(rest=0)
    rows = list(some.values_list("pk", "volunteer", "sentence", "sentence__text", "correction"))
    Flag.objects.bulk_create(
        Flag(volunteer_id=author, sentence_id=sentence, reason="other")
        for _, author, sentence, *_ in rows
    )
    Vote.objects.bulk_create(
        Vote(review_id=pk - 1, voter_id=author % rounds_site.VOLUNTEERS + 1, value=1)
        for pk, author, *_ in rows
    )
    Comment.objects.bulk_create(Comment(volunteer_id=row[1], text=row[4]) for row in rows)
    Suggestion.objects.bulk_create(
        Suggestion(
            project=project,
            volunteer_id=author,
            source=f"{source} {pk}",
            source_digest=curation.digest(f"{source} {pk}"),
            correction=f"{target} {pk}",
            finished_at=timezone.now(),
        )
        for pk, author, _, source, target in rows
    )
    Invitation.objects.create(name="A class")
    decisions.make_check_items(Review.objects.filter(pk__in=range(11, 21)))
    curation.retire(Sentence.objects.filter(pk=25))


@contextmanager
def decoder() -> Iterator[None]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings.MOSES_URL = f"http://127.0.0.1:{port}/RPC2"
    options = "--server", "--server-port", str(port), "--models", settings.MODELS_DIR
    with subprocess.Popen([*MTREVIEW, "moses", *options], stderr=subprocess.DEVNULL) as server:
        try:
            sites.wait(lambda: _listens(port), pause=0.2)
            yield
        finally:
            server.terminate()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
