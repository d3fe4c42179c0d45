"""The web page: with one inspection filled in, or live. Every number on it is computed here."""

import base64
import hashlib
import json
from importlib import resources
from string import Template
from typing import Any

import numpy as np

from nextword import files
from nextword.analysis.explain.edits import Setting
from nextword.analysis.explain.records import Inspection
from nextword.analysis.explain.units import ranked
from nextword.analysis.explain.worked import terms
from nextword.completion.ranking import Suggestion
from nextword.config import PathLike
from nextword.network.arrays import Array
from nextword.views import story
from nextword.views.closeups import on_log_axis
from nextword.views.style import percent, safe
from nextword.views.worked import ROUNDING

_MARK = b'<meta name="generator" content="nextword">'
_SCRIPTS = ["page.shared.js", "page.words.js", "page.cell.js", "page.map.js", "page.js"]
_FITTED = 0.98  # of a field's values lie within its colour scale


def save_html(result: Inspection, path: PathLike, *, force: bool = False) -> None:
    """Write a page that needs no other file and no network."""
    files.write_output(path, _page({"data": page_data(result)}, "'none'"), _MARK, force=force)


def live_page(text: str) -> bytes:
    """The page that asks its server for `page_data`, first of `text`."""
    return _page({"live": True, "text": text}, "'self'")


def _page(given: dict[str, Any], may_connect: str) -> bytes:
    def asset(name: str) -> str:
        return resources.files(__package__).joinpath(name).read_text("utf-8")

    script = "\n".join(map(asset, _SCRIPTS))
    page = Template(asset("page.html")).substitute(
        style=asset("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        may_connect=may_connect,
        given=json.dumps(given).replace("<", "\\u003c"),  # so that no text can close the script
    )
    return page.encode()


def page_data(result: Inspection) -> dict[str, Any]:
    """What the page's scripts draw."""
    cell, sentences = result.cell, story.subject(result) + story.why(result)
    if result.unknown:
        sentences.append(f"Not in the vocabulary: {', '.join(result.unknown[:12])}.")
    return {
        "headline": safe(story.headline(result, arrow="→")),
        "why": safe(" ".join(sentences)),
        "legend": story.LEGENDS[cell.gates],
        "rounding": ROUNDING,
        "tokens": [safe(token) for token in result.tokens],
        "word": safe(result.word),
        "isClassifier": result.is_classifier,
        "influence": result.influence.tolist(),
        "nats": story.nats(result),
        "running": result.running.tolist(),
        "gradients": None if result.gradients is None else _gradient_sizes(result.gradients),
        "loss": result.backward and result.backward.loss,
        "expected": _choices(result.expected),
        "suggestions": _choices(result.suggestions),
        "before": _choices(result.suggestions_before or []),
        "settings": [_setting(each) for each in (result.edits.each if result.edits else [])],
        "fields": cell.fields,
        "sigmoids": cell.sigmoids,
        "memory": cell.memory,
        "equations": dict(cell.equations),
        "units": len(result.contributions),
        "layers": [_layer(result, n) for n in range(len(result.layers))],
        "opening": {
            "layer": result.layer,
            "unit": result.units[0],
            "token": result.step.position if result.step else story.deciding(result),
        },
    }


def _layer(result: Inspection, index: int) -> dict[str, Any]:
    cell, values, start = result.cell, result.with_gradients()[index], result.start[index]
    previous = {name: np.vstack([start[name], values[name][:-1]]) for name in cell.state}
    drawn = terms(cell, values, previous) | {f"last_{k}": v for k, v in previous.items()}
    if "cell" in values:
        drawn["tanh_cell"] = np.tanh(values["cell"])
    return {
        "values": {k: base64.b64encode(v.astype("<f4").data).decode() for k, v in drawn.items()},
        "scales": {k: 1 if k in cell.sigmoids else _scale(v) for k, v in values.items()},
        "ranked": ranked(result.parts[index]),
    }


def _scale(values: Array) -> float:
    """A round number that few of `values` exceed in size."""
    sizes = np.abs(values).ravel()
    place = int(_FITTED * (len(sizes) - 1))
    return float(f"{np.partition(sizes, place)[place] or sizes.max() or 1:.2g}")


def _gradient_sizes(sizes: Array) -> list[dict[str, Any]]:
    return [{"label": f"{size:.1e}", "share": on_log_axis(size)} for size in sizes.tolist()]


def _choices(choices: list[Suggestion]) -> list[dict[str, Any]]:
    return [
        {"word": safe(each.word), "label": percent(each.probability), "share": each.probability}
        for each in choices
    ]


def _setting(setting: Setting) -> dict[str, Any]:
    return {
        "text": safe(setting.text),
        "gate": setting.gate,
        "layer": setting.layer,
        "units": setting.units,
        "first": setting.positions[0],
        "last": setting.positions[-1],
    }
