"""The half of benchmarks/interfaces.py that asks for everything, and takes the time."""

import json
import logging
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from django.contrib import admin
from django.db import connection, transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from benchmarks import interfaces_site, sites
from feedback import tasks
from feedback.api import urls as api
from feedback.models import Invitation, Review, Volunteer
from feedback.moderation import decisions, votes
from feedback.rounds import quality_checks, workflow
from translation.evaluation import studies
from translation.jobs import lifecycle
from translation.models import Experiment, Job, Project, Synthesis, System
from translation.training import synthesis
from translation.training.training_set import CAUTIOUS

MOST_LEARNED = 100_000  # sentences; a larger site is walked with its baseline serving
REPEATS, SLOW_MS = 3, 500  # what is slow is timed once
HELD_OUT_OF_THE_WALK = {"healthz", "password_reset_confirm"}  # they need workers, and email
PAGES = [
    *("", "help/", "tutorial/", "tutorial/2/", "translate/", "domains/", "domains.csv"),
    *("comments/", "profile/", "profile/data/", "profile/delete/", "accounts/password/"),
    *("accounts/logout/", "accounts/inactive/", "accounts/reset/sent/"),
    *("api/", "api/schema/", "api/token/", "api/domains/", "api/projects/", "api/projects/news/"),
    *(f"projects/news/{page}" for page in ("scores/", "scores/1/", "votes/", "learning/")),
    *(f"projects/news/{page}" for page in ("effect/", "results/", "results/agreement.csv")),
    *("projects/news/export/", "projects/news/export/?format=jsonl"),
    *(f"api/projects/news/{each}" for each in ("export/?format=tmx", "sentences/?search=zebra")),
    *(f"api/projects/news/{each}" for each in ("reviews/?page_size=1000", "reviews/?sentence=5")),
]


