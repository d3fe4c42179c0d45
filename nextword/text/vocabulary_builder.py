"""The vocabulary builder: which words a model gets, and which are left out."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import regex
from rapidfuzz import process
from rapidfuzz.distance import OSA

from nextword.config import LIMITS, NEW_WORDS, check_range
from nextword.text.counting import Forms, WordCounts
from nextword.text.tokenizer import WordTokenizer, is_word
from nextword.text.vocabulary import Spelling, Vocabulary

_SECOND_SHARE = 0.1  # of a word's uses, for a second spelling to be kept
_OLD_EVIDENCE = 5  # uses that an earlier model's spelling counts for, at most, against the writer's
_COMMON_USES, _COMMON_WORDS = 30, 10_000  # a common word has so many uses, and is among so many
_SHORTEST_SLIP = 6  # letters; shorter words are one slip apart by chance
_PLAIN = WordTokenizer()
_CONTRACTED = regex.compile("'(?:s|d|m|ll|re|ve)$")


@dataclass(frozen=True)
class WordRules:
    """What a user may ask of the vocabulary."""

    min_count: int = 1
    max_words: int | None = None  # in all. Without it, `NEW_WORDS` may be added
    is_excluded: Callable[[str], bool] = lambda word: False

    def __post_init__(self) -> None:
        check_range("min-count", self.min_count, 1)
        check_range("max-words", self.max_words, 1, 1_000_000)


class Built(NamedTuple):
    vocabulary: Vocabulary
    private: int  # how many different tokens the privacy filter left out
    slips: int  # and how many were taken for slips of the keyboard


def build(old: Vocabulary, passages: Iterable[str], rules: WordRules) -> Built:
    """The words of `old` and of `passages` that the rules allow. The old ones keep their order."""
    tokenizer, counted = old.tokenizer, WordCounts(passages, old.tokenizer)
    written = {key: old.words[i] for key, i in old.ids.items()}
    uses = dict(zip(old.ids, old.counts[list(old.ids.values())].tolist(), strict=True))
    special = list(old.ids)[:2]
    second = {key: old.spellings.get(i) for key, i in old.ids.items()}
    for key, forms in counted.forms.items():
        # A password can be a known word in a jumble of capitals.
        public = {form: n for form, n in forms.items() if not tokenizer.is_private(form, n)}
        if key in old.ids:
            public = _with_old_forms(public, old.forms(old.ids[key]), uses[key])
        written[key], second[key] = spellings_of(public or forms)
        uses[key] = uses.get(key, 0) + counted.uses[key]

    private = {key for key in uses if tokenizer.is_private(written[key], uses[key])}
    once = [key for key, n in uses.items() if n == 1 and key not in old.ids and key == written[key]]
    slips = set() if tokenizer.verbatim else _slips(once, uses)
    left_out = {*special, *private, *slips}
    allowed = [
        key
        for key, count in uses.items()
        if count >= rules.min_count
        and key not in left_out
        and len(key) <= LIMITS.word_characters
        and not rules.is_excluded(written[key])
    ]
    # This text's words find room first. Ties go by the alphabet: in the order of the text, rare
    # words would spell it out.
    allowed.sort(key=lambda key: (-counted.uses[key], -uses[key], old.ids.get(key, 0), key))
    chosen = allowed[: rules.max_words]
    new = [key for key in chosen if key not in old.ids][: rules.max_words or NEW_WORDS]
    keys = [*special, *sorted((key for key in chosen if key in old.ids), key=old.ids.__getitem__)]
    keys += new
    vocabulary = Vocabulary(
        [written[key] for key in keys],
        tokenizer,
        np.array([uses[key] for key in keys]),
        {i: spelling for i, key in enumerate(keys) if (spelling := second[key])},
    )
    return Built(vocabulary, len(private - set(special)), len(slips))


def spellings_of(forms: Forms) -> tuple[str, Spelling | None]:
    """A word's usual form and, if it often has another, that one."""
    if len(forms) == 1:
        return next(iter(forms)), None
    usual, other, *_ = sorted(forms, key=lambda f: (forms[f], f.islower(), f), reverse=True)
    share = forms[other] / sum(forms.values())
    is_kept = share >= _SECOND_SHARE and forms[other] >= 1
    return usual, Spelling(other, round(share, 2)) if is_kept else None


def _with_old_forms(forms: Forms, old: Forms, uses: float) -> Forms:
    weight = min(uses, _OLD_EVIDENCE)
    return {form: forms.get(form, 0) + weight * old.get(form, 0) for form in forms | old}


def _slips(words: list[str], uses: dict[str, float]) -> set[str]:
    """Those `words` that are one slip away from a common word, as "recieve" is.

    The slip must be inside the word: another beginning or ending makes another word or form.
    """
    common: dict[tuple[str, str], list[str]] = {}
    frequent = [key for key, count in uses.items() if count >= _COMMON_USES]
    for key in sorted(frequent, key=uses.__getitem__)[-_COMMON_WORDS:]:
        common.setdefault((key[0], key[-1]), []).append(key)
    return {
        word
        for word in words
        if len(word) >= _SHORTEST_SLIP
        and word.isalpha()
        and process.extractOne(
            word, common.get((word[0], word[-1]), []), scorer=OSA.distance, score_cutoff=1
        )
    }


def named_words(entries: Collection[str]) -> set[str]:
    """The folded words of `entries`, without initials, for `parts_of` to be held against."""
    named = set()
    for entry in entries:
        words = [word for word in _PLAIN.split(entry) if is_word(word)]
        whole = [word for word in words if len(word) > 1 or not word.isupper()]
        named |= set(map(_PLAIN.fold, whole or words))
    return named


def parts_of(token: str) -> set[str]:
    """The folded words within a token: "ann" is in Ann's, d'Ann, ex-Ann, Ann2 and "(Ann),".

    But "don" is not in "don't", nor "ll" in "we'll".
    """
    if token.isalpha():
        return {_PLAIN.fold(token)}
    parts = set()
    for word in map(_PLAIN.fold, _PLAIN.split(token)):
        for piece in [word, *word.split("-")]:
            stem = _CONTRACTED.sub("", piece)
            parts |= {piece, stem}
            if not stem.endswith("n't"):
                parts |= {part for part in regex.split(r"['\-\d]+", stem) if len(part) > 1}
    return parts


def excluding(entries: Collection[str]) -> Callable[[str], bool]:
    """A test for the words of `entries`, in any case, also within a word."""
    banned = named_words(entries)
    return lambda word: bool(banned) and not banned.isdisjoint(parts_of(word))
