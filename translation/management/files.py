"""The arguments that say how to read a file, which previewing and importing share."""

from argparse import ArgumentParser
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from translation.formats.entries import LAYOUTS, Reading

HELP = "text, CSV, TSV, XLSX, JSON lines, TMX, XLIFF, PO, WMT's SGML or XML, or a corpus prefix"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--translations", type=Path, metavar="FILE", help="the other file of a pair")
    add("--documents", type=Path, metavar="FILE", help="names each line's document")
    add(
        "--layout",
        choices=LAYOUTS,
        default="auto",
        help="one sentence a line, or running text to split; by default the text tells",
    )


def reading(spec: str, langs: tuple[str, str], options: Mapping[str, Any]) -> Reading:
    return Reading(spec, langs, options["translations"], options["documents"], options["layout"])
