"""What volunteers do in a round."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from feedback.models.people import Volunteer
from translation.models import Project, Sentence, Translation

GRADES = [(grade, grade) for grade in range(1, 6)]
NOVELTY, NOVELTY_LENGTH = "A word or an edit that the model has from this author alone.", 100


class CheckItem(models.Model):
    """A translation whose ratings are known. A round has at most one, which looks like the rest."""

    TOLERANCE = 1  # on each scale

    translation = models.OneToOneField(Translation, models.CASCADE, related_name="check_item")
    intelligibility = models.PositiveSmallIntegerField(choices=GRADES)
    accuracy = models.PositiveSmallIntegerField(choices=GRADES)

    def __str__(self) -> str:
        return f"Check item {self.pk}"

    def passed_by(self, review: "Review") -> bool:
        pairs = zip(review.ratings, self.ratings, strict=True)
        return all(abs((given or 0) - known) <= self.TOLERANCE for given, known in pairs)

    @property
    def ratings(self) -> tuple[int, int]:
        return self.intelligibility, self.accuracy


class Round(models.Model):
    SIZES = (10, 20)

    project = models.ForeignKey(Project, models.CASCADE, related_name="rounds")
    volunteer = models.ForeignKey(Volunteer, models.PROTECT, related_name="rounds")
    size = models.PositiveSmallIntegerField()
    corrected = models.PositiveSmallIntegerField(default=0)
    check_after = models.PositiveSmallIntegerField(
        null=True, help_text="The number of corrections after which a check item is due."
    )
    started_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["volunteer", "project"],
                condition=models.Q(finished_at=None),
                name="one_open_round",
            )
        ]

    def __str__(self) -> str:
        return f"Round {self.pk}"


class Review(models.Model):
    """One volunteer's answers about one translation, and how long they took."""

    class Step(models.TextChoices):
        """What the review waits for, or how it ended. Each of the first three names a field."""

        INTELLIGIBILITY = "intelligibility"
        ACCURACY = "accuracy"
        CORRECTION = "correction"
        DONE = "done"  # every step is answered, of which none need be a correction
        FLAGGED = "flagged"
        SKIPPED = "skipped"
        CHECKED = "checked"  # a check item, which ends with its ratings

    class Decision(models.TextChoices):
        """A curator's, on the correction. The ratings stand either way."""

        ACCEPTED = "accepted"
        REJECTED = "rejected"

    class Kind(models.TextChoices):
        """What the volunteer was shown. Only an ordinary review's ratings are of a system."""

        ORDINARY = "", "The system's output"
        DAMAGED = "damaged", "A damaged copy, as a silent check"
        AFRESH = "afresh", "The source alone, to translate"

    round = models.ForeignKey(Round, models.CASCADE, related_name="reviews")
    translation = models.ForeignKey(Translation, models.PROTECT, related_name="reviews")
    # These repeat the round's and the translation's, for the constraint and index below.
    project = models.ForeignKey(Project, models.CASCADE, related_name="reviews", db_index=False)
    volunteer = models.ForeignKey(Volunteer, models.PROTECT, related_name="reviews", db_index=False)
    sentence = models.ForeignKey(Sentence, models.PROTECT, related_name="reviews")
    check_item = models.ForeignKey(CheckItem, models.SET_NULL, null=True, related_name="reviews")
    kind = models.CharField("shown", max_length=7, choices=Kind, blank=True)
    damaged = models.TextField(blank=True, help_text="What was shown in the output's place.")
    damaged_unknown = models.JSONField(null=True, help_text="Its spans of untranslated words.")
    blind = models.BooleanField(
        default=True, help_text="Its author could not read sources in the admin or in exports."
    )

    step = models.CharField(max_length=15, choices=Step, default=Step.INTELLIGIBILITY)
    step_started_at = models.DateTimeField()
    claim_expires_at = models.DateTimeField(null=True, db_index=True)
    finished_at = models.DateTimeField(null=True)

    intelligibility = models.PositiveSmallIntegerField(null=True)
    accuracy = models.PositiveSmallIntegerField(null=True)
    correction = models.TextField(blank=True)
    original_correction = models.TextField(
        blank=True, help_text="The volunteer's, if a curator has edited it."
    )
    decision = models.CharField(max_length=10, choices=Decision, blank=True)
    passed = models.BooleanField(
        null=True, help_text="Whether a stranger's correction showed that they read the source."
    )
    independent = models.BooleanField(
        default=False, help_text="The correction owes little to the output, and can judge a model."
    )
    novelty = models.CharField(max_length=NOVELTY_LENGTH, blank=True, help_text=NOVELTY)

    # How many unknown words were uncovered. Only a browser with JavaScript can tell.
    intelligibility_uncovered = models.PositiveSmallIntegerField(null=True)
    accuracy_uncovered = models.PositiveSmallIntegerField(null=True)

    # Elapsed time is the server's. Active time is the browser's: how long the page was in view.
    intelligibility_seconds = models.FloatField(null=True)
    intelligibility_active_seconds = models.FloatField(null=True)
    accuracy_seconds = models.FloatField(null=True)
    accuracy_active_seconds = models.FloatField(null=True)
    correction_seconds = models.FloatField(null=True)
    correction_active_seconds = models.FloatField(null=True)

    class Meta:
        constraints = [
            # Whoever has seen a source cannot judge any translation of it blind.
            models.UniqueConstraint(fields=["volunteer", "sentence"], name="one_review_a_sentence"),
            models.UniqueConstraint(
                fields=["round"], condition=models.Q(finished_at=None), name="one_open_review"
            ),
            models.CheckConstraint(
                condition=models.Q(intelligibility__range=(1, 5), accuracy__range=(1, 5)),
                name="ratings_from_1_to_5",
            ),
        ]
        indexes = [
            models.Index(fields=["project", "finished_at"], name="reviews_by_time"),
            models.Index(fields=["volunteer", "project", "finished_at"], name="reviews_by_author"),
            models.Index(fields=["project", "id"], name="reviews_in_order"),
            models.Index(
                fields=["project"], condition=models.Q(independent=True), name="independent_reviews"
            ),
            models.Index(fields=["project"], condition=~models.Q(novelty=""), name="novel_reviews"),
        ]

    def __str__(self) -> str:
        return f"Review {self.pk}"

    @property
    def shown(self) -> Translation:
        """The translation as the volunteer got it."""
        if self.kind == self.Kind.ORDINARY:
            return self.translation
        return Translation(text=self.damaged, unknown=self.damaged_unknown or [])

    @property
    def output(self) -> str:
        return self.shown.text

    @property
    def ratings(self) -> tuple[int | None, int | None]:
        return self.intelligibility, self.accuracy

    @property
    def rated_flawless(self) -> bool:
        return self.accuracy == 5

    @property
    def has_correction(self) -> bool:
        return self.step == self.Step.DONE and bool(self.correction)


