"""How a sentence is put on a page."""

from django import template
from django.utils.html import format_html, format_html_join

from feedback.corrections.diff import Piece, difference
from translation.languages import Language

register = template.Library()
_MARKUP = {"kept": "{}{}", "removed": "{}<del>{}</del>", "added": "{}<ins>{}</ins>"}


@register.filter
def attributes(language: Language) -> str:
    """Write the HTML attributes for text in this language, which browsers must not translate."""
    return format_html('lang="{}" dir="{}" translate="no"', language.tag, language.direction)


@register.filter
def changed_from(new: str, old: str) -> str:
    return _marked(difference(old, new))


@register.filter
def with_additions(new: str, old: str) -> str:
    """Show the new text, with what it adds to the old one marked."""
    return _marked([piece for piece in difference(old, new) if piece[0] != "removed"])


@register.filter
def with_losses(old: str, new: str) -> str:
    """Show the old text, with what the new one drops marked."""
    pieces = (piece for piece in difference(new, old) if piece[0] != "removed")
    return _marked([("removed" if kind == "added" else kind, text) for kind, text in pieces])


def _marked(pieces: list[Piece]) -> str:
    marked = (
        [format_html(_MARKUP[kind], " " if text[0].isspace() else "", text.lstrip())]
        for kind, text in pieces
    )
    return format_html_join("", "{}", marked)
