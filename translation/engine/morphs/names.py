"""How a language inflects names, learnt from names that pass into their translations unchanged but
for the ending: Bostonissa to Boston, Halosen to Halonen."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from rapidfuzz.distance import Prefix

Rule = tuple[str, str]  # an ending, and what takes its place
Example = Sequence[str]  # a name as inflected, and as translated

_SHORTEST_STEM, _LONGEST_ENDING, _LONGEST_REPLACEMENT = 3, 6, 3
_MIN_SUPPORT = 5  # examples that a rule needs
_IN_DOMAIN_WEIGHT = 4
_UNCHANGED = "", ""
# An ending is uninflected if, of enough words with it, few are another word inflected.
_ENDING_LENGTH, _ENOUGH_WORDS, _FEW_INFLECTED = 3, 20, 0.1


def is_name_like(word: str) -> bool:
    return len(word) >= _SHORTEST_STEM and word[0].isupper() and word.isalpha()


def matching_names(pairs: Iterable[tuple[Sequence[str], Sequence[str]]]) -> list[Example]:
    """Each name of a sentence, with the one in its translation that it most resembles."""
    found = set()
    for source, target in pairs:
        for word in source:
            candidates = [other for other in target if other.startswith(word[:_SHORTEST_STEM])]
            if not candidates:
                continue
            shared, _, base = max((Prefix.similarity(word, r), -len(r), r) for r in candidates)
            fits = (
                len(base) - shared <= _LONGEST_REPLACEMENT and len(word) - shared <= _LONGEST_ENDING
            )
            if fits and len(base) <= len(word) + 1 and (shared < len(word) or word == base):
                found.add((word.lower(), base.lower()))
    return [*sorted(found)]


class Names:
    def __init__(
        self,
        general: Sequence[Example],
        in_domain: Sequence[Example] = (),
        uninflected: Sequence[str] = (),
    ) -> None:
        """A name with an `uninflected` ending is left alone, unless the domain shows otherwise."""
        general = [pair for pair in general if not pair[0].endswith(tuple(uninflected))]
        examples = [
            (word, _rule(word, base), weight)
            for pairs, weight in ((general, 1), (in_domain, _IN_DOMAIN_WEIGHT))
            for word, base in pairs
        ]
        support: Counter[Rule] = Counter()
        for _, rule, weight in examples:
            support[rule] += weight
        self._replacements: dict[str, list[tuple[int, str]]] = defaultdict(list)  # with support
        for (ending, replacement), count in support.items():
            if count >= _MIN_SUPPORT:
                self._replacements[ending].append((count, replacement))
        self._bases = {base for _, base in (*general, *in_domain)}

        # None is a vote that the ending is too short to tell.
        votes: dict[str, Counter[Rule | None]] = defaultdict(Counter)
        for ending in uninflected:
            votes[ending][_UNCHANGED] = _IN_DOMAIN_WEIGHT
        for word, rule, weight in examples:
            for ending in _endings(word) if support[rule] >= _MIN_SUPPORT else ():
                votes[ending][rule if len(rule[0]) <= len(ending) else None] += weight
        self._by_ending: dict[str, Rule] = {}
        for ending, tally in votes.items():
            winner, count = tally.most_common(1)[0]
            if winner and count > 1:
                self._by_ending[ending] = winner if count >= 0.6 * tally.total() else _UNCHANGED

    def split(self, word: str) -> tuple[str, str]:
        """A lower-case name uninflected, and the ending that it had."""
        if word in self._bases:
            return word, ""
        known = [
            (count, base, ending)
            for count, base, ending in self._candidates(word)
            if base in self._bases
        ]
        if known:
            return max(known)[1:]
        for ending, replacement in filter(None, map(self._by_ending.get, _endings(word))):
            if len(word) - len(ending) >= _SHORTEST_STEM:
                return word.removesuffix(ending) + replacement, ending
        return word, ""

    def uninflected_endings(self, words: Collection[str]) -> list[str]:
        """Find the endings that are seldom inflections, judged by the common words."""
        seen: Counter[str] = Counter()
        inflected: Counter[str] = Counter()
        for word in words:
            if len(word) >= 2 * _ENDING_LENGTH:
                seen[word[-_ENDING_LENGTH:]] += 1
                inflected[word[-_ENDING_LENGTH:]] += any(
                    base in words for _, base, _ in self._candidates(word)
                )
        return [
            e for e, n in seen.items() if n >= _ENOUGH_WORDS and inflected[e] < _FEW_INFLECTED * n
        ]

    def _candidates(self, word: str) -> Iterator[tuple[int, str, str]]:
        """What each rule would make of the word: its support, the result and the ending."""
        for ending in _endings(word):
            for count, replacement in self._replacements.get(ending, ()):
                if len(base := word.removesuffix(ending) + replacement) > _SHORTEST_STEM:
                    yield count, base, ending


def _rule(word: str, base: str) -> Rule:
    shared = Prefix.similarity(word, base)
    return word[shared:], base[shared:]


def _endings(word: str) -> list[str]:
    """List the possible endings of a word, longest first."""
    return [word[-size:] for size in range(min(_LONGEST_ENDING, len(word) - 2), 0, -1)]
