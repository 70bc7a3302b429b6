"""How a service fails. Curators read these messages, so none holds a key or an address."""

import re

from translation.moses.client import DecoderFault, DecoderUnavailable


class Outage(DecoderUnavailable):
    """No usable answer came. It may be the service, or this text that it cannot cope with."""


class Throttled(DecoderUnavailable):
    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


class Misconfigured(DecoderUnavailable):
    """Someone has to act: on the key, the address, the model, the languages or the bill."""


class Rejected(DecoderFault):
    """The service calls the request bad. It may be this text, or every request."""

    def __init__(self, message: str, unsupported: frozenset[str] = frozenset()) -> None:
        super().__init__(message)
        self.unsupported = unsupported  # the parameters that it says so of


class NoTranslation(DecoderFault):
    """The service answered, with something else than a translation."""


def unquoted(error: Exception) -> str:
    """The message without the service's own words, which may repeat the text that it was sent."""
    return re.sub(r"(\(HTTP \d+): .*\)", r"\1)", str(error), flags=re.DOTALL)
