"""Little words that change how the words around them count: "not", "but", and a pause."""

import numpy as np
from numpy.typing import NDArray

CUES = ("denial", "contrast", "pause")
Flags = NDArray[np.bool_]
_LANGUAGES = {  # denials, and contrasts
    "English": (
        "not no never cannot nothing none nor neither without hardly barely "
        "dont didnt doesnt wont cant wasnt isnt werent wouldnt couldnt",
        "but however yet",
    ),
    "German": ("nicht kein keine keinen nie niemals nichts ohne kaum", "aber jedoch"),
    "Dutch": ("niet geen nooit niets zonder", "maar echter"),
    "French": ("pas jamais sans aucun aucune", "mais cependant"),
    "Spanish": ("no nunca sin ni tampoco", "pero"),
    "Portuguese": ("não nunca sem nem", "mas porém"),
    "Italian": ("non mai senza niente", "ma però"),
    "Russian": ("не нет без ни никогда", "но однако"),
    "Chinese": ("不 没 沒", "但"),
}
_PAUSES = "\n.,;:!?()—।。，；！？"
_REACH = 4  # tokens


def cues(words: list[str]) -> Flags:
    """For each word, whether it is each of `CUES`: (V, 3). A contrast is a pause too.

    `words` go from common to rare. "No" is no denial in Portuguese, so one language is chosen: the
    one whose cues are commonest.
    """
    keys = [word.lower() for word in words]
    use = {key: 1 / rank for rank, key in enumerate(keys, 1)}
    language = max(
        _LANGUAGES.values(), key=lambda both: sum(use.get(cue, 0) for cue in " ".join(both).split())
    )
    denials, contrasts = (set(each.split()) for each in language)
    pauses = contrasts | set(_PAUSES)
    return np.array(
        [[k in denials or k.endswith("n't"), k in contrasts, k in pauses] for k in keys]
    )


def denied(text: Flags) -> Flags:
    """Which tokens closely follow a denial, with no pause between. `text` is (T, ..., 3) cues."""
    denial, _, pause = np.moveaxis(text, -1, 0)
    result: Flags = np.zeros_like(denial)
    for _ in range(_REACH):
        result[1:] = (denial | result)[:-1] & ~pause[1:]
    return result
