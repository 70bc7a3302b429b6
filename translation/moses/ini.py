"""Reads a moses.ini. Whatever would change Moses's output and is not supported is refused."""

import re
from dataclasses import dataclass, field
from math import isfinite
from pathlib import Path

from translation.engine.decoder.features import Kind
from translation.errors import InputError
from translation.moses.text_files import at_line, numbered_lines

_TEXT_TABLE = "Use PhraseDictionaryMemory with the text table that it was made from."
_PHRASE_BASED = "Hierarchical and syntax models are not supported. Train a phrase-based model."
_ARPA = "Use KENLM with the model in ARPA format."
_NO_FACTORS = "Factored models are not supported. Train a model on words alone."
_ADVICE = {
    **dict.fromkeys(
        (
            "PhraseDictionaryCompact",
            "PhraseDictionaryBinary",
            "PhraseDictionaryOnDisk",
            "ProbingPT",
        ),
        _TEXT_TABLE,
    ),
    **dict.fromkeys(("non-terminals", "max-chart-span", "inputtype"), _PHRASE_BASED),
    **dict.fromkeys(("SRILM", "IRSTLM", "RANDLM"), _ARPA),
    "Generation": _NO_FACTORS,
    "ttable-file": "Convert this old moses.ini with Moses's convert-moses-ini-to-v2.perl.",
}
_FALLBACK_ADVICE = "Remove it and tune again, or serve this model with Moses itself."
_FACTOR_KEYS = {"factor", "input-factor", "output-factor"}
_KEYS = {
    Kind.TABLE: {"path", "table-limit"},
    Kind.REORDERING: {"path", "type"},
    # These say how Moses loads the model. The order is the file's, in Moses too.
    Kind.LANGUAGE_MODEL: {"path", "order", "lazyken", "load"},
}
_MAX_FEATURES, _MAX_LINES = 64, 100_000
_SIZES = {Kind.TABLE: None, Kind.REORDERING: 6}
_REORDERING_TYPE = re.compile(r"((wbe|phrase)-)?msd-bidirectional-fe(-allff)?")
_STATEFUL = {Kind.REORDERING, Kind.DISTORTION, Kind.LANGUAGE_MODEL}  # Moses reports these first
_REPEATABLE = {Kind.TABLE, Kind.LANGUAGE_MODEL}


@dataclass
class FeatureLine:
    kind: Kind
    name: str
    size: int
    path: Path | None
    limit: int
    weights: tuple[float, ...] = ()


@dataclass
class Configuration:
    features: list[FeatureLine]
    # Every other section, which Moses reads as it does the flag of the same name.
    flags: dict[str, list[str]] = field(default_factory=dict)


def unsupported(what: str, advice: str = "") -> InputError:
    return InputError(f"{what} is not supported. {advice or _ADVICE.get(what, _FALLBACK_ADVICE)}")


def read_ini(path: Path) -> Configuration:
    sections = _sections(path)
    for name in sections.keys() & _ADVICE.keys():
        if (name, sections[name]) != ("inputtype", ["0"]):
            raise unsupported(f"[{name}]", _ADVICE[name])
    sections.pop("inputtype", None)
    for name in ("input-factors", "output-factors"):
        if sections.pop(name, ["0"]) != ["0"]:
            raise unsupported(f"[{name}] other than 0", _NO_FACTORS)
    features: list[FeatureLine] = []
    for line in sections.pop("feature", []):
        if len(features) == _MAX_FEATURES:
            raise InputError(f"{path} has more than {_MAX_FEATURES} features, which is the limit.")
        features.append(_feature(line, features, path.parent))
    for kind in Kind:
        count = sum(feature.kind == kind for feature in features)
        if kind in _REPEATABLE and count == 0:
            raise InputError(f"{path} has no {kind} line in its [feature] section.")
        if kind not in _REPEATABLE and count > 1:
            raise unsupported(f"More than one {kind}")
    _check_mapping(sections.pop("mapping", []), sum(f.kind == Kind.TABLE for f in features))
    _assign_weights(features, sections.pop("weight", []))
    features.sort(key=lambda feature: feature.kind not in _STATEFUL)
    return Configuration(
        features, {name: " ".join(rows).split() for name, rows in sections.items()}
    )


