"""Which line breaks of a text that is being typed only wrap a paragraph.

Each break is judged by the lines above it and the character after it, so later typing never
changes the verdict. readers/plain.py, which has a whole file to go by, does this for training.
"""

import re
from itertools import pairwise

_LINES = 6  # that show where the margin is
_NARROWEST, _WIDEST = 32, 120  # margins, in characters
_SLACK = 18  # characters that a full line may leave empty, because the next word did not fit
_ENDS = tuple(".!?:।。！？؟")
_CLOSERS = "\"')]_* "
_OWN_LINE = re.compile(r"\s*(?:[-*+•] |\d+[.)] |[#|>])|\s+$")  # a list item, a heading, a blank


def unwrap(text: str) -> str:
    """The tidy `text`, with a space in place of each line break inside a paragraph."""
    lines = text.replace("\r\n", "\n").split("\n")
    lengths = list(map(len, lines))
    parts, wrapped_at = [lines[0]], -_LINES
    for n, (line, following) in enumerate(pairwise(lines)):
        margin = max(lengths[max(0, n - _LINES) : n + 1])
        is_soft = False
        if line and margin <= _WIDEST and (following or n == len(lines) - 2):
            is_full = margin >= _NARROWEST and len(line) > margin - _SLACK
            if line.rstrip(_CLOSERS).endswith(_ENDS):
                is_soft = is_full and n - wrapped_at < _LINES
            elif is_full or (following.lstrip()[:1].islower() and len(line) > 0.6 * margin):
                is_soft, wrapped_at = not line.startswith("#"), n
        parts += [" " if is_soft and not _OWN_LINE.match(following) else "\n", following]
    return "".join(parts)
