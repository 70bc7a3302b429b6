"""The corrected corpus, written out. Volunteers appear as numbers, never by name."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from feedback import corrections
from translation.engine.errors import InputError
from translation.formats.writing import write_aligned, write_json_lines
from translation.models import Project

FORMATS = ("text", "jsonl")
# Each field of a JSON line, and where it comes from.
FIELDS = {
    "source": "sentence__text",
    "target": "correction",
    "translation": "translation__text",
    "intelligibility": "intelligibility",
    "accuracy": "accuracy",
    "intelligibility_uncovered": "intelligibility_uncovered",
    "accuracy_uncovered": "accuracy_uncovered",
    "document": "sentence__document",
    "position": "sentence__position",
    "system": "translation__system__name",
    "model_version": "translation__version__number",
    "volunteer": "volunteer",
    **{
        f"{step}_{time}": f"{step}_{time}"
        for step in ("intelligibility", "accuracy", "correction")
        for time in ("seconds", "active_seconds")
    },
}


@dataclass
class Report:
    paths: list[Path]
    left_out: dict[str, int]
    written: int = 0

    def __str__(self) -> str:
        total = self.written + sum(self.left_out.values())
        files = " and ".join(map(str, self.paths))
        notes = [f" Left out {count:,} {reason}." for reason, count in self.left_out.items()]
        return f"Wrote {self.written:,} of {total:,} corrections to {files}.{''.join(notes)}"


def export_corpus(project: Project, format: str, out: Path, *, overwrite: bool = False) -> Report:
    """For text, `out` is a corpus prefix."""
    paths = [Path(f"{out}.{code}") for code in project.langs] if format == "text" else [out]
    for path in paths:
        if not overwrite and path.is_file() and path.stat().st_size:
            raise InputError(f"{path} exists; choose another name, or pass --overwrite")
    report = Report(paths, corrections.left_out(project))
    records = _records(project, report)
    if format == "text":
        write_aligned(((str(each["source"]), str(each["target"])) for each in records), *paths)
    else:
        write_json_lines(records, out)
    return report


def _records(project: Project, report: Report) -> Iterator[dict[str, object]]:
    rows = corrections.usable(project).order_by("pk").values_list(*FIELDS.values())
    for row in rows.iterator():
        report.written += 1
        yield dict(zip(FIELDS, row, strict=True))
