"""Refusing work that cannot fit, before it starts."""

import os
import re

import proclimits
import psutil

from nodewise.errors import InputError


def available() -> int:
    """The bytes that this process can still take, within the machine, its container and its limits."""
    rooms, process = [psutil.virtual_memory().available], psutil.Process()
    if (chosen := _chosen_limit()) is not None:
        rooms.append(chosen - process.memory_info().rss)
    if (container := proclimits.get_memory_budget()) is not None:
        rooms.append(container.available)
    if psutil.LINUX:
        used = process.memory_info()
        for kind, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                rooms.append(limit - taken)
    return max(0, min(rooms))


def addressable() -> float:
    """The bytes that it can still map, from memory or from files."""
    limit = psutil.Process().rlimit(psutil.RLIMIT_AS)[0] if psutil.LINUX else -1
    return float("inf") if limit < 0 else limit - psutil.Process().memory_info().vms


def _chosen_limit() -> int | None:
    if not (text := os.environ.get("NODEWISE_MEMORY", "").strip()):
        return None
    if not (size := re.fullmatch(r"(?i)(\d+\.?\d*) ?([MGT])(i?)B?", text)):
        raise InputError(f"NODEWISE_MEMORY is {text!r}. Set it to a size such as 8GB.")
    return int(float(size[1]) * (1024 if size[3] else 1000) ** ("MGT".index(size[2].upper()) + 2))


def require(size: float, what: str, remedy: str = "Use a larger machine or a smaller network.") -> None:
    """Raise if ``size`` more bytes are not to be had."""
    if size > 1e8 and size > (free := available()):
        raise InputError(
            f"{what} needs about {size / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free. {remedy}"
        )
