"""The text: projects, their source sentences and imported references."""

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models

from translation import languages
from translation.analysis.sentence_filters import RULES, Selection

_language_code = RegexValidator(f"^{languages.CODE}$", "Enter a code such as fi or pt_BR.")
_dictionary_link = RegexValidator(
    r"^https?://[^\s/{}]+/\S*\{word\}\S*$", "Enter a web address with {word} in it."
)


def every_rule() -> list[str]:
    return list(RULES)


def thesis_protocol() -> list[str]:
    return ["intelligibility", "accuracy", "correction"]


class Project(models.Model):
    """One language pair in one domain."""

    class Order(models.TextChoices):
        IMPORTED = "imported", "As imported"
        LEARNING = "learning", "First those from which the model would learn most"

    class Audience(models.TextChoices):
        MEMBERS = "members", "Its curators and researchers"
        ACCOUNTS = "accounts", "Anyone with an account, but never through an outside service"
        ACCOUNTS_AT_A_COST = "at_a_cost", "Anyone with an account, even through an outside service"

    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100)
    description = models.TextField(blank=True, help_text="Shown to volunteers.")
    source_code = models.CharField("source language", max_length=12, validators=[_language_code])
    target_code = models.CharField("target language", max_length=12, validators=[_language_code])
    protocol = models.JSONField(
        default=thesis_protocol, editable=False, help_text="The names of a review's steps."
    )
    reviews_wanted = models.PositiveSmallIntegerField(
        default=2,
        validators=[MinValueValidator(1)],
        help_text="How many volunteers get each translation. First opinions come first.",
    )
    agreement_share = models.PositiveSmallIntegerField(
        default=10,
        validators=[MaxValueValidator(100)],
        help_text="The percentage of sentences that several people get at once, to measure "
        "how well they agree.",
    )
    agreement_raters = models.PositiveSmallIntegerField(
        default=3, validators=[MinValueValidator(2)], help_text="How many people get those."
    )
    goal = models.PositiveIntegerField(
        default=1000,
        validators=[MinValueValidator(1)],
        help_text="The number of corrections that volunteers are shown progress toward.",
    )
    dictionary_link = models.CharField(
        max_length=300,
        blank=True,
        validators=[_dictionary_link],
        help_text="An online dictionary, such as https://en.wiktionary.org/wiki/{word}",
    )
    retrain_after = models.PositiveIntegerField(
        default=100,
        validators=[MinValueValidator(1)],
        help_text="Retrain when this many new corrections have arrived. Trusted ones do not wait.",
    )
    flags_to_retire = models.PositiveSmallIntegerField(
        default=3,
        validators=[MinValueValidator(1)],
        help_text="A sentence is retired while this many volunteers have open flags on it.",
    )
    min_words = models.PositiveSmallIntegerField("fewest words", default=1)
    max_words = models.PositiveSmallIntegerField("most words", default=100)
    rules = models.JSONField(default=every_rule, blank=True)
    sample_size = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text="Take this many of each import's new sentences, spread evenly over lengths.",
    )
    seed = models.PositiveIntegerField(default=0, help_text="The same seed draws the same sample.")
    order = models.CharField(max_length=10, choices=Order, default=Order.IMPORTED)
    translates_for = models.CharField(
        max_length=10,
        choices=Audience,
        default=Audience.MEMBERS,
        help_text="They can get back any correction or imported translation that it has learned.",
    )
    earliest_year = models.PositiveSmallIntegerField(
        null=True,
        blank=True,
        default=1900,
        help_text="A document that is said to be older is declined. Leave it empty for no limit.",
    )

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if (self.min_words or 0) > (self.max_words or 0):
            raise ValidationError("The fewest words cannot be more than the most.")
        if self.source_code and self.source_code == self.target_code:
            raise ValidationError("The source and target languages must differ.")

    def lock(self) -> None:
        """Make others wait who change the project's own jobs. Take it before any system's lock."""
        Project.objects.select_for_update(no_key=True).filter(pk=self.pk).first()

    @property
    def selection(self) -> Selection:
        return Selection(self.min_words, self.max_words, self.rules)

    @property
    def langs(self) -> tuple[str, str]:
        return self.source_code, self.target_code

    @property
    def source_language(self) -> languages.Language:
        return languages.Language(self.source_code)

    @property
    def target_language(self) -> languages.Language:
        return languages.Language(self.target_code)


