"""The corrected corpus and the judgements, written out for the page, the API and the command."""

from feedback.exports.bundle import Bundle
from feedback.exports.corpus import Export
from feedback.exports.judgements import Judgements
from feedback.exports.options import JUDGEMENTS, ExportForm
from feedback.models import Volunteer
from translation.models import Project


def make(project: Project, options: ExportForm, reader: Volunteer | None = None) -> Bundle:
    """Read the rows that the options ask for. `reader` is who asks, where that is known."""
    if options.cleaned_data["format"] == JUDGEMENTS:
        return Judgements(project, options, reader)
    return Export(project, options)
