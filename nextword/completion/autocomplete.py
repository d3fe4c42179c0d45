"""Suggestions while someone types: the network, mixed with a cache of their recent words."""

from bisect import bisect_left, bisect_right

import numpy as np
import regex

from nextword.completion import cache
from nextword.completion.candidates import NewWord, Offers
from nextword.completion.ranking import Suggestion
from nextword.config import LIMITS, TOP, check_range
from nextword.models.model import Model, language_model
from nextword.network import encoder, softmax
from nextword.network.arrays import Array
from nextword.network.cell import Values
from nextword.network.parameters import CELLS
from nextword.text.tokenizer import END, is_word
from nextword.text.vocabulary import UNKNOWN_ID

_STRIDE = 8_000  # characters
# No token reaches across one of these places, so the text after one can be split on its own.
_PIECE = regex.compile(r".*?(?:\n|(?<=[\p{L},;!?]) |[。，](?!\p{M}))|.+", regex.DOTALL)


def window_start(length: int) -> int:
    """Of a long text, the last 16,000 to 24,000 characters are read.

    Where they begin depends on the length alone, so answers do not depend on earlier calls.
    """
    return max(0, length // _STRIDE - 2) * _STRIDE


class Autocomplete:
    """One person's typing. It keeps the state after every token, so a key costs one step at most.

    Use one for each text and thread. It holds nothing but the current text, and stores nothing.
    """

    def __init__(self, model: Model) -> None:
        model = language_model(model)
        self._model, self._tokenizer = model, model.vocabulary.tokenizer
        self._text = ""  # the finished words
        self._marks = [(0, 1)]  # where pieces of it begin, and how many tokens come before
        self._tokens: list[str] = []  # from the start mark on; the next lists go with them
        self._ids: list[int] = []
        self._states: list[encoder.State] = []
        self._keys = np.empty((0, model.architecture.hidden), np.float32)
        self._new: dict[str, NewWord] = {}  # by folded word
        self._probabilities = np.empty(0)
        self._read([END], 0)
        self._offers = Offers(model, self._probabilities, self._new, "")

    def suggest(self, text: str, top: int = TOP, *, repeat: bool = False) -> list[Suggestion]:
        """Given all the text so far, the next words; or the completions of an unfinished one.

        Words that were on offer for its earlier letters give way to others, unless `repeat`.
        """
        check_range("top", top, 1)
        before, typed = self._tokenizer.cut_unfinished(text[window_start(len(text)) :])
        if before != self._text:
            self._catch_up(before)
            self._offers = Offers(self._model, self._probabilities, self._new, before)
        return self._offers.after(typed, top, repeat=repeat)

    def last_step(self) -> tuple[str, Values]:
        """The last finished token, and the top layer's gates as it was read."""
        trace = self._forward(len(self._ids) - 1)
        cell = CELLS[self._model.architecture.cell]
        names = cell.sigmoids or cell.gates
        return self._tokens[-1], {name: trace.layers[-1].steps[-1][name][0] for name in names}

    def _catch_up(self, text: str) -> None:
        """Go back to where `text` differs from the last one, and read on from there."""
        old = self._text
        same = bisect_left(range(len(old)), True, key=lambda n: not text.startswith(old[: n + 1]))
        del self._marks[max(1, bisect_right(self._marks, (same, 0))) :]
        offset, count = self._marks[-1]

        tokens = self._tokens[count - 1 : count]
        for piece in _PIECE.finditer(text, offset):
            if piece.start() > offset:
                self._marks.append((piece.start(), count + len(tokens) - 1))
            tokens += self._model.tokens_after(tokens[-1], piece[0])
        self._text = text

        kept = count - 1
        for known, token in zip(self._tokens[kept:], tokens, strict=False):
            if known != token:
                break
            kept += 1
        if not kept == len(self._tokens) == count - 1 + len(tokens):
            self._read(tokens[kept - count + 1 :], kept)

    def _read(self, tokens: list[str], kept: int) -> None:
        """Keep the first `kept` tokens, and read `tokens` after them."""
        if not tokens:  # only the prediction is needed: take the last step again
            tokens, kept = self._tokens[kept - 1 : kept], kept - 1
        del self._tokens[kept:], self._ids[kept:], self._states[kept:]
        while self._new and next(reversed(self._new.values())).position >= kept:
            self._new.popitem()
        for token in tokens:
            self._ids.append(self._identify(token))
            self._tokens.append(token)

        trace = self._forward(kept)
        names = CELLS[self._model.architecture.cell].state
        for steps in zip(*(layer.steps[1:] for layer in trace.layers), strict=True):
            self._states.append([{name: step[name] for name in names} for step in steps])
        if len(self._ids) > len(self._keys):
            self._keys = np.resize(self._keys, (2 * len(self._ids), self._keys.shape[1]))
        self._keys[kept : len(self._ids)] = cache.keys(trace.top[:, 0])
        self._probabilities = self._mixture(trace.features[-1, 0])

    def _forward(self, start: int) -> encoder.Trace:
        model, ids = self._model, np.array(self._ids[start:])
        ids[ids >= len(model.vocabulary)] = UNKNOWN_ID  # new words
        state = self._states[start - 1] if start else None
        return encoder.forward(model.architecture, model.parameters, ids[:, None], state)

    def _identify(self, token: str) -> int:
        """A token's id. A word that the model lacks gets a fresh one, unless it is private."""
        vocabulary, key = self._model.vocabulary, self._tokenizer.fold(token)
        if key in vocabulary.ids:
            return vocabulary.ids[key]
        if (
            not is_word(token)
            or self._tokenizer.is_private(token)
            or len(key) > LIMITS.word_characters
        ):
            return UNKNOWN_ID
        entry = NewWord(len(vocabulary) + len(self._new), token, len(self._tokens))
        return self._new.setdefault(key, entry).id

    def _mixture(self, features: Array) -> Array:
        model, mixture, count = self._model, self._model.cache, len(self._ids) - 1
        network = softmax.probabilities(model.parameters, features)
        if not count:
            return network
        ids = np.array(self._ids)
        similar = cache.attention(self._keys[:count] @ self._keys[count], mixture.sharpness)
        weights = mixture.similar * similar + mixture.recent / count
        weights += mixture.following * cache.following(ids[:-1] == ids[-1])
        mixed: Array = np.bincount(ids[1:], weights, len(network) + len(self._new))
        mixed[: len(network)] += (1 - weights.sum()) * network
        return mixed
