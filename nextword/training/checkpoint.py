"""The side file of an unfinished run: a usable model, with all that is needed to go on."""

import os
from collections import defaultdict
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from nextword import files
from nextword.config import Architecture
from nextword.errors import ModelError
from nextword.models import store
from nextword.models.model import Model
from nextword.network.arrays import Parameters
from nextword.network.dropout import Dropout
from nextword.training.recipe import Recipe
from nextword.training.trainer import Run


@dataclass(frozen=True)
class Checkpoint:
    model: Model
    recipe: Recipe
    run: Run
    corpus: str  # a hash of the text
    options: dict[str, Any]  # those that shaped the run


class SideFile:
    """Where a run to `destination` keeps its checkpoint."""

    def __init__(self, destination: Path, *, force: bool) -> None:
        self.path = store.side_file(destination, "checkpoint")
        self._is_this_runs = False
        store.check_destination(self.path, force=force)

    def write(self, checkpoint: Checkpoint) -> None:
        run = checkpoint.run
        groups = {"best": run.best} | {f"share{n}": share for n, share in enumerate(run.shares)}
        arrays = {f"{g}/{k}": v for g, group in groups.items() for k, v in group.items()}
        facts = {
            "run": {
                k: v for k, v in vars(run).items() if k not in ("parameters", "best", "shares")
            },
            "recipe": asdict(checkpoint.recipe),
            "corpus": checkpoint.corpus,
            "options": checkpoint.options,
        }
        model = replace(checkpoint.model, parameters=run.parameters)
        with files.staged(self.path, store.serialize(model, store.Unfinished(facts, arrays))):
            if not self._is_this_runs and self.path.exists():  # another run's work
                backup = store.side_file(self.path, "bak")
                if _seconds_in(self.path) >= _seconds_in(backup):
                    os.replace(self.path, backup)
        self._is_this_runs = True

    def read(self) -> Checkpoint:
        if not self.path.exists():
            raise ModelError(f"There is no {self.path} to resume from. Train without --resume.")
        model, unfinished = store.load_with_run(self.path)
        if unfinished is None:
            raise ModelError(f"{self.path} is a finished model. Go on from it with --from.")
        facts, groups = unfinished.facts, defaultdict[str, Parameters](dict)
        for name, array in unfinished.arrays.items():
            group, key = name.split("/", 1)
            groups[group][key] = array
        stored = facts["recipe"]
        if stored.pop("vector_spread", None) and model.labels:  # only nextword 0.1 wrote that
            raise ModelError(
                f"{self.path} is from nextword 0.1, which trained classifiers another way. "
                "Train without --resume."
            )
        nested = {
            "architecture": Architecture(**stored["architecture"]),
            "dropout": Dropout(**stored["dropout"]),
        }
        recipe = Recipe(**stored | nested)
        shares = [groups[f"share{n}"] for n in range(recipe.threads)]
        run = Run(model.parameters, shares, groups["best"], **facts["run"])
        self._is_this_runs = True
        return Checkpoint(model, recipe, run, facts["corpus"], facts["options"])

    def discard(self) -> None:
        if self._is_this_runs:
            self.path.unlink(missing_ok=True)


def _seconds_in(path: Path) -> float:
    """How much training a checkpoint holds."""
    try:
        unfinished = store.load_with_run(path)[1]
    except ModelError:
        return 0
    return float(unfinished.facts["run"]["seconds"]) if unfinished else 0
