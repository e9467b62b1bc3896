"""Refusing work that cannot fit, before it starts."""

from pathlib import Path

import psutil

from nodewise.errors import InputError

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def available() -> int:
    """The bytes that this process can still take, within the machine and its container."""
    free = psutil.virtual_memory().available
    limit = _CONTAINER_LIMIT.read_text().strip() if _CONTAINER_LIMIT.exists() else ""
    return min(free, int(limit) - psutil.Process().memory_info().rss) if limit.isdigit() else free


def require(size: float, what: str, remedy: str = "Use a larger machine or a smaller network.") -> None:
    """Raise if ``size`` more bytes are not to be had."""
    if size > 1e8 and size > (free := available()):
        raise InputError(
            f"{what} needs about {size / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free. {remedy}"
        )
