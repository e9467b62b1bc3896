"""The colours of the style sheet, for plots."""

import re
from pathlib import Path

THEME = Path(__file__).parent / "templates" / "theme.css"

_COLOURS = dict(re.findall(r"--([\w-]+): (#\w+);", THEME.read_text("utf-8")))
INK, SOFT, FAINT, LINE = _COLOURS["ink"], _COLOURS["soft"], _COLOURS["faint"], _COLOURS["line"]
ACCENT, WARN = _COLOURS["accent"], _COLOURS["warn"]
CLASS_COLOURS = [colour for name, colour in _COLOURS.items() if name.startswith("class-")]
