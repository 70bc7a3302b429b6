"""Reads language tags as files and people write them."""

import re

from babel.core import get_global

SUBTAG = re.compile(r"[-_@.]")


def primary(tag: str) -> str:
    """Reduce a language tag to its shortest code: fi for fi-FI, FI_fi and fin."""
    code = SUBTAG.split(tag.strip().lower())[0]
    return str(get_global("language_aliases").get(code, code)).partition("_")[0]
