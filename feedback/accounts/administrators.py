"""Making and unmaking superusers, so that the site always keeps one who can open the admin."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db import transaction
from django.utils.translation import gettext as _

from feedback.models import Participant, Volunteer
from feedback.moderation import decisions
from translation.errors import InputError


@contextmanager
def keeping_one() -> Iterator[None]:
    """Undo the block if it leaves no administrator. Any project's lock must be taken before."""
    able = Volunteer.objects.filter(is_superuser=True, is_staff=True, is_active=True)
    able = able.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX)
    with transaction.atomic():
        # Locked, so that of two who remove each other the second sees what the first has done.
        before = list(able.select_for_update(no_key=True).order_by("pk").values_list("pk"))
        yield
        if before and not able.exists():
            raise InputError(_("This is the only administrator. Appoint another first."))


def step_down(volunteer_id: int) -> None:
    """Record that a former superuser may have read every project's sources."""
    Participant.objects.bulk_create(
        [
            Participant(project_id=project, volunteer_id=volunteer_id, had_role=True)
            for project in decisions.every_project()
        ],
        update_conflicts=True,
        unique_fields=["project", "volunteer"],
        update_fields=["had_role"],
    )
