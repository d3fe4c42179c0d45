"""Look inside one prediction: the gates, what caused it, and what if a gate were different."""

from collections.abc import Sequence

import numpy as np

from nextword.analysis.explain import causes, units
from nextword.analysis.explain.edits import parse_edits
from nextword.analysis.explain.records import Inspection
from nextword.analysis.explain.worked import work_out
from nextword.completion.generate import generate
from nextword.completion.predict import suggest
from nextword.completion.ranking import Suggestion, largest
from nextword.config import LIMITS, TOP, check_range
from nextword.errors import InputError, OptionError
from nextword.models.model import Classifier, Model
from nextword.network import encoder, softmax
from nextword.network.arrays import Array
from nextword.network.parameters import CELLS
from nextword.text.tokenizer import END, END_NAME
from nextword.text.writing import SENTENCE_ENDS


def inspect(
    model: Model,
    text: str,
    *,
    word: str | None = None,
    layer: int | None = None,
    unit: int | None = None,
    step: int | None = None,
    settings: Sequence[str] = (),
    gradients: bool = False,
) -> Inspection:
    """Explain `word` (or else the top suggestion, or a classifier's label) after `text`.

    `settings` are changes such as "forget=0@5", to `layer` and `unit` or else to all. Positions,
    layers and units count from 1.
    """
    shape, parameters, cell = model.architecture, model.parameters, CELLS[model.architecture.cell]
    tokens, ids = model.read(text)
    _check(model, len(tokens), layer, unit, step)
    if settings and gradients:
        raise OptionError("--gradients describes the network as it is; use it without --set.")
    shown = layer or shape.layers
    edits = parse_edits(settings, cell, len(tokens), shown if unit else layer, unit)

    trace = encoder.forward(shape, parameters, ids[:, None])
    before = softmax.probabilities(parameters, trace.features[-1, 0])
    first = _choices(model, before, text)
    target, name = _target(model, word, before, first)
    if edits:
        trace = encoder.forward(shape, parameters, ids[:, None], edits=edits)
    after = softmax.probabilities(parameters, trace.features[-1, 0])
    along = softmax.probabilities(parameters, trace.features[1:, 0])

    influence, without = causes.leave_out(model, ids, trace, target, edits)
    d_inputs, doubt = causes.gradients(model, trace, target, wide=gradients)
    labels = [END_NAME if token == END else token for token in tokens]
    layers = [{f: each.over_time(f)[1:, 0] for f in cell.fields} for each in trace.layers]
    viewed = trace.layers[shown - 1]
    parts = np.sum(viewed.hidden[1:] * d_inputs[shown], axis=(0, 1))
    story = units.story(cell, viewed, parts, influence, without[shown - 1][cell.memory])
    leading = units.leading(parts, story, unit)
    return Inspection(
        text=text,
        tokens=labels,
        unknown=model.unknown(tokens),
        cell=cell,
        is_classifier=isinstance(model, Classifier),
        word=name,
        probability=float(after[target]),
        suggestions=_choices(model, after, text),
        layers=layers,
        start=[{f: each.steps[1][f][0] for f in cell.fields} for each in trace.layers],
        influence=influence,
        expected=[_likeliest(model, row) for row in along],
        running=along[:, target],
        layer=shown,
        contributions=parts,
        units=leading,
        story=story,
        unit=units.follow(cell, viewed, unit) if unit else None,
        step=work_out(cell, viewed, step, leading) if step else None,
        gradients=doubt * np.linalg.norm(d_inputs[0][1:, 0], axis=1) if gradients else None,
        settings=list(settings),
        probability_before=float(before[target]) if edits else None,
        suggestions_before=first if edits else None,
    )


def own_sentence(model: Model) -> str:
    """The opening of a sentence that the model writes itself; always the same one."""
    pieces: list[str] = []
    for piece in generate(model, "", length=40, seed=1):
        if piece.strip(" ") in SENTENCE_ENDS and len(pieces) > 4:
            return "".join(pieces[:-1]).strip()
        pieces = [] if END in piece else [*pieces, piece]
        if len(pieces) == 10:
            break
    return "".join(pieces).strip() or model.vocabulary.words[-1]


def _check(
    model: Model, length: int, layer: int | None, unit: int | None, step: int | None
) -> None:
    if not length:
        raise InputError("There is nothing to inspect in an empty text. Give a few words.")
    if length > LIMITS.inspect_tokens:
        raise InputError(
            f"The text has {length:,} tokens; the limit is {LIMITS.inspect_tokens}. Shorten it."
        )
    check_range("layer", layer, 1, model.architecture.layers)
    check_range("unit", unit, 1, model.architecture.hidden)
    check_range("step", step, 1, length)


def _choices(model: Model, probabilities: Array, text: str) -> list[Suggestion]:
    if isinstance(model, Classifier):
        best = largest(probabilities, TOP)
        return [Suggestion(model.outputs[i], float(probabilities[i])) for i in best]
    return suggest(model, probabilities, TOP, text)


def _likeliest(model: Model, probabilities: Array) -> Suggestion:
    best = model.outputs[probabilities.argmax()]
    return Suggestion(END_NAME if best == END else best, float(probabilities.max()))


def _target(
    model: Model, word: str | None, probabilities: Array, choices: list[Suggestion]
) -> tuple[int, str]:
    """The id and the name of the word or label to explain."""
    if isinstance(model, Classifier):
        names = [name.casefold() for name in model.outputs]
        if word is not None and word.casefold() not in names:
            raise InputError(f"{word!r} is none of the labels: {', '.join(model.outputs[:10])}.")
        found = int(probabilities.argmax()) if word is None else names.index(word.casefold())
        return found, model.outputs[found]
    vocabulary = model.vocabulary
    if word is None and choices:
        words = vocabulary.starting_with("")
        return int(words[probabilities[words].argmax()]), choices[0].word
    if (known := vocabulary.ids.get(vocabulary.tokenizer.key(word or ""))) is None:
        raise InputError(f"The model does not know the word {word!r}. Choose another --word.")
    return known, vocabulary.words[known]
