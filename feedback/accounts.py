"""A volunteer's rights over their account: getting back in, taking their data, and leaving."""

import secrets

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.db import transaction
from django.db.models import F
from django.http import HttpRequest
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from feedback import moderation, pool
from feedback.models import Review, Token, Volunteer
from translation import changes

_ACCOUNT = (
    *("username", "first_name", "last_name", "email", "date_joined", "last_login", "skills"),
    *("licence", "consented_at", "listed", "number_keys", "trusted", "excluded"),
)
_ANSWERS = [
    field.name
    for field in Review._meta.fields
    if field.name.startswith(("intelligibility", "accuracy", "correction", "original"))
]


def public_address(request: HttpRequest, path: str) -> str:
    """Behind a proxy, only SITE_URL knows the scheme."""
    site: str = settings.SITE_URL
    return site.rstrip("/") + path if site else request.build_absolute_uri(path)


def reset_link(request: HttpRequest, volunteer: Volunteer) -> str:
    uid = urlsafe_base64_encode(str(volunteer.pk).encode())
    token = default_token_generator.make_token(volunteer)
    return public_address(request, reverse("password_reset_confirm", args=[uid, token]))


def personal_data(volunteer: Volunteer) -> dict[str, object]:
    """All that is kept about them, but for a review under way, whose source may still be secret."""
    finished = volunteer.reviews.exclude(finished_at=None).order_by("pk")
    source = F("sentence__text")
    return {
        "account": {name: getattr(volunteer, name) for name in _ACCOUNT},
        "points": dict(volunteer.scores.values_list("project__slug", "points")),
        "reviews": list(
            finished.values(
                *("project__slug", "step", "finished_at", "decision", *_ANSWERS),
                source=source,
                machine_translation=F("translation__text"),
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
        "sentences_shown": volunteer.sightings.count(),
    }


def is_last_admin(volunteer: Volunteer) -> bool:
    admins = Volunteer.objects.filter(is_superuser=True, is_active=True)
    return volunteer.is_superuser and not admins.exclude(pk=volunteer.pk).exists()


@transaction.atomic
def delete(volunteer: Volunteer, *, with_work: bool) -> None:
    """Their work either goes too, or stays under an account that says nothing about anyone."""
    changes.lock_alone(moderation.every_project())
    row = Volunteer.objects.filter(pk=volunteer.pk)
    volunteer = row.select_for_update().get()
    if with_work:
        moderation.erase_work(volunteer)
        row.delete()
        return
    for review in volunteer.reviews.select_for_update().filter(finished_at=None):
        pool.release(review)
        review.delete()
    for personal in (volunteer.comments, volunteer.sightings, volunteer.effects):
        personal.all().delete()
    volunteer.flags.update(comment="")
    Token.objects.filter(volunteer=volunteer).delete()
    volunteer.memberships.all().delete()
    volunteer.groups.clear()
    volunteer.user_permissions.clear()
    kept = ("pk", "trusted", "excluded", "stranger", "licence", "consented_at")
    blank = Volunteer(
        username=f"deleted-{secrets.token_hex(6)}",
        is_active=False,
        listed=False,
        **{name: getattr(volunteer, name) for name in kept},
    )
    blank.set_unusable_password()
    blank.save()