def _sections(path: Path) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    current = None
    for number, raw in numbered_lines(path):
        if number > _MAX_LINES:
            raise InputError(f"{path} has more than {_MAX_LINES:,} lines, so it is no moses.ini.")
        line = raw.partition("#")[0].strip()
        if line.startswith("[") and line.endswith("]"):
            current = sections.setdefault(line[1:-1], [])
        elif line and current is None:
            raise at_line(path, number, "comes before any [section], so this is no moses.ini")
        elif line and current is not None:
            current.append(line)
    return sections


def _feature(line: str, earlier: list[FeatureLine], folder: Path) -> FeatureLine:
    word, *settings = line.split()
    if word not in set(Kind):
        raise unsupported(word)
    kind = Kind(word)
    values = {key: value for key, _, value in (setting.partition("=") for setting in settings)}
    for key, value in values.items():
        if key in _FACTOR_KEYS and value != "0":
            raise unsupported(f"{key}={value}", _NO_FACTORS)
        if key not in _KEYS.get(kind, set()) | _FACTOR_KEYS | {"name", "num-features"}:
            raise unsupported(f"{word}'s {key}={value}")
    if kind == Kind.REORDERING and not _REORDERING_TYPE.fullmatch(values.get("type", "")):
        advice = "Train with -reordering msd-bidirectional-fe."
        raise unsupported(f"Reordering of type {values.get('type', 'none')}", advice)
    name = values.get("name") or f"{word}{sum(feature.kind == kind for feature in earlier)}"
    if any(feature.name == name for feature in earlier):
        raise InputError(f"Two features are named {name}.")
    expected = _SIZES.get(kind, 1)
    size = _whole_number(name, values, "num-features", expected)
    if size == 0 or size != (expected or size):
        raise InputError(f"{name} cannot have num-features={size}.")
    path = _find(name, values.get("path", ""), folder) if kind in _KEYS else None
    return FeatureLine(kind, name, size, path, _whole_number(name, values, "table-limit", 20))


def _whole_number(name: str, values: dict[str, str], key: str, default: int | None) -> int:
    value = values.get(key, str(default))
    if not re.fullmatch("[0-9]{1,9}", value):
        raise InputError(f"{name} needs a whole number for {key}.")
    return int(value)


def _find(name: str, written: str, folder: Path) -> Path:
    """Like Moses, accept a name that lacks the file's .gz. A relative path starts at the folder of
    the moses.ini, or else, as in Moses, at the current one."""
    if not written or "\0" in written:
        raise InputError(f"{name} needs a path.")
    for root in (folder, Path()):
        for ending in ("", ".gz"):
            if (root / (written + ending)).is_file():
                return root / (written + ending)
    for ending in (".minlexr", ".minphr", ".binlexr.idx", ".binphr.idx"):
        if any((root / (written + ending)).exists() for root in (folder, Path())):
            raise unsupported(f"The binary table {written}{ending}", "Name its text file instead.")
    raise InputError(f"{name} names the file {written}, which does not exist.")


def _check_mapping(lines: list[str], tables: int) -> None:
    """Refuse a [mapping] unless each table is a decoding path of its own."""
    steps = [line.split() if len(line.split()) != 2 else ["0", *line.split()] for line in lines]
    paths = {step[0] for step in steps}
    wanted = sorted(["T", str(table)] for table in range(tables))
    if len(paths) != len(steps) or sorted(step[1:] for step in steps) != wanted:
        example = ", ".join(f"{table} T {table}" for table in range(tables))
        advice = f"List each table as an alternative path: {example}."
        raise unsupported(f"The [mapping] {', '.join(lines) or '(empty)'}", advice)


def _assign_weights(features: list[FeatureLine], lines: list[str]) -> None:
    given = {
        name.strip(): values.split() for name, _, values in (line.partition("=") for line in lines)
    }
    for feature in features:
        values = given.pop(feature.name, ["1"] if feature.kind == Kind.UNKNOWN_PENALTY else [])
        try:
            feature.weights = tuple(map(float, values))
        except ValueError as error:
            raise InputError(f"A weight of {feature.name} is not a number.") from error
        if not all(isfinite(weight) and abs(weight) <= 1e6 for weight in feature.weights):
            raise InputError(f"A weight of {feature.name} is not between -1e6 and 1e6.")
        if len(values) != feature.size:
            raise InputError(f"{feature.name} needs {feature.size} weights, and has {len(values)}.")
    if given:
        raise InputError(f"[weight] names {next(iter(given))}, which is not in [feature].")
