"""The job that asks a service to translate the next sentences, and those that training needs.

It has a worker of its own, and never sleeps. After a failure it ends, and notes when the scheduler
is to start the next.
"""

import time
from collections.abc import Iterator
from itertools import chain
from typing import cast

from translation.adapters.errors import Misconfigured, NoTranslation, Outage, Rejected, Throttled
from translation.errors import InputError
from translation.jobs import lifecycle
from translation.jobs.lifecycle import Run
from translation.models import Job, ModelVersion, System
from translation.systems import raw_output
from translation.systems.decoder import HARMLESS_TEXT
from translation.systems.services import schedule
from translation.systems.services.backend import Service
from translation.versions import registry

REQUEST_SECONDS = 120.0
TURN_SECONDS = 60.0  # after which other services get a chance at the thread
PUBLISH_SECONDS = 2.0
SUSPICIOUS = 2  # outages in a row, after which the text may be to blame
MOST_REFUSALS = 20  # in a row


def draft_upcoming(run: Run) -> str:
    """Ask a service for raw output for one turn. A failure is noted, with when to try again."""
    system = run.system
    if system.paused:
        return "The system is paused."
    turn = _Turn(run)
    try:
        turn.take()
    except Misconfigured as error:
        schedule.note_failure(system, error, str(error))
        raise InputError(system.trouble) from None
    except (Outage, Throttled) as error:
        schedule.note_failure(system, error, str(error))
        return f"{turn} {system.trouble}"
    finally:
        turn.publish()
    return str(turn)


class _Turn:
    def __init__(self, run: Run) -> None:
        self._run, self._system, self._service = run, run.system, cast(Service, run.system.backend)
        self._started = self._published = time.monotonic()
        self._drafted = self._refused = 0
        self._unpublished = False

    def __str__(self) -> str:
        refused = f" {self._refused:,} more got no translation." if self._refused else ""
        return f"The service translated {self._drafted:,} sentences.{refused}"

    def take(self) -> None:
        row = self._service.row
        row.update(due_at=None)
        for text, ordered in self._wanted():
            if time.monotonic() - self._started > TURN_SECONDS:
                schedule.wake(row)
                return
            if not row.filter(paused=False, address=self._system.address).exists():
                return
            self._draft(text, ordered)
            if time.monotonic() - self._published > PUBLISH_SECONDS:
                self.publish()
            self._run.progress(str(self))
        if self._system.trouble:  # which a page met, since nothing was waiting to be asked
            self._require_working()
        self._recovered()

    def publish(self) -> None:
        if self._unpublished:
            lifecycle.request(self._system, Job.Kind.TRANSLATE)
        self._published, self._unpublished = time.monotonic(), False

    def _wanted(self) -> Iterator[tuple[str, bool]]:
        texts = [sentence.text for sentence in self._service.upcoming()]
        have = raw_output.stored(self._system, texts)
        ordered = self._system.drafts.exclude(ordered="").values_list("ordered", flat=True)
        orders = dict.fromkeys(ordered)
        for text in dict.fromkeys(chain((text for text in texts if text not in have), orders)):
            yield text, text in orders

    def _draft(self, text: str, ordered: bool) -> None:
        system = self._system
        version = registry.current(system) or system.backend.start()
        refusal = self._ask(version, text)
        self._recovered()
        self._unpublished = True
        if registry.current(system) != version and self._service.client.EXAMPLES:
            lifecycle.request(system, Job.Kind.UPDATE)  # its prompt may have had what is withdrawn
        if ordered and not system.drafts.exclude(ordered="").exists():
            lifecycle.request(system, Job.Kind.RETRAIN)
        if not refusal:
            self._drafted += 1
            return
        self._refused += 1
        self._run.log(f"No translation of “{text[:80]}”: {refusal}")
        _stop_if_hopeless(system, refusal)

    def _ask(self, version: ModelVersion, text: str) -> str:
        """Ask the service for a text. Returns why there is no output, if the text is to blame."""
        try:
            self._service.ask(version, text, REQUEST_SECONDS)
        except NoTranslation as error:
            return str(error)
        except Rejected as error:
            return self._blame(text, error)
        except Outage as error:
            if self._system.failures < SUSPICIOUS:
                raise
            self._require_working()
            self._recovered()
            try:  # once more, since the service may only just have come back
                return self._ask(version, text)
            except Outage:
                return self._blame(text, error)
        return ""

    def _blame(self, text: str, error: Exception) -> str:
        """Record the error as the text's refusal, provided that the service works otherwise."""
        self._require_working()
        raw_output.keep(self._system, text, refusal=str(error))
        return str(error)

    def _require_working(self) -> None:
        """Send a harmless text, which tells a bad set-up from a bad text."""
        try:
            self._service.client.translate(HARMLESS_TEXT, [], REQUEST_SECONDS)
        except Rejected as error:
            raise Misconfigured(str(error)) from None
        except NoTranslation:
            return

    def _recovered(self) -> None:
        if self._system.trouble or self._system.failures:
            self._system.trouble, self._system.failures = "", 0
            self._system.save(update_fields=["trouble", "failures"])


def _stop_if_hopeless(system: System, refusal: str) -> None:
    """Stop asking a service that has refused many times in a row, since each may cost money."""
    answers = system.drafts.filter(ordered="").order_by("-pk").values_list("text", flat=True)
    latest = list(answers[:MOST_REFUSALS])
    if len(latest) == MOST_REFUSALS and not any(latest):
        advice = "Nothing more is sent until the system is saved."
        trouble = f"No translation came {MOST_REFUSALS} times in a row. {refusal} {advice}"
        schedule.put_off(system, trouble)
        raise InputError(system.trouble)
