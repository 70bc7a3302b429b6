"""A volunteer's rights over their account: getting back in, taking their data, and leaving."""

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.db import transaction
from django.db.models import F
from django.http import HttpRequest
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from feedback import steps
from feedback.accounts import administrators, erasure
from feedback.corrections import selection
from feedback.models import Token, Volunteer
from feedback.moderation import decisions
from translation.projects import changes

_ACCOUNT = (
    *("username", "first_name", "last_name", "email", "date_joined", "last_login", "skills"),
    *("licence", "consented_at", "listed", "shows_corrections", "number_keys"),
    *("trusted", "excluded", "stranger"),
)
_ANSWERS = [*steps.COLUMNS, "original_correction"]


def public_address(request: HttpRequest, path: str) -> str:
    """Make a path a full address. Behind a proxy, only SITE_URL knows the scheme."""
    site: str = settings.SITE_URL
    return site.rstrip("/") + path if site else request.build_absolute_uri(path)


def reset_link(request: HttpRequest, volunteer: Volunteer) -> str:
    uid = urlsafe_base64_encode(str(volunteer.pk).encode())
    token = default_token_generator.make_token(volunteer)
    return public_address(request, reverse("password_reset_confirm", args=[uid, token]))


@transaction.atomic
def save_password(volunteer: Volunteer) -> None:
    """Store the password that has been set, and end the API token, as the old one's sessions end.

    Nothing else is written, so that a decision or a deletion made during the hashing stands.
    """
    unchanged = Volunteer.objects.filter(pk=volunteer.pk, username=volunteer.username)
    unchanged.update(password=volunteer.password)
    Token.objects.filter(volunteer=volunteer.pk).delete()


def personal_data(volunteer: Volunteer) -> dict[str, object]:
    """Gather all that is kept about them, less a review under way, whose source is secret."""
    finished = volunteer.reviews.exclude(finished_at=None).order_by("pk")
    source = F("sentence__text")
    return {
        "account": {name: getattr(volunteer, name) for name in _ACCOUNT},
        "points": dict(volunteer.scores.values_list("project__slug", "points")),
        "reviews": list(
            finished.values(
                *("project__slug", "step", "finished_at", "decision", *_ANSWERS),
                source=source,
                machine_translation=selection.SHOWN,
            )
        ),
        "suggestions": list(
            volunteer.suggestions.order_by("pk").values(
                *("project__slug", "source", "output", "correction"),
                *("finished_at", "decision", "replaced"),
            )
        ),
        "flags": list(volunteer.flags.values("reason", "comment", "created_at", source=source)),
        "votes": list(volunteer.votes.values("value", correction=F("review__correction"))),
        "comments": list(volunteer.comments.values("text", "created_at")),
        "roles": dict(volunteer.memberships.values_list("project__slug", "role")),
        "projects": list(
            volunteer.participations.values(
                "project__slug", "trusted", "excluded", "had_role", "trial"
            )
        ),
        "sentences_shown": volunteer.exposures.count(),
    }


def delete(*volunteers: Volunteer, with_work: bool) -> None:
    """Delete accounts. Their work goes too, or stays under ones that say nothing about anyone."""
    people = [each.pk for each in volunteers]
    with transaction.atomic():
        changes.lock_alone(decisions.every_project())
        with administrators.keeping_one():
            for volunteer in Volunteer.objects.filter(pk__in=people).select_for_update():
                erasure.erase_log(volunteer)
                if with_work:
                    decisions.erase_work(volunteer)
                    volunteer.delete()
                else:
                    erasure.blank(volunteer)
    erasure.end_sessions(people)  # which reads them all, and so must not hold up the rounds
