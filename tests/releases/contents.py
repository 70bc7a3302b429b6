"""What a site holds, printed as JSON by a process that has the site's settings."""

import json

from feedback.models import Review, Volunteer
from feedback.pseudonyms import pseudonyms
from mtreview.backups.database import latest_models
from tests.site.factories import PASSWORD
from translation.engine.model import LocalTranslator
from translation.engine.output import Output
from translation.models import Experiment, Upload
from translation.systems.translator import Translator
from translation.versions import registry

# Each with an outside system's draft. No model has learned the last two as they stand.
SENTENCES = {
    "Hirvi nukkuu.": "One elk sleeps.",
    "Kissa laulaa nopeasti.": "One cat sings fast.",
    "Karhu juoksee Helsinkiin.": "One bear runs to Helsinki.",
}


def print_tables():
    """As Django reads them, generated columns included."""
    models = latest_models().get_models(include_auto_created=True)
    _print({each._meta.db_table: list(each.objects.order_by("pk").values()) for each in models})


def print_work():
    """What people would miss. It must mean the same in every release, whatever the tables."""
    reviews = Review.objects.order_by("pk").values_list(
        *("project__slug", "volunteer__username", "sentence__text", "translation__text"),
        *("intelligibility", "accuracy", "correction", "original_correction", "finished_at"),
    )
    people = Volunteer.objects.order_by("pk")
    _print(
        {
            "reviews": list(reviews),
            "people": [[p.username, pseudonyms(1)(p.pk)] for p in people],
            "password works": people[0].check_password(PASSWORD),
            "reports": [list(each.files()) for each in Experiment.objects.order_by("pk")],
            "uploads": [each.file.read().decode() for each in Upload.objects.order_by("pk")],
            "translations": dict(_translations()),
        }
    )


def _translations():
    for system in registry.systems_with_a_model():
        current = registry.current(system)
        for version in (current.origin, current):
            if version.outside:
                model = Translator.layered(version.path, lambda text: Output(SENTENCES[text], []))
            else:
                model = Translator(LocalTranslator(version.path).translate, None)
            name = f"{system.project.slug}, {version.recipe or 'baseline'}"
            yield name, [output.text for output in model.translate(SENTENCES)]


def _print(value):
    def plain(value):
        return bytes(value).hex() if isinstance(value, bytes | memoryview) else value.isoformat()

    print(json.dumps(value, default=plain))
