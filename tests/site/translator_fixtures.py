"""A site whose projects translate by a stand-in."""

import re
from types import SimpleNamespace

from django.conf import settings

from tests.site.factories import add_sentences, make_project
from translation.engine.output import Origin, Output
from translation.models import Project
from translation.projects import baselines
from translation.versions import registry


def stand_in():
    """It writes in capitals, and does not know words that begin with x."""
    seen = SimpleNamespace(asked=[], before=lambda text: None)

    def translator(system, version):
        def translate(text):
            seen.before(text)
            seen.asked.append((system.project.slug, version.number, text))
            unknown = [word.span() for word in re.finditer(r"\bx\w+", text)]
            return Output(
                text.upper(), unknown, Origin.CORRECTION if "!" in text else Origin.DECODER
            )

        return translate

    settings.ENGINE.live = translator
    return seen


def open_to_all():
    Project.objects.update(translates_for=Project.Audience.ACCOUNTS)


def adapted(system):
    """Version 2, as if it had learned from a correction."""
    origin = registry.basis(system)
    fields = {"verdict": "unchecked", "baseline": origin, "corrections": 1}
    version = registry.record(system, settings.ENGINE.folder("adapted"), **fields)
    registry.make_current(version)
    return version


def add_domain(slug, words):
    project = make_project(slug, translates_for=Project.Audience.ACCOUNTS)
    add_sentences(project, [f"{a} ja {b}." for a in words.split() for b in words.split()])
    baselines.share(project)
    return project
