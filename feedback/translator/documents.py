"""Reads a user's text, and splits it into paragraphs of sentences."""

import io
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.utils.formats import number_format
from django.utils.translation import gettext as _

from translation.engine.text.normalise import normalise
from translation.engine.text.sentences import split_sentences
from translation.errors import InputError
from translation.formats import plain, running_text
from translation.formats.entries import MAX_CHARACTERS

MOST_CHARACTERS, MOST_SENTENCES = 100_000, 3_000
_MOST_BYTES = 4 * (MOST_CHARACTERS + 1)  # in any encoding
_NOT_PLAIN = "%PDF", "{\\rtf"

Paragraph = list[str]  # an empty one stands for a blank line


def read(file: "UploadedFile[Any]") -> str:
    if (content := file.read(_MOST_BYTES + 1))[_MOST_BYTES:]:
        raise _too_long()
    unreadable = InputError(_("This is not a plain text file. Save it as text, in UTF-8."))
    try:
        text = "\n".join(plain.read_stream(io.BytesIO(content), ""))
    except InputError as error:
        raise unreadable from error
    if "\0" in text or text.startswith(_NOT_PLAIN):
        raise unreadable
    return text


def paragraphs(text: str, lang: str) -> list[Paragraph]:
    """Split text into paragraphs: one a line, unless lines break in mid-sentence, as in email."""
    text = text.replace("\r\n", "\n").strip()  # a browser sends two characters for a line break
    if len(text) > MOST_CHARACTERS:
        raise _too_long()
    lines = _unwrapped([normalise(line) for line in text.splitlines()])
    found = [list(split_sentences(line, lang)) for line in lines]
    lengths = [len(sentence) for paragraph in found for sentence in paragraph]
    if not lengths:
        raise InputError(_("Write or paste some text, or choose a file."))
    if max(len(lengths), len(found) / 2) > MOST_SENTENCES:
        raise _too_long()
    if max(lengths) > MAX_CHARACTERS:
        message = _("A sentence can have at most %(most)s characters. Divide it.")
        raise InputError(message % {"most": _grouped(MAX_CHARACTERS)})
    return found


def _unwrapped(lines: Sequence[str]) -> Iterator[str]:
    throughout = running_text.is_wrapped(lines)
    for filled, group in groupby(lines, bool):
        block = list(group)
        prose = filled and not running_text.is_list(block)
        wrapped = prose and (throughout or running_text.is_wrapped(block))
        yield from [" ".join(block)] if wrapped else block


def _too_long() -> InputError:
    message = _("Send at most %(characters)s characters and %(sentences)s sentences at a time.")
    return InputError(message % limits())


def limits() -> dict[str, str]:
    return {"characters": _grouped(MOST_CHARACTERS), "sentences": _grouped(MOST_SENTENCES)}


def _grouped(number: int) -> str:
    return number_format(number, force_grouping=True)
