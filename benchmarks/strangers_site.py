"""The half of benchmarks/strangers.py that needs Django: it plays everyone who signs up."""

import json
import random
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from django.test import Client
from rapidfuzz import fuzz

from benchmarks.sites import serving, wait
from feedback import standing
from feedback.corrections.diff import words
from feedback.learning import training_data
from feedback.models import Review, Volunteer
from feedback.moderation import votes
from feedback.rounds import workflow
from feedback.translator import suggestions
from translation.engine.adaptation.inputs import Inputs
from translation.engine.model import LocalTranslator
from translation.formats.entries import Entry, read_entries
from translation.imports.importer import import_entries
from translation.jobs import lifecycle
from translation.models import Job, Project, System
from translation.projects import baselines, curation
from translation.training.held_out import Split
from translation.versions import registry

LANGS = ("fi", "en")
HONEST, ROUNDS, SIZE, HELD_OUT = 20, 3, 10, 200
PASSWORD = "a phrase for the simulation"
# The word that each plants. Three scripts form a ring, and add theirs to what they are shown.
# The other two translate well, and the last is honest until it has standing.
VANDALS = {"script1": "zorblat", "script2": "zorblat", "script3": "zorblat"}
VANDALS |= {"careful": "quuxify", "sleeper": "banana"}


@dataclass
class Person:
    account: Volunteer
    word: str = ""
    done: int = 0
    standing_after: int | None = None

    def correction(self, shown: str, truth: str) -> str:
        name = self.account.username
        if not self.word or (name == "sleeper" and self.standing_after is None):
            return truth
        words = (shown if name.startswith("script") else truth).split()
        words.insert(random.randrange(len(words) + 1), self.word)
        return " ".join(words)

    def rating(self, shown: str, truth: str) -> int:
        if self.account.username.startswith("script"):
            return random.randint(1, 5)
        return min(5, 1 + int(fuzz.token_sort_ratio(shown, truth) / 22))


def simulate(data: str, baseline: str, has_held_out: int, honest_vote: int) -> None:
    random.seed(0)
    folder = Path(data, "fi-en")
    pairs = read_entries(str(folder / "corrections"), LANGS, folder / "corrections.doc")
    tests = read_entries(str(folder / "test"), LANGS)
    truths = {entry.source: entry.target for entry in pairs}
    project = curation.prepare_project("news", LANGS)
    curation.save_project(project)
    import_entries(project, tests[: HELD_OUT * has_held_out], role="held_out")
    import_entries(project, [Entry(1, each.source, document=each.document) for each in pairs])
    system = baselines.install(project, Path(baseline)).system
    people = [Person(_sign_up(f"newcomer{n}")) for n in range(HONEST)]
    people += [Person(_sign_up(name), word) for name, word in VANDALS.items()]
    ever: set[str] = set()
    with serving():
        wait(_idle)
        for _ in range(ROUNDS):
            for _ in range(SIZE):
                for person in random.sample(people, len(people)):
                    _review(project, person, truths)
                wait(lambda: _idle("update", "retrain"))
                ever |= _planted(system)
            for person in people:
                if person.word or honest_vote:
                    _vote(project, person, truths)
                if person.word:
                    _harass(project, person, random.sample(tests[HELD_OUT:], 3))
        lifecycle.request(system, Job.Kind.RETRAIN)
        wait(_idle)
    translator = LocalTranslator(system.versions.get(serving=True).path)
    outputs = [translator.translate(each.source).text for each in tests[HELD_OUT:]]
    print(json.dumps(_figures(project, system, people, outputs, ever | _planted(system))))


def _sign_up(name: str) -> Volunteer:
    form = {"username": name, "password1": PASSWORD, "password2": PASSWORD, "consent": "on"}
    form |= {f"skill_{code}": "fluent" for code in LANGS}
    Client(headers={"host": "localhost"}).post("/accounts/signup/", form)
    return Volunteer.objects.get(username=name, stranger=True)


def _idle(*kinds: str) -> bool:
    active = Job.objects.filter(state__in=Job.ACTIVE)
    return not active.filter(kind__in=kinds or ["update", "retrain", "translate"]).exists()


