"""How usernames are compared. Each database has its own idea of case, so Python folds them."""

from typing import TYPE_CHECKING, Any
from unicodedata import normalize

from django.contrib.auth.models import UserManager
from django.db import models

if TYPE_CHECKING:
    from feedback.models.people import Volunteer


def fold(name: str) -> str:
    """Return the form that a name shares with its spellings in other cases and encodings."""
    return normalize("NFKC", normalize("NFKC", name).casefold())


class FoldedNameField(models.TextField[str, str]):
    """Holds the row's username, folded whenever the row is saved."""

    def pre_save(self, model_instance: Any, add: bool) -> str:
        folded = fold(model_instance.username)
        setattr(model_instance, self.attname, folded)
        return folded


class VolunteerManager(UserManager["Volunteer"]):
    use_in_migrations = False

    def alike(self, name: str) -> "models.QuerySet[Volunteer]":
        """Find the accounts that have this name in any case."""
        return self.filter(folded_name=fold(name))

    def named(self, name: str) -> "models.QuerySet[Volunteer]":
        """Find whom a name means. Among namesakes, the exact spelling decides."""
        exact = self.filter(username=name)
        return exact if exact.exists() else self.alike(name)

    def get_by_natural_key(self, username: str | None) -> "Volunteer":
        return self.named(username or "").earliest("pk")
