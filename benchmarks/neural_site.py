"""A neural system on the running site: how soon it learns and forgets, and its memory."""

import re
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from benchmarks.learning_site import add_reviews, idle, submission, summary
from benchmarks.sites import children, serving, wait
from benchmarks.timing import table
from feedback.models import Review, Round, Volunteer
from feedback.moderation import decisions
from feedback.rounds import workflow
from translation.formats.entries import Entry, read_entries
from translation.imports.importer import import_entries
from translation.jobs import lifecycle
from translation.models import Job, Project, System, Translation
from translation.projects import baselines, curation
from translation.versions import registry

LANGS, UNREVIEWED = ("en", "de"), 100
# Words that the model has to learn, each from one correction.
WORDS = {"dashboard": "Armaturenbrett", "ticket": "Anliegen", "laptop": "Rechner"}
WORDS |= {"password": "Kennwort", "newsletter": "Rundbrief", "workshop": "Seminar"}
TAUGHT = "We have looked at your {} again.", "Wir haben uns Ihr {} noch einmal angesehen."
FILLER, OTHER = "This is note number {} of the day.", "We have not looked at your {} yet."


def measure(data: str, baseline: str, corpus: str, size: int) -> None:
    project = _fill(Path(data), corpus, size)
    with serving() as site:
        memory = [["With no model", _megabytes(site.pid)]]
        system = baselines.install(project, Path(baseline)).system
        _retrain(system, "cautious")
        wait(idle)
        registry.promote(system.versions.latest("number"))  # whatever the check found
        wait(idle)
        learned = system.versions.get(serving=True).corrections
        expert, rows = Volunteer.objects.create_user("expert", trusted=True), []
        for condition, words in ("Idle", [*WORDS][:3]), ("While fine-tuning", [*WORDS][3:]):
            if condition != "Idle":
                _retrain(system, "auto")
                wait(lambda: system.jobs.filter(progress__startswith="Fine-tuning").exists())
            times = [_trial(site.url, system, expert, word) for word in words]
            rows.append([condition, *map(summary, zip(*times, strict=True))])
            memory.append([condition, _megabytes(site.pid)])
    title = f"Seconds until the next sentence is translated anew, at {learned:,} corrections"
    table(title, ["Site", "Trusted correction", "Its rejection"], rows)
    table("Memory of all the site's processes", ["Site", "MB"], memory)


def _fill(data: Path, corpus: str, size: int) -> Project:
    project = curation.prepare_project("neural", LANGS, reviews_wanted=1, retrain_after=10**6)
    curation.save_project(project)
    corrections = read_entries(str(data / corpus), LANGS)[:size]
    news = read_entries(str(data / "ntrex/news"), LANGS)
    import_entries(project, news[:20], role="held_out")
    import_entries(project, corrections)
    known = set(project.sentences.values_list("text", flat=True))
    add_reviews(project, [entry for entry in corrections if entry.source in known])
    trials = [
        Entry(1, text)
        for number, word in enumerate(WORDS)
        for text in (TAUGHT[0].format(word), FILLER.format(number), OTHER.format(word))
    ]
    import_entries(project, trials + news[-UNREVIEWED:])
    return project


def _retrain(system: System, recipe: str) -> None:
    System.objects.filter(pk=system.pk).update(recipe=recipe)
    lifecycle.request(system, Job.Kind.RETRAIN)


def _trial(url: str, system: System, expert: Volunteer, word: str) -> tuple[float, float]:
    """Correct one sentence over HTTP and then reject that, while watching another."""
    round, source = workflow.start(system.project, expert, max(Round.SIZES)), TAUGHT[0].format(word)
    assert round
    while (review := workflow.current_review(round)) and review.sentence.text != source:
        workflow.flag(round, review.pk, "other", "")  # what is left of the trial before
    assert review
    for step in (Review.Step.INTELLIGIBILITY, Review.Step.ACCURACY):
        workflow.answer(round, review.pk, step, 3)
    other = Translation.objects.filter(sentence__text=OTHER.format(word))
    request = submission(url, review, TAUGHT[1].format(WORDS[word]))
    wait(lambda: idle(Job.Kind.RETRAIN))
    before, started = other.get(), time.perf_counter()
    build_opener(ProxyHandler({})).open(request).close()
    learned = wait(other.exclude(version=before.version).exists, 60) - started
    taught, started = other.get(), time.perf_counter()
    decisions.decide(Review.objects.filter(pk=review.pk), Review.Decision.REJECTED)
    forgotten = wait(other.exclude(version=taught.version).exists, 60) - started
    print(f"{before.text} → {taught.text} → {other.get().text}")
    return learned, forgotten


def _megabytes(pid: int) -> int:
    """Sum the proportional set sizes of a process and its descendants."""
    own = re.findall(r"^Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.MULTILINE)
    return int(own[0]) // 1024 + sum(map(_megabytes, children(pid)))
