"""Methods by name."""

from typing import Any, NamedTuple

from nodewise import methods
from nodewise.errors import InputError, did_you_mean
from nodewise.methods.base import Method


class Entry(NamedTuple):
    summary: str
    class_name: str
    options: dict[str, Any] | None = None


METHODS: dict[str, Entry] = {
    "auto": Entry("finds out how links and features matter, and combines them (the default)", "Auto"),
    "ctk-a": Entry("commute-time kernel: the class that short random walks meet most", "CommuteTimeKernel"),
}


def resolve_method(method: str | Method) -> Method:
    """A method as it is, or the self-tuning method of that name."""
    if isinstance(method, Method):
        return method
    if not isinstance(method, str):
        raise InputError(f"A method is a name or a nodewise.methods.Method, not {type(method).__name__}.")
    if (entry := METHODS.get(method.casefold())) is None:
        raise InputError(f"There is no method {method!r}. {did_you_mean(method, METHODS, shown=20)}")
    built: Method = getattr(methods, entry.class_name)(**entry.options or {})
    return built
