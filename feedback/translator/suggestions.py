"""Stores a better translation that someone suggests on the translate page or in the API."""

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from feedback import standing
from feedback.models import Suggestion, Volunteer
from feedback.throttling import translation_quota
from feedback.translator import blinding
from translation.errors import InputError
from translation.models import Project
from translation.projects import changes, curation
from translation.versions import registry


@transaction.atomic
def suggest(
    volunteer: Volunteer, project: Project, source: str, correction: str, output: str = ""
) -> tuple[Suggestion, bool]:
    """Store a suggestion in place of its author's earlier ones. Returns it, and if it is new."""
    # Locked, so that neither a second copy nor a curator's decision can come between.
    changes.hold(project.pk)
    status = standing.of(project.pk, volunteer.pk, lock=True)
    if status.excluded:
        raise InputError(_("A curator has stopped this account from reviewing."))
    author = Volunteer.objects.get(pk=volunteer.pk)
    if author.licence != settings.LICENCE:
        raise InputError(_("Agree to the licence first: %(name)s.") % {"name": settings.LICENCE})
    own = project.suggestions.filter(volunteer=author, source_digest=curation.digest(source))
    same = own.filter(correction_digest=curation.digest(correction)).first()
    if same and not same.replaced:
        return same, False
    translation_quota.spend(author, translation_quota.SUGGESTION + len(source) + len(correction))
    blinding.record(author, project.source_code, [source])
    suggestion = same or Suggestion(
        project=project,
        volunteer=author,
        source=source,
        source_digest=curation.digest(source),
        correction=correction,
        correction_digest=curation.digest(correction),
        output=output,
    )
    withdrawn = own.filter(replaced=False).update(replaced=True)
    suggestion.replaced, suggestion.finished_at = False, timezone.now()
    suggestion.save()
    if status.trusted or (withdrawn and status.has_standing):
        registry.request_updates(project)
    return suggestion, same is None
