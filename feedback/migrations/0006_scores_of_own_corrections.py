"""Drops the scores that were made against a curator's text, so that a worker makes them again."""

from typing import Any

from django.db import migrations


def drop(apps: Any, schema_editor: Any) -> None:
    measurements = apps.get_model("feedback.Measurement").objects
    edited = measurements.using(schema_editor.connection.alias).exclude(
        review__original_correction=""
    )
    edited.delete()


class Migration(migrations.Migration):
    dependencies = [("feedback", "0005_one_account_a_name")]
    operations = [migrations.RunPython(drop, migrations.RunPython.noop)]
