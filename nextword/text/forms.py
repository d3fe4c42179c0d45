"""Forms that a vocabulary lacks, by analogy: it has "walk", "walked" and "jump", so "jumped".

This knows no language. It counts which endings the words themselves put on one stem.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import permutations

STEM = 3  # letters, at least
_ENDING = 4  # letters, at most
_MOST_ENDINGS = 40  # a stem with more is a chance beginning, and would take long to pair up
_DOUBT = 4  # a last letter's own rate counts once this many words have borne it out
_LEAST = 0.01  # the lowest rate that is worth a guess


class Forms:
    """A change of ending has a rate: how often it turns one of `words` into another."""

    def __init__(self, words: Iterable[str]) -> None:
        self._endings: dict[str, list[str]] = {}  # by stem
        for word in words:
            for stem in _stems(word):
                self._endings.setdefault(stem, []).append(word[len(stem) :])

        # By the stem's last letter and the old ending; and, under "", whatever that letter is.
        self._tried: Counter[tuple[str, str]] = Counter()
        self._worked: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for stem, endings in self._endings.items():
            if len(endings) > _MOST_ENDINGS:
                endings.clear()
            for last in (stem[-1], ""):
                for old in endings:
                    self._tried[last, old] += 1
                for old, new in permutations(endings, 2):
                    if old[:1] != new[:1]:  # or the stem is really longer
                        self._worked[last, old][new] += 1
        self._rates: dict[tuple[str, str], dict[str, float]] = {}

    def starting_with(self, typed: str, known: Iterable[str]) -> dict[str, float]:
        """Longer forms that begin with `typed`, each with the summed rates of the changes that
        make it. `known` are the words that begin so; the result may include them."""
        found: dict[str, float] = defaultdict(float)
        longer = (stem for word in known for stem in _stems(word) if len(stem) > len(typed))
        for stem in dict.fromkeys([*_stems(typed), *longer]):
            rest = typed[len(stem) :]
            for old in self._endings.get(stem, ()):
                for new, rate in self._changes(stem[-1], old).items():
                    if new.startswith(rest):
                        found[stem + new] += rate
        found.pop(typed, None)
        return found

    def _changes(self, last: str, old: str) -> dict[str, float]:
        """The endings that may replace `old` after the letter `last`, with their rates."""
        if (last, old) not in self._rates:
            worked, tried, rates = self._worked[last, old], self._tried[last, old], {}
            for new, count in self._worked["", old].items():
                anywhere = (count - 1) / (self._tried["", old] + _DOUBT)  # once may be chance
                rate = (worked[new] + _DOUBT * anywhere) / (tried + _DOUBT)
                if count > 1 and rate >= _LEAST:
                    rates[new] = rate
            self._rates[last, old] = rates
        return self._rates[last, old]


def _stems(word: str) -> list[str]:
    return [word[:n] for n in range(max(STEM, len(word) - _ENDING), len(word) + 1)]
