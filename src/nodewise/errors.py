"""What nodewise raises and warns."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """The input cannot be used. The message names the place, the cause and the remedy."""


class ConvergenceWarning(UserWarning):
    """An iterative solver stopped before it reached its tolerance."""


def did_you_mean(name: str, known: Iterable[str], shown: int = 12) -> str:
    """A sentence for a message about a misspelt name: the closest known one, or else the choices."""
    choices = list(known)
    folded = {choice.casefold(): choice for choice in choices}
    if close := difflib.get_close_matches(name.casefold(), folded, n=1):
        return f"Did you mean {folded[close[0]]!r}?"
    return f"Choose from: {', '.join(choices[:shown])}{', ...' if len(choices) > shown else '.'}"
