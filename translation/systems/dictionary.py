"""Looks a source word up in the model and an imported dictionary, and links to one on the web."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote

from django.core.cache import cache
from django.db import transaction
from rapidfuzz.distance import Prefix

from translation.engine.text.normalise import normalise
from translation.errors import InputError
from translation.models import DictionaryEntry, Project
from translation.moses.client import DecoderFault, DecoderUnavailable
from translation.versions import registry

SHORTEST_STEM = 4
LONGEST_ENDING = 3  # letters of a headword that inflection may have replaced
MOST_HEADWORDS, MOST_SENSES, MOST_WORDINGS = 3, 12, 5
DOWN_KEY, DOWN_SECONDS = "decoder-down", 15


class Findings(NamedTuple):
    model: list[str] | None  # None while the model cannot be asked
    entries: list[tuple[str, list[str]]]  # headwords, each with its translations
    link: str


def look_up(project: Project, word: str) -> Findings:
    link = project.dictionary_link.replace("{word}", quote(word, safe=""))
    return Findings(_from_model(project, word), _from_dictionary(project, word), link)


@transaction.atomic
def replace(project: Project, pairs: Sequence[tuple[str, str]]) -> int:
    """Make these the project's dictionary. Blank, repeated and overlong entries are left out."""
    stored = dict.fromkeys((normalise(word).lower(), normalise(sense)) for word, sense in pairs)
    entries = [
        DictionaryEntry(project=project, headword=word, translation=sense)
        for word, sense in stored
        if word and sense and max(len(word), len(sense)) <= DictionaryEntry.LENGTH
    ]
    if not entries:
        raise InputError(
            f"none of the {len(pairs):,} lines has a word and a translation, "
            f"each of at most {DictionaryEntry.LENGTH} characters"
        )
    project.dictionary.all().delete()
    return len(DictionaryEntry.objects.bulk_create(entries, batch_size=5_000))


def _from_dictionary(project: Project, word: str) -> list[tuple[str, list[str]]]:
    """Find the word's entry, or else the headwords that it is likeliest to be a form of."""
    word = word.lower()
    stem = word[: max(SHORTEST_STEM, len(word) // 2)]
    near = project.dictionary.filter(headword__startswith=stem)
    if len(word) < SHORTEST_STEM:
        near = project.dictionary.filter(headword=word)
    endings = {
        headword: len(headword) - Prefix.similarity(headword, word)
        for headword in near.order_by("headword").values_list("headword", flat=True)
    }
    # The letters that it shares with the word, less those that it does not.
    fits = {each: len(each) - 2 * end for each, end in endings.items() if end <= LONGEST_ENDING}
    best = [word] if word in fits else sorted(fits, key=lambda each: -fits[each])[:MOST_HEADWORDS]
    senses = project.dictionary.order_by("pk").values_list("translation", flat=True)
    return [(each, list(senses.filter(headword=each)[:MOST_SENSES])) for each in best]


def _from_model(project: Project, word: str) -> list[str] | None:
    system = registry.own_systems().filter(project=project).first()
    version = registry.current(system) if system else None
    if version is None:
        return []
    if cache.get(DOWN_KEY):
        return None
    try:
        return _entries_among(version.system.backend.look_up(version, word))
    except DecoderUnavailable:
        cache.set(DOWN_KEY, True, DOWN_SECONDS)
        return None
    except (DecoderFault, InputError, OSError):  # the last two, if the model was just replaced
        return None


def _entries_among(wordings: Sequence[str]) -> list[str]:
    entries = [each for each in wordings if all(map(str.isalpha, re.split("[ '’-]", each)))]
    # An entry that merely adds words to another, such as an article, says nothing new.
    words = [set(entry.lower().split()) for entry in entries]
    bare = [e for e, own in zip(entries, words, strict=True) if not any(o < own for o in words)]
    return list(dict.fromkeys(bare))[:MOST_WORDINGS]
