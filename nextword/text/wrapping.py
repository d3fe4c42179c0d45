"""Which line breaks of a text that is being typed only wrap a paragraph.

Each break is judged by the lines near it, so that typing on does not change how the text far above
was read. readers/plain.py, which has a whole file to go by, does this for training.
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
    full, broken = [], []  # for each break: its line reaches the margin; and stops in mid-sentence
    for n, (line, following) in enumerate(pairwise(lines)):
        margin = max(lengths[max(0, n - _LINES) : n + 1])
        goes_on = (following or n == len(lines) - 2) and not _OWN_LINE.match(following)
        may_wrap = bool(line and goes_on) and margin <= _WIDEST and not line.startswith("#")
        full.append(may_wrap and margin >= _NARROWEST and len(line) > margin - _SLACK)
        runs_on = may_wrap and following.lstrip()[:1].islower() and len(line) > 0.6 * margin
        broken.append((full[n] or runs_on) and not line.rstrip(_CLOSERS).endswith(_ENDS))

    parts = [lines[0]]
    for n, following in enumerate(lines[1:]):
        # A sentence may also end at the margin, among lines that are plainly wrapped.
        is_soft = broken[n] or (full[n] and any(broken[max(0, n - _LINES) : n + _LINES]))
        parts += [" " if is_soft else "\n", following]
    return "".join(parts)
