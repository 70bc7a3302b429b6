"""Fills a site with a long history of reviews, by set-based SQL."""

import json
from collections.abc import Sequence
from typing import Any

from django.db import connection, models, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from benchmarks.rounds import STEPS
from feedback.corrections import leaderboard
from feedback.models import Exposure, Review, Round, Volunteer
from feedback.rounds import workflow
from translation.models import Project, Sentence, Translation
from translation.projects import curation

VOLUNTEERS, DONE, ROUND = 200, 0.9, 10
SOURCE = "Kaupunginvaltuusto kokoontui myöhään tiistaina illalla."
OUTPUT = "The city council met late on Tuesday in the evening."


def fill(size: int) -> None:
    """Prints each volunteer's session, round and review, and the queries that a sentence takes."""
    project = add_history(curation.prepare_project("news", ("fi", "en")), size)
    people = list(Volunteer.objects.order_by("pk"))
    sessions, queries = [], 0
    for volunteer in people:
        client = Client(SERVER_NAME="localhost")
        client.force_login(volunteer)
        round = workflow.start(project, volunteer, max(Round.SIZES))
        assert round
        address = f"/rounds/{round.pk}/"
        queries = _do_sentence(client, round) if volunteer == people[0] else queries
        review = round.reviews.get(finished_at=None)
        sessions.append([client.cookies["sessionid"].value, address, str(review.pk)])
    print(json.dumps({"sessions": sessions, "queries": queries}))


def _do_sentence(client: Client, round: Round) -> int:
    review = round.reviews.get(finished_at=None)
    count = 0
    for step, answer in STEPS.items():
        form = {"review": review.pk, "step": step, "answer": answer}
        with CaptureQueriesContext(connection) as queries:
            client.post(f"/rounds/{round.pk}/", form, headers={"Fragment": "1"})
        count += sum(query["sql"].split()[0] not in {"BEGIN", "COMMIT"} for query in queries)
    return count


def fill_with_reviews(count: int) -> None:
    add_history(curation.prepare_project("news", ("fi", "en")), int(count / DONE) + 1)


def add_history(
    project: Project, size: int, texts: Sequence[tuple[str, str, str]] = ((SOURCE, OUTPUT, OUTPUT),)
) -> Project:
    """The sentences take these sources, outputs and corrections in turn."""
    curation.save_project(project)
    Volunteer.objects.bulk_create(Volunteer(username=f"volunteer{n}") for n in range(VOLUNTEERS))
    done, now = int(size * DONE), timezone.now()
    sqlite = connection.vendor == "sqlite"
    author = f"1 + (n - 1) / {ROUND} %% {VOLUNTEERS}"
    digest = "lower(hex(randomblob(16)))" if sqlite else "md5(n::text)"
    source, output, correction = (
        f"(SELECT {column} FROM texts WHERE id = n %% {len(texts)})" for column in "abc"
    )
    with connection.cursor() as cursor:
        cursor.execute(
            "CREATE TEMPORARY TABLE texts (id integer PRIMARY KEY, a text, b text, c text)"
        )
        rows = [(number, *each) for number, each in enumerate(texts)]
        cursor.executemany("INSERT INTO texts VALUES (%s, %s, %s, %s)", rows)
        if sqlite:
            cursor.execute("PRAGMA cache_size = -1000000")
        with connection.constraint_checks_disabled(), transaction.atomic():
            if not sqlite:
                cursor.execute("SET LOCAL session_replication_role = replica")  # likewise
            sentence = Sentence(project=project)
            _repeat(sentence, size, text=source, digest=digest, position="n", document="n / 20")
            made = Translation(project=project, system=project.systems.get())
            taken = f"n <= {done}"
            claims = f"CASE WHEN {taken} THEN 1 ELSE 0 END"
            _repeat(
                made, size, text=output, sentence_id="n", seen=taken, covered=taken, claims=claims
            )
            round = Round(project=project, size=ROUND, corrected=ROUND, finished_at=now)
            _repeat(round, done // ROUND, volunteer_id=f"1 + (n - 1) %% {VOLUNTEERS}")
            review = Review(project=project, step="done", step_started_at=now, finished_at=now)
            review.intelligibility, review.accuracy = 3, 3
            links = {"sentence_id": "n", "translation_id": "n", "volunteer_id": author}
            _repeat(review, done, round_id=f"1 + (n - 1) / {ROUND}", correction=correction, **links)
            its_digest = f"(SELECT digest FROM {Sentence._meta.db_table} WHERE id = n)"
            _repeat(Exposure(), done, volunteer_id=author, digest=its_digest)
            leaderboard.recount(project, list(Volunteer.objects.values_list("pk", flat=True)))
        if not sqlite:
            cursor.execute("VACUUM ANALYZE")  # as its daemon would have by now
    return project


def _repeat(row: models.Model, times: int, **by_number: str) -> None:
    """Insert copies of a row into an empty table. `by_number` has SQL in terms of the number n."""
    fields: list[Any] = [f for f in row._meta.concrete_fields if not (f.primary_key or f.generated)]
    constants = [
        each.get_db_prep_save(each.pre_save(row, True), connection)
        for each in fields
        if each.column not in by_number
    ]
    columns = ", ".join(connection.ops.quote_name(each.column) for each in fields)
    values = ", ".join(by_number.get(each.column, "%s") for each in fields)
    numbers = f"numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {times})"
    with connection.cursor() as cursor:
        cursor.execute(
            f"WITH RECURSIVE {numbers} "
            f"INSERT INTO {row._meta.db_table} ({columns}) SELECT {values} FROM numbers",
            constants,
        )
