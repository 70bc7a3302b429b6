import re
import unicodedata

# A terminal's colour codes, controls other than white space, soft hyphens, zero-width spaces, byte
# order marks, and what XML cannot hold. Zero-width joiners stay: they spell words in Persian and
# Hindi, and build emoji.
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]{0,20}m|"
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u2060\ud800-\udfff\ufeff\ufffe\uffff]"
)


def normalise(text: str) -> str:
    """Bring any text to its stored form: one line, composed letters, single spaces."""
    return unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", text).split()))
