"""The parts of a prediction's report that depend on the kind of target."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from nodewise.compute.types import Array
from nodewise.data import Network
from nodewise.report.naming import display_names, shortened
from nodewise.report.pages.parts import Figure, PageTable, Panel

_NODES_LISTED = 10
Columns: TypeAlias = dict[str, tuple[Array, Callable[[Any], str]]]
"""By heading: a value for every node, and how to write one."""


class Account(NamedTuple):
    headline: str
    """For a model that works."""
    lead: str
    figures: Sequence[Figure]
    colours: str
    """What they mean in the picture of the network."""
    overview: Sequence[Panel]
    trust: Callable[[], Sequence[Panel]]
    """Called only if enough labels were held out."""
    doubts: Callable[[pd.DataFrame], Panel]
    """Shows some rows of an audit."""
    least_sure: Sequence[Panel]
    flagged: int = 0
    """How many of the nodes to predict get the sought class or tag."""


def node_names(network: Network, nodes: Array) -> list[str]:
    ids, names = map(str, network.ids[nodes]), display_names(network, nodes)
    return [
        id_ if name == id_ else f"{shortened(name, 40)} ({id_})" for id_, name in zip(ids, names, strict=True)
    ]


def node_table(
    network: Network,
    nodes: Array,
    rank: Array,
    columns: Columns,
    text_columns: Sequence[int] = (0,),
) -> PageTable:
    """The few ``nodes`` that are lowest in ``rank``. It has an entry for every node."""
    listed = nodes[np.argsort(rank[nodes], kind="stable")[:_NODES_LISTED]]
    cells = (map(spelt, values[listed]) for values, spelt in columns.values())
    return PageTable(
        ["Node", *columns], list(zip(node_names(network, listed), *cells, strict=True)), text_columns
    )


def audit_table(
    network: Network, doubts: pd.DataFrame, columns: Mapping[str, Any], text: Sequence[int]
) -> Panel:
    names, shares = node_names(network, network.positions(doubts["id"])), doubts["doubt"].map("{:.0%}".format)
    rows = list(zip(names, *columns.values(), shares, strict=True))
    return Panel("", "", table=PageTable(["Node", *columns, "Doubt"], rows, text))
