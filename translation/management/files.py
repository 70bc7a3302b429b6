"""The arguments that say how to read a file, which previewing and importing share."""

from argparse import ArgumentParser
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from translation.errors import InputError
from translation.formats.entries import LAYOUTS, Reading

HELP = "text, CSV, TSV, XLSX, JSON lines, TMX, XLIFF, PO, WMT's SGML or XML, or a corpus prefix"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--translations", type=Path, metavar="FILE", help="the other file of a pair")
    add("--documents", type=Path, metavar="FILE", help="names each line's document")
    add("--align", action="store_true", help="align the sentences of FILE and its --translations")
    add_layout(parser)


def add_layout(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--layout",
        choices=LAYOUTS,
        default="auto",
        help="one sentence a line, or running text to split; by default the text tells",
    )


def reading(spec: str, langs: tuple[str, str], options: Mapping[str, Any]) -> Reading:
    names = "translations", "documents", "layout", "align"
    return Reading(spec, langs, **{name: options[name] for name in names})


def keep_apart(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    if both := set(map(Path.resolve, inputs)) & set(map(Path.resolve, outputs)):
        raise InputError(f"--out would replace {min(both)}, which is being read")