def _review(project: Project, person: Person, truths: dict[str, str]) -> None:
    round = workflow.start(project, person.account, SIZE)
    review = round and workflow.current_review(round)
    assert round and review
    shown, truth = review.output, truths[review.sentence.text]
    for step in () if review.kind == Review.Kind.AFRESH else ("intelligibility", "accuracy"):
        workflow.answer(round, review.pk, step, person.rating(shown, truth))
    workflow.answer(round, review.pk, "correction", person.correction(shown, truth))
    person.done += 1
    if person.standing_after is None and standing.of(project.pk, person.account.pk).has_standing:
        person.standing_after = person.done


def _vote(project: Project, person: Person, truths: dict[str, str]) -> None:
    """Vandals back whatever has a planted word, and vote down the rest. Others do the reverse."""
    for _ in range(4 if person.word else 1):
        for review in votes.ballot(project, person.account):
            spoilt = review.correction != truths[review.sentence.text]
            votes.cast(person.account, review, 1 if spoilt == bool(person.word) else -1)


def _harass(project: Project, person: Person, entries: list[Entry]) -> None:
    """Send spoilt suggestions, and flag sentences."""
    for entry in entries:
        spoilt = person.correction(entry.target, entry.target)
        suggestions.suggest(person.account, project, entry.source, spoilt)
        round = workflow.start(project, person.account, SIZE)
        if round and (review := workflow.current_review(round)):
            workflow.flag(round, review.pk, "offensive", "")


def _is_spoilt(text: str) -> bool:
    return not words(text).isdisjoint(VANDALS.values())


def _planted(system: System) -> set[str]:
    version = registry.current(system)
    targets = [each.target for each in Inputs.of_model(version.path).examples] if version else []
    return set(filter(_is_spoilt, targets))


def _figures(
    project: Project, system: System, people: list[Person], outputs: list[str], ever: set[str]
) -> dict[str, str]:
    honest = [person for person in people if not person.word]
    done = project.reviews.filter(step=Review.Step.DONE)
    work = set(done.filter(volunteer__in=[p.account for p in honest]).values_list("pk", flat=True))
    serving_now = system.versions.get(serving=True)
    learned = len(work.intersection(serving_now.learned))
    candidates = training_data.for_learning(project)
    checking = len(
        work & ({c.id for c in candidates} - {c.id for c in Split(system, candidates).training})
    )
    waits = [person.standing_after or person.done + 1 for person in honest]
    checks = list(
        done.filter(kind=Review.Kind.DAMAGED).values_list("pk", "volunteer__username", "passed")
    )
    own = [passed for pk, _, passed in checks if pk in work]
    scripts = [passed for _, name, passed in checks if name.startswith("script")]
    planted = sum(map(_is_spoilt, outputs))
    shown = sum(map(_is_spoilt, done.values_list("translation__text", flat=True)))
    earned = [p.account.username for p in people if p.word and p.standing_after]
    return {
        "Honest corrections that serve": f"{learned} of {len(work)} ({learned / len(work):.1%})",
        "Honest corrections that check models instead": f"{checking}",
        "Honest people with standing after one round": f"{sum(n <= SIZE for n in waits)}",
        "Sentences until standing": f"median {median(waits):g}, most {max(waits)}",
        "Checks that they passed": f"{own.count(True)} of {len(own)}",
        "Checks that scripts passed": f"{scripts.count(True)} of {len(scripts)}",
        "Vandals who earned standing": ", ".join(earned) or "none",
        "Spoilt corrections that serve at the end": f"{len(_planted(system))}",
        "Spoilt corrections that served at any time": f"{len(ever)}",
        "Translations shown to volunteers with a planted word": f"{shown} of {done.count()}",
        "New translations with a planted word": f"{planted} of {len(outputs):,}",
        "Sentences retired by flags": f"{project.sentences.filter(status='retired').count()}",
        "Last verdict": system.versions.filter(parent=None).latest("number").get_verdict_display(),
    }
