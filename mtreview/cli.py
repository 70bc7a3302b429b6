"""The `mtreview` command."""

import io
import os
import signal
import sys

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, load_command_class

from mtreview import data_folder

# These turn files into files. They skip the site's start-up, so they need no database or secret.
FILE_COMMANDS = frozenset({"adapt", "export_model", "moses", "preview", "train", "translate"})
HELP = frozenset({"help", "--help", "-h"})


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "mtreview.settings")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # sentences come out the same in any locale
    argv = ["mtreview", *(sys.argv[1:] or ["help"])]
    try:
        if argv[1] in FILE_COMMANDS:
            load_command_class("translation", argv[1]).run_from_argv(argv)
        else:
            if HELP.isdisjoint(argv):
                data_folder.create()
            settings.INSTALLED_APPS  # noqa: B018 (Django would hide a bad setting's message)
            execute_from_command_line(argv)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except BrokenPipeError:
        # The reader left, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + signal.SIGPIPE)
    except (OSError, ImproperlyConfigured) as error:
        sys.exit(f"mtreview: {error}")
