"""From tokens back to text as people write it: sentences, capitals and spaces."""

import regex

from nextword.text.tokenizer import END, is_unspaced

SENTENCE_ENDS = frozenset(".!?।。！？؟") | {END}
# A full stop after a title or an initial ends no sentence.
_STOP = r"(?:[!?।。！？؟]|(?<!\b(?:Mrs?|Ms|Dr|St|Prof|Mme|[A-HJ-Z]|\w\.\w))\.)"
SENTENCE_START = rf"""(?:^|\n|{_STOP}["')\]]{{0,3}} |[,:] ["'])[ "'(\[_]{{0,20}}"""
_AT_SENTENCE_START = regex.compile(rf"(?r){SENTENCE_START}\Z")
_CLOSERS = frozenset(".,;:!?)]}%।؟—/")
_OPENERS = frozenset("([{$£€¿¡#@—/")


def starts_sentence(before: str) -> bool:
    """Whether a word that follows the tidy text `before` is the first of a sentence."""
    if before.rstrip(" ").endswith(('!"', '?"', "!'", "?'")):  # "Oh!" said she
        return False
    return bool(_AT_SENTENCE_START.match(before[-80:] + " "))


def capitalized(word: str) -> str:
    """`word` as the first of a sentence. One with capitals of its own (iPhone) stays as it is."""
    return word[0].title() + word[1:] if word.islower() else word


def spaced(before: str, token: str) -> str:
    """`token`, with a space in front if it needs one after the tidy text `before`."""
    last = before[-1:]
    if not last or last.isspace() or token == END or is_unspaced(last) or is_unspaced(token):
        return token
    if token in _CLOSERS or last in _OPENERS:
        return token
    line = before[before.rfind(END) + 1 :]
    for quote in "\"'":
        # An apostrophe inside a word is no quotation mark.
        is_open = len(regex.findall(rf"(?<!\w){quote}|{quote}(?!\w)", line)) % 2
        if is_open and quote in (token, last):
            return token
    return " " + token
