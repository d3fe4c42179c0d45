"""Where training starts: with weights that are random, inherited or taken from word vectors."""

from dataclasses import replace

import numpy as np

from nextword.config import TrainOptions
from nextword.errors import InputError, OptionError
from nextword.models import store
from nextword.models.model import Model, Recall
from nextword.network.arrays import Array, Parameters
from nextword.network.parameters import TABLES, VECTOR_SPREAD, initial
from nextword.readers.sources import Source, name_of
from nextword.readers.vectors import read_vectors
from nextword.text.vocabulary import UNKNOWN_ID, Vocabulary
from nextword.training.course import Course
from nextword.training.lessons import Lesson
from nextword.training.recipe import Recipe, check_memory


def base_model(options: TrainOptions) -> Model | None:
    """The model that `--from` names, if the other options agree with it."""
    if not options.start_from:
        return None
    base = store.load(options.start_from)
    base.require_next_word()
    if options.shape(base.architecture) != base.architecture:
        raise OptionError("--from keeps that model's cell and sizes. Leave those options out.")
    if options.pretokenized and not base.vocabulary.tokenizer.pretokenized:
        raise OptionError("--from keeps that model's way of splitting words. Drop --pretokenized.")
    return base


def untrained(
    lesson: Lesson, options: TrainOptions, base: Model | None
) -> tuple[Model, Recipe, Course]:
    say, vocabulary = options.report, lesson.vocabulary
    vectors = _known_vectors(options.vectors, vocabulary) if options.vectors else {}
    if vectors:
        width, words = len(next(iter(vectors.values()))), len(vocabulary) - 2
        if options.embedding not in (None, width):
            raise OptionError(f"The vectors have {width} values each. Leave --embedding out.")
        options = replace(options, embedding=width)
        say(f"Vectors cover {len(vectors):,} of {words:,} words ({len(vectors) / words:.1%})")

    recipe = lesson.recipe(options)
    check_memory(recipe, len(vocabulary), len(lesson.labels.names) if lesson.labels else 0)
    course, shape = lesson.course(recipe), recipe.architecture
    rng = np.random.default_rng(recipe.seed)
    parameters = initial(shape, len(vocabulary), course.counts, rng, recipe.forget_biases)
    if base:
        _inherit(parameters, vocabulary, base, outputs=lesson.labels is None)
    course.prime(parameters, vectors, fresh=base is None)
    # A guess could spell out a word that was left out, here or from the earlier model.
    whole = not options.exclude and options.min_count == 1 and (not base or base.recall.guesses)
    model = Model(shape, vocabulary, parameters, lesson.labels, Recall(guesses=whole))
    say(
        f"{shape.cell.upper()} with {shape.layers} x {shape.hidden} units and "
        f"{shape.embedding}-wide word vectors: {model.size:,} parameters"
    )
    return model, recipe, course


def _inherit(parameters: Parameters, vocabulary: Vocabulary, base: Model, *, outputs: bool) -> None:
    """Overwrite fresh `parameters` with those of `base`; with `outputs`, its output layer too.

    A new word starts near the mean word. Each word's frequency starts between the old and the new.
    """
    source = base.vocabulary.look_up(vocabulary.words)
    is_new = source == UNKNOWN_ID
    is_new[UNKNOWN_ID] = False
    for name, fresh in parameters.items():
        if name.startswith("output") and not outputs:
            continue
        old = base.parameters[name]
        if name in TABLES:
            fresh[:] = np.where(is_new[:, None], old.mean(axis=0) + fresh, old[source])
        elif name == "output_bias":
            fresh[:] = np.where(is_new, fresh, np.logaddexp(old[source], fresh) - np.log(2))
        else:
            fresh[...] = old


def _known_vectors(source: Source, vocabulary: Vocabulary) -> dict[int, Array]:
    """The vectors that a file has for the vocabulary's words, by id, at the size of our own."""
    found: dict[int, Array] = {}
    key, ids = vocabulary.tokenizer.key, vocabulary.ids
    for word, vector in read_vectors(source, lambda word: key(word) in ids):
        found.setdefault(ids[key(word)], vector)  # files list the commoner spelling first
    if not found:
        raise InputError(f"{name_of(source)} has a vector for none of the corpus's words.")
    scale = 2 * VECTOR_SPREAD / max(1e-12, float(np.sqrt(np.mean(np.square(list(found.values()))))))
    return {i: vector * scale for i, vector in found.items()}
