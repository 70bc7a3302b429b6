"""A system stores its kind, and a version lists other corrections than reviews by table and id."""

from typing import Any

from django.db import migrations, models

SUGGESTED = 2**40  # was added to a suggestion's id. An imported correction's was negative


def named(number: int) -> int | str:
    if number < 0:
        return f"imported {-number}"
    return f"suggestion {number - SUGGESTED}" if number >= SUGGESTED else number


def fill_in(apps: Any, schema_editor: Any) -> None:
    alias = schema_editor.connection.alias
    systems = apps.get_model("translation.System").objects.using(alias)
    systems.exclude(service="").update(kind=models.F("service"))
    systems.filter(imported=True).update(kind="imported")
    for version in apps.get_model("translation.ModelVersion").objects.using(alias).iterator():
        lists = [[*map(named, ids)] for ids in (version.learned, version.dormant)]
        if lists != [version.learned, version.dormant]:
            version.learned, version.dormant = lists
            version.save(update_fields=["learned", "dormant"])


class Migration(migrations.Migration):
    # feedback's reads the lists as they were.
    dependencies = [("translation", "0007_protocol"), ("feedback", "0003_standing_of_stored_work")]
    operations = [
        migrations.AddField(
            "system",
            "kind",
            models.CharField(default="phrase-based", editable=False, max_length=20),
        ),
        migrations.RunPython(fill_in),
    ]
