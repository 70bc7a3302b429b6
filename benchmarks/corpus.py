"""Import, export, the admin's lists and the results page, on sites of growing size."""

import shutil
import sqlite3
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path

from benchmarks import timing
from benchmarks.timing import MTREVIEW, lines_of, table

SIZES = 100_000, 1_000_000
EXPORTED = "text", "tmx", "csv", "xlsx", "jsonl"


def run(data: Path, work: Path) -> None:
    """Each figure is of a whole command, from its start to its exit, on SQLite."""
    rows = [row for size in SIZES for row in (imported(data, work, size), *exported(work, size))]
    table("Text in and out", ["Task", "Rows", "Rows a second", "Peak memory, MB"], rows)


def _site(work: Path) -> list[str]:
    """A command's beginning that gives it a new, empty site."""
    shutil.rmtree(work / "corpus", ignore_errors=True)
    (work / "corpus").mkdir(parents=True)
    settings = f"MTREVIEW_DATA={work / 'corpus'}", "DJANGO_SETTINGS_MODULE=mtreview.settings"
    start = ["env", "--unset=DATABASE_URL", *settings]
    timing.run([*start, *MTREVIEW, "migrate"])
    return start


def _row(task: str, size: int, done: timing.Run) -> list[str]:
    return [task, f"{size:,}", f"{size / done.seconds:,.0f}", f"{done.peak_bytes / 1e6:.0f}"]


def _call(site: list[str], call: str) -> None:
    code = f"import django; django.setup(); from benchmarks import corpus_site; corpus_site.{call}"
    print(timing.run([*site, sys.executable, "-c", code], cwd=Path(__file__).parent.parent).output)


def imported(data: Path, work: Path, size: int) -> list[str]:
    site, prefix = _site(work), work / "corpus" / "news"
    for lang in "fi", "en":
        lines = islice(cycle(lines_of(data / f"fi-en/more-news.{lang}")), size)
        with Path(f"{prefix}.{lang}").open("w", encoding="utf-8") as file:
            file.writelines(f"{line} ({number})\n" for number, line in enumerate(lines))
    command = "import_sentences", prefix, "--project=news", "--langs=fi-en"
    with ThreadPoolExecutor() as pool:
        done = pool.submit(timing.run, [*site, *MTREVIEW, *command])
        waited = _longest_wait(work / "corpus" / "db.sqlite3", done)
    return _row(f"Import with references; a writer waited {waited:.2f} s", size, done.result())


def _longest_wait(database: Path, until: Future[timing.Run]) -> float:
    """For the write lock, as a volunteer's answer would."""
    longest = 0.0
    with closing(sqlite3.connect(database, timeout=600, isolation_level=None)) as connection:
        while not until.done():
            started = time.perf_counter()
            connection.executescript("BEGIN IMMEDIATE; COMMIT")
            longest = max(longest, time.perf_counter() - started)
            time.sleep(0.2)
    return longest


def exported(work: Path, size: int) -> list[list[str]]:
    site, rows = _site(work), []
    _call(site, f"fill({size})")
    _call(site, "time_results()" if size == SIZES[0] else "time_admin()")
    for format in EXPORTED:
        command = "export_corpus", "--project=news", f"--format={format}"
        done = timing.run([*site, *MTREVIEW, *command, "--out", work / "corpus" / format])
        rows.append(_row(f"Export, {format}", size, done))
    return rows
