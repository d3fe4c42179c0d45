"""The English model's vocabulary: widely used words, without slurs, swearing or misspellings."""

from collections import Counter, defaultdict
from importlib.resources import files
from pathlib import Path

import numpy as np
import regex
from rapidfuzz import process
from rapidfuzz.distance import OSA

from nextword.config import LIMITS
from nextword.text.counting import WordCounts
from nextword.text.tokenizer import END, UNKNOWN, WordTokenizer
from nextword.text.vocabulary import Vocabulary, blocks_of
from nextword.text.vocabulary_builder import spellings_of

TOKENIZER = WordTokenizer()
UNEDITED = ("chat", "dialog", "comments")  # sources whose names begin so have slips
BREADTH = 0.7  # below 1, a word that many sources use beats one that a single source uses often
FEWEST_NUMBER_USES = 40


def unwanted_pattern():
    lines = (Path(__file__).parents[1] / "corpora" / "unwanted.txt").read_text().splitlines()
    return regex.compile("|".join(line for line in lines if not line.startswith("#")))


def listed_misspellings():
    """From the codespell package: each misspelling with its corrections."""
    text = (files("codespell_lib") / "data" / "dictionary.txt").read_text("utf-8")
    return dict(line.lower().split("->") for line in text.splitlines())


def choose_vocabulary(sources, weights, size):
    """The vocabulary, and the ids of each source. A misspelling is read as its word."""
    uses, edited, breadth, forms = Counter(), Counter(), Counter(), defaultdict(Counter)
    for name, passages in sources.items():
        weight, counted, blocks = weights.get(name, 1), WordCounts(passages, TOKENIZER), Counter()
        uses.update(counted.uses)
        edited.update({} if name.startswith(UNEDITED) else counted.uses)
        for key, evidence in counted.forms.items():
            forms[key].update({form: weight * amount for form, amount in evidence.items()})
        for block in blocks_of(passages):  # a novel's hero counts once a block, not once a line
            blocks.update(WordCounts([block], TOKENIZER).uses.keys())
        breadth.update({key: (weight * n) ** BREADTH for key, n in blocks.items()})

    ranked = sorted(breadth, key=lambda key: (-breadth[key], key))[: size * 4 // 3]
    spelled = {key: spellings_of(forms[key]) for key in ranked}
    keys, corrections = _sift(ranked, {key: spelled[key][0] for key in ranked}, uses, edited)
    keys = sorted(keys[: size - 2], key=lambda key: (-uses[key], key))
    words = [UNKNOWN, END, *(spelled[key][0] for key in keys)]

    ids = Vocabulary(words, TOKENIZER).ids
    corrections = {wrong: ids[right] for wrong, right in corrections.items() if right in ids}
    reader = Vocabulary([*words, *corrections], TOKENIZER)
    corrected = np.array([*range(len(words)), *corrections.values()], np.int32)
    encoded = {name: corrected[reader.encode(passages)] for name, passages in sources.items()}
    counts = sum(
        weights.get(n, 1) * np.bincount(e, minlength=len(words)) for n, e in encoded.items()
    )
    spellings = {i: spelled[key][1] for i, key in enumerate(keys, 2) if spelled[key][1]}
    return Vocabulary(words, TOKENIZER, counts.round().clip(min=1), spellings), encoded


def _sift(ranked, usual, uses, edited):
    """The keys that are fit to suggest, and the corrections of those that are misspelled."""
    unwanted, listed = unwanted_pattern(), listed_misspellings()
    with_apostrophe = {key.replace("'", ""): key for key in reversed(ranked) if "'" in key}
    common = [key for key in ranked[:15_000] if edited[key] >= 50]
    kept, corrections = [], {}
    for key in ranked:
        if (
            TOKENIZER.is_private(usual[key], uses[key])
            or len(key) > LIMITS.word_characters
            or any(unwanted.fullmatch(part) for part in [key, *regex.split("['-]", key)])
            or (regex.search(r"\d", key) and uses[key] < FEWEST_NUMBER_USES)
        ):
            continue
        is_chat, is_name = edited[key] <= 0.15 * uses[key], not usual[key].islower()
        proper = with_apostrophe.get(key)
        if key in listed and (is_chat or not is_name):
            corrections[key] = listed[key]
        elif (
            is_chat
            and proper
            and edited[proper] > 3 * edited[key]
            and not (is_name and key[-1] == "s")
        ):
            corrections[key] = proper  # dont, im
        elif is_chat and regex.search(r"(\p{L})\1\1", key) and uses[key] < 200:
            continue  # sooo
        elif edited[key] < 2 and len(key) > 3 and uses[key] < 100 and _is_near(key, common):
            continue  # a slip that no list has
        else:
            kept.append(key)
    return kept, corrections


def _is_near(key, words):
    return process.extractOne(key, words, scorer=OSA.distance, score_cutoff=1) is not None
