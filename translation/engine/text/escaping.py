"""Tokens as Moses writes them: between spaces, with the characters that it reserves escaped."""

import re

_RESERVED = {"|": "&#124;", "<": "&lt;", ">": "&gt;", "[": "&#91;", "]": "&#93;"}
_ESCAPES = _RESERVED | {"&": "&amp;", "'": "&apos;", '"': "&quot;"}
_ORIGINALS = {escaped: character for character, escaped in _ESCAPES.items()}
_ESCAPED = re.compile("|".join(_ORIGINALS))
_ESCAPE_ALL, _ESCAPE_RESERVED = str.maketrans(_ESCAPES), str.maketrans(_RESERVED)


def tokens_of(text: str) -> list[str]:
    """Split at spaces, tabs and line ends. Unlike in str.split, a no-break space is kept."""
    spaced = text.replace("\t", " ").replace("\r", " ").replace("\n", " ")
    return list(filter(None, spaced.split(" ")))


def escape(token: str) -> str:
    return token if token.isalnum() else token.translate(_ESCAPE_ALL)


def escape_reserved(token: str) -> str:
    """Make a token safe that may have been escaped already."""
    return token.translate(_ESCAPE_RESERVED)


def unescape(token: str) -> str:
    return _ESCAPED.sub(lambda match: _ORIGINALS[match[0]], token) if "&" in token else token
