"""Moses's command line. A flag takes one or two dashes, and can be a section of moses.ini too."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from translation.engine.decoder.decoder import Search
from translation.engine.parallel import cores
from translation.errors import InputError
from translation.moses.ini import unsupported
from translation.moses.output import Style

# Each flag's short name, its arguments and its meaning.
_FLAGS = {
    "config": ("f", "FILE", "the moses.ini"),
    "input-file": ("i", "FILE", "tokenised text to translate (default: standard input)"),
    "threads": ("th", "N|all", "cores to use (default: 1, and all for a server)"),
    "n-best-list": ("", "FILE N [distinct]", "also write n-best lists; - is standard output"),
    "search-algorithm": ("", "0|1", "0 scores every extension; 1, the default, prunes early"),
    "stack": ("s", "N", "hypotheses in a stack"),
    "cube-pruning-pop-limit": (
        "cbp",
        "N",
        "another limit on hypotheses in a stack, for algorithm 1",
    ),
    "distortion-limit": ("dl", "N", "the longest jump; 0 keeps the order, and -1 allows up to 63"),
    "mark-unknown": ("mu", "", "write UNK before unknown words"),
    "drop-unknown": ("du", "", "leave out unknown words that have no digit"),
    "output-hypo-score": ("", "", "start each line with its score"),
    "report-segmentation": ("t", "", "follow each phrase with its source span"),
    "show-weights": ("", "", "print the weights and stop"),
    "verbose": ("v", "N", "0 is silent, 1 (the default) shows progress, 2 also each sentence"),
    "server": ("", "", "answer XML-RPC requests at /RPC2"),
    "server-port": ("", "N", "default: 8080"),
    "server-host": ("", "HOST", "default: 127.0.0.1"),
    "models": ("", "DIR", "also serve each model folder DIR/NAME at /NAME/RPC2"),
    "help": ("h", "", "show this list"),
}
_FULL_NAMES = {short: name for name, (short, _, _) in _FLAGS.items() if short}
_MAX_STACK, _MAX_NBEST, _MAX_THREADS = 20_000, 10_000, 1024
_MOSES_STACK = 200


def usage() -> str:
    rows = [
        (f"-{name}{f', -{short}' if short else ''} {arguments}", meaning)
        for name, (short, arguments, meaning) in _FLAGS.items()
    ]
    listed = "".join(f"  {flag:34}{meaning}\n" for flag, meaning in rows)
    return f"usage: mtreview moses -f moses.ini [FLAG ...]\n\n{listed}"


class Flags:
    def __init__(self, arguments: Sequence[str]) -> None:
        self._values: dict[str, list[str]] = {}
        current = None
        for argument in arguments:
            if flag := re.fullmatch(r"--?([A-Za-z][^=]*)(?:=(.*))?", argument):
                current = self._values[_known(flag[1], f"-{flag[1]}")] = list(
                    filter(None, [flag[2]])
                )
            elif current is None:
                raise InputError(f"{argument} follows no flag. Name the configuration with -f.")
            else:
                current.append(argument)

    def add_defaults(self, sections: dict[str, list[str]]) -> None:
        for name, values in sections.items():
            self._values.setdefault(_known(name, f"[{name}]"), values)

    def switch(self, name: str) -> bool:
        value = " ".join(self._values.get(name, ["0"])).lower()
        if value not in {"", "1", "true", "yes", "0", "false", "no"}:
            raise InputError(f"-{name} takes no value, and was given {value}.")
        return value in {"", "1", "true", "yes"}

    def text(self, name: str) -> str | None:
        if name in self._values and len(self._values[name]) != 1:
            raise InputError(f"-{name} takes one value: {_FLAGS[name][1]}.")
        return self._values[name][0] if name in self._values else None

    def path(self, name: str) -> Path | None:
        return None if (value := self.text(name)) is None else Path(value)

    def number(self, name: str, default: int, lowest: int, highest: int) -> int:
        value = self.text(name)
        return default if value is None else _number(name, value, lowest, highest)

    def threads(self, default: int) -> int:
        if self.text("threads") == "all":
            return cores()
        return self.number("threads", default, 1, _MAX_THREADS)

    def nbest(self) -> tuple[str, int, bool] | None:
        """The file, the size of each list, and whether its wordings must be distinct."""
        if (values := self._values.get("n-best-list")) is None:
            return None
        if len(values) < 2 or values[2:] not in ([], ["distinct"]):
            raise InputError("-n-best-list takes FILE N, and then optionally the word distinct.")
        return values[0], _number("n-best-list", values[1], 1, _MAX_NBEST), len(values) == 3

    def style(self) -> Style:
        return Style(
            *map(self.switch, ("mark-unknown", "report-segmentation", "output-hypo-score"))
        )

    def search(self, default: Search) -> Search:
        algorithm = self.text("search-algorithm")
        if algorithm == "0":
            search = Search.exhaustive(self.number("stack", _MOSES_STACK, 1, _MAX_STACK))
        elif algorithm in {"1", None}:
            names = {"stack", "cube-pruning-pop-limit"} & self._values.keys()
            sizes = [self.number(name, 0, 1, _MAX_STACK) for name in names]
            search = default.with_stack_size(min(sizes)) if sizes else default
        else:
            advice = "Use 0 or 1, with a phrase-based model; hierarchical ones cannot be decoded."
            raise unsupported(f"Search algorithm {algorithm}", advice)
        limit = self.number("distortion-limit", default.distortion_limit, -1, 63)
        return replace(search, distortion_limit=limit, drop_unknown=self.switch("drop-unknown"))


def _known(name: str, written: str) -> str:
    name = _FULL_NAMES.get(name, name)
    if name not in _FLAGS:
        raise unsupported(written, "Leave it out. `mtreview moses --help` lists what is supported.")
    return name


def _number(name: str, value: str, lowest: int, highest: int) -> int:
    if not re.fullmatch("-?[0-9]{1,9}", value) or not lowest <= int(value) <= highest:
        raise InputError(f"-{name} needs a whole number from {lowest} to {highest:,}, not {value}.")
    return int(value)
