"""Stores each username folded, and numbers the names that differ only in case."""

from collections import Counter
from typing import Any

from django.db import migrations, models

from feedback.models.names import FoldedNameField, fold


def fold_names(apps: Any, schema_editor: Any) -> None:
    people = apps.get_model("feedback.Volunteer").objects.using(schema_editor.connection.alias)
    seen = Counter[str]()
    for pk, name in list(people.order_by("pk").values_list("pk", "username")):
        people.filter(pk=pk).update(folded_name=fold(name), namesake=seen[fold(name)])
        seen[fold(name)] += 1


class Migration(migrations.Migration):
    dependencies = [("feedback", "0003_standing_of_stored_work")]
    operations = [
        migrations.AlterModelManagers("volunteer", []),
        migrations.AddField(
            "volunteer", "folded_name", FoldedNameField(default="", editable=False)
        ),
        migrations.AddField(
            "volunteer", "namesake", models.PositiveSmallIntegerField(default=0, editable=False)
        ),
        migrations.AlterField(
            "invitation",
            "name",
            models.CharField(help_text="Who it is for. Guests do not see this.", max_length=100),
        ),
        migrations.RunPython(fold_names, migrations.RunPython.noop),
    ]
