"""Rows for tests, made through the same functions as in production where there is one."""

from feedback.models import Review, Volunteer
from feedback.rounds import quality_checks, workflow
from translation.formats.entries import Entry
from translation.imports.importer import import_entries
from translation.models import Job, Translation
from translation.projects import curation
from translation.training import held_out

PASSWORD = "a phrase for tests"
ALL_ASKED = " ".join(quality_checks.CHECKS)
REFERENCES = {f"Koe {n}.": f"This is test number {n}." for n in range(held_out.MINIMUM)}


def make_project(slug="news", langs=("fi", "en"), **settings):
    project = curation.prepare_project(slug, langs, **{"agreement_share": 0, **settings})
    curation.save_project(project)
    return project


def make_volunteer(name="volunteer1", **fields):
    return Volunteer.objects.create_user(name, password=PASSWORD, **fields)


def add_sentences(project, texts):
    import_entries(project, [Entry(line, text) for line, text in enumerate(texts, start=1)])


def hold_out(project, references, document=""):
    entries = [Entry(1, source, target, document) for source, target in references.items()]
    import_entries(project, entries, role="held_out")


def add_translated(project, pairs):
    """Sentences with their translations. A number stands for that many."""
    if isinstance(pairs, int):
        pairs = {f"Lähde {n:05}.": f"Output {n:05}." for n in range(1, pairs + 1)}
    add_sentences(project, pairs)
    Job.objects.all().delete()
    system = project.systems.earliest("pk")
    return Translation.objects.bulk_create(
        Translation(project=project, system=system, sentence=sentence, text=pairs[sentence.text])
        for sentence in project.sentences.filter(translations=None, held_out=False).order_by("pk")
    )


def begin(project, volunteer, size=10):
    """The review that the volunteer has to do next."""
    round = workflow.start(project, volunteer, size)
    return round and workflow.current_review(round)


def rate(review, intelligibility=3, accuracy=3):
    workflow.answer(review.round, review.pk, "intelligibility", intelligibility)
    workflow.answer(review.round, review.pk, "accuracy", accuracy)
    return review


def correct(project, volunteer, text="A correction.", **ratings):
    review = rate(begin(project, volunteer), **ratings)
    workflow.answer(review.round, review.pk, "correction", text)
    return Review.objects.get(pk=review.pk)


def send(client, review, step, answer="", **fields):
    """Answer a step as a browser without JavaScript would, having been asked about any doubts."""
    data = {"review": review.pk, "step": step, "answer": answer, "asked": ALL_ASKED, **fields}
    response = client.post(f"/rounds/{review.round_id}/", data, follow=True)
    review.refresh_from_db()
    return response


def act(client, listing, action, *rows):
    """Choose an action in one of the admin's lists."""
    data = {"action": action, "_selected_action": [row.pk for row in rows]}
    return client.post(f"/admin/{listing}/", data, follow=True)
