"""Answers the `translate` method of Moses's XML-RPC server, with replies in Moses's shapes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from translation.engine.decoder.decoder import Search
from translation.engine.decoder.results import Phrase, unknown_positions
from translation.engine.model import Cascade, open_model
from translation.engine.text.escaping import tokens_of
from translation.errors import InputError
from translation.moses.output import Style, breakdown, listed_values, surface

Responder = Callable[[Any], dict[str, Any]]  # answers the request for one model
MAX_REQUEST_TOKENS = 250
MAX_NBEST, MAX_LISTED_TOKENS = 1000, 50_000
_SWITCHES = {"align", "word-align", "nbest-distinct", "add-score-breakdown", "report-unknown"}
# Moses acts on these, so a reply that ignored them would mislead.
_UNSUPPORTED = {
    *("sg", "topt", "weights", "lambda", "context", "context-scope", "context-weights"),
    *("report-all-factors", "xml-input", "session-id"),
}


def responder(folder: Path, search: Search, style: Style) -> Responder:
    return partial(translate, Cascade(open_model(folder), search), style)


def translate(cascade: Cascade, style: Style, request: Any) -> dict[str, Any]:
    if not isinstance(request, dict) or not isinstance(request.get("text"), str):
        raise InputError("Missing source text: send one struct with a string named text.")
    for name in sorted(_UNSUPPORTED & request.keys()):
        if _spelt(request[name]) not in {"false", "0"}:
            raise InputError(f"The option {name} is not supported. Leave it out.")
    on = {name for name in _SWITCHES if _spelt(request.get(name)) in {"true", "1"}}
    count = request.get("nbest", 0)
    if not isinstance(count, int) or not 0 <= count <= MAX_NBEST:
        raise InputError(f"nbest must be an integer from 0 to {MAX_NBEST}.")
    tokens = tokens_of(request["text"])
    if len(tokens) > MAX_REQUEST_TOKENS:
        raise InputError(
            f"The sentence has {len(tokens):,} tokens, and the limit is {MAX_REQUEST_TOKENS}. "
            "Split it, and send each part."
        )
    if count * len(tokens) > MAX_LISTED_TOKENS:
        raise InputError(
            f"For {len(tokens)} tokens, nbest can be at most {MAX_LISTED_TOKENS // len(tokens)}."
        )

    decoder, *later = cascade.decoders
    if later:
        return _post_edited(cascade, tokens, style, on)
    results = decoder.decode(tokens, max(1, count), "nbest-distinct" in on)
    style = replace(style, segmentation=style.segmentation or "align" in on)
    reply = _hypothesis("text", results.phrases(), style, on)
    if count:
        reply["nbest"] = []
        for rank, values in enumerate(results.values()):
            item = _hypothesis("hyp", results.phrases(rank), style, on)
            if "add-score-breakdown" in on:
                listed = listed_values(decoder.features, values)
                item["fvals"] = breakdown(listed)
                item["scores"] = {name: [list(own), {}] for name, own in listed.items()}
            reply["nbest"].append(item | {"totalScore": results.score(rank)})
    return reply


def _spelt(value: Any) -> str:
    """Spell a switch as lower-case text, since it may come as a boolean, a number or a string."""
    return str(value).lower() if isinstance(value, int | str) else ""


def _post_edited(
    cascade: Cascade, tokens: Sequence[str], style: Style, on: set[str]
) -> dict[str, Any]:
    if on & {"align", "word-align", "add-score-breakdown"} or style.segmentation:
        raise InputError("A post-editing model decodes twice, so it gives only its best text.")
    words, unknown = cascade.decode(tokens)
    marks = ["UNK" * (style.mark_unknown and i in unknown) for i in range(len(words))]
    text = "".join(f"{mark}{word} " for mark, word in zip(marks, words, strict=True))
    return {"text": text, "unknown": unknown} if "report-unknown" in on else {"text": text}


def _hypothesis(key: str, phrases: Sequence[Phrase], style: Style, on: set[str]) -> dict[str, Any]:
    # Moses's list of spans opens with its empty first hypothesis.
    spans = [{"src-start": -1, "src-end": -1, "tgt-start": -1, "tgt-end": -1}]
    links, position = [], 0
    for phrase in phrases:
        source = {"src-start": phrase.start, "src-end": phrase.end - 1}
        spans.append(source | {"tgt-start": position, "tgt-end": position + len(phrase.words) - 1})
        for i, j in phrase.links() if "word-align" in on else ():
            links.append({"source-word": phrase.start + i, "target-word": position + j})
        position += len(phrase.words)
    reply: dict[str, Any] = {key: surface(phrases, style)}
    if "align" in on:
        reply["align"] = spans
    if "word-align" in on:
        reply["word-align"] = links
    if "report-unknown" in on:
        reply["unknown"] = unknown_positions(phrases)
    return reply
