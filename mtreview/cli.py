"""The `mtreview` command."""

import io
import os
import signal
import sys
import textwrap

import django
from django.conf import settings
from django.core import management
from django.core.exceptions import ImproperlyConfigured

from mtreview import data_folder, ownership

# These turn files into files. They skip the site's start-up, so they need no database or secret.
FILE_COMMANDS = frozenset(
    {
        "adapt",
        "align",
        "experiment",
        "export_model",
        "import_model",
        "moses",
        "preview",
        "synthesise",
        "train",
        "translate",
    }
)
# These make the database that a site moves to, and so may meet a folder that is still another's.
MOVING = frozenset({"migrate", "restore"})
HELP = frozenset({"help", "--help", "-h"})


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "mtreview.settings")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # sentences come out the same in any locale
    try:
        _run(["mtreview", *sys.argv[1:]])
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except BrokenPipeError:
        # The reader left, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + signal.SIGPIPE)
    except (OSError, ImproperlyConfigured) as error:
        sys.exit(f"mtreview: {error}")


def _run(argv: list[str]) -> None:
    if argv[1:] in ([], ["--help"], ["-h"]):
        print(_overview())
    elif argv[1] in FILE_COMMANDS:
        management.load_command_class("translation", argv[1]).run_from_argv(argv)
    else:
        if HELP.isdisjoint(argv):
            data_folder.create()
        settings.INSTALLED_APPS  # noqa: B018 (Django would hide a bad setting's message)
        if argv[1] not in MOVING and HELP.isdisjoint(argv):
            ownership.require()
        management.execute_from_command_line(argv)


def _overview() -> str:
    django.setup()
    lines = ["usage: mtreview COMMAND [--help]", ""]
    for own_app in ("mtreview", "feedback", "translation"):
        for name in sorted(n for n, app in management.get_commands().items() if app == own_app):
            text = f"  {name:18}{management.load_command_class(own_app, name).help}"
            lines += textwrap.wrap(text, 100, subsequent_indent=" " * 20)
    return "\n".join([*lines, "", "`mtreview help` also lists Django's own commands."])
