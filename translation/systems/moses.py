"""Real Moses, at an address of its own or at MOSES_URL. It has one fixed model, and one pair."""

from collections.abc import Collection

from django.db.models import Q

from translation.engine.recipe_names import LAYER
from translation.jobs import lifecycle
from translation.models import Job, ModelVersion, Sentence
from translation.systems import raw_output
from translation.systems.decoder import Decoder, fixed_pair
from translation.systems.forms import AddressForm


class MosesForm(AddressForm):
    own = "label", "address", "recipe"
    needs_address = False  # once it is there, since MOSES_URL may stand for it


class Moses(Decoder):
    label, form = "Moses", MosesForm

    def excuse(self) -> str:
        """Decline a project of other languages, and remove what Moses wrote for it by mistake."""
        system = self.system
        if system.address or fixed_pair() == system.project.langs:
            return ""
        theirs = system.translations.filter(Q(version=None) | Q(version__recipe=LAYER))
        raw_output.take_back(system, Sentence.objects.filter(pk__in=theirs.values("sentence")))
        system.drafts.all().delete()
        if not system.rivals().exists():
            self.require_pair()
        return "The decoder has other languages, so only the project's other systems translate."

    def credited(self, version: ModelVersion) -> ModelVersion | None:
        return version if version.baseline_id else None  # its own output is no baseline's of ours

    def saved(self, changed: Collection[str]) -> None:
        if "address" in changed:
            lifecycle.request(self.system, Job.Kind.TRANSLATE)
