"""An inspection in words. Every sentence is filled in from its numbers."""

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


def headline(result: Inspection) -> str:
    text = " ".join(result.text.split())
    shown = text if len(text) < 120 else "..." + text[-110:]
    return f"{shown} -> {result.word} ({percent(result.probability)})"


def why(result: Inspection) -> list[str]:
    def token(position: int) -> str:
        return f'"{fit(result.tokens[position - 1], 30)}"'

    influence = result.influence.tolist()
    order = sorted(range(len(influence)), key=lambda t: -influence[t])[:2]
    named = [f"{token(t + 1)} ({influence[t]:.1f} nats)" for t in order if influence[t] >= NOTABLE]
    sentences = [
        f'"{result.word}" loses most without {", then ".join(named)}.'
        if named
        else f'No single token does much for "{result.word}".'
    ]
    story = result.story
    if story is None:
        return [*sentences, "No unit stands out as the keeper of one word."]
    told = f"Unit {story.unit} stored {story.written:+.2f} at {token(story.position)}"
    if story.position < len(result.tokens):
        told += f" and kept {story.kept:.0%} of it"
    if story.read is not None:
        told += f"; its output gate read it at {token(len(result.tokens))} ({story.read:.2f})"
    return [*sentences, told + "."]
