"""The interface of a kind of system. The setting SYSTEM_KINDS is the registry of kinds."""

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar

from django.db import transaction

from translation.engine.output import Output
from translation.engine.registry import engine_of
from translation.jobs import lifecycle
from translation.jobs.lifecycle import Run
from translation.models import Job, ModelVersion, Project, Reference, Sentence, System
from translation.moses.client import DecoderFault
from translation.systems import raw_output
from translation.systems.forms import SystemForm
from translation.systems.translator import Translator
from translation.versions import registry


class Backend:
    """Does what depends on a system's kind, so that other code need only ask `system.backend`.

    The defaults suit a system whose model is not ours. Its raw output is stored, jobs translate
    from that, and it learns by a layer around it.
    """

    label: ClassVar[str]
    form: ClassVar[type[SystemForm]] = SystemForm
    trainable: ClassVar[bool] = False  # whether training changes its own model
    engine: ClassVar[str] = ""  # of the models of ours that can be installed for it, if any
    keeps_raw_output: ClassVar[bool] = True  # or else jobs ask it directly
    marks_unknown_words: ClassVar[bool] = False
    translates_new_text: ClassVar[bool] = True
    metered: ClassVar[bool] = False  # it may cost money, and sends text away
    learns_beside_others: ClassVar[bool] = True  # by default
    warms_up: ClassVar[bool] = False  # its first update is slow unless a trial one was made

    def __init__(self, system: System) -> None:
        self.system = system

    # Translating

    def ready(self, run: Run) -> "Backend":
        """Wait until a job can use the system, and return the backend to go on with."""
        return self

    def excuse(self) -> str:
        """Say why the system cannot translate for now, or raise InputError if that will last."""
        return ""

    def translator(self, run: Run, model: Path) -> Translator:
        """Open a translator for a background job, which no remote service may hold up."""
        return Translator.layered(model, lru_cache(maxsize=1)(self._stored))

    def live_translator(self, version: ModelVersion) -> Translator:
        """Open a translator for new text. It raises DecoderUnavailable where a job would wait."""
        raise DecoderFault(f"{self.label} cannot translate new text.")

    @property
    def can_translate(self) -> bool:
        return self.translates_new_text and not self.system.paused

    def pending(self) -> Iterable[Sentence]:
        """List the sentences that are to get their first translation now, in the pool's order."""
        return ()

    def credited(self, version: ModelVersion) -> ModelVersion | None:
        """Say which version a translation is recorded under, if it is a version's work at all."""
        return version

    def look_up(self, version: ModelVersion, word: str) -> list[str]:
        return []

    # Learning

    def start(self) -> ModelVersion:
        """Give the system a baseline that knows no corrections, unless it has a model."""
        from translation.engine.adaptation import layer  # slow to load, and seldom needed

        system = self.system
        with registry.new_folder(system) as folder, transaction.atomic():
            system.lock()
            if current := registry.current(system):
                return current
            layer.start(system.project.langs, folder)
            version = registry.record(system, folder, verdict=ModelVersion.Verdict.BASELINE)
            registry.make_current(version)
            registry.promote(version)
            references = Reference.objects.filter(sentence__project=system.project)
            if references.filter(is_correction=True).exists():
                lifecycle.request(system, Job.Kind.RETRAIN)
        return version

    def adapt(self, baseline: Path, *arguments: Any, **options: Any) -> None:
        """Write an adapted model folder. The arguments are those of the engine's `adapt`."""
        engine_of(baseline)["adapt"](baseline, *arguments, **options)

    def gather_raw_output(
        self, run: Run, baseline: ModelVersion, to_learn: Sequence[str], to_check: Sequence[str]
    ) -> int:
        """Fetch the raw output that a periodic run needs. Returns how much is yet to come."""
        return 0

    def top_up_raw_output(self, run: Run, baseline: ModelVersion, sources: Sequence[str]) -> None:
        """Fetch the newest sources' raw output for an instant update, if that is quick."""

    def raw_rows(self, digests: Sequence[str]) -> list[tuple[str, str]]:
        """List the stored raw output by its source's digest. A later row replaces an earlier."""
        system = self.system
        return raw_output.of_translations(system, digests) + raw_output.kept(system, digests)

    def _stored(self, text: str) -> Output:
        if not (raw := raw_output.stored(self.system, [text]).get(text)):
            raise DecoderFault("The system has not translated it.")
        return Output(raw, [])

    # The admin

    @property
    def settled(self) -> bool:
        """Say whether it has translated, so that another model would make it another system."""
        return self.system.drafts.exclude(text="").exists()

    @property
    def deletable(self) -> bool:
        return False

    def state(self) -> str:
        return "-"

    def saved(self, changed: Collection[str]) -> None:
        """React to a curator's saving of the system, with these fields changed."""

    def delete(self) -> None:
        raise NotImplementedError

    def reconsider(self) -> None:
        """Request the jobs that are due after any of the project's systems has changed."""
        if registry.current(self.system):
            lifecycle.request(self.system, Job.Kind.UPDATE)
            lifecycle.request(self.system, Job.Kind.TRANSLATE)
        elif self.translates_new_text or self.system.learns():
            self.start()


def reconsider(project: Project) -> None:
    for system in project.systems.order_by("pk"):
        system.backend.reconsider()
