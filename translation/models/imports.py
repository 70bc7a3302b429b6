"""Files that curators upload, and imports that are under way."""

import uuid

from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import models

from translation.formats import plain
from translation.formats.entries import LAYOUTS, MAX_SYSTEM_CHARACTERS
from translation.models.jobs import Job
from translation.models.projects import Project, Sentence


def own_folder(row: models.Model, name: str) -> str:
    """Give an upload a folder of its own, so it keeps its name, which tells format and document."""
    return f"{uuid.uuid4().hex}/{name}"


def within_limit(file: "File[bytes]") -> None:
    if file.size > plain.MAX_BYTES:
        raise ValidationError(f"A file can hold at most {plain.MAX_BYTES:,} bytes; split it.")


class Upload(models.Model):
    class Role(models.TextChoices):
        """What a file's translations are."""

        REFERENCES = "references", "Sentences, with any references"
        OUTPUT = "output", "Another system's output, to be rated blind"
        CORRECTIONS = "corrections", "Existing corrections, to learn from and export"
        HELD_OUT = "held_out", "Held-out pairs, only to check new models"
        BASELINE = "baseline", "A parallel corpus, to train a baseline on"

    project = models.ForeignKey(Project, models.CASCADE, related_name="uploads")
    file = models.FileField(
        upload_to=own_folder,
        max_length=300,
        validators=[within_limit],
        help_text="Text, CSV, TSV, XLSX, JSON lines, TMX, XLIFF, PO, or WMT's SGML or XML, "
        "gzipped or not.",
    )
    translations = models.FileField(
        upload_to=own_folder,
        max_length=300,
        blank=True,
        validators=[within_limit],
        help_text="The other file of a line-aligned pair, or a document's translation.",
    )
    align = models.BooleanField(
        "align sentences",
        default=False,
        help_text="The two files are a document and its translation, and need not match line "
        "for line. Doubtful pairs are listed, and their translations left out.",
    )
    role = models.CharField("holds", max_length=12, choices=Role, default=Role.REFERENCES)
    system = models.CharField(
        max_length=MAX_SYSTEM_CHARACTERS,
        blank=True,
        help_text="The name of the system that made the output, or that gets the baseline.",
    )
    layout = models.CharField(max_length=10, choices=LAYOUTS, default="auto")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="upload")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name = "import"

    def __str__(self) -> str:
        return str(self.file.name).partition("/")[2]


class UnsettledImport(models.Model):
    """Says that a project has hidden sentences, and whether they are to be shown or removed."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True)
    committed = models.BooleanField(default=False)
    follow_up = models.CharField(
        max_length=20, blank=True, help_text="The kind of job that is due."
    )

    def __str__(self) -> str:
        return f"Import into {self.project}"


class Addition(models.Model):
    """A reference, or a system's output, that waits for its import to be settled."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="additions")
    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="+", db_index=False)
    system = models.ForeignKey(
        "System", models.CASCADE, null=True, related_name="+", db_index=False
    )
    text = models.TextField()
    digest = models.CharField(max_length=32, help_text="Tells it from the sentence's others.")
    output = models.TextField(blank=True)
    is_correction = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sentence", "digest"], name="addition_once")]

    def __str__(self) -> str:
        return self.text
