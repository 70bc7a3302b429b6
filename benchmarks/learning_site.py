"""The half of benchmarks/learning.py that needs Django: it fills a site, and plays a volunteer."""

import time
from pathlib import Path
from statistics import median
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

from django.test import Client
from django.utils import timezone

from benchmarks.sites import serving, wait
from benchmarks.timing import table
from feedback.models import Review, Round, Volunteer
from feedback.moderation import decisions
from feedback.rounds import workflow
from translation.formats.entries import Entry, read_entries
from translation.imports.importer import import_entries
from translation.jobs import lifecycle
from translation.models import Job, Project, System, Translation
from translation.projects import baselines, curation

LANGS = ("fi", "en")
HELD_OUT, UNREVIEWED = 200, 300
# Words that the model has to learn, each from one correction.
WORDS = {
    "kuukkeli": "whiskeyjack",
    "kiiruna": "ptarmigan",
    "muikku": "vendace",
    "kuovi": "curlew",
    "harjus": "grayling",
    "töyhtöhyyppä": "lapwing",
    "kaakkuri": "diver",
    "taivaanvuohi": "snipe",
    "metso": "capercaillie",
    "tukkasotka": "pochard",
}
TAUGHT = ("Nykyään {} on harvinainen Suomessa.", "Nowadays the {} is rare in Finland.")
FILLER = "Havainto numero {} tehtiin eilen."  # is on the screen by the time that the model changes
OTHER = "Tutkijoiden mukaan {} on palannut."


def measure(data: str, baseline: str) -> None:
    project = _fill(Path(data, "fi-en"), Path(baseline))
    system = project.systems.get()
    expert = Volunteer.objects.create_user("expert", trusted=True)
    words, rows = list(WORDS), []
    with serving() as site:
        lifecycle.request(system, Job.Kind.RETRAIN)
        wait(idle)
        version = system.versions.get(serving=True)
        if not version.corrections:
            raise SystemExit(system.versions.latest("number").reason)
        for condition, busy, some in (
            ("Idle", False, words[:5]),
            ("During a periodic run", True, words[5:]),
        ):
            times = [_trial(site.url, system, expert, word, busy) for word in some]
            rows.append([condition, *map(summary, zip(*times, strict=True))])
    title = f"Seconds until another sentence changes, at {version.corrections:,} corrections"
    table(title, ["Site", "Trusted correction", "Its rejection"], rows)


def summary(seconds: tuple[float, ...]) -> str:
    return f"{median(seconds):.2f} (median of {len(seconds)}; slowest {max(seconds):.2f})"


def _fill(data: Path, baseline: Path) -> Project:
    project = curation.prepare_project("news", LANGS, reviews_wanted=1, retrain_after=10**6)
    curation.save_project(project)

    def read(name: str) -> list[Entry]:
        return read_entries(str(data / name), LANGS, data / f"{name}.doc")

    corrections, more = read("corrections") + read("dev"), read("more-news")
    import_entries(project, read("test")[:HELD_OUT], role="held_out")  # only scored
    import_entries(project, corrections)
    add_reviews(project, corrections)
    trials = [
        Entry(1, text)
        for number, word in enumerate(WORDS)
        for text in (TAUGHT[0].format(word), FILLER.format(number), OTHER.format(word))
    ]
    import_entries(project, trials + more[-UNREVIEWED:])
    baselines.install(project, baseline)
    return project


def add_reviews(project: Project, corrections: list[Entry]) -> None:
    """As if an ordinary volunteer had written each translation."""
    system, now = project.systems.get(), timezone.now()
    author = Volunteer.objects.create_user("volunteer")
    round = Round.objects.create(project=project, volunteer=author, size=20, finished_at=now)
    ids = dict(project.sentences.values_list("text", "pk"))
    targets = {ids[entry.source]: entry.target for entry in corrections}
    translations = Translation.objects.bulk_create(
        Translation(project=project, system=system, sentence_id=pk, seen=True, claims=1)
        for pk in targets
    )
    done = {"step": Review.Step.DONE, "step_started_at": now, "finished_at": now}
    Review.objects.bulk_create(
        Review(
            project=project,
            round=round,
            volunteer=author,
            translation=each,
            sentence_id=each.sentence_id,
            correction=targets[each.sentence_id],
            **done,
        )
        for each in translations
    )


def _trial(
    url: str, system: System, expert: Volunteer, word: str, busy: bool
) -> tuple[float, float]:
    """Correct one sentence over HTTP and then reject that, while watching another."""
    round = workflow.start(system.project, expert, max(Round.SIZES))
    assert round
    while (review := workflow.current_review(round)) and review.sentence.text != TAUGHT[0].format(
        word
    ):
        workflow.flag(round, review.pk, "other", "")  # what is left of the trial before
    assert review
    for step in (Review.Step.INTELLIGIBILITY, Review.Step.ACCURACY):
        workflow.answer(round, review.pk, step, 3)
    other = Translation.objects.get(sentence__text=OTHER.format(word))

    def knows() -> bool:
        other.refresh_from_db(fields=["text"])
        return WORDS[word] in other.text

    if knows():
        raise SystemExit(f"The model knows {word} already.")
    request = submission(url, review, TAUGHT[1].format(WORDS[word]))
    _settle(system, busy)
    started = time.perf_counter()
    build_opener(ProxyHandler({})).open(request).close()
    learned = wait(knows, 30) - started

    # Rejected alone, it would only bring back the promoted version, with nothing to build.
    both = Review.objects.filter(pk__in=[review.pk, Review.objects.earliest("pk").pk])
    _settle(system, busy)
    started = time.perf_counter()
    decisions.decide(both, Review.Decision.REJECTED)
    forgotten = wait(lambda: not knows(), 30) - started
    decisions.decide(both.exclude(pk=review.pk), Review.Decision.ACCEPTED)
    return learned, forgotten


def _settle(system: System, busy: bool) -> None:
    """Wait until nothing runs but, if the site is to be busy, a periodic run."""
    wait(lambda: idle(Job.Kind.RETRAIN))
    if busy and idle():
        lifecycle.request(system, Job.Kind.RETRAIN)
        time.sleep(1)  # by when it has read the corrections


def submission(url: str, review: Review, text: str) -> Request:
    client, token = Client(), "x" * 32
    client.force_login(review.volunteer)
    cookies = f"sessionid={client.cookies['sessionid'].value}; csrftoken={token}"
    form = urlencode({"review": review.pk, "step": review.Step.CORRECTION, "answer": text})
    headers = {"Cookie": cookies, "X-CSRFToken": token}
    return Request(f"{url}rounds/{review.round_id}/", form.encode(), headers)


def idle(*ignored: Job.Kind) -> bool:
    return not Job.objects.filter(state__in=Job.ACTIVE).exclude(kind__in=ignored).exists()
