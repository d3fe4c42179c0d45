"""An inspection in words. Every sentence is filled in from its numbers."""

import numpy as np

from nextword.analysis.explain.records import NOTABLE, Inspection
from nextword.network.gru import GRU
from nextword.network.lstm import LSTM
from nextword.network.rnn import RNN
from nextword.views.style import fit, percent

LEGENDS = {
    LSTM.gates: "forget keeps the cell (memory); input lets the candidate in; output shows it.",
    GRU.gates: "update keeps hidden (memory), or takes the candidate; reset hides the past.",
    RNN.gates: "A plain RNN has no gates: every word rewrites hidden, its only memory.",
}


def headline(result: Inspection, arrow: str = "->") -> str:
    """The changes, if there are any, then the text and what the model now says to it."""
    text = " ".join(result.text.split())
    shown = text if len(text) < 120 else "..." + text[-110:].split(" ", 1)[-1]
    changes = f"With {' and '.join(result.settings)}: " if result.settings else ""
    best = [f"{each.word} ({percent(each.probability)})" for each in result.suggestions]
    return f"{changes}{shown} {arrow} {best[0] if best else 'no word'}"


def subject(result: Inspection) -> list[str]:
    """What became of the word that is explained, unless the headline has said it all."""
    word, now = f'"{result.word}"', percent(result.probability)
    if result.probability_before is not None:
        return [f"{word} goes from {percent(result.probability_before)} to {now}."]
    is_best = [each.word.casefold() for each in result.suggestions[:1]] == [result.word.casefold()]
    return [] if is_best else [f"What follows explains {word}, which has {now}."]


def nats(result: Inspection) -> list[str]:
    """Each token's influence, with enough decimals to tell small ones apart."""
    strongest = abs(result.influence).max()
    decimals = 1 if strongest >= 1 else 2 if strongest >= 0.1 else 3
    return [f"{value:z.{decimals}f}" for value in result.influence.tolist()]


def deciding(result: Inspection) -> int:
    """The position of the token to look at first."""
    if result.is_classifier:
        return int(np.diff(result.running, prepend=result.running[0]).argmax()) + 1
    return result.story.position if result.story else int(result.influence.argmax()) + 1


def why(result: Inspection) -> list[str]:
    def token(position: int) -> str:
        return f'"{fit(result.tokens[position - 1], 30)}"'

    if result.guessing:
        kind = "label" if result.is_classifier else "word"
        return [f"The model is only guessing here: no {kind} is both likely and clearly ahead."]

    sentences = []
    if result.is_classifier and (t := deciding(result)) > 1:
        low, high = (f"{p:.0%}" for p in result.running[t - 2 : t])
        sentences.append(f'"{result.word}" gains most at {token(t)}, from {low} to {high}.')
    influence, figures = result.influence.tolist(), nats(result)
    order = sorted(range(len(influence)), key=lambda t: -influence[t])[:2]
    named = [f"{token(t + 1)} ({figures[t]} nats)" for t in order if influence[t] >= NOTABLE]
    sentences.append(
        f'"{result.word}" loses most without {", then ".join(named)}.'
        if named
        else f'No single token does much for "{result.word}".'
    )
    story = result.story
    if story is None:
        return [*sentences, "No unit stands out as the keeper of one word."]
    told = f"Unit {story.unit} stored {story.written:+.2f} at {token(story.position)}"
    if story.position < len(result.tokens):
        told += f" and kept {story.kept:.0%} of it"
    if story.read is not None:
        told += f"; its output gate read it at {token(len(result.tokens))} ({story.read:.2f})"
    return [*sentences, told + "."]
