"""Finds how a pretrained model is told which languages to translate, and whether it has them."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import langcodes

from translation.errors import InputError

_LISTED = 30
_SAME_LANGUAGE = 1  # the distance of Norwegian from Bokmål


class Markers(NamedTuple):
    """Holds the tokens that open the source, close it, and open the translation."""

    before: Sequence[str] = ()
    after: Sequence[str] = ()
    forced: Sequence[str] = ()


def of_t5(config: Any, tokenizer: Any, langs: tuple[str, str], _: Sequence[str]) -> Markers:
    tasks = getattr(config, "task_specific_params", None) or {}
    named = (re.fullmatch(r"translation_(\w+)_to_(\w+)", task) for task in tasks)
    pairs = {(task[1], task[2]): tasks[task[0]].get("prefix", "") for task in named if task}
    for (source, target), prefix in pairs.items():
        if closest(langs[0], [source]) and closest(langs[1], [target]):
            return Markers(tokenizer.tokenize(prefix.strip()))
    raise _lacks("-".join(langs), map("-".join, pairs))


def of_m2m(config: Any, tokenizer: Any, langs: tuple[str, str], _: Sequence[str]) -> Markers:
    """Find the language tokens of M2M-100, as __fi__, or of NLLB, as fin_Latn."""
    tokens = getattr(tokenizer, "lang_code_to_token", None) or {
        token: token
        for token in tokenizer.get_added_vocab()
        if re.fullmatch("[a-z]{3}_[A-Z][a-z]{3}", token)
    }
    source, target = (tokens[_required(lang, tokens)] for lang in langs)
    if getattr(tokenizer, "legacy_behaviour", False):
        return Markers(after=[source], forced=[target])
    return Markers(before=[source], forced=[target])


def of_marian(config: Any, tokenizer: Any, langs: tuple[str, str], card: Sequence[str]) -> Markers:
    """Find the >>fin<< token, which only a model with several target languages needs."""
    sources, targets = _codes(tokenizer.source_lang), _codes(tokenizer.target_lang)
    tokens = {t[2:-2]: t for t in tokenizer.encoder if re.fullmatch(r">>[\w-]+<<", t)}
    token = closest(langs[1], tokens)
    only_target = len(targets) == 1 and closest(langs[1], targets)
    to_target = token or only_target or (not tokens and _has(langs[1], targets, sources, card))
    if not (to_target and _has(langs[0], sources, targets, card)):
        own = "+".join(sources or card) or "?", "+".join(tokens or targets or card) or "?"
        raise _lacks("-".join(langs), ["-".join(own)])
    return Markers([tokens[token]] if token else [])


def _codes(declared: str | None) -> list[str]:
    return declared.split("+") if declared else []


def _has(lang: str, own: Sequence[str], other: Sequence[str], card: Sequence[str]) -> bool:
    """Say whether a side has a language. If it names a group, as ROMANCE, the card lists them."""
    if closest(lang, own) or not (own or card):
        return True
    single = any(len(code) == 2 for code in map(_language, own))
    return not single and bool(closest(lang, card)) and (own == other or not closest(lang, other))


def closest(lang: str, codes: Iterable[str]) -> str | None:
    """Choose a model's code for a language. A script or region that is asked for must fit it."""
    wanted = _language(lang)
    fitting = [
        code
        for code in codes
        if wanted
        and (own := _language(code))
        and langcodes.tag_distance(wanted, own) <= _SAME_LANGUAGE
        and ("_" not in lang or langcodes.get(code).script in {None, _script(lang)})
    ]
    return min(fitting, key=lambda code: langcodes.tag_distance(lang, code), default=None)


def _language(code: str) -> str:
    """Reduce a code to its language's shortest, or to nothing if it is no language's code."""
    if not langcodes.tag_is_valid(code):
        return ""
    return str(langcodes.standardize_tag(code, macro=True)).partition("-")[0]


def _script(lang: str) -> str | None:
    script: str | None = langcodes.get(lang).maximize().script
    return script


def _required(lang: str, codes: Iterable[str]) -> str:
    if (code := lang if lang in codes else closest(lang, codes)) is None:
        raise _lacks(lang, codes)
    return code


def _lacks(wanted: str, has: Iterable[str]) -> InputError:
    own = list(has)
    listed = ", ".join(own[:_LISTED]) + f" and {len(own) - _LISTED} more" * (len(own) > _LISTED)
    return InputError(f"The model does not translate {wanted}. It has {listed or 'no languages'}.")
