from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("feedback", "0007_muted_planters")]

    operations = [
        migrations.RenameModel("Sighting", "Exposure"),
        migrations.AlterField(
            model_name="exposure",
            name="volunteer",
            field=models.ForeignKey(
                db_index=False,
                on_delete=models.CASCADE,
                related_name="exposures",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
    ]
