"""Corpora from OPUS (Tiedemann 2012), found through its API.

The API answers a query with {"corpora": [...]}: files, each with its `url`, or
with `corpora=True` the corpora's names. The Moses format is a zip of two line-aligned files,
NAME.en-fi.en and NAME.en-fi.fi, beside a README and a licence.
"""

import difflib
import json
import os
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from http.client import HTTPException
from typing import IO, Any
from urllib.parse import urlencode, urlsplit
from urllib.request import urlopen

from translation.errors import InputError
from translation.formats.plain import MAX_BYTES, NamedLines, read_stream

PREFIX = "opus:"
API_URL = "https://opus.nlpl.eu/opusapi/"
TIMEOUT_SECONDS = 60
CHUNK_BYTES = 20 * 1024**2


def download(
    name: str, langs: tuple[str, str], progress: Callable[[str], None]
) -> list[NamedLines]:
    """The source and the target side of the corpus's latest release."""
    try:
        url = _locate(name, langs)
        with tempfile.TemporaryFile() as file:
            progress(f"Downloading {url}")
            _fetch(url, file, progress)
            with zipfile.ZipFile(file) as archive:
                return [_side(archive, lang, name) for lang in langs]
    except (OSError, HTTPException, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"could not download {name} from OPUS: {error}") from error


def _locate(name: str, langs: tuple[str, str]) -> str:
    files = _ask(langs, corpus=name) if name else []
    if not files:
        names = sorted(_ask(langs, corpora="True"))
        close = difflib.get_close_matches(name, names) or names
        hint = f"; it has {', '.join(close)}" if close else ""
        raise InputError(f"OPUS has no corpus {name!r} for {'-'.join(langs)}{hint}")
    url = str(files[0]["url"])
    if urlsplit(url).scheme not in {"http", "https"}:
        raise InputError(f"OPUS gave {url!r} for {name}, which is not a web address")
    return url


def _ask(langs: tuple[str, str], **query: str) -> list[Any]:
    api = os.environ.get("OPUS_API_URL") or API_URL
    query |= {"source": langs[0], "target": langs[1], "preprocessing": "moses", "version": "latest"}
    with urlopen(f"{api}?{urlencode(query)}", timeout=TIMEOUT_SECONDS) as response:
        try:
            return list(json.load(response)["corpora"])
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{api} did not answer as the OPUS API does") from error


def _fetch(url: str, file: IO[bytes], progress: Callable[[str], None]) -> None:
    with urlopen(url, timeout=TIMEOUT_SECONDS) as response:
        announced = response.length or 0
        while max(announced, file.tell()) <= MAX_BYTES:
            if not file.write(response.read(CHUNK_BYTES)):
                return
            progress(f"Downloaded {file.tell() / 1e6:,.1f} MB")
    raise InputError(f"{url} is larger than {MAX_BYTES:,} bytes; choose a smaller corpus")


def _side(archive: zipfile.ZipFile, lang: str, name: str) -> NamedLines:
    for member in archive.namelist():
        if member.endswith(f".{lang}"):
            with archive.open(member) as stream:
                return member, read_stream(stream, member)
    raise InputError(f"OPUS's archive of {name} holds no file ending in .{lang}")
