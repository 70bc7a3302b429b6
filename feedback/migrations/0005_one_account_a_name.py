"""Makes folded names unique, and erases what release 0.1.0 kept of the accounts that it deleted."""

from typing import Any

from django.db import migrations, models


def forget_deleted(apps: Any, schema_editor: Any) -> None:
    def rows(name: str) -> Any:
        return apps.get_model(name).objects.using(schema_editor.connection.alias)

    people, log = rows("feedback.Volunteer"), rows("admin.LogEntry")
    blank = people.filter(is_active=False, username__regex="^deleted-[0-9a-f]{12}$")
    rows("account.EmailAddress").filter(user__in=blank).delete()
    log.filter(user__in=blank).delete()

    names = {
        str(pk): name for pk, name in people.exclude(pk__in=blank).values_list("pk", "username")
    }
    in_use = set(names.values())
    for entry in log.filter(content_type__model__in=["volunteer", "contributor"]):
        if entry.object_id not in names:
            entry.delete()
    for entry in log.filter(content_type__model="membership"):
        if entry.object_repr.partition(",")[0] not in in_use:
            entry.delete()


class Migration(migrations.Migration):
    dependencies = [
        ("account", "0001_initial"),
        ("admin", "0003_logentry_add_action_flag_choices"),
        ("contenttypes", "0002_remove_content_type_name"),
        ("feedback", "0004_folded_names"),
    ]
    operations = [
        migrations.AddConstraint(
            "volunteer",
            models.UniqueConstraint(fields=("folded_name", "namesake"), name="one_account_a_name"),
        ),
        migrations.RunPython(forget_deleted, migrations.RunPython.noop),
    ]
