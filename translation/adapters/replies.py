"""Tells a translation from whatever else a service may answer."""

import re

from translation.adapters.errors import NoTranslation
from translation.engine.text.normalise import normalise

# Lengths are in bytes of UTF-8, in which scripts differ less than they do in characters.
MOST_GROWTH, MOST_SHRINKAGE, SLACK = 3, 5, 30
SHORTEST_KEY = 8  # a shorter one is a placeholder, and may well be a word
_QUOTED = re.compile('["“„«`]+([^"“”„«»`]+)["”“»`]+')
_QUOTATION_MARK = re.compile("[\"“”„«»`'‘’‹›「『]")
_PREAMBLE = re.compile(r"[^:\n]{0,80}\btranslat(ion|ed|es)\b[^:\n]{0,60}:\**\s+", re.IGNORECASE)
_CHATTER = re.compile(
    r"\bas an AI\b|\bAI (language model|assistant)\b|\((translator's )?note:"
    r"|\bI('m| am)? (can't|cannot|unable to|not able to|won't) "
    r"(translate|comply|fulfil|(assist|help) with (that|this) request|assist with that)",
    re.IGNORECASE,
)


def plausible(source: str, reply: str, key: str) -> str:
    """Return the reply normalised, or raise NoTranslation if it cannot be a translation."""
    text = normalise(reply)
    size, expected = len(text.encode()), len(source.encode())
    if not text:
        raise NoTranslation("The answer is empty.")
    if size > MOST_GROWTH * expected + SLACK:
        raise NoTranslation("The answer is far too long for a translation.")
    if expected > MOST_SHRINKAGE * size + SLACK:
        raise NoTranslation("The answer is far too short for a translation.")
    if len(key) >= SHORTEST_KEY and key in text:
        raise NoTranslation("The answer repeats the request.")
    return text


def unwrapped(source: str, reply: str, language: str) -> str:
    """Strip a chat model's answer of its reasoning, its label and its quotation marks."""
    if "think>" not in source:
        reply = reply.rpartition("</think>")[2]
        if "<think>" in reply:
            raise NoTranslation("The answer is only reasoning.")
    reply = reply.strip().removeprefix(f"{language}:").strip()
    if (preamble := _PREAMBLE.match(reply)) and reply.count(":") > len(re.findall("[:：]", source)):
        reply = reply[preamble.end() :]
    if len(reply.splitlines()) > 1 or _CHATTER.search(reply.replace("’", "'")):
        raise NoTranslation("The answer has remarks of the model's own.")
    if (quoted := _QUOTED.fullmatch(reply)) and not _QUOTATION_MARK.match(source):
        return quoted[1]
    return reply
