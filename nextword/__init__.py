"""An LSTM next-word predictor in NumPy. docs/python.md introduces this API.

Names are imported when they are first used, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from nextword.errors import (
    InputError,
    ModelError,
    NextwordError,
    OptionError,
    OutputError,
    TrainingError,
    TrainingInterruptedError,
)
from nextword.record import Record

if TYPE_CHECKING:
    from nextword.analysis.classify import classify, classify_many
    from nextword.analysis.evaluate import evaluate
    from nextword.analysis.explain import inspect
    from nextword.analysis.info import describe
    from nextword.analysis.pairs import evaluate_pairs
    from nextword.analysis.surprisal import surprisal
    from nextword.analysis.unit_ablation import ablate_units
    from nextword.analysis.unit_search import find_units
    from nextword.analysis.words import word_vectors
    from nextword.completion.autocomplete import Autocomplete
    from nextword.completion.generate import generate, predict_phrases
    from nextword.completion.predict import predict, predict_many
    from nextword.exchange import export
    from nextword.exchange.from_torch import import_torch
    from nextword.models.model import Classifier, LanguageModel, Model
    from nextword.models.store import load, save
    from nextword.readers.vectors import read_vectors
    from nextword.training.personal import learn, unlearn
    from nextword.training.train import train
    from nextword.views.page import save_html
    from nextword.views.sheets import save_csv

__version__ = "0.3.0"
__all__ = [
    "Autocomplete",
    "Classifier",
    "InputError",
    "LanguageModel",
    "Model",
    "ModelError",
    "NextwordError",
    "OptionError",
    "OutputError",
    "TrainingError",
    "TrainingInterruptedError",
    "ablate_units",
    "classify",
    "classify_many",
    "describe",
    "evaluate",
    "evaluate_pairs",
    "export",
    "find_units",
    "generate",
    "import_torch",
    "inspect",
    "learn",
    "load",
    "predict",
    "predict_many",
    "predict_phrases",
    "read_vectors",
    "save",
    "save_csv",
    "save_html",
    "surprisal",
    "train",
    "unlearn",
    "word_vectors",
]  # fmt: skip

_HOMES = {
    "exchange": ["export"],
    "exchange.from_torch": ["import_torch"],
    "models.model": ["Classifier", "LanguageModel", "Model"],
    "models.store": ["load", "save"],
    "completion.autocomplete": ["Autocomplete"],
    "analysis.classify": ["classify", "classify_many"],
    "analysis.evaluate": ["evaluate"],
    "analysis.pairs": ["evaluate_pairs"],
    "analysis.surprisal": ["surprisal"],
    "analysis.unit_ablation": ["ablate_units"],
    "analysis.unit_search": ["find_units"],
    "analysis.explain": ["inspect"],
    "completion.generate": ["generate", "predict_phrases"],
    "analysis.info": ["describe"],
    "completion.predict": ["predict", "predict_many"],
    "analysis.words": ["word_vectors"],
    "readers.vectors": ["read_vectors"],
    "training.personal": ["learn", "unlearn"],
    "training.train": ["train"],
    "views.page": ["save_html"],
    "views.sheets": ["save_csv"],
}


def _draw(record: Record) -> str:
    from nextword.views.notebook import as_html

    return as_html(record)


Record.draw = _draw

if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"nextword.{home}"), name)
        raise AttributeError(f"module 'nextword' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
