"""The base of all results."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, ClassVar


@dataclass(frozen=True, eq=False)
class Record:
    """A result. It holds numbers and words; the views draw it."""

    draw: ClassVar[Callable[["Record"], str]]  # as HTML; the package sets it, see __init__.py

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return asdict(self)

    def _repr_html_(self) -> str:
        """Jupyter calls this to draw a result."""
        return Record.draw(self)
