"""A pretrained neural model, which our decoder service serves version by version."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from django import forms
from django.db import transaction

from translation.engine.neural import own_process, requirements
from translation.engine.output import Output
from translation.engine.recipe_names import NEURAL_RECIPES
from translation.engine.storage.manifest import NEURAL
from translation.errors import InputError
from translation.jobs import lifecycle
from translation.jobs.lifecycle import Run
from translation.models import Job, ModelVersion
from translation.moses import client
from translation.moses.client import DecoderFault
from translation.projects import baselines
from translation.systems.base import Backend
from translation.systems.decoder import Decoder
from translation.systems.forms import AddableForm
from translation.systems.translator import Refusal, Translator, hybrid
from translation.versions import orphans, registry

# In a request. It takes a fraction of a second, so a new version never waits long for the last.
BATCH_CHARACTERS = 500


def opus_mt(langs: tuple[str, str]) -> str:
    """Name Helsinki-NLP's model for a language pair."""
    source, target = (code.partition("_")[0] for code in langs)
    return f"Helsinki-NLP/opus-mt-{source}-{target}"


class NeuralForm(AddableForm):
    own = "label", "model_name", "recipe"

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if isinstance(recipe := self.fields.get("recipe"), forms.ChoiceField):
            recipe.choices = [(name, f"{name}: {text}") for name, text in NEURAL_RECIPES.items()]

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        try:
            requirements.require_installed()
        except InputError as error:
            self.add_error(None, str(error))
        for name in filter(data.get, ("address", "key_variable")):
            self.data = {field: self.data[field] for field in self.data if field != name}
            self.add_error(name, "Leave this empty. A neural model runs on this site.")
        if "model_name" in self.fields and not data.get("model_name"):
            project = self.instance.project if self.instance.pk else data.get("project")
            data["model_name"] = opus_mt(project.langs) if project else ""
        return super().clean() or data


class BatchTranslator(Translator):
    def __init__(self, call: Callable[[str, Any], Any]) -> None:
        self._call = call

    def translate(self, texts: Iterable[str]) -> Iterator[Output | Refusal]:
        return self._in_batches("whole", texts)

    def raw(self, texts: Iterable[str]) -> Iterator[Output | Refusal]:
        return self._in_batches("raw", texts)

    def _in_batches(self, method: str, texts: Iterable[str]) -> Iterator[Output | Refusal]:
        batch: list[str] = []
        for text in texts:
            if batch and sum(map(len, batch)) + len(text) > BATCH_CHARACTERS:
                yield from self._batch(method, batch)
                batch = []
            batch.append(text)
        yield from self._batch(method, batch) if batch else ()

    def _batch(self, method: str, texts: list[str]) -> list[Output | Refusal]:
        """Translate a batch, or else its texts one by one, to find which is at fault."""
        try:
            return list(self._call(method, texts))
        except DecoderFault as fault:
            if len(texts) == 1:
                return [Refusal(str(fault))]
        return [output for text in texts for output in self._batch(method, [text])]


class Neural(Decoder):
    label, form, engine = "Neural model", NeuralForm, NEURAL
    trainable = warms_up = True
    marks_unknown_words = False
    harmless = ["Hello"]

    def ready(self, run: Run) -> Backend:
        requirements.require_installed()
        if not self._wait(run).versions:
            raise InputError("A neural model needs our own decoder at MOSES_URL, and not Moses.")
        return self

    def excuse(self) -> str:
        return "" if self.settled else "Translating begins when the model has been downloaded."

    def _open(self, model: Path) -> dict[str, Callable[[Any], Any]]:
        raw = partial(self._drafts, model)
        return {"whole": partial(hybrid(model).translate_all, system=raw), "raw": raw}

    def _translator(self, call: Callable[[str, Any], Any]) -> Translator:
        return BatchTranslator(call)

    def _drafts(self, model: Path, texts: Sequence[str]) -> list[Output]:
        return [Output(text, []) for text in self._ask(model, "texts", texts)]

    def _ask(self, model: Path, name: str, value: str | Sequence[str]) -> list[str]:
        return client.ask_neural(client.version_url(self.address, model.name), name, value)

    def look_up(self, version: ModelVersion, word: str) -> list[str]:
        self.probe()  # gives up on a decoder that hangs much sooner than a translation would
        wordings = (text.rstrip(".") for text in self._ask(version.path, "word", word))
        return [text for text in wordings if text.lower() != word.lower()]

    def adapt(self, baseline: Path, *arguments: Any, **options: Any) -> None:
        """Adapt, with the states that the current version has, and any fine-tuning half done."""
        current = registry.current(self.system)
        options["reuse"] = [current.path] if current and current.folder else []
        super().adapt(baseline, *arguments, checkpoint=orphans.checkpoint(self.system), **options)

    @property
    def settled(self) -> bool:
        return self.system.versions.exists()

    @property
    def deletable(self) -> bool:
        return not self.settled

    def state(self) -> str:
        downloads = self.system.jobs.filter(kind=Job.Kind.DOWNLOAD)
        job = None if self.settled else downloads.order_by("pk").last()
        return (job.progress or "Waiting to download its model.") if job else "-"

    def saved(self, changed: Collection[str]) -> None:
        if not self.settled:
            lifecycle.request(self.system, Job.Kind.DOWNLOAD)

    @transaction.atomic
    def delete(self) -> None:
        for job in self.system.jobs.filter(state__in=Job.ACTIVE):
            with suppress(InputError):  # it has just ended
                lifecycle.cancel(job)
        self.system.delete()


def download(run: Run) -> str:
    """Import the model that a system names, and make it the system's baseline."""
    system, project = run.system, run.project
    if system.versions.exists():
        return "The system has its model already."
    with registry.new_folder(system) as folder:
        arguments = system.model_name, project.langs, folder
        own_process.call("pretrained.importing:import_model", *arguments, progress=run.progress)
        with transaction.atomic():
            version = baselines.install(project, folder, system.name)
            return run.conclude(f"Installed {system.model_name} as version {version.number}.")
