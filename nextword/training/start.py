"""Where training starts: a vocabulary, and weights that are random, inherited or from vectors."""

from collections.abc import Iterable

import numpy as np

from nextword.config import TrainOptions
from nextword.errors import InputError
from nextword.model import Model
from nextword.network.arrays import Array, Parameters
from nextword.network.parameters import TABLES, VECTOR_SPREAD
from nextword.text.readers.sources import Source, name_of
from nextword.text.readers.vectors import read_vectors
from nextword.text.tokenizer import Tokenizer
from nextword.text.vocabulary import UNKNOWN_ID, Vocabulary, empty_vocabulary


def vocabulary_for(
    passages: Iterable[str], tokenizer: Tokenizer, options: TrainOptions, base: Model | None
) -> Vocabulary:
    start = base.vocabulary if base else empty_vocabulary(tokenizer)
    return start.grown(
        passages, min_count=options.min_count, max_words=options.max_words, exclude=options.exclude
    )


def inherit(parameters: Parameters, vocabulary: Vocabulary, base: Model, *, outputs: bool) -> None:
    """Overwrite fresh `parameters` with those of `base`; with `outputs`, its output layer too.

    A new word starts near the unknown word, as which `base` has always read it.
    """
    source = base.vocabulary.look_up(vocabulary.words)
    is_new = source == UNKNOWN_ID
    is_new[UNKNOWN_ID] = False
    for name, fresh in parameters.items():
        if name.startswith("output") and not outputs:
            continue
        old = base.parameters[name]
        if name in TABLES:
            fresh[:] = old[source] + is_new[:, None] * fresh
        elif name == "output_bias":  # its share of the unknown word's probability
            share = fresh - np.logaddexp.reduce(fresh[source == UNKNOWN_ID])
            fresh[:] = old[source] + share * (source == UNKNOWN_ID)
        else:
            fresh[...] = old


def known_vectors(source: Source, vocabulary: Vocabulary) -> dict[int, Array]:
    """The vectors that a file has for the vocabulary's words, by id, at the size of our own."""
    found: dict[int, Array] = {}
    key, ids = vocabulary.tokenizer.key, vocabulary.ids
    for word, vector in read_vectors(source, lambda word: key(word) in ids):
        found.setdefault(ids[key(word)], vector)  # files list the commoner spelling first
    if not found:
        raise InputError(f"{name_of(source)} has a vector for none of the corpus's words.")
    scale = 2 * VECTOR_SPREAD / max(1e-12, float(np.sqrt(np.mean(np.square(list(found.values()))))))
    return {i: vector * scale for i, vector in found.items()}
