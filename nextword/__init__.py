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

if TYPE_CHECKING:
    from nextword.exchange import export
    from nextword.exchange.from_torch import import_torch
    from nextword.model import Model
    from nextword.store import load, save
    from nextword.tasks.autocomplete import Autocomplete
    from nextword.tasks.classify import classify, classify_many
    from nextword.tasks.evaluate import evaluate, surprisal
    from nextword.tasks.explain import inspect
    from nextword.tasks.generate import generate, predict_phrases
    from nextword.tasks.info import describe
    from nextword.tasks.predict import predict, predict_many
    from nextword.tasks.words import word_vectors
    from nextword.text.readers.vectors import read_vectors
    from nextword.training.session import train
    from nextword.views.page import save_html
    from nextword.views.sheets import save_csv

__version__ = "0.2.0"
__all__ = [
    "Autocomplete", "InputError", "Model", "ModelError", "NextwordError", "OptionError",
    "OutputError", "TrainingError", "TrainingInterruptedError", "classify", "classify_many",
    "describe", "evaluate", "export", "generate", "import_torch", "inspect", "load", "predict",
    "predict_many", "predict_phrases", "read_vectors", "save", "save_csv", "save_html", "surprisal",
    "train", "word_vectors",
]  # fmt: skip

_HOMES = {
    "exchange": ["export"],
    "exchange.from_torch": ["import_torch"],
    "model": ["Model"],
    "store": ["load", "save"],
    "tasks.autocomplete": ["Autocomplete"],
    "tasks.classify": ["classify", "classify_many"],
    "tasks.evaluate": ["evaluate", "surprisal"],
    "tasks.explain": ["inspect"],
    "tasks.generate": ["generate", "predict_phrases"],
    "tasks.info": ["describe"],
    "tasks.predict": ["predict", "predict_many"],
    "tasks.words": ["word_vectors"],
    "text.readers.vectors": ["read_vectors"],
    "training.session": ["train"],
    "views.page": ["save_html"],
    "views.sheets": ["save_csv"],
}

if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"nextword.{home}"), name)
        raise AttributeError(f"module 'nextword' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
