"""Little words that change how the words around them count: "not", "but", and a pause."""

import numpy as np
from numpy.typing import NDArray

CUES = ("denial", "contrast", "pause")
Flags = NDArray[np.bool_]
# English, German, Dutch, French, Spanish, Portuguese, Italian, Russian and Chinese.
_DENIALS = """
    not no never cannot nothing none nor neither without hardly barely
    dont didnt doesnt wont cant wasnt isnt werent wouldnt couldnt
    nicht kein keine keinen nie nichts ohne niet geen nooit zonder
    pas jamais sans nunca não senza не нет без 不 没
"""
_CONTRASTS = "but however yet aber jedoch maar mais pero mas però но 但"
_PAUSES = "\n.,;:!?()—।。，；！？"
_REACH = 4  # tokens


def cues(words: list[str]) -> Flags:
    """For each word, whether it is each of `CUES`: (V, 3). A contrast is a pause too."""
    denials, contrasts = set(_DENIALS.split()), set(_CONTRASTS.split())
    pauses = contrasts | set(_PAUSES)
    return np.array(
        [
            [key in denials or key.endswith("n't"), key in contrasts, key in pauses]
            for key in map(str.lower, words)
        ]
    )


def denied(text: Flags) -> Flags:
    """Which tokens closely follow a denial, with no pause between. `text` is (T, ..., 3) cues."""
    denial, _, pause = np.moveaxis(text, -1, 0)
    result: Flags = np.zeros_like(denial)
    for _ in range(_REACH):
        result[1:] = (denial | result)[:-1] & ~pause[1:]
    return result
