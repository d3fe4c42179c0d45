"""What a word is.

One pattern serves two engines: `tokenizers` turns a corpus into ids with it, and `regex` counts
words and finds them in a prompt, which `tokenizers` cannot do. A test holds the two together.
"""

import unicodedata
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING

import regex

from nextword.config import LIMITS

if TYPE_CHECKING:
    import tokenizers

UNKNOWN = "<unk>"
END = "\n"  # closes a passage and opens the next; no word can be mistaken for it
END_NAME = "<eos>"  # how it is shown

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]"
_RUN = rf"{_LETTER}[{_LETTER}\p{{M}}\u200c\u200d]*"
_WORD = rf"{_RUN}(?:['\-]{_RUN}|(?<=\d)[.,:]\d{_LETTER}*)*"  # don't, well-read, 3.14
# Addresses and long numbers are single tokens, so that no part of one enters a vocabulary.
_TO_SPACE = r"""[^\s<>"]*[^\s<>".,;:!?')\]]"""
_EMAIL = rf"{_LETTER}[{_LETTER}._%+'\-]{{0,63}}@{_RUN}(?:[.\-]{_RUN})*"
_LATIN = "A-Za-zİ"  # all that folds to a-z
_DOMAINS = (
    "com|org|net|edu|gov|info|biz|dev|app|xyz|co\\.[a-z]{2}|"
    "ai|au|br|ca|ch|cn|co|de|dk|es|eu|fi|fr|io|jp|kr|me|mx|nl|nz|pl|pt|ru|se|tv|uk|za"
)
_URL = (
    rf"(?:[{_LATIN}]{{2,10}}://|[Ww]{{3}}\.){_TO_SPACE}|(?:[{_LATIN}0-9\-]{{1,63}}\.){{1,5}}"
    rf"(?:[{_LATIN}]{{2,12}}(?:/|:\d|[?#](?=\w+=)){_TO_SPACE}|(?i:{_DOMAINS})(?!{_LETTER}))"
)
_NUMBER = r"\d(?:[ ()./\-–]{0,3}\d){6,}"  # seven digits or more, however they are grouped
_DIGITS = rf"{_NUMBER}{_LETTER}*"
_INITIALS = rf"(?:[{_LATIN}]\.){{2,6}}(?!{_LETTER})"  # p.m., U.S.
_PICTURE = r"[\p{So}\p{Sm}][\p{M}\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]*"
_EMOJI = rf"[\U0001f1e6-\U0001f1ff]{{2}}|{_PICTURE}(?:\u200d{_PICTURE})*"
_OTHER = r"[^\s_\p{Cc}\p{Cf}]\p{M}*"  # a mark, or one character of an unspaced script
_PLAIN = r"[A-Za-z]+(?=[ \n]|[,.][ \n])"  # most words: a short cut, which changes no result
_TOKEN = "|".join([_PLAIN, END, _EMAIL, _URL, _DIGITS, _INITIALS, _WORD, _EMOJI, _OTHER])

_SAME = {
    "[‘’‚‛ʼ]": "'",
    "[“”„‟«»]": '"',
    "[‐‑]": "-",
    "…": "...",
    "--+|―": "—",
    "[\u00ad\u200b\u2060\ufeff\ufffd]|\x1b\\[[0-9;]*m": "",  # invisible, undecodable, or colours
    "[\u00a0\u2009\u202f]": " ",
}
_SAME_PATTERNS = [(regex.compile(pattern), plain) for pattern, plain in _SAME.items()]
_SURROGATE = regex.compile("[\ud800-\udfff]")
_PRIVATE = regex.compile(rf"\d{{5}}|{_NUMBER}|.@.|://|^www\.|\.\p{{L}}{{2}}")
_WORDLIKE = regex.compile(r"[\p{L}\p{N}\p{So}]")
_IS_UNSPACED = regex.compile(rf"[{_UNSPACED}\u3000-\u303f\uff00-\uff65]")


