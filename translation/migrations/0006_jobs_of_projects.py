from typing import Any

import django.db.models.deletion
from django.db import migrations, models

ACTIVE = ["queued", "running"]
SHARED = ["translate", "draft", "update", "retrain", "effect", "order", "measure", "domain"]
OF_PROJECTS = ["import", "train", "order", "measure", "synthesise"]


def give_jobs_their_projects(apps: Any, schema_editor: Any) -> None:
    jobs = apps.get_model("translation", "Job").objects
    system = apps.get_model("translation", "System").objects.filter(pk=models.OuterRef("system"))
    jobs.update(project=models.Subquery(system.values("project")))
    # Two systems of a project could each have the same job waiting. The first does for both.
    first: dict[tuple[int, str], int] = {}
    for job in jobs.filter(kind__in=["order", "measure"], state__in=ACTIVE).order_by("pk"):
        kept = first.setdefault((job.project_id, job.kind), job.pk)
        if kept != job.pk:
            jobs.filter(pk=kept).update(again=True)
            job.delete()
    jobs.filter(kind__in=OF_PROJECTS).update(system=None)
    # PostgreSQL alters no table whose deferred checks are pending.
    schema_editor.connection.check_constraints(table_names=["translation_job"])


def owner(model: str, **options: Any) -> Any:
    return models.ForeignKey(
        on_delete=django.db.models.deletion.CASCADE,
        related_name="jobs",
        to=f"translation.{model}",
        **options,
    )


class Migration(migrations.Migration):
    dependencies = [("translation", "0005_erased_and_trained_on")]

    operations = [
        migrations.RemoveConstraint("job", "one_active_job"),
        migrations.AddField("job", "project", owner("project", null=True)),
        migrations.AlterField("job", "system", owner("system", null=True)),
        migrations.RunPython(give_jobs_their_projects),
        migrations.AlterField("job", "project", owner("project")),
        migrations.AlterField(
            "job",
            "due_at",
            models.DateTimeField(help_text="When it is next tried, if it was put off.", null=True),
        ),
        migrations.AddConstraint(
            "job",
            models.UniqueConstraint(
                condition=models.Q(kind__in=SHARED, state__in=ACTIVE),
                fields=("system", "kind"),
                name="one_active_job",
            ),
        ),
        migrations.AddConstraint(
            "job",
            models.UniqueConstraint(
                condition=models.Q(kind__in=SHARED, state__in=ACTIVE) & models.Q(system=None),
                fields=("project", "kind"),
                name="one_active_job_a_project",
            ),
        ),
    ]