class Sentence(models.Model):
    class Status(models.TextChoices):
        ACTIVE = "active"
        RETIRED = "retired"  # by a curator
        SET_ASIDE = "set_aside"  # because the decoder cannot translate it
        LEFT_OUT = "left_out"  # by the project's selection
        IMPORTING = "importing"  # hidden; see staging.py

    project = models.ForeignKey(Project, models.CASCADE, related_name="sentences")
    text = models.TextField()
    # Stands in for the text in the unique index, whose entries PostgreSQL limits to 2.7 KB.
    digest = models.CharField(max_length=32, editable=False)
    document = models.CharField(max_length=200, blank=True)
    position = models.PositiveIntegerField(
        null=True, blank=True, help_text="Its place in its document, or line in its file."
    )
    held_out = models.BooleanField(
        default=False,
        help_text="Only checks new models against its references. Volunteers never get it.",
    )
    trained_on = models.BooleanField(
        "in the baseline's corpus",
        db_default=False,
        default=False,
        help_text="It is held out, but the baseline was trained on it, so it checks nothing.",
    )
    status = models.CharField(max_length=10, choices=Status, default=Status.ACTIVE)
    status_reason = models.TextField(blank=True)
    words = models.PositiveSmallIntegerField(default=0)
    rank = models.IntegerField(null=True, help_text="Its place in the learning order, below zero.")
    replaces = models.ForeignKey(
        "self",
        models.SET_NULL,
        null=True,
        related_name="+",
        db_index=False,
        help_text="The earlier wording, which keeps the reviews that were made of it.",
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "digest"], name="sentence_once_a_project")
        ]
        indexes = [
            models.Index(
                fields=["project"], condition=models.Q(held_out=True), name="held_out_sentences"
            ),
            models.Index(fields=["project", "document", "position"], name="sentences_in_order"),
            models.Index(fields=["project", "status", "id"], name="sentences_by_status"),
            *(
                models.Index(
                    fields=[field], condition=models.Q(**{f"{field}__isnull": False}), name=name
                )
                for field, name in (("rank", "ranked_sentences"), ("replaces", "reworded"))
            ),
        ]

    def __str__(self) -> str:
        return self.text


class Reference(models.Model):
    """A human translation that was imported with its sentence."""

    sentence = models.ForeignKey(
        Sentence, models.CASCADE, related_name="references", db_index=False
    )
    text = models.TextField()
    digest = models.CharField(max_length=32, editable=False)
    is_correction = models.BooleanField(
        default=False, help_text="Models learn from it, and exports hold it."
    )
    output = models.TextField(blank=True, help_text="The machine translation that came with it.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["sentence", "digest", "is_correction"], name="reference_once"
            )
        ]
        indexes = [
            models.Index(
                fields=["sentence"],
                condition=models.Q(is_correction=True),
                name="imported_corrections",
            )
        ]

    def __str__(self) -> str:
        return self.text


class DictionaryEntry(models.Model):
    """One translation of a word, from an imported dictionary."""

    LENGTH = 200

    project = models.ForeignKey(Project, models.CASCADE, related_name="dictionary", db_index=False)
    headword = models.CharField(max_length=LENGTH)  # in lower case
    translation = models.CharField(max_length=LENGTH)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "headword", "translation"], name="dictionary_entry_once"
            )
        ]

    def __str__(self) -> str:
        return f"{self.headword}: {self.translation}"
