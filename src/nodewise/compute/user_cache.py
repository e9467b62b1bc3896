"""Where work is kept between runs."""

import os
from pathlib import Path


def cache_folder(name: str) -> Path:
    """A folder that only the user can read. Without a home to write to: ``OSError`` or ``RuntimeError``."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "nodewise" / name
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
