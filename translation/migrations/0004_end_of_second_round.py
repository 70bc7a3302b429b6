from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("translation", "0003_withdrawn_output"),
    ]

    operations = [
        migrations.AddField(
            model_name="secondround",
            name="ended_at",
            field=models.DateTimeField(
                help_text="Later ratings are not in its verdict.", null=True
            ),
        ),
        migrations.AddField(
            model_name="secondround",
            name="stopped",
            field=models.BooleanField(
                default=False, help_text="It ended early, and has no verdict."
            ),
        ),
    ]
