"""Forms that a vocabulary lacks, by analogy: it has "walk", "walked" and "jump", so "jumped".

This knows no language. It counts which endings the words themselves put on one stem.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import permutations

STEM = 3  # letters, at least
_ENDING = 4  # letters, at most
_MOST_ENDINGS = 40  # a stem with more is a chance beginning, and would take long to pair up
_CONTEXT = 2  # of a stem's last letters decide which endings it takes
_DOUBT = 15  # words that a tail needs for its own rate to count half
_LEAST = 0.003  # the lowest rate that is worth a guess


class Forms:
    """A change of ending has a rate: how often it turns one of `words` into another."""

    def __init__(self, words: Iterable[str]) -> None:
        self._endings: dict[str, list[str]] = {}  # by stem
        for word in words:
            for stem in _stems(word):
                self._endings.setdefault(stem, []).append(word[len(stem) :])

        # By the stem's last letters (none, one, and so on) and the old ending.
        self._tried: Counter[tuple[str, str]] = Counter()
        self._worked: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for stem, endings in self._endings.items():
            if len(endings) > _MOST_ENDINGS:
                endings.clear()
            # Where both endings begin alike, the stem is really longer.
            changes = [(old, new) for old, new in permutations(endings, 2) if old[:1] != new[:1]]
            for last in _tails(stem):
                for old in endings:
                    self._tried[last, old] += 1
                for old, new in changes:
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
                for new, rate in self._changes(stem[-_CONTEXT:], old).items():
                    if new.startswith(rest):
                        found[stem + new] += rate
        found.pop(typed, None)
        return found

    def _changes(self, last: str, old: str) -> dict[str, float]:
        """The endings that may replace `old` after the letters `last`, with their rates.

        Each longer tail of the stem corrects the rate that the shorter one gave.
        """
        if (last, old) not in self._rates:
            rates = {new: 0.0 for new, n in self._worked["", old].items() if n > 1}  # not chance
            for tail in _tails(last):
                worked, tried = self._worked[tail, old], self._tried[tail, old]
                rates = {
                    new: (worked[new] + _DOUBT * rate) / (tried + _DOUBT)
                    for new, rate in rates.items()
                }
            self._rates[last, old] = {new: rate for new, rate in rates.items() if rate >= _LEAST}
        return self._rates[last, old]


def _tails(stem: str) -> list[str]:
    return [stem[len(stem) - n :] for n in range(_CONTEXT + 1)]


def _stems(word: str) -> list[str]:
    return [word[:n] for n in range(max(STEM, len(word) - _ENDING), len(word) + 1)]
