"""Answers the `translate` method for a neural model, which takes and gives ordinary text."""

from functools import partial
from pathlib import Path
from typing import Any

from translation.engine.neural.translator import NeuralTranslator
from translation.errors import InputError
from translation.moses.protocol import Responder

MAX_CHARACTERS = 20_000  # in one request


def responder(folder: Path, *_: object) -> Responder:
    return partial(translate, NeuralTranslator(folder))


def translate(translator: NeuralTranslator, request: Any) -> dict[str, Any]:
    """Answer `text` as Moses does, `texts` with a batch, and `word` with its wordings."""
    match request:
        case {"text": str(text), **rest} if not rest:
            return {"text": _drafts(translator, [text])[0]}
        case {"texts": list(texts), **rest} if not rest and all(type(t) is str for t in texts):
            return {"texts": _drafts(translator, texts)}
        case {"word": str(word), **rest} if not rest:
            return {"texts": translator.wordings(word)}
    raise InputError("A neural model takes one struct, with just text, texts or word in it.")


def _drafts(translator: NeuralTranslator, texts: list[str]) -> list[str]:
    if (size := sum(map(len, texts))) > MAX_CHARACTERS:
        raise InputError(f"The text has {size:,} characters, and the limit is {MAX_CHARACTERS:,}.")
    return [output.text for output in translator.drafts(texts)]
