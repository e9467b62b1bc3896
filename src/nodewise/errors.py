"""What nodewise raises and warns, and how its messages name things."""

import difflib
import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_AT_TERMINAL = ContextVar("at_terminal", default=False)
_FLAGS = {"roles": "as"}
_OPPOSITES = {"directed": "--undirected", "day_first": "--month-first"}


class InputError(ValueError):
    """The input cannot be used. The message names the place, the cause and the remedy."""


class MissingColumnError(InputError):
    """An option names a column that the data lacks."""

    def __init__(self, message: str, keyword: str = "", column: str = "") -> None:
        super().__init__(message)
        self.keyword, self.column = keyword, column


class ConvergenceWarning(UserWarning):
    """An iterative solver stopped before it reached its tolerance."""


def option(keyword: str, value: object = None) -> str:
    """An option as the reader of a message would type it. Call it when the message is made.

    Use it in errors, notes and summaries alike: ``f"Pass {option('as_classes', True)}."``

        arguments               in Python          at the terminal
        "edges_where"           edges_where=       --edges-where
        "as_classes", True      as_classes=True    --as-classes
        "header", False         header=False       --no-header
        "weight", "none"        weight='none'      --weight none
    """
    if not is_at_terminal():
        return f"{keyword}={'' if value is None else repr(value)}"
    flag = _FLAGS.get(keyword, keyword.replace("_", "-"))
    if value is False:
        return _OPPOSITES.get(keyword, f"--no-{flag}")
    return f"--{flag}" if value is None or value is True else f"--{flag} {shlex.quote(str(value))}"


def is_at_terminal() -> bool:
    """Whether messages go to a user of the command line, and not to a Python caller."""
    return _AT_TERMINAL.get()


@contextmanager
def at_terminal(is_so: bool = True) -> Iterator[None]:
    """Within this, ``option`` names flags. A new thread or process must enter it again."""
    token = _AT_TERMINAL.set(is_so)
    try:
        yield
    finally:
        _AT_TERMINAL.reset(token)


def did_you_mean(name: str, known: Iterable[str], shown: int = 12) -> str:
    """A sentence for a message about a misspelt name: the closest known one, or else the choices."""
    choices = list(known)
    folded = {choice.casefold(): choice for choice in choices}
    if close := difflib.get_close_matches(name.casefold(), folded, n=1):
        return f"Did you mean {folded[close[0]]!r}?"
    return f"Choose from: {', '.join(choices[:shown])}{', ...' if len(choices) > shown else '.'}"
