"""Language codes, and what a page needs to know to show text in a language."""

from dataclasses import dataclass

from django.utils.translation import get_language_info

# A region or script joins its language with "_", as in OPUS, because "-" parts a pair.
CODE = r"[a-z]{2,3}(?:_[A-Za-z0-9]{2,8})?"
RIGHT_TO_LEFT = frozenset(
    {"ar", "ara", "ckb", "dv", "fa", "fas", "he", "heb", "prs", "ps", "sd", "syr"}
    | {"ug", "ur", "urd", "yi"}
)


@dataclass(frozen=True)
class Language:
    code: str

    @property
    def tag(self) -> str:
        """The value of HTML's lang attribute."""
        return self.code.replace("_", "-")

    @property
    def direction(self) -> str:
        subtags = self.code.lower().split("_")
        right_to_left = subtags[0] in RIGHT_TO_LEFT or subtags[-1] in {"arab", "hebr"}
        return "rtl" if right_to_left and "latn" not in subtags else "ltr"

    @property
    def name(self) -> str:
        try:
            return str(get_language_info(self.tag.lower())["name_translated"])
        except KeyError:
            return self.code
