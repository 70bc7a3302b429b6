import django.core.validators
import django.db.models.deletion
import django.db.models.expressions
import django.db.models.functions.comparison
from django.db import migrations, models

import translation.models.imports
import translation.models.projects
import translation.models.systems


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Project",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(unique=True)),
                ("name", models.CharField(max_length=100)),
                ("description", models.TextField(blank=True, help_text="Shown to volunteers.")),
                (
                    "source_code",
                    models.CharField(
                        max_length=12,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[a-z]{2,3}(?:_[A-Za-z0-9]{2,8})?$",
                                "Enter a code such as fi or pt_BR.",
                            )
                        ],
                        verbose_name="source language",
                    ),
                ),
                (
                    "target_code",
                    models.CharField(
                        max_length=12,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[a-z]{2,3}(?:_[A-Za-z0-9]{2,8})?$",
                                "Enter a code such as fi or pt_BR.",
                            )
                        ],
                        verbose_name="target language",
                    ),
                ),
                (
                    "reviews_wanted",
                    models.PositiveSmallIntegerField(
                        default=2,
                        help_text="How many volunteers get each translation. First opinions come first.",
                        validators=[django.core.validators.MinValueValidator(1)],
                    ),
                ),
                (
                    "agreement_share",
                    models.PositiveSmallIntegerField(
                        default=10,
                        help_text="The percentage of sentences that several people get at once, to measure how well they agree.",
                        validators=[django.core.validators.MaxValueValidator(100)],
                    ),
                ),
                (
                    "agreement_raters",
                    models.PositiveSmallIntegerField(
                        default=3,
                        help_text="How many people get those.",
                        validators=[django.core.validators.MinValueValidator(2)],
                    ),
                ),
                (
                    "goal",
                    models.PositiveIntegerField(
                        default=1000,
                        help_text="The number of corrections that volunteers are shown progress toward.",
                        validators=[django.core.validators.MinValueValidator(1)],
                    ),
                ),
                (
                    "dictionary_link",
                    models.CharField(
                        blank=True,
                        help_text="An online dictionary, such as https://en.wiktionary.org/wiki/{word}",
                        max_length=300,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^https?://[^\\s/{}]+/\\S*\\{word\\}\\S*$",
                                "Enter a web address with {word} in it.",
                            )
                        ],
                    ),
                ),
                (
                    "retrain_after",
                    models.PositiveIntegerField(
                        default=100,
                        help_text="Retrain when this many new corrections have arrived. Trusted ones do not wait.",
                        validators=[django.core.validators.MinValueValidator(1)],
                    ),
                ),
                (
                    "flags_to_retire",
                    models.PositiveSmallIntegerField(
                        default=3,
                        help_text="A sentence is retired while this many volunteers have open flags on it.",
                        validators=[django.core.validators.MinValueValidator(1)],
                    ),
                ),
                (
                    "min_words",
                    models.PositiveSmallIntegerField(default=1, verbose_name="fewest words"),
                ),
                (
                    "max_words",
                    models.PositiveSmallIntegerField(default=100, verbose_name="most words"),
                ),
                (
                    "rules",
                    models.JSONField(blank=True, default=translation.models.projects.every_rule),
                ),
                (
                    "sample_size",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Take this many of each import's new sentences, spread evenly over lengths.",
                        null=True,
                        validators=[django.core.validators.MinValueValidator(1)],
                    ),
                ),
                (
                    "seed",
                    models.PositiveIntegerField(
                        default=0, help_text="The same seed draws the same sample."
                    ),
                ),
                (
                    "order",
                    models.CharField(
                        choices=[
                            ("imported", "As imported"),
                            ("learning", "First those from which the model would learn most"),
                        ],
                        default="imported",
                        max_length=10,
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Heartbeat",
            fields=[
                ("name", models.CharField(max_length=50, primary_key=True, serialize=False)),
                ("at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("translate", "Translate"),
                            ("update", "Update"),
                            ("retrain", "Retrain"),
                            ("experiment", "Experiment"),
                            ("second_round", "Second Round"),
                            ("effect", "Effect"),
                            ("import", "Import"),
                            ("train", "Train"),
                            ("order", "Order"),
                            ("measure", "Measure"),
                        ],
                        max_length=15,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        db_index=True,
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("progress", models.TextField(blank=True)),
                ("log", models.TextField(blank=True)),
                ("attempt", models.PositiveSmallIntegerField(default=0)),
                (
                    "again",
                    models.BooleanField(
                        default=False, help_text="Asked for again while it was running."
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("sent_at", models.DateTimeField(null=True)),
                ("started_at", models.DateTimeField(null=True)),
                ("heartbeat_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="CorpusComparison",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="translation.project",
                    ),
                ),
                ("basis", models.CharField(max_length=60)),
                ("findings", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="UnsettledImport",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="translation.project",
                    ),
                ),
                ("committed", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="ModelVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                (
                    "folder",
                    models.CharField(help_text="Empty once it has been discarded.", max_length=100),
                ),
                ("format", models.PositiveSmallIntegerField(verbose_name="folder format")),
                ("trained_on", models.JSONField()),
                ("recipe", models.CharField(blank=True, max_length=30)),
                ("corrections", models.PositiveIntegerField(default=0)),
                (
                    "learned",
                    models.JSONField(
                        default=list, help_text="The ids of those corrections' reviews."
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "verdict",
                    models.CharField(
                        choices=[
                            ("baseline", "Baseline"),
                            ("no_worse", "No Worse"),
                            ("worse", "Worse"),
                            ("unchecked", "Unchecked"),
                            ("instant", "Instant update"),
                        ],
                        max_length=10,
                    ),
                ),
                ("reason", models.TextField(blank=True)),
                (
                    "held_out",
                    models.PositiveIntegerField(default=0, verbose_name="held-out sentences"),
                ),
                ("bleu", models.FloatField(null=True, verbose_name="BLEU")),
                ("chrf", models.FloatField(null=True, verbose_name="chrF")),
                ("signature", models.TextField(blank=True)),
                ("comparisons", models.JSONField(default=list)),
                ("promoted_at", models.DateTimeField(null=True)),
                ("current_since", models.DateTimeField(null=True)),
                ("serving", models.BooleanField(default=False)),
                (
                    "baseline",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="translation.modelversion",
                    ),
                ),
                (
                    "best",
                    models.ForeignKey(
                        help_text="An earlier version that this one was not seen to match, and the next must.",
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="translation.modelversion",
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        help_text="The promoted version that an instant update takes its weights from.",
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="translation.modelversion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SecondRound",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="second_round",
                        to="translation.job",
                    ),
                ),
                (
                    "new",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="translation.modelversion",
                    ),
                ),
                (
                    "old",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="translation.modelversion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Sentence",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                ("digest", models.CharField(editable=False, max_length=32)),
                ("document", models.CharField(blank=True, max_length=200)),
                (
                    "position",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Its place in its document, or line in its file.",
                        null=True,
                    ),
                ),
                (
                    "held_out",
                    models.BooleanField(
                        default=False,
                        help_text="Only checks new models against its references. Volunteers never get it.",
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("active", "Active"),
                            ("retired", "Retired"),
                            ("set_aside", "Set Aside"),
                            ("left_out", "Left Out"),
                            ("importing", "Importing"),
                        ],
                        default="active",
                        max_length=10,
                    ),
                ),
                ("status_reason", models.TextField(blank=True)),
                ("words", models.PositiveSmallIntegerField(default=0)),
                (
                    "rank",
                    models.IntegerField(
                        help_text="Its place in the learning order, below zero.", null=True
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sentences",
                        to="translation.project",
                    ),
                ),
                (
                    "replaces",
                    models.ForeignKey(
                        db_index=False,
                        help_text="The earlier wording, which keeps the reviews that were made of it.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="translation.sentence",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Reference",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                ("digest", models.CharField(editable=False, max_length=32)),
                (
                    "is_correction",
                    models.BooleanField(
                        default=False, help_text="Models learn from it, and exports hold it."
                    ),
                ),
                (
                    "output",
                    models.TextField(
                        blank=True, help_text="The machine translation that came with it."
                    ),
                ),
                (
                    "sentence",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="references",
                        to="translation.sentence",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="System",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(help_text="Volunteers never see it.", max_length=100)),
                (
                    "recipe",
                    models.CharField(
                        choices=translation.models.systems.recipe_choices,
                        default="auto",
                        help_text="How it learns from corrections. Changing it starts a retraining.",
                        max_length=30,
                    ),
                ),
                (
                    "imported",
                    models.BooleanField(default=False, help_text="Its output comes from files."),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="systems",
                        to="translation.project",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="modelversion",
            name="system",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="versions",
                to="translation.system",
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="system",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="jobs",
                to="translation.system",
            ),
        ),
        migrations.CreateModel(
            name="Experiment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("recipes", models.JSONField()),
                (
                    "folds",
                    models.PositiveSmallIntegerField(
                        default=10,
                        validators=[
                            django.core.validators.MinValueValidator(2),
                            django.core.validators.MaxValueValidator(100),
                        ],
                    ),
                ),
                (
                    "seed",
                    models.PositiveIntegerField(
                        default=0, help_text="The same seed gives the same report."
                    ),
                ),
                ("folder", models.CharField(blank=True, max_length=100)),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="experiment",
                        to="translation.job",
                    ),
                ),
                (
                    "system",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="experiments",
                        to="translation.system",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Translation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                (
                    "unknown",
                    models.JSONField(default=list, help_text="Spans of untranslated words."),
                ),
                ("seen", models.BooleanField(default=False)),
                ("in_pool", models.BooleanField(default=True)),
                (
                    "claims",
                    models.PositiveSmallIntegerField(
                        default=0, help_text="Reviews done or under way."
                    ),
                ),
                (
                    "covered",
                    models.BooleanField(
                        default=False, help_text="Some translation of its sentence has a claim."
                    ),
                ),
                (
                    "quota",
                    models.PositiveSmallIntegerField(
                        default=0, help_text="Reviews that it gets ahead of the queue."
                    ),
                ),
                (
                    "turn",
                    models.GeneratedField(
                        db_persist=True,
                        expression=models.Case(
                            models.When(claims__lt=models.F("quota"), then=0),
                            models.When(claims=0, covered=False, then=1),
                            default=django.db.models.expressions.CombinedExpression(
                                models.F("claims"), "+", models.Value(2)
                            ),
                            output_field=models.IntegerField(),
                        ),
                        output_field=models.IntegerField(),
                    ),
                ),
                ("rank", models.IntegerField(null=True)),
                (
                    "place",
                    models.GeneratedField(
                        db_persist=True,
                        expression=django.db.models.functions.comparison.Coalesce(
                            "rank", "sentence", output_field=models.BigIntegerField()
                        ),
                        output_field=models.BigIntegerField(),
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="translation.project",
                    ),
                ),
                (
                    "second_round",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="translations",
                        to="translation.secondround",
                    ),
                ),
                (
                    "sentence",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="translations",
                        to="translation.sentence",
                    ),
                ),
                (
                    "system",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="translations",
                        to="translation.system",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        help_text="Empty when the decoder serves a model of its own.",
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="translation.modelversion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "file",
                    models.FileField(
                        help_text="Text, CSV, TSV, XLSX, JSON lines, TMX, XLIFF, PO, or WMT's SGML or XML, gzipped or not.",
                        max_length=300,
                        upload_to=translation.models.imports.own_folder,
                        validators=[translation.models.imports.within_limit],
                    ),
                ),
                (
                    "translations",
                    models.FileField(
                        blank=True,
                        help_text="The other file of a line-aligned pair.",
                        max_length=300,
                        upload_to=translation.models.imports.own_folder,
                        validators=[translation.models.imports.within_limit],
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("references", "Sentences, with any references"),
                            ("output", "Another system's output, to be rated blind"),
                            ("corrections", "Existing corrections, to learn from and export"),
                            ("held_out", "Held-out pairs, only to check new models"),
                            ("baseline", "A parallel corpus, to train a baseline on"),
                        ],
                        default="references",
                        max_length=12,
                        verbose_name="holds",
                    ),
                ),
                (
                    "system",
                    models.CharField(
                        blank=True,
                        help_text="The name of the system that made the output, or that gets the baseline.",
                        max_length=80,
                    ),
                ),
                (
                    "layout",
                    models.CharField(
                        choices=[
                            ("auto", "Tell from the text"),
                            ("lines", "One sentence a line"),
                            ("running", "Running text, to be split into sentences"),
                        ],
                        default="auto",
                        max_length=10,
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "job",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="upload",
                        to="translation.job",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="uploads",
                        to="translation.project",
                    ),
                ),
            ],
            options={
                "verbose_name": "import",
            },
        ),
        migrations.CreateModel(
            name="DictionaryEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("headword", models.CharField(max_length=200)),
                ("translation", models.CharField(max_length=200)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="dictionary",
                        to="translation.project",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("project", "headword", "translation"), name="dictionary_entry_once"
                    )
                ],
            },
        ),
        migrations.AddIndex(
            model_name="sentence",
            index=models.Index(
                condition=models.Q(("held_out", True)),
                fields=["project"],
                name="held_out_sentences",
            ),
        ),
        migrations.AddIndex(
            model_name="sentence",
            index=models.Index(
                fields=["project", "document", "position"], name="sentences_in_order"
            ),
        ),
        migrations.AddIndex(
            model_name="sentence",
            index=models.Index(fields=["project", "status", "id"], name="sentences_by_status"),
        ),
        migrations.AddIndex(
            model_name="sentence",
            index=models.Index(
                condition=models.Q(("rank__isnull", False)),
                fields=["rank"],
                name="ranked_sentences",
            ),
        ),
        migrations.AddIndex(
            model_name="sentence",
            index=models.Index(
                condition=models.Q(("replaces__isnull", False)),
                fields=["replaces"],
                name="reworded",
            ),
        ),
        migrations.AddConstraint(
            model_name="sentence",
            constraint=models.UniqueConstraint(
                fields=("project", "digest"), name="sentence_once_a_project"
            ),
        ),
        migrations.AddIndex(
            model_name="reference",
            index=models.Index(
                condition=models.Q(("is_correction", True)),
                fields=["sentence"],
                name="imported_corrections",
            ),
        ),
        migrations.AddConstraint(
            model_name="reference",
            constraint=models.UniqueConstraint(
                fields=("sentence", "digest", "is_correction"), name="reference_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="system",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="system_name"),
        ),
        migrations.AddIndex(
            model_name="modelversion",
            index=models.Index(fields=["system", "current_since"], name="current_version"),
        ),
        migrations.AddConstraint(
            model_name="modelversion",
            constraint=models.UniqueConstraint(fields=("system", "number"), name="version_number"),
        ),
        migrations.AddConstraint(
            model_name="modelversion",
            constraint=models.UniqueConstraint(
                condition=models.Q(("serving", True)),
                fields=("system",),
                name="one_serving_version",
            ),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(
                condition=models.Q(
                    ("kind__in", ["translate", "update", "retrain", "effect", "order", "measure"]),
                    ("state__in", ["queued", "running"]),
                ),
                fields=("system", "kind"),
                name="one_active_job",
            ),
        ),
        migrations.AddIndex(
            model_name="translation",
            index=models.Index(
                condition=models.Q(("in_pool", True)),
                fields=["project", "turn", "place"],
                name="pool",
            ),
        ),
        migrations.AddConstraint(
            model_name="translation",
            constraint=models.UniqueConstraint(
                condition=models.Q(("second_round", None)),
                fields=("sentence", "system"),
                name="one_translation_a_system",
            ),
        ),
    ]
