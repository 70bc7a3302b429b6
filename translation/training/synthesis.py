"""Makes a project's synthetic pairs, and hands them to training."""

import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from translation.engine.examples import Example
from translation.errors import InputError
from translation.formats import synthetic
from translation.formats.entries import Reading
from translation.formats.synthetic import Pair, Synthesiser, Tally
from translation.imports import uploads
from translation.jobs import lifecycle
from translation.jobs.lifecycle import Run
from translation.models import Job, Project, Sentence, Synthesis, SyntheticPair, System, Translation
from translation.moses.client import DecoderUnavailable
from translation.projects.curation import digest
from translation.systems.translator import Refusal, Translator
from translation.training import held_out
from translation.versions import registry

# Retraining waits for the same worker, so a system that is slow or failing ends the job.
LONGEST_SECONDS = 20 * 60
PATIENCE_SECONDS, RETRY_SECONDS = 60, 5  # the first is for all of a system's failures together
MOST_REFUSALS = 20  # in a row
KNOWN = "that had a synthetic pair already"


def examples(project: Project) -> list[Example]:
    """List the synthetic pairs, less those whose sentence is now seen, retired or held out."""
    seen = Translation.objects.filter(sentence=OuterRef("sentence"), seen=True)
    in_use = Q(~Exists(seen), sentence__status=Sentence.Status.ACTIVE, sentence__held_out=False)
    pairs = project.synthetic_pairs.filter(Q(sentence=None) | in_use).order_by("pk")
    rows = pairs.values_list("source", "target", "sentence__document")
    return [synthetic.example(source, target, document or "") for source, target, document in rows]


def machine_side(synthesis: Synthesis) -> str:
    """Say which side of the pairs a machine writes, and refuse systems that do not fit."""
    system, second, back = (
        (str(each), each.project.langs) if each else None
        for each in (synthesis.system, synthesis.second, synthesis.back)
    )
    if system is None:
        raise InputError("The system that was to translate has been deleted.")
    side = synthetic.machine_side(synthesis.project.langs, system, second, back)
    if side == synthetic.SOURCE and not synthesis.file:
        raise InputError(
            f"{system[0]} cannot translate the project's own sentences; "
            f"upload text in {synthesis.project.target_code} for it."
        )
    return side


@transaction.atomic
def start(synthesis: Synthesis) -> None:
    synthesis.job = lifecycle.create(synthesis.project, Job.Kind.SYNTHESISE)
    synthesis.save()


def perform(run: Run) -> str:
    """Make the pairs. Each is stored at once, so a job that is retried goes on from there."""
    synthesis, tally = run.job.synthesis, Tally()
    try:
        for pair in tally.passed(_outcomes(run, synthesis, tally)):
            with transaction.atomic():
                run.progress(str(tally))  # a cancelled job gets no further
                _store(synthesis, pair)
    except InputError as error:
        raise InputError(f"{error} {tally}" if tally.kept else str(error)) from error
    finally:
        if tally.kept:
            registry.request_updates(synthesis.project, Job.Kind.RETRAIN)
    return str(tally)


def _outcomes(run: Run, synthesis: Synthesis, tally: Tally) -> Iterator[Pair | str]:
    side, deadline = machine_side(synthesis), time.monotonic() + LONGEST_SECONDS
    assert synthesis.system
    second, back = (_Machine(s) if s else None for s in (synthesis.second, synthesis.back))
    least = synthesis.least_agreement, synthesis.least_round_trip
    synthesiser = Synthesiser(side, _Machine(synthesis.system), second, back, *least)
    known = set(synthesis.project.synthetic_pairs.values_list("digest", flat=True))
    suitable = tally.suitable(_text(synthesis, side), lambda s: KNOWN * (digest(s) in known))
    # Read first, so that a fault in the file costs no translating, and no cursor stays open.
    for sentence in list(islice(suitable, synthesis.most)):
        run.progress(str(tally))
        if time.monotonic() > deadline:
            raise InputError(f"Stopped after {LONGEST_SECONDS // 60} minutes; retry to go on.")
        yield synthesiser.pair(sentence)


def _text(synthesis: Synthesis, side: str) -> Iterator[str]:
    project = synthesis.project
    if not synthesis.file:
        # What is held out depends on a baseline, and the project's first system decides.
        yield from held_out.Split(project.systems.earliest("pk"), []).uncorrected()
        return
    langs = project.langs[::-1] if side == synthetic.SOURCE else project.langs
    with uploads.own_names():
        for entry in Reading(synthesis.file.path, langs, layout=synthesis.layout):
            yield entry.source


def _store(synthesis: Synthesis, pair: Pair) -> None:
    project = synthesis.project
    sentence = project.sentences.filter(digest=digest(pair.source)).first()
    row = SyntheticPair(project=project, synthesis=synthesis, sentence=sentence, **pair._asdict())
    row.digest = digest(pair.original)
    SyntheticPair.objects.bulk_create([row], ignore_conflicts=True)


class _Machine:
    """Translates with a system, and raises InputError once it has failed or refused too often."""

    def __init__(self, system: System) -> None:
        version = registry.current(system)
        if version is None or not system.backend.can_translate:
            raise InputError(f"{system} cannot translate just now.")
        self._system, self._version = system, version
        self._translator: Translator | None = None  # connecting can fail just as translating can
        self._lost, self._refusals = 0.0, 0

    def __call__(self, text: str) -> str:
        backend = self._system.backend
        while True:
            started = time.monotonic()
            try:
                self._translator = self._translator or backend.live_translator(self._version)
                (output,) = self._translator.translate([text])
                if not isinstance(output, Refusal):
                    self._refusals = 0
                    return output.text
                self._refusals += 1
                if self._refusals >= MOST_REFUSALS:
                    raise InputError(f"{self._system} refuses everything: {output.reason}")
                return ""
            except DecoderUnavailable as error:
                self._lost += time.monotonic() - started + RETRY_SECONDS
                if self._lost >= PATIENCE_SECONDS:
                    message = f"{self._system} does not answer ({error}); retry to go on."
                    raise InputError(message) from error
                time.sleep(RETRY_SECONDS)
                # An instant update may have taken its place, and its folder be gone.
                self._version = registry.current(self._system) or self._version
                self._translator = None


def delete_pairs(pairs: QuerySet[SyntheticPair]) -> None:
    projects = list(Project.objects.filter(pk__in=pairs.values("project")))
    pairs.delete()
    for project in projects:
        registry.request_updates(project)


def discard(synthesis: Synthesis) -> None:
    """Delete a synthesis with its file and its pairs, and cancel its job."""
    if synthesis.job.state in Job.ACTIVE:
        lifecycle.cancel(synthesis.job)
    delete_pairs(synthesis.pairs.all())
    if synthesis.file:
        uploads.remove(Path(synthesis.file.path))
    synthesis.delete()
