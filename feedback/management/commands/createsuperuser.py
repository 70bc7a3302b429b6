from django.contrib.auth.management.commands import createsuperuser

from translation.management import site


class Command(site.Command, createsuperuser.Command):
    """Django's command, made to work on a site that has never been started."""

    help = "Make an admin account."
    requires_migrations_checks = False
