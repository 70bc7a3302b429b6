"""Translates with a LibreTranslate server."""

from collections.abc import Sequence
from contextlib import suppress

from babel import Locale, UnknownLocaleError

from translation.adapters import replies
from translation.adapters.endpoint import Endpoint
from translation.adapters.errors import Misconfigured, Outage
from translation.adapters.exchange import exchange
from translation.engine.examples import Example

# Newer servers list the standard tag, and older ones the code of their Argos model.
_ARGOS = {"pt-br": "pb", "zh-hant": "zt"}


class LibreTranslate:
    EXAMPLES = 0

    def __init__(self, endpoint: Endpoint, langs: tuple[str, str]) -> None:
        self._endpoint, self._langs = endpoint, langs
        self._root = endpoint.address.rstrip("/").removesuffix("/translate")
        self._codes: dict[str, str] = {}

    def translate(self, text: str, examples: Sequence[Example], seconds: float) -> str:
        key = self._endpoint.key()
        self._codes = self._codes or self._find_codes(seconds)
        body = {"q": text, **self._codes, "format": "text", **({"api_key": key} if key else {})}
        match exchange(self._endpoint, f"{self._root}/translate", body, seconds):
            case {"translatedText": str(translation)}:
                return replies.plausible(text, translation, key)
        raise Outage("The service's reply has no translatedText.")

    def _find_codes(self, seconds: float) -> dict[str, str]:
        listed = exchange(self._endpoint, f"{self._root}/languages", None, seconds)
        try:
            codes = {language["code"].lower(): language["code"] for language in listed}
        except (AttributeError, KeyError, TypeError):
            raise Misconfigured("The address is not that of a LibreTranslate server.") from None
        found = {}
        for side, language in zip(("source", "target"), self._langs, strict=True):
            if not (known := [codes[tag] for tag in _tags(language) if tag in codes]):
                raise Misconfigured(f"The LibreTranslate server does not have {language}.")
            found[side] = known[0]
        return found


def _tags(code: str) -> list[str]:
    """List what a server may call this language, the most exact first."""
    tags = [code.replace("_", "-"), code.partition("_")[0]]
    with suppress(UnknownLocaleError, ValueError):
        locale = Locale.parse(code)  # which also knows that fin is fi, and zh_TW is in Hant
        script = locale.script or ("Hans" if locale.language == "zh" else "")
        tags[1:] = [f"{locale.language}-{script}", tags[1], locale.language]
    return [name for tag in map(str.lower, tags) for name in (tag, _ARGOS.get(tag, tag))]