@dataclass(frozen=True)
class Tokenizer:
    """Cuts text into words as people see them or, if `pretokenized`, at white space alone."""

    pretokenized: bool = False

    @property
    def _pattern(self) -> str:
        return rf"{END}|\S+" if self.pretokenized else _TOKEN

    @cached_property
    def finder(self) -> regex.Pattern[str]:
        """Finds the tokens of a text that is already `tidy`."""
        return regex.compile(self._pattern, regex.V1)

    def tidy(self, text: str) -> str:
        """One spelling for what looks the same: quotation marks, dashes, composed letters."""
        if text.isascii() and "--" not in text and "\x1b" not in text:
            return text
        text = _SURROGATE.sub("\ufffd", text)
        if self.pretokenized:
            return text
        for pattern, plain in _SAME_PATTERNS:
            text = pattern.sub(plain, text)
        return unicodedata.normalize("NFC", text)

    def fold(self, token: str) -> str:
        """The form under which a tidy token is learned."""
        return token if self.pretokenized else token.replace("İ", "i").lower().replace("ς", "σ")

    def key(self, word: str) -> str:
        """The form under which a word, as someone typed it, is learned."""
        return self.fold(self.tidy(word).strip())

    def cut_unfinished(self, text: str) -> tuple[str, str]:
        """What comes before the word that `text` ends in, and that word so far (maybe empty)."""
        start = max(text.rfind(" "), text.rfind(END), len(text) - 4 * LIMITS.word_characters) + 1
        tail = self.tidy(text[start:])
        # "don'" and "well-" go on; a letter is added to find out.
        probe = tail + "a" if tail.endswith(("'", "-")) and not self.pretokenized else tail
        *_, last = None, *self.finder.finditer(probe)
        if last is None or last.end() < len(probe) or last.start() == len(tail):
            return text, ""
        if not self.pretokenized and (is_unspaced(last[0]) or not last[0][0].isalnum()):
            return text, ""
        return text[:start] + tail[: last.start()], tail[last.start() :]

    def unfinished_length(self, text: str) -> int:
        """How many of the last characters of `text`, as typed, a completion replaces."""
        typed = self.cut_unfinished(text)[1]
        lengths = range(min(len(text), 4 * LIMITS.word_characters) + 1)
        return next((n for n in lengths if self.tidy(text[len(text) - n :]) == typed), len(typed))

    def split(self, text: str) -> list[str]:
        """The tokens of `text`, with their capitals."""
        return self.finder.findall(self.tidy(text))

    def as_written(self, text: str) -> list[str]:
        """The same tokens as `split`, each spelled as it is in `text`."""
        if self.tidy(text) == text:
            return self.finder.findall(text)
        pieces = regex.findall(r"--+|\x1b\[[0-9;]*m|\X", text)
        tidied = [self.tidy(piece) for piece in pieces]
        if "".join(tidied) != self.tidy(text):
            return self.split(text)
        piece_at = {at: n for n, at in enumerate(accumulate(map(len, tidied), initial=0))}
        return [
            "".join(pieces[piece_at[token.start()] : piece_at[token.end()]])
            if token.start() in piece_at and token.end() in piece_at
            else token[0]
            for token in self.finder.finditer("".join(tidied))
        ]

    def is_private(self, token: str) -> bool:
        """Whether a token is an e-mail address, a URL or a long run of digits."""
        return not self.pretokenized and bool(_PRIVATE.search(token))

    def build(self, ids: dict[str, int]) -> "tokenizers.Tokenizer":
        """The same steps, followed by a look-up in `ids`, as a `tokenizers` pipeline."""
        from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers

        pipeline = Tokenizer(models.WordLevel(ids, unk_token=UNKNOWN))
        if not self.pretokenized:
            same = [normalizers.Replace(Regex(pattern), plain) for pattern, plain in _SAME.items()]
            fold = [
                normalizers.Replace("İ", "i"),
                normalizers.Lowercase(),
                normalizers.Replace("ς", "σ"),
            ]
            pipeline.normalizer = normalizers.Sequence([*same, normalizers.NFC(), *fold])
        pipeline.pre_tokenizer = pre_tokenizers.Split(Regex(self._pattern), "removed", invert=True)
        return pipeline


def is_word(token: str) -> bool:
    """Whether a token is worth suggesting: no special token, and no bare punctuation."""
    return token.isalnum() or (token != UNKNOWN and bool(_WORDLIKE.search(token)))


def is_unspaced(token: str) -> bool:
    """Whether a token begins in a script that is written without spaces."""
    return bool(_IS_UNSPACED.match(token))
