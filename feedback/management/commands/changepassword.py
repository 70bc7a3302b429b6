import getpass
from typing import Any

from django.contrib.auth.management.commands import changepassword
from django.core.management import CommandError

from feedback.models import Token, Volunteer
from translation.management import site


class Command(site.Command, changepassword.Command):
    """Django's command, made to take a name in any case and to end the account's API token."""

    help = "Set an account's password, and end its API token."
    requires_migrations_checks = False

    def handle(self, *args: Any, **options: Any) -> str | None:
        name = options["username"] or getpass.getuser()
        found = list(Volunteer.objects.named(name))
        if len(found) != 1:
            raise CommandError(f"no account has exactly the name {name}")
        done = super().handle(*args, **options | {"username": found[0].username})
        Token.objects.filter(volunteer=found[0]).delete()
        return done
