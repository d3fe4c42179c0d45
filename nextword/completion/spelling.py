"""How a suggested word is written: its capitals and apostrophes, in the writer's own habits."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import regex

from nextword.network.arrays import Array
from nextword.text.matching import bare
from nextword.text.vocabulary import Vocabulary
from nextword.text.writing import SENTENCE_ENDS, capitalized, in_capitals, upper

_LAST_USES = 5  # of a word or a mark, that show how the writer treats it
_USUAL = 1.5  # uses that the usual way counts for against them
_LAST_TOKENS = 400  # that show how careful the writer is with capitals
_LEAST_OTHER_CASE = 0.02  # the chance that even a careful writer types a word in its other case
_APOSTROPHE = regex.compile(r"(?r)(?<=\p{L})(['’ʼ])(?=\p{L})|([’“])")
_NO_IDS = np.empty(0, int)


class Speller:
    """Writes the word that follows the text `before`, or `unwrapped` without its wrapping.

    The `tokens` of that text and their `ids` show the writer's habits. Without them, every word
    has its usual form.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        before: str,
        unwrapped: str,
        tokens: Sequence[str] = (),
        ids: Array = _NO_IDS,
    ) -> None:
        self._vocabulary, self._tokenizer = vocabulary, vocabulary.tokenizer
        self._before, self._unwrapped = before, unwrapped
        self._tokens, self._ids = tokens, ids

    def written(self, word_id: int, typed: str = "", *, is_inner: bool = False) -> str:
        """A word as the completion of `typed`. One that `is_inner` follows an elided article.

        What was typed stays, unless the word's usual form has a capital there.
        """
        tidy = self._tokenizer.tidy(typed)
        opens = self._opens_sentence and not is_inner

        def fitted(form: str) -> str:
            if in_capitals(tidy) or (self._in_capitals and tidy == tidy.upper()):
                return self._upper(form, tidy)
            if not tidy:
                return capitalized(form, dotted=self._vocabulary.has_dotless_i) if opens else form
            return self._with_capitals_of(tidy, form)

        def likelihood(form: str) -> float:
            as_first = opens and capitalized(form).startswith(tidy[:1])
            return forms[form] * (1 if form.startswith(tidy[:1]) or as_first else _LEAST_OTHER_CASE)

        forms = self._forms(word_id)
        word = fitted(max(forms, key=likelihood))
        kept, rest = (typed, word[len(tidy) :]) if word.startswith(tidy) else ("", word)
        return kept + (rest.replace("'", self._apostrophe(typed)) if "'" in rest else rest)

    def case_fit(self, ids: Array, typed: str) -> Array | float:
        """The chance that each of these words would be begun in the case of `typed`."""
        is_capital = typed[:1].isupper()
        if is_capital and (self._opens_sentence or self._in_capitals or in_capitals(typed)):
            return 1.0
        if not (is_capital or typed[:1].islower()):
            return 1.0
        capital = self._vocabulary.capital_share.take(ids, mode="clip")
        other = np.where(ids < len(self._vocabulary), 1 - capital if is_capital else capital, 0)
        return 1 - other * (1 - self._other_case[is_capital])

    def _forms(self, word_id: int) -> dict[str, float]:
        """A word's forms, each with its weight: from training, and from its last uses here."""
        is_known = word_id < len(self._vocabulary)
        usual = self._vocabulary.forms(word_id) if is_known else {}
        forms = defaultdict(float, {form: _USUAL * share for form, share in usual.items()})
        for n in np.flatnonzero(self._ids == word_id)[-_LAST_USES:].tolist():
            form, previous = self._tokens[n], self._tokens[n - 1]
            if is_known and self._tokenizer.is_private(form):  # such as pAsSwOrD
                continue
            if in_capitals(form) and (is_known or previous.isupper()):
                forms[form] += 0.1
            elif form.istitle() and not (previous[0].isalnum() or previous == ","):
                forms[form] += 0.1  # it may only open a sentence, so it tells little
                forms[form.replace("İ", "i").lower()] += 0.1
            else:
                forms[form] += 1
        return forms

    def _with_capitals_of(self, typed: str, form: str) -> str:
        """`form`, with every capital that was typed."""
        if in_capitals(form) and typed.istitle() and typed[1:].islower():
            form = form.lower()
        fold, letters = self._tokenizer.fold, list(form)
        keeps_small = typed[0].islower() and self._other_case[False] > 0.5
        for n, (own, usual) in enumerate(zip(typed, form, strict=False)):
            if own.isupper() or keeps_small:
                if fold(own) == fold(usual):
                    letters[n] = own
                elif own.isupper() and (n == 0 or bare(fold(own)) == bare(fold(usual))):
                    letters[n] = self._upper(usual, typed)
        return "".join(letters)

    def _upper(self, form: str, typed: str) -> str:
        return upper(form, dotted=self._vocabulary.has_dotless_i or "ı" in form or "İ" in typed)

    def _apostrophe(self, typed: str) -> str:
        """The one that was just typed, or else the text's own."""
        return next((c for c in typed if self._tokenizer.tidy(c) == "'"), self._last_apostrophe)

    @cached_property
    def _last_apostrophe(self) -> str:
        """The last inside a word. Before the first, curly quotation marks call for a curly one."""
        is_curly = False
        for match in _APOSTROPHE.finditer(self._before):
            if match[1]:
                return match[1] if self._tokenizer.tidy(match[1]) == "'" else "'"
            is_curly |= bool(match[2])
        return "’" if is_curly and self._tokenizer.tidy("’") == "'" else "'"

    @cached_property
    def _in_capitals(self) -> bool:
        """Whether this line's last words were ALL IN CAPITALS. One may be an abbreviation."""
        line = "".join(self._tokens[-6:]).rpartition("\n")[2]
        words = [token for token in self._tokens[-6:] if token[0].isalpha() and token in line][-3:]
        return len(words) > 1 and all(map(str.isupper, words)) and len("".join(words)) > 4

    @cached_property
    def _opens_sentence(self) -> bool:
        """By the usual rule, unless the writer has done otherwise after the same word and mark."""
        is_usual, ids = self._tokenizer.opens_sentence(self._unwrapped), self._ids
        if len(ids) < 3 or self._tokens[-1] not in SENTENCE_ENDS:
            return is_usual
        same_mark = np.flatnonzero(ids[1:-1] == ids[-1]) + 1
        if votes := self._capitals_at(same_mark[ids[same_mark - 1] == ids[-2]] + 1):
            return sum(votes) + is_usual / 2 > (len(votes) + 1 / 2) / 2
        votes = self._capitals_at(same_mark + 1)
        return is_usual and sum(votes) + _USUAL > (len(votes) + _USUAL) / 2

    def _capitals_at(self, places: Array) -> list[bool]:
        """Whether the last of these tokens that usually have no capital were given one."""
        initials = [self._tokens[n][0] for n in places[self._usual_capital(places) == 0][-20:]]
        return [c.isupper() for c in initials if c.isupper() or c.islower()][-_LAST_USES:]

    def _usual_capital(self, places: Array) -> Array:
        """The capital share of the tokens at these places; ½ for a word that the model lacks."""
        ids, shares = self._ids[places], self._vocabulary.capital_share
        return np.where((ids > 0) & (ids < len(shares)), shares.take(ids, mode="clip"), 0.5)

    @cached_property
    def _other_case(self) -> tuple[float, float]:
        """How often the writer leaves out a word's usual capital, and how often adds one."""
        places = np.arange(max(1, len(self._ids) - _LAST_TOKENS), len(self._ids))
        usual, tokens = self._usual_capital(places), self._tokens
        left_out = [tokens[n][0].islower() for n in places[usual == 1].tolist()]
        inner = [n for n in places[usual == 0].tolist() if tokens[n - 1].isalpha()]
        added = [tokens[n].istitle() for n in inner]
        # A tenth until the text shows otherwise.
        return (
            max(_LEAST_OTHER_CASE, (sum(left_out) + 0.3) / (len(left_out) + 3)),
            max(_LEAST_OTHER_CASE, (sum(added) + 1) / (len(added) + 10)),
        )
