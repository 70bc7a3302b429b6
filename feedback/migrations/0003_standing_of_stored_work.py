"""Fills in, for what release 0.1.0 stored, who is a stranger, who rated blind and which flags count."""

from typing import Any

from django.conf import settings
from django.db import migrations
from django.db.models import Q

SUGGESTED = 2**40  # added to a suggestion's id in a version's list


def fill_in(apps: Any, schema_editor: Any) -> None:
    def rows(name: str) -> Any:
        return apps.get_model(name).objects.using(schema_editor.connection.alias)

    reviews, participants = rows("feedback.Review"), rows("feedback.Participant")
    for project, person in rows("feedback.Membership").values_list("project", "volunteer"):
        participants.create(project_id=project, volunteer_id=person, had_role=True)
        reviews.filter(project=project, volunteer=person).update(blind=False)
    reviews.filter(volunteer__is_superuser=True).update(blind=False)

    serving = set()
    for version in rows("translation.ModelVersion").exclude(folder="").iterator():
        if 0 in version.learned:  # marked an edited correction, as an empty fingerprint now does
            version.learned = [pk for pk in version.learned if pk]
            version.save(update_fields=["learned"])
        if version.serving:
            serving.update(version.learned)
    if settings.SITE_URL:
        authors = {
            author
            for work, offset in ((reviews, 0), (rows("feedback.Suggestion"), SUGGESTED))
            for pk, author in work.values_list("pk", "volunteer").iterator()
            if pk + offset in serving
        }
        uninvited = rows("feedback.Volunteer").filter(
            invitation=None, trusted=False, is_staff=False, is_superuser=False
        )
        for pk in set(uninvited.values_list("pk", flat=True)) - authors:
            uninvited.filter(pk=pk).update(stranger=True)

    heard = Q(volunteer__stranger=False, volunteer__excluded=False)
    rows("feedback.Flag").filter(heard, state="open").update(counts=True)


class Migration(migrations.Migration):
    dependencies = [("feedback", "0002_standing"), ("translation", "0002_standing")]
    operations = [migrations.RunPython(fill_in, migrations.RunPython.noop)]
