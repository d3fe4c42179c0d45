"""Suggestions while someone types: the network, mixed with a cache of their recent words."""

from nextword.completion import cache
from nextword.completion.candidates import Candidates
from nextword.completion.context import CHARACTER_STRIDE, Context, window_start
from nextword.completion.edits import Completion, completions
from nextword.completion.spelling import Speller
from nextword.config import TOP, check_range
from nextword.models.model import Model, language_model
from nextword.network import softmax
from nextword.network.arrays import Array
from nextword.network.cell import Values
from nextword.network.parameters import CELLS


class Autocomplete:
    """One person's typing. The network takes a step when a word ends; other keys only look up.

    Use one for each text and thread. It holds nothing but the current text, and stores nothing.
    """

    def __init__(self, model: Model) -> None:
        self._model = language_model(model)
        self._vocabulary, self._tokenizer = model.vocabulary, model.vocabulary.tokenizer
        self._context = Context(self._model)
        self._probabilities = self._predict()
        self._place = ("", False, False)  # what the candidates were made for
        self._candidates = self._new_candidates("")

    def suggest(
        self, text: str, top: int = TOP, *, repeat: bool = False, after: str = ""
    ) -> list[Completion]:
        """Given all the text before the cursor, the next words, or those that finish the last one.

        Words that were shown for its earlier letters give way to others, unless `repeat`.
        `after` is the text after the cursor, which only the edits depend on.
        """
        check_range("top", top, 1)
        start = window_start(len(text), CHARACTER_STRIDE)
        cursor = len(text) - self._tokenizer.unfinished_length(text)
        before, typed = text[start:cursor], text[cursor:]
        # A line that begins with a small letter may show that the one above was only wrapped.
        runs_on = typed[:1].islower() and before.rstrip(" \t").endswith("\n")
        if (before, start > 0, runs_on) != self._place:
            self._place = (before, start > 0, runs_on)
            plain = self._tokenizer.unwrap(self._tokenizer.tidy(before) + "a" * runs_on)
            if self._context.update(plain[: len(plain) - runs_on], is_cut=start > 0):
                self._probabilities = self._predict()
            self._candidates = self._new_candidates(before)
        found = self._candidates.suggest(typed, top, repeat=repeat)
        return completions(self._vocabulary, found, before, typed, after)

    def last_step(self) -> tuple[str, Values]:
        """The last finished token, and the top layer's gates as it was read."""
        cell, step = CELLS[self._model.architecture.cell], self._context.trace.layers[-1].steps[-1]
        gates = {name: step[name][0] for name in cell.sigmoids or cell.gates}
        return self._context.tokens[-1], gates

    def _predict(self) -> Array:
        model, context = self._model, self._context
        network = softmax.probabilities(model.parameters, context.trace.features[-1, 0])
        return cache.mix(model.cache, network, context.ids, context.keys)

    def _new_candidates(self, before: str) -> Candidates:
        vocabulary, context = self._vocabulary, self._context
        speller = Speller(vocabulary, before, context.text, context.tokens, context.ids)
        new_words = {key: word.id for key, word in context.new_words.items()}
        return Candidates(vocabulary, self._probabilities, speller, new_words, case_counts=True)
