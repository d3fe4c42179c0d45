"""The keys that GPT-2, untuned, would save, and its time for a token on one core.

The savings are estimated from one pass over the text. A word counts as shown when its probability
would rank in the top five among the next tokens that agree with the letters typed.

transformers needs an older `tokenizers` than nextword does, so give it an environment of its own:
`pip install . torch`, and then `pip install transformers`.
"""

import statistics
from bisect import bisect_right
from functools import cache

import numpy as np
import regex
import torch
from common import arguments, header, row, timed
from transformers import AutoModelForCausalLM, AutoTokenizer

from nextword.completion.keystrokes import SHOWN, WORD, savings

NAME = "openai-community/gpt2"
WINDOW, STRIDE = 1024, 512  # tokens; each is predicted from at least the stride before it


def log_probabilities(model, ids):
    """Row n is the prediction for `ids[n + 1]`."""
    rows = []
    for start in range(0, max(1, len(ids) - STRIDE), STRIDE):
        window = ids[None, start : start + WINDOW]
        new = window.shape[1] - (STRIDE if start else 0)
        rows.append(model(window, logits_to_keep=new).logits[0].log_softmax(-1))
    return torch.cat(rows).numpy()


def estimate(model, tokenizer, text):
    encoded = tokenizer(text, return_offsets_mapping=True, verbose=False)
    ids, ends = encoded["input_ids"], [end for _, end in encoded["offset_mapping"]]
    table = log_probabilities(model, torch.tensor([tokenizer.eos_token_id, *ids]))
    pieces = tokenizer.batch_decode([[i] for i in range(table.shape[1])])
    is_word = np.array([bool(regex.match(r" ?[\p{L}\p{N}]", piece)) for piece in pieces])
    folded = np.array([piece.lower()[:30] for piece in pieces])

    @cache
    def agreeing(letters):
        return np.flatnonzero(is_word & np.strings.startswith(folded, letters))

    shown = {}
    for word in WORD.finditer(text):
        first, last = bisect_right(ends, word.start()), bisect_right(ends, word.end() - 1)
        own = sum(table[n, ids[n]] for n in range(first, last + 1))
        space = " " * pieces[ids[first]].startswith(" ")
        for typed in range(len(word[0])):
            others = agreeing(space + word[0][:typed].lower())
            if (table[first, others[others != ids[first]]] > own).sum() < SHOWN:
                shown[word.start() + typed] = [word[0]]
                break
    return savings(text, lambda n: shown.get(n, [])).plain, ids


def seconds_for_a_token(model, ids):
    """The median over the last 20 tokens of a full window, with the earlier ones cached."""
    window = torch.tensor([ids[:WINDOW]])
    past = model(window[:, :-20], logits_to_keep=1).past_key_values
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    times = [timed(model, token[None], past_key_values=past)[1] for token in window[:, -20:].T]
    torch.set_num_threads(threads)
    return statistics.median(times)


@torch.inference_mode()
def main():
    options = arguments(__doc__, only=["pride", "sms"], words=0)  # 0 is all of them
    tokenizer, model = (
        AutoTokenizer.from_pretrained(NAME),
        AutoModelForCausalLM.from_pretrained(NAME),
    )
    header("Text", "GPT-2, estimated", "A token")
    for name in options.only:
        text = (options.data / "typing" / f"{name}.typed.txt").read_text("utf-8")
        text = " ".join(text.split(" ")[: options.words or None]).translate(
            str.maketrans("‘’“”", "''\"\"")
        )
        saved, ids = estimate(model, tokenizer, text)
        row(name, f"{saved:.1%}", f"{1000 * seconds_for_a_token(model, ids):.0f} ms")


if __name__ == "__main__":
    main()