class Walk:
    def __init__(self) -> None:
        self.costs: dict[str, tuple[float, int]] = {}
        self.visited: set[str | None] = set()
        self._backend = None
        if connection.vendor == "postgresql":
            connection.ensure_connection()
            self._backend = connection.connection.get_backend_pid()

    def _milliseconds(self) -> float:
        database = sites.cpu_milliseconds(self._backend) if self._backend else 0
        return 1000 * time.process_time() + database

    def once(self, name: str, work: Callable[[], object]) -> float:
        queries = []

        def note(execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
            queries.append("SAVEPOINT" not in sql and sql != "BEGIN IMMEDIATE")
            return execute(sql, *rest)

        before = self._milliseconds()
        with connection.execute_wrapper(note):
            work()
        self.costs[name] = self._milliseconds() - before, sum(queries)
        return self.costs[name][0]

    def repeat(self, name: str, work: Callable[[], object]) -> None:
        """After a warm-up. Whatever it changes is undone."""
        times: list[float] = []
        while len(times) <= REPEATS and sum(times[1:]) < SLOW_MS and sum(times) < 5 * SLOW_MS:
            with transaction.atomic():
                times.append(self.once(name, work))
                transaction.set_rollback(True)
        self.costs[name] = median(times[1:] or times), self.costs[name][1]

    def ask(self, client: Client, path: str, form: Any = None, name: str = "") -> None:
        """`form` may be a function that makes it."""

        def request() -> None:
            sent = form() if callable(form) else form
            reply: Any = client.get(path) if form is None else client.post(path, sent)
            client.cookies.pop("messages", None)
            if reply.status_code >= 400:
                raise SystemExit(f"{path} answered {reply.status_code}: {reply.content[:300]}")
            for _ in reply.streaming_content if reply.streaming else ():
                pass
            self.visited.add(reply.resolver_match.url_name or reply.resolver_match.route)

        self.repeat(name or f"{'GET' if form is None else 'POST'} {path}", request)


def measure(data: str, baseline: str, size: int) -> None:
    logging.disable(logging.WARNING)
    project, walk = interfaces_site.fill(Path(data), Path(baseline), size), Walk()
    curator, root = Volunteer.objects.earliest("pk"), Volunteer.objects.get(username="root")
    with interfaces_site.decoder():
        if size <= MOST_LEARNED:
            _jobs(walk, project.systems.get(), curator)
        else:
            project.systems.get().versions.update(serving=True)
        walk.repeat("The scheduler's tick", tasks.tick)
        _round(walk, _client(curator), project, curator)
        _pages(walk, _client(curator), Path(data))
        _api(walk, _client(curator), project, Path(data))
        _admin(walk, _client(curator), _client(root))
    if missed := _routes(get_resolver()) - walk.visited - HELD_OUT_OF_THE_WALK:
        raise SystemExit(f"The walk leaves out {sorted(missed)}")
    print(json.dumps(walk.costs))


def _client(volunteer: Volunteer) -> Client:
    client = Client(SERVER_NAME="localhost")
    client.force_login(volunteer)
    return client


def _routes(resolver: URLResolver, prefix: str = "") -> set[str]:
    """The admin's are walked by its own list of models."""
    found = set()
    for each in resolver.url_patterns:
        route = f"{prefix}{each.pattern}"
        if not route.startswith("admin/"):
            found |= _routes(each, route) if isinstance(each, URLResolver) else {each.name or route}
    return found


def _jobs(walk: Walk, system: System, curator: Volunteer) -> None:
    """Without the decoder's own time. The engine is loaded before any of these is timed."""

    def perform(kind: Job.Kind, name: str) -> None:
        job = lifecycle.request(system.project if kind == Job.Kind.MEASURE else system, kind)
        walk.once(f"Job: {name}", partial(tasks.perform, job.pk))
        job.refresh_from_db()
        if job.state != Job.State.DONE:
            raise SystemExit(job.log)

    def accept(*ids: int) -> None:
        decisions.decide(Review.objects.filter(pk__in=ids), Review.Decision.ACCEPTED)

    accept(1, 2)
    perform(Job.Kind.UPDATE, "an instant update")
    System.objects.update(recipe=CAUTIOUS)  # the adaptation benchmark times the others
    perform(Job.Kind.RETRAIN, "a periodic run, with the cautious recipe")
    candidate = system.versions.latest("number")
    system.versions.filter(pk=candidate.pk).update(promoted_at=candidate.created_at)
    decisions.decide(Review.objects.filter(pk=3), Review.Decision.REJECTED)
    perform(Job.Kind.UPDATE, "an instant update")
    perform(Job.Kind.TRANSLATE, "translating the unseen tenth again")
    _client(curator).get("/projects/news/effect/")
    perform(Job.Kind.EFFECT, "one volunteer's effect")
    perform(Job.Kind.DOMAIN, "describing the domain")
    perform(Job.Kind.MEASURE, "comparing the corpora")
    walk.once(
        "Job: a second round", partial(tasks.perform, studies.start_against_baseline(system).job_id)
    )
    synthesis.start(made := Synthesis(project=system.project, system=system, most=200))
    walk.once("Job: up to 200 synthetic pairs", partial(tasks.perform, made.job_id))
    studies.start_experiment(Experiment(system=system, recipes=[CAUTIOUS]))


def _round(walk: Walk, client: Client, project: Project, volunteer: Volunteer) -> None:
    fragments = Client(SERVER_NAME="localhost", headers={"Fragment": "1"})
    fragments.cookies = client.cookies
    walk.ask(client, "/projects/news/rounds/", {"size": 10})
    walk.ask(client, f"/rounds/{volunteer.rounds.earliest('pk').pk}/", name="A round's summary")
    round = workflow.start(project, volunteer, 10)
    review = round and workflow.current_review(round)
    assert round and review
    address, form = f"/rounds/{round.pk}/", {"review": review.pk, "reason": "other", "answer": 3}
    walk.ask(client, address, name="A round's page")
    for step in "skip", "flag", "intelligibility", "accuracy":
        walk.ask(fragments, address, form | {"step": step}, f"Step: {step}")
        if step in Review.Step.values:
            workflow.answer(round, review.pk, step, 3)
    correction = {"answer": review.translation.text, "asked": " ".join(quality_checks.CHECKS)}
    walk.ask(fragments, address, form | correction | {"step": "correction"}, "Step: correction")
    for aid in "word/?word=Datei", "context/", "similar/":
        walk.ask(fragments, f"/reviews/{review.pk}/{aid}", name=f"Aid: {aid}")
    shown = votes.ballot(project, volunteer)[0].pk
    walk.ask(fragments, f"/reviews/{shown}/vote/", {"value": 1}, "A vote")


def _pages(walk: Walk, client: Client, data: Path) -> None:
    for page in PAGES:
        walk.ask(client, f"/{page}")
    stranger = Client(SERVER_NAME="localhost")
    for page in "login", "signup", "reset":
        walk.ask(stranger, f"/accounts/{page}/")
    walk.ask(stranger, f"/join/{Invitation.objects.get().token}/", name="An invitation's link")
    walk.ask(stranger, "/language/", {"language": "en"})
    walk.ask(client, "/comments/", {"text": "The buttons are too small."})
    sources = [source for source, _ in interfaces_site.pairs_of(data / "support")[-100:]]
    for path in "/translate/", "/api/translate/", "/api/projects/news/translate/":
        for count in 1, 100:
            form = {"text": "\n".join(sources[:count])}
            walk.ask(client, path, form, f"POST {path}, {count} lines")
    for path in "/projects/news/suggest/", "/api/projects/news/suggest/":
        walk.ask(client, path, {"source": sources[0], "correction": "Open the file."})


def _api(walk: Walk, client: Client, project: Project, data: Path) -> None:
    walk.ask(client, "/api/projects/news/imports/", lambda: {"file": interfaces_site.upload(data)})
    lifecycle.cancel(cancelled := lifecycle.create(project, Job.Kind.ORDER))
    queued = lifecycle.create(project, Job.Kind.ORDER)
    for name, collection, _ in api.project.registry:
        address = f"/api/projects/news/{name}/"
        walk.ask(client, address)
        first = client.get(address).json()["results"][0]["id"]
        walk.ask(client, f"{address}{first}/", name=f"GET {address}ID/")
        for deed in (each.__name__ for each in collection.get_extra_actions()):
            row = {"retry": cancelled.pk, "cancel": queued.pk}.get(deed, first)
            walk.ask(client, f"{address}{row}/{deed}/", {}, f"POST {address}ID/{deed}/")


def _admin(walk: Walk, curator: Client, root: Client) -> None:
    walk.ask(curator, "/admin/")
    for model in admin.site._registry:
        address = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
        client = curator if curator.get(address).status_code == 200 else root
        page: Any = client.get(address)
        listing, request = page.context_data["cl"], page.wsgi_request
        for query in _queries(listing):
            walk.ask(client, f"{address}{query}")
        ids = [row.pk for row in listing.result_list]
        forms = ["add/", *(f"{pk}/{form}/" for pk in ids[:1] for form in ("change", "delete"))]
        for form in forms:
            if listing.model_admin.has_add_permission(request) or form != "add/":
                if form.endswith("delete/") and not listing.model_admin.has_delete_permission(
                    request
                ):
                    continue
                walk.ask(client, f"{address}{form}", name=f"GET {address}{form.split('/')[-2]}")
        for action in listing.model_admin.get_actions(request) if ids else ():
            chosen = {"action": action, "_selected_action": ids}
            walk.ask(client, address, chosen, f"{address}: {action}, on a page of rows")


def _queries(listing: Any) -> list[str]:
    """The list, each filter's choices, each order, and searches that find much and nothing."""
    filters = [c["query_string"] for each in listing.filter_specs for c in each.choices(listing)]
    sortable = listing.sortable_by or ()
    orders = [f"?o={n}" for n, name in enumerate(listing.list_display) if name in sortable]
    searches = ["?q=e", "?q=zebra"] if listing.search_fields else []
    return ["", *(query for query in filters if query != "?"), *orders, *searches]
