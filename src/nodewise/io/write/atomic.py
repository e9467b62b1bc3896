"""Files that appear whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A temporary path to write to, with the same extension. It replaces ``path`` if all goes well."""
    final = Path(path).resolve()
    temporary = final.with_name(f".{secrets.token_hex(4)}-{final.name[-100:]}")
    try:
        temporary.touch(exist_ok=False)
        if final.exists():
            shutil.copymode(final, temporary)  # a private file stays private
        yield temporary
        with temporary.open("r+b") as file:
            os.fsync(file.fileno())
        temporary.replace(final)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from None
    finally:
        temporary.unlink(missing_ok=True)
