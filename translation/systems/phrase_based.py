"""Our own phrase-based engine, which the decoder service at MOSES_URL serves version by version."""

from translation.errors import InputError
from translation.models import Job
from translation.systems.decoder import Decoder
from translation.systems.forms import SystemForm
from translation.versions import registry


class RecipeForm(SystemForm):
    own = "label", "recipe"


class PhraseBased(Decoder):
    label, form = "Decoder", RecipeForm
    trainable = warms_up = True

    def excuse(self) -> str:
        system, current = self.system, registry.current(self.system)
        if current and not current.outside:
            return ""
        if system.rivals().exists():
            return "It has no model, so only the project's other systems translate."
        training = Job.objects.filter(kind=Job.Kind.TRAIN, state__in=Job.ACTIVE)
        if training.filter(project=system.project).exists():
            return "Translating begins when the baseline has been trained."
        raise InputError(registry.no_model(system))
