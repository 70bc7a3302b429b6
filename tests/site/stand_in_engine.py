"""A kind of system for tests, which takes the place of the two that need a decoder."""

from pathlib import Path
from types import SimpleNamespace

from django.conf import settings

from translation.engine.model import LocalTranslator
from translation.engine.output import Output
from translation.engine.settings import Settings
from translation.engine.storage.manifest import FeatureEntry, Manifest
from translation.moses.client import DecoderUnavailable, Service
from translation.systems.base import Backend
from translation.systems.moses import Moses
from translation.systems.phrase_based import PhraseBased
from translation.systems.translator import Translator

_WHOLE = "content"


class LocalEngine:
    """The real engine with no decoder service between, or with `moses` in that service's place."""

    def __init__(self, moses=None, warms_up=False):
        self.moses, self.warms_up = moses, warms_up

    def probe(self, url):
        return Service(versions=self.moses is None)

    def connect(self, model):
        return self.moses or LocalTranslator(model)

    def adapt(self, *arguments, **options):
        Backend.adapt(None, *arguments, **options)


class FakeEngine:
    """Stands in for training and the decoder service, so that a test can make them fail.

    A model is a table of whole sentences. Anything else it translates as "<folder> says <text>".
    tests/stack runs the same jobs on the real engine.
    """

    warms_up = False

    def __init__(self):
        self.switches_models = True
        self.down_for = 0  # probes
        self.tables = {}
        self.next_table = {}
        self.adapted = []
        self.made = {}  # by folder, what `adapt` was given
        self.while_adapting = lambda: None
        self.before_translating = lambda text: None
        self.live = None  # takes the place of all translating on pages, given a system and version

    def folder(self, name):
        """Write a model folder that the site accepts: a name among the site's, or a whole path."""
        folder = Path(settings.MODELS_DIR, name)
        folder.mkdir()
        (folder / "table").write_text(_WHOLE)
        stages = [[FeatureEntry("stand-in", "table", [])]]
        Manifest(("fi", "en"), Settings(), stages, {"pairs": 10}).save(folder)
        return folder

    def damage(self, name):
        Path(settings.MODELS_DIR, name, "table").write_text("")

    def mend(self, name):
        Path(settings.MODELS_DIR, name, "table").write_text(_WHOLE)

    def probe(self, url):
        if self.down_for:
            self.down_for -= 1
            raise DecoderUnavailable("connection refused")
        return Service(versions=self.switches_models)

    def connect(self, model):
        name = model.name if self.switches_models else "moses"

        def translate(text):
            self.before_translating(text)
            return Output(self.tables.get(name, {}).get(text, f"{name} says {text}"), [])

        return SimpleNamespace(translate=translate, draft=translate, look_up=lambda w: [w.upper()])

    def adapt(self, baseline, examples, out, *, progress=None, **options):
        options.setdefault("weights_from", None)
        self.while_adapting()
        self.folder(out)
        self.tables[out.name] = self.next_table
        self.adapted.append((baseline.name, list(examples)))
        self.made[out.name] = SimpleNamespace(examples=list(examples), **options)


class _OnEngine:
    retry_seconds = 0

    def probe(self):
        return settings.ENGINE.probe(self.address)

    @staticmethod
    def connect(url, langs, model):
        return settings.ENGINE.connect(model)

    def adapt(self, *arguments, **options):
        settings.ENGINE.adapt(*arguments, **options)


class StandIn(_OnEngine, PhraseBased):
    def live_translator(self, version):
        if live := getattr(settings.ENGINE, "live", None):
            return Translator(live(self.system, version), None)
        return super().live_translator(version)

    @property
    def warms_up(self):
        return settings.ENGINE.warms_up


class StandInMoses(_OnEngine, Moses):
    pass


def register(settings, engine):
    own = {"phrase-based": f"{__name__}.StandIn", "moses": f"{__name__}.StandInMoses"}
    settings.ENGINE, settings.SYSTEM_KINDS = engine, settings.SYSTEM_KINDS | own
    return engine
