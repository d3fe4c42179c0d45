"""An inspection as one self-contained web page."""

import base64
import hashlib
import json
from importlib import resources
from string import Template

from nextword import files
from nextword.analysis.explain.records import Inspection
from nextword.config import PathLike
from nextword.views.story import LEGENDS, headline, why
from nextword.views.style import safe

_MARK = b'<meta name="generator" content="nextword">'


def save_html(result: Inspection, path: PathLike, *, force: bool = False) -> None:
    """Write a page that needs no other file and no network."""
    files.write_output(path, _page(result), _MARK, force=force)


def _page(result: Inspection) -> bytes:
    def packed(values: bytes) -> str:
        return base64.b64encode(values).decode()

    data = {
        "headline": safe(headline(result)),
        "why": safe(" ".join(why(result))),
        "legend": LEGENDS[result.cell.gates],
        "tokens": [safe(token) for token in result.tokens],
        "unknown": [safe(word) for word in result.unknown],
        "word": safe(result.word),
        "isClassifier": result.is_classifier,
        "influence": result.influence.tolist(),
        "running": result.running.tolist(),
        "gradients": None if result.gradients is None else result.gradients.tolist(),
        "expected": [[safe(s.word), s.probability] for s in result.expected],
        "suggestions": [[safe(s.word), s.probability] for s in result.suggestions],
        "before": [[safe(s.word), s.probability] for s in result.suggestions_before or []],
        "settings": result.settings,
        "sigmoids": result.cell.sigmoids,
        "equations": dict(result.cell.equations),
        "layer": result.layer,
        "leading": result.units,
        "units": len(result.contributions),
        "position": result.story.position if result.story else len(result.tokens),
        "layers": [
            {name: packed(values.astype("<f4").tobytes()) for name, values in layer.items()}
            for layer in result.layers
        ],
        "start": [{k: v.tolist() for k, v in layer.items()} for layer in result.start],
    }
    html, style, script = (
        resources.files(__package__).joinpath(f"page.{kind}").read_text("utf-8")
        for kind in ("html", "css", "js")
    )
    return (
        Template(html)
        .substitute(
            style=style,
            script=script,
            script_hash=packed(hashlib.sha256(script.encode()).digest()),
            data=json.dumps(data).replace("<", "\\u003c"),  # so that no text can close the script
        )
        .encode()
    )