HAS_CORRECTION = models.Q(step=Review.Step.DONE) & ~models.Q(correction="")


class Flag(models.Model):
    """A volunteer's word that a sentence is bad."""

    class Reason(models.TextChoices):
        NOT_A_SENTENCE = "not_a_sentence", _("It is broken, or not a sentence")
        WRONG_LANGUAGE = "wrong_language", _("It is in the wrong language")
        OFFENSIVE = "offensive", _("It is offensive or private")
        OTHER = "other", _("Something else")

    class State(models.TextChoices):
        OPEN = "open"
        UPHELD = "upheld"
        DISMISSED = "dismissed"

    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="flags")
    volunteer = models.ForeignKey(Volunteer, models.PROTECT, related_name="flags")
    reason = models.CharField(max_length=15, choices=Reason)
    comment = models.TextField(blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN, db_index=True)
    counts = models.BooleanField(
        default=False, help_text="It is open, and its author has standing and flags sparingly."
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["sentence", "volunteer"], name="one_flag_a_sentence")
        ]

    def __str__(self) -> str:
        return f"Flag {self.pk}"


class Exposure(models.Model):
    """A source sentence that the site has shown or given to someone, in whichever project."""

    volunteer = models.ForeignKey(
        Volunteer, models.CASCADE, related_name="exposures", db_index=False
    )
    digest = models.CharField(max_length=32)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["volunteer", "digest"], name="sighted_once")]

    def __str__(self) -> str:
        return f"Exposure {self.pk}"
