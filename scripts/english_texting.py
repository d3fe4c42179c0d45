"""Chat rewritten as a phone's sent messages, which the open text lacks.

Such messages do not answer one another, and many writers shorten them. From this text the model
learns that a writer who has used some shorthand will use more.
"""

import numpy as np

from nextword.text.vocabulary import END_ID

# Each word's short forms, and the share of writers in shorthand who use one.
SHORT = {
    "you": ("u", 0.9), "your": ("ur", 0.7), "you're": ("ur", 0.5), "are": ("r", 0.4),
    "please": ("pls plz", 0.7), "okay": ("ok k", 0.9), "because": ("cos coz cuz", 0.7),
    "to": ("2", 0.25), "too": ("2", 0.2), "for": ("4", 0.3), "and": ("n &", 0.35),
    "be": ("b", 0.2), "see": ("c", 0.25), "why": ("y", 0.3), "very": ("v", 0.15),
    "text": ("txt", 0.4), "thanks": ("thx", 0.4), "people": ("ppl", 0.4),
    "about": ("bout", 0.2), "though": ("tho", 0.6), "through": ("thru", 0.6),
    "minutes": ("mins min", 0.7), "hours": ("hrs", 0.4), "until": ("till til", 0.7),
    "yes": ("ya yup yeah", 0.5), "picture": ("pic", 0.6), "pictures": ("pics", 0.6),
}  # fmt: skip
IN_FULL = 0.3  # the share of writers who use no shorthand
RUN = 30  # messages by one writer
LONGEST = 40  # tokens in a message


def as_texted(ids, vocabulary, rng):
    """The short passages of `ids` in a new order, each run of them in one writer's habits."""
    passages = np.split(ids, np.flatnonzero(ids == END_ID) + 1)
    messages = [passage for passage in passages if 1 < len(passage) <= LONGEST]
    rng.shuffle(messages)
    texted = []
    for start in range(0, len(messages), RUN):
        short = _habits(vocabulary, rng)
        haste = 0 if rng.random() < IN_FULL else rng.uniform(0.3, 1)
        texted += [short[m] if rng.random() < haste else m for m in messages[start : start + RUN]]
    return np.concatenate([ids[:0], *texted])


def _habits(vocabulary, rng):
    """For each id, the id that one writer puts in its place when in a hurry."""
    short, ids = np.arange(len(vocabulary), dtype=np.int32), vocabulary.ids
    for word, (forms, share) in SHORT.items():
        known = [ids[form] for form in forms.split() if form in ids]
        if word in ids and known and rng.random() < share:
            short[ids[word]] = known[rng.integers(len(known))]
    return short
