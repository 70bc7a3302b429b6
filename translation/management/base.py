"""What every mtreview command shares: one-line errors, progress, and the --langs argument."""

import re
from argparse import ArgumentTypeError
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from translation.errors import InputError
from translation.languages import CODE


def language_pair(value: str) -> tuple[str, str]:
    """The argparse type of --langs: "fi-en" gives ("fi", "en")."""
    match = re.fullmatch(f"({CODE})-({CODE})", value)
    if not match or match[1] == match[2]:
        raise ArgumentTypeError(
            f"{value!r} is not two different language codes, such as fi-en or pt_BR-en"
        )
    return match[1], match[2]


class Command(BaseCommand):
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--force-color",
        "--no-color",
        "--pythonpath",
        "--settings",
        "--traceback",
        "--verbosity",
        "--version",
    }

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except BrokenPipeError:
            raise
        except InputError as error:
            raise CommandError(str(error)) from error
        except OSError as error:
            named = f"{error.filename}: {error.strerror}" if error.filename else str(error)
            raise CommandError(named) from error

    def progress(self, message: str) -> None:
        # `str` as the style, because Django would paint standard error red.
        self.stderr.write(message, style_func=str)
        self.stderr.flush()
