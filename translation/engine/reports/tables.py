"""Writes a table of results as HTML, CSV and LaTeX, escaping its text for each."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

Cell = str | int | float
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"}
)
# Apostrophes before the sign count too, so that taking one off gives any text back.
_FORMULA = re.compile(r"'*[-=+@\t\r]")
_P_VALUES = re.compile("p(, |$)")


def guarded(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return "'" + text if _FORMULA.match(text) else text


def without_guard(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


@dataclass(frozen=True)
class Table:
    """Rows under a header. A column headed "p", or "p, " and a test's name, holds p-values."""

    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    decimals: int = 2

    def _shown(self, cells: Sequence[Cell]) -> list[str]:
        least = 10.0**-self.decimals

        def shown(heading: str, cell: Cell) -> str:
            if not isinstance(cell, float):
                return str(cell)
            if _P_VALUES.match(heading) and cell < least:
                return f"< {least:.{self.decimals}f}"
            return f"{cell:z.{self.decimals}f}"

        return list(map(shown, self.header, cells))

    @property
    def _numeric(self) -> list[bool]:
        columns = zip(self.header, *self.rows, strict=True)
        return [not all(isinstance(cell, str) for cell in column) for column in columns]

    def html(self) -> str:
        kinds = [' class="number"' * numeric for numeric in self._numeric]

        def row(tag: str, cells: Sequence[Cell]) -> str:
            both = zip(kinds, self._shown(cells), strict=True)
            inside = "".join(f"<{tag}{kind}>{escape(text)}</{tag}>" for kind, text in both)
            return f"<tr>{inside}</tr>\n"

        body = "".join(row("td", cells) for cells in self.rows)
        table = f"<table><thead>{row('th', self.header)}</thead><tbody>\n{body}</tbody></table>"
        return f'<div class="scrolls" tabindex="0">{table}</div>'

    def csv(self) -> bytes:
        def inert(heading: str, cell: Cell) -> Cell:
            if isinstance(cell, str):
                return guarded(cell)
            return float(f"{cell:.6g}") if _P_VALUES.match(heading) else round(cell, 6)

        text = io.StringIO()
        rows = self.header, *self.rows
        csv.writer(text).writerows(map(inert, self.header, cells) for cells in rows)
        return text.getvalue().encode("utf-8-sig")  # the byte order mark is how Excel knows UTF-8

    def write_csv(self, path: Path) -> None:
        path.write_bytes(self.csv())

    def write_latex(self, path: Path) -> None:
        header, *rows = (
            " & ".join(text.translate(_LATEX) for text in self._shown(cells)) + " \\\\\n"
            for cells in (self.header, *self.rows)
        )
        columns = "".join("r" if numeric else "l" for numeric in self._numeric)
        body = f"\\hline\n{header}\\hline\n{''.join(rows)}\\hline\n"
        path.write_text(f"\\begin{{tabular}}{{{columns}}}\n{body}\\end{{tabular}}\n", "utf-8")
