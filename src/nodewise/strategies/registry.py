"""Selection strategies by name."""

from typing import Any, NamedTuple

from nodewise import strategies
from nodewise.errors import InputError, did_you_mean
from nodewise.strategies.base import Strategy
from nodewise.views.measures import MEASURES


class Entry(NamedTuple):
    summary: str
    class_name: str
    arguments: tuple[Any, ...] = ()


_RANKED = {
    f"{end}-{name}{suffix}": Entry(f"{who} the {extreme} {measure.title}", class_name, (name, end == "top"))
    for suffix, class_name, who in (
        ("", "Ranked", "the nodes with"),
        ("-neighbour", "Neighbours", "a neighbour of each node with"),
    )
    for name, measure in MEASURES.items()
    for end, extreme in (("top", "highest"), ("bottom", "lowest"))
}

STRATEGIES: dict[str, Entry] = {
    "auto": Entry(
        "typical nodes first, then those that the model would learn most from (the default)", "AutoSelection"
    ),
    "random": Entry("uniformly at random: the baseline", "Random"),
    **_RANKED,
}

PAPER_STRATEGIES = ("random", *_RANKED)
"""The 29 strategies that Kajdanowicz and others compare."""


def resolve_strategy(strategy: str | Strategy) -> Strategy:
    """A strategy as it is, or the one of that name."""
    if isinstance(strategy, Strategy):
        return strategy
    if not isinstance(strategy, str):
        raise InputError(
            f"A strategy is a name or a nodewise.strategies.Strategy, not {type(strategy).__name__}."
        )
    if (entry := STRATEGIES.get(strategy.casefold())) is None:
        raise InputError(f"There is no strategy {strategy!r}. {did_you_mean(strategy, STRATEGIES, shown=6)}")
    built: Strategy = getattr(strategies, entry.class_name)(*entry.arguments)
    return built
