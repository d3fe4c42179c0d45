"""The words that a model knows: their ids, and the form in which each is usually written."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice

import numpy as np
import regex
from numpy.typing import NDArray

from nextword.config import LIMITS
from nextword.text.forms import Forms
from nextword.text.tokenizer import END, UNKNOWN, Tokenizer, is_word
from nextword.text.writing import SENTENCE_ENDS, SENTENCE_START

UNKNOWN_ID, END_ID = 0, 1
Ids = NDArray[np.int32]
_STEM = 5  # letters that two words must share to stand in for each other
_FORM_WORDS = 15_000
_SPELLED = regex.compile(r"\p{L}[\p{L}\p{M}']*")
_BLOCK = 1 << 16  # characters handled at a time


class Vocabulary:
    """`words[i]` is the usual form of the word with id i. The two special tokens come first."""

    def __init__(self, words: Sequence[str], tokenizer: Tokenizer) -> None:
        self.words = list(words)
        self.tokenizer = tokenizer
        self.ids = {tokenizer.fold(word): i for i, word in enumerate(self.words)}

    @staticmethod
    def empty(tokenizer: Tokenizer) -> "Vocabulary":
        return Vocabulary([UNKNOWN, END], tokenizer)

    def __len__(self) -> int:
        return len(self.words)

    def look_up(self, tokens: Iterable[str]) -> Ids:
        """The ids of tokens from `Tokenizer.split`."""
        fold = self.tokenizer.fold
        return np.array([self.ids.get(fold(token), UNKNOWN_ID) for token in tokens], np.int32)

    def nearest(self, token: str) -> int:
        """The id of a token or, if it has none, of the commonest word that begins most like it."""
        key = self.tokenizer.fold(token)
        if key in self.ids or len(key) > LIMITS.word_characters:
            return self.ids.get(key, UNKNOWN_ID)
        alike = (self.starting_with(key[:n]) for n in range(len(key), _STEM - 1, -1))
        return next((int(ids.min()) for ids in alike if len(ids)), UNKNOWN_ID)

    def encode(self, passages: Iterable[str]) -> Ids:
        """The ids of many passages in one stream, each followed by the end mark."""
        pipeline = self.tokenizer.build(self.ids).compile()
        blocks = [np.array(pipeline.encode(block).ids, np.int32) for block in _blocks(passages)]
        return np.concatenate([np.empty(0, np.int32), *blocks])

    @cached_property
    def suggestible(self) -> NDArray[np.bool_]:
        return np.array([is_word(word) for word in self.words])

    @cached_property
    def capitalized(self) -> NDArray[np.bool_]:
        return np.array([word[0].isupper() for word in self.words])

    @cached_property
    def forms(self) -> Forms:
        """How the commonest words change their endings. Only letters and apostrophes count."""
        keys = islice(self.ids, _FORM_WORDS)
        return Forms(key for key in keys if _SPELLED.fullmatch(key))

    def starting_with(self, key: str) -> Ids:
        """The ids of the suggestible words whose folded form begins with `key`."""
        if not key:
            return self._suggestible_ids
        keys, ids = self._alphabetical
        return ids[bisect_left(keys, key) : bisect_left(keys, key + "\U0010ffff")]

    @cached_property
    def _suggestible_ids(self) -> Ids:
        return np.flatnonzero(self.suggestible).astype(np.int32)

    @cached_property
    def _alphabetical(self) -> tuple[list[str], Ids]:
        keys = sorted(key for key, i in self.ids.items() if self.suggestible[i])
        return keys, np.array([self.ids[key] for key in keys], np.int32)

    @cached_property
    def sentence_ends(self) -> Ids:
        return np.array(sorted(self.ids[m] for m in SENTENCE_ENDS if m in self.ids), np.int32)

    def grown(
        self, passages: Iterable[str], *, min_count: int, max_words: int, exclude: Collection[str]
    ) -> "Vocabulary":
        """This vocabulary, followed by the most frequent new words of `passages`."""
        tokenizer = self.tokenizer
        counts, usual = _count(passages, tokenizer)
        is_excluded = _excluder(exclude)
        new = [
            key
            for key, count in counts.items()
            if count >= min_count
            and key not in self.ids
            and len(key) <= LIMITS.word_characters
            and not tokenizer.is_private(key)
            and not is_excluded(key)
        ]
        # Ties go by the alphabet: in the order of the text, rare words would spell it out.
        new.sort(key=lambda key: (-counts[key], key))
        old = self.words[:2] + [word for word in self.words[2:] if not is_excluded(word)]
        room = max(0, max_words + 2 - len(old))
        return Vocabulary(old + [usual[key] for key in new[:room]], tokenizer)


def _excluder(entries: Collection[str]) -> Callable[[str], bool]:
    """A test for the words of `entries`, in any case, also within a word (Ann's, ex-Ann)."""
    plain = Tokenizer()
    banned = {plain.fold(word) for entry in entries for word in plain.split(entry) if is_word(word)}

    def is_excluded(word: str) -> bool:
        if not banned:
            return False
        key = plain.fold(word)
        parts = {part.removesuffix("'s") for part in [key, *key.split("-")]}
        parts |= {key, *regex.split(r"['\-\d]+", key)}
        return not banned.isdisjoint(parts)

    return is_excluded


def _count(passages: Iterable[str], tokenizer: Tokenizer) -> tuple[Counter[str], dict[str, str]]:
    """How often each word occurs, and its commonest form away from the start of a sentence."""
    first_word = regex.compile(rf"{SENTENCE_START}(\p{{Lu}}[\p{{L}}\p{{M}}'\-]*)")
    forms: Counter[str] = Counter()
    first: Counter[str] = Counter()
    for block in map(tokenizer.tidy, _blocks(passages)):
        forms.update(tokenizer.finder.findall(block))
        if not tokenizer.pretokenized:
            first.update(first_word.findall(block))

    def evidence(form: str) -> tuple[float, bool, str]:
        # A capital that opens a sentence says little, and a HEADING hardly more.
        weight = 0.2 if form.isupper() and len(form) > 1 else 1
        return weight * (forms[form] - 0.99 * first[form]), form.islower(), form

    counts: Counter[str] = Counter()
    usual = {}
    for form in sorted(forms, key=evidence):
        key = tokenizer.fold(form)
        counts[key] += forms[form]
        usual[key] = form
    return counts, usual


def _blocks(passages: Iterable[str]) -> Iterator[str]:
    """The passages with their end marks, in pieces of about equal size that cut no word."""
    pending: list[str] = []
    size = 0
    for passage in passages:
        start = 0
        while len(passage) - start > 2 * _BLOCK:
            gap = regex.search(r"(?<=\p{L}) |(?<=。)", passage, pos=start + _BLOCK,
                               endpos=start + 2 * _BLOCK)  # fmt: skip
            stop = gap.end() if gap else start + 2 * _BLOCK
            yield "".join(pending) + passage[start:stop]
            pending, size, start = [], 0, stop
        pending += [passage[start:], END]
        size += len(passage) - start + 1
        if size > _BLOCK:
            yield "".join(pending)
            pending, size = [], 0
    yield "".join(pending)
