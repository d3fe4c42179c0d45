"""The words that a model knows: their ids, and the form in which each is usually written."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import ArrayLike, NDArray

from nextword.config import LIMITS
from nextword.text.tokenizer import END, UNKNOWN, Tokenizer, is_word
from nextword.text.writing import SENTENCE_ENDS

UNKNOWN_ID, END_ID = 0, 1
Ids = NDArray[np.int32]
_STEM = 5  # letters that two words must share to stand in for each other
_BLOCK = 1 << 16  # characters handled at a time


class Spelling(NamedTuple):
    """A word's second way of being written: "leben" beside "Leben"."""

    form: str
    share: float  # of its uses away from the start of a sentence


class Vocabulary:
    """`words[i]` is the usual form of the word with id i. The two special tokens come first.

    Ids are in no particular order. `counts[i]` says how often training has met the word; where
    that is not known, every word counts as met once.
    """

    def __init__(
        self,
        words: Sequence[str],
        tokenizer: Tokenizer,
        counts: ArrayLike | None = None,
        spellings: Mapping[int, Spelling] | None = None,
    ) -> None:
        self.words = list(words)
        self.tokenizer = tokenizer
        self.ids = {tokenizer.fold(word): i for i, word in enumerate(self.words)}
        self.counts = np.asarray(np.ones(len(words)) if counts is None else counts, np.float32)
        self.spellings = dict(spellings or {})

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
        return next((int(ids[self.counts[ids].argmax()]) for ids in alike if len(ids)), UNKNOWN_ID)

    def subset(self, ids: Ids) -> "Vocabulary":
        """Only the words with these `ids`, which begin with those of the special tokens."""
        kept = ids.tolist()
        spellings = {new: self.spellings[i] for new, i in enumerate(kept) if i in self.spellings}
        return Vocabulary(
            [self.words[i] for i in kept], self.tokenizer, self.counts[ids], spellings
        )

    def encode(self, passages: Iterable[str]) -> Ids:
        """The ids of many passages in one stream, each followed by the end mark."""
        pipeline = self.tokenizer.build(self.ids).compile()
        blocks = [np.array(pipeline.encode(block).ids, np.int32) for block in blocks_of(passages)]
        return np.concatenate([np.empty(0, np.int32), *blocks])

    @cached_property
    def suggestible(self) -> NDArray[np.bool_]:
        return np.array([is_word(word) for word in self.words])

    @cached_property
    def capitalized(self) -> NDArray[np.bool_]:
        return np.array([word[0].isupper() for word in self.words])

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


def blocks_of(passages: Iterable[str]) -> Iterator[str]:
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
