"""Works out which folders the site still needs. Pruning leaves these, and a backup holds them."""

import re
from itertools import groupby
from operator import attrgetter
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from translation.errors import InputError
from translation.models import Experiment, Job, ModelVersion, SecondRound, Synthesis, Upload

SPARE = 5  # a system's latest checked versions, which a curator may yet want to promote
OWN_NAME = re.compile(r"(?P<owner>[-\w]+)-[0-9a-f]{12}")  # of a model or a report
_FIELDS = [
    *("pk", "system", "number", "folder", "damage", "verdict", "baseline", "parent", "best"),
    *("serving", "erased", "promoted_at", "current_since"),
    *("system__project__source_code", "system__project__target_code"),
]


def on_disk() -> list[Any]:
    """List the versions that have not been discarded, as named tuples of a few fields."""
    rows = ModelVersion.objects.exclude(folder="").values_list(*_FIELDS, named=True)
    return sorted(rows, key=attrgetter("system", "number"))


def is_own(version: Any) -> bool:
    """Say whether the site made a version's folder, rather than a user or the `demo` command."""
    name = OWN_NAME.fullmatch(version.folder)
    pair = f"{version.system__project__source_code}-{version.system__project__target_code}"
    return name is not None and not (name["owner"] == pair and version.baseline is None)


def needed_models(stored: list[Any], spare: int = 0) -> set[str]:
    """Name the model folders to keep, with `spare` of each system's latest checked versions."""
    rounds = SecondRound.objects.filter(job__state__in=Job.ACTIVE).values_list("old", "new")
    experiments = Experiment.objects.filter(job__state__in=Job.ACTIVE).values_list("baseline")
    wanted = [pk for row in (*rounds, *experiments) for pk in row]
    unvisited: dict[int, Any] = {}
    needed = set()
    for _, group in groupby(stored, attrgetter("system")):
        own = list(group)
        at_work = _at_work(own)
        # What holds deleted text is kept only while it cannot be done without.
        keepable = [v for v in own if not v.erased or v in at_work or v.pk in wanted]
        unvisited |= {version.pk: version for version in keepable}
        wanted += [version.pk for version in (*at_work, *_in_reserve(keepable, spare))]
    while wanted:
        if version := unvisited.pop(wanted.pop(), None):
            needed.add(version.folder)
            wanted += [version.baseline, version.parent, version.best]
    return needed


def _at_work(own: list[Any]) -> list[Any]:
    """Pick those of one system's versions that are serving, current or promoted."""
    promoted = sorted((v for v in own if v.promoted_at), key=attrgetter("promoted_at"))
    current = sorted((v for v in own if v.current_since), key=attrgetter("current_since"))
    return [*(v for v in own if v.serving), *current[-1:], *promoted[-1:]]


def _in_reserve(own: list[Any], spare: int) -> list[Any]:
    """Pick those of one system's versions, given by number, that may be wanted again."""
    promoted = sorted((v for v in own if v.promoted_at), key=attrgetter("promoted_at"))
    whole = [v for v in promoted if not v.damage]
    earlier = [v for v in own if v in whole and v.number < promoted[-1].number]
    baselines = [v for v in own if v.verdict == ModelVersion.Verdict.BASELINE]
    checked = [v for v in reversed(own) if v.parent is None]
    return [
        *promoted[-2:],  # so that a promotion or a roll-back can be undone
        *whole[-1:],  # what serves if those are damaged
        *earlier[-1:],  # where a roll-back goes
        *baselines[-1:],  # what a new project of the pair may start from
        *checked[:spare],
    ]


def attachments() -> dict[str, set[str]]:
    """Name, by area, the folders of the reports and the uploaded files that have a row."""
    files = [
        *(name for pair in Upload.objects.values_list("file", "translations") for name in pair),
        *Synthesis.objects.values_list("file", flat=True),
    ]
    return {
        "experiments": set(Experiment.objects.values_list("folder", flat=True)) - {""},
        "uploads": {file.rpartition("/")[0] for file in files} - {""},
    }


@transaction.atomic
def discard(versions: QuerySet[ModelVersion]) -> None:
    """Mark versions as having no folder. Instant updates are many, so they also lose `learned`."""
    versions.filter(verdict=ModelVersion.Verdict.INSTANT).update(learned=[])
    versions.update(folder="")


def require_kept(version: ModelVersion) -> None:
    """Refuse a version whose model is gone, and keep pruning off until the transaction ends."""
    version.system.lock()
    if ModelVersion.objects.filter(Q(folder="") | Q(erased=True), pk=version.pk).exists():
        raise InputError(
            f"The model of version {version.number} of {version.system} has been discarded, and "
            "only its record is left. Choose a version whose model is kept."
        )
