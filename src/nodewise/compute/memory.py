"""Refusing work that cannot fit, before it starts."""

import proclimits
import psutil

from nodewise.errors import InputError


def available() -> int:
    """The bytes that this process can still take, within the machine, its container and ``ulimit``."""
    rooms, process = [psutil.virtual_memory().available], psutil.Process()
    if (container := proclimits.get_memory_budget()) is not None:
        rooms.append(container.available)
    if psutil.LINUX:
        used = process.memory_info()
        for kind, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                rooms.append(limit - taken)
    return max(0, min(rooms))


def require(size: float, what: str, remedy: str = "Use a larger machine or a smaller network.") -> None:
    """Raise if ``size`` more bytes are not to be had."""
    if size > 1e8 and size > (free := available()):
        raise InputError(
            f"{what} needs about {size / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free. {remedy}"
        )
