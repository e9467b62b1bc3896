"""Results in a form that is safe to print."""

import math
import re
from collections.abc import Mapping
from typing import Any

REPORTS = (".html", ".htm")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """With control characters spelt out, so that an id or a label cannot command the terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def plain(value: Any) -> Any:
    """Strict JSON data: NumPy values become Python's, and NaN and infinity become null."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, str | int | None) else str(value)
