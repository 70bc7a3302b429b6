"""Records which folders the site made, and so may remove. See versions/pruning.py."""

from pathlib import Path

from django.conf import settings
from django.db import models


def areas() -> dict[str, Path]:
    """Name the directories in which rows keep their files, each in a folder of its own."""
    return {
        "models": Path(settings.MODELS_DIR),
        "experiments": Path(settings.EXPERIMENTS_DIR),
        "uploads": Path(settings.MEDIA_ROOT),
    }


class OwnFolder(models.Model):
    """A folder that the site made, remembered even after the row that named it is deleted."""

    area = models.CharField(max_length=20)
    name = models.CharField(max_length=100)
    unneeded_since = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["area", "name"], name="own_folder_once")]

    def __str__(self) -> str:
        return f"{self.area}/{self.name}"
