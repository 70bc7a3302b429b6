"""What every export has: files, a data card, and a report of what was left out."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack

from django.template.loader import render_to_string
from django.utils import timezone

from feedback.exports.options import ExportForm
from translation.formats import writing
from translation.formats.export_formats import Files
from translation.models import ModelVersion, Project

CARD = "card.md"


class Bundle(ExitStack, ABC):
    """The files of one export. Its rows are read once, so that all the files agree."""

    noun: str  # for its rows
    template: str  # of its card
    ending: str  # of its file, or empty if the format has several
    is_one_file: bool

    def __init__(self, project: Project, options: ExportForm) -> None:
        super().__init__()
        self.project, self.options = project, options
        self.written = 0
        self.left_out: Counter[str] = Counter()
        self.licences: Counter[str] = Counter()

    @abstractmethod
    def files(self) -> Files:
        """Yield each file by its ending, such as train.tmx. Use one up before the next."""

    def report(self) -> str:
        notes = "".join(f" Left out {n:,} {reason}." for reason, n in self.left_out.items())
        return f"{self.written:,} of {self.written + self.left_out.total():,} {self.noun}s.{notes}"

    def card(self) -> bytes:
        facts = {"export": self, "licences": self.licences.items(), "today": timezone.localdate()}
        baselines = ModelVersion.objects.filter(system__project=self.project, baseline=None)
        pretrained = sorted({version.pretrained for version in baselines} - {""})
        return render_to_string(self.template, {**facts, "pretrained": pretrained}).encode()

    def download(self, *, card: bool) -> tuple[str, Iterator[bytes]]:
        """Return a name and the content: a zip, unless one file is all. It closes the bundle."""
        stem, bare = self.project.slug, self.is_one_file and not card

        def members() -> Files:
            yield from ((f"{stem}.{ending}", blocks) for ending, blocks in self.files())
            yield f"{stem}.{CARD}", [self.card()]

        def content() -> Iterator[bytes]:
            with self:
                yield from next(self.files())[1] if bare else writing.zipped(members(), large=True)

        dated = f"{stem}-{self.options.cleaned_data['format']}-{timezone.localtime():%Y%m%d-%H%M%S}"
        return f"{stem}.{self.ending}" if bare else f"{dated}.zip", content()
