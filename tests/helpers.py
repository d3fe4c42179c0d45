import csv
import importlib
import os
import sys
from pathlib import Path

import numpy as np
import pytest

from nextword.config import Architecture
from nextword.models.model import LanguageModel
from nextword.network.parameters import shapes
from nextword.text.tokenizer import END, UNKNOWN, WordTokenizer
from nextword.text.vocabulary import Vocabulary

ROOT = Path(__file__).parents[1]
CORPORA = ROOT / "corpora"
NEXTWORD = [sys.executable, "-m", "nextword"]
PROMPT = "I stay in India and I speak"
SMALL = {"hidden": 16, "embedding": 8, "epochs": 2}


def peer(name):
    """A library to compare with. Its tests are skipped without it, unless all must run."""
    if os.environ.get("NEXTWORD_ALL_TESTS"):
        return importlib.import_module(name)
    return pytest.importorskip(name)


def random_model(cell="lstm", layers=2, hidden=4, embedding=3, dtype=np.float32, seed=0, **rest):
    shape, rng = Architecture(cell, hidden, embedding, layers, **rest), np.random.default_rng(seed)
    words = [UNKNOWN, END, *"abcdefg"]
    sizes = shapes(shape, len(words), len(words))
    parameters = {name: rng.normal(0, 0.6, size).astype(dtype) for name, size in sizes.items()}
    return LanguageModel(shape, Vocabulary(words, WordTokenizer()), parameters)


def held_out():
    with (CORPORA / "held_out.tsv").open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def same_weights(one, other):
    assert one.parameters.keys() == other.parameters.keys()
    return all(np.array_equal(one.parameters[k], other.parameters[k]) for k in one.parameters)
