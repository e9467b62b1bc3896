"""Which of a result's columns become node attributes, and under which names."""

import re
from typing import Any

import pandas as pd

from nodewise.errors import InputError
from nodewise.io.tables.cells import spell

_ATTRIBUTES = ("confidence", "source", "set", "accepted", "low", "high", "likelier", "doubt", "tag")
_OF_A_TAG = re.compile(r"p_.+|(label|confidence)_\d", re.DOTALL)


def attribute_names(frame: pd.DataFrame, name: str) -> dict[str, str]:
    """For each column that is kept: ``<name>_predicted``, ``<name>_source`` and how sure that is."""
    if "embedding_0" in frame and "reason" not in frame:
        return {column: column for column in map(str, frame) if column != "id"}
    names = {column: column for column in map(str, frame) if column in _ATTRIBUTES}
    if "reason" in frame:  # a sheet's other columns are the node's own
        names = {"reason": "reason", "origin": "origin"}
    elif "source" in frame:
        names = {"value" if "value" in frame else "label": "predicted"} | names
        if "confidence" not in frame:  # tags have a probability each
            names |= {column: column for column in map(str, frame) if _OF_A_TAG.fullmatch(column)}
    return {column: f"{name}_{suffix}" for column, suffix in names.items()}


def outdated(new: list[str], name: str, present: dict[str, bool]) -> set[str]:
    """The attributes of an earlier result, which give way. A user's own ``<name>_source`` does not.

    ``present`` says for each attribute whether its key marks it as ours. A program may have lost the marks.
    """
    predicted = f"{name}_predicted"

    def is_replaced(attribute: str) -> bool:
        suffix = attribute.removeprefix(f"{name}_")
        of_prediction = suffix != attribute and (suffix in _ATTRIBUTES or bool(_OF_A_TAG.fullmatch(suffix)))
        return attribute in new or (predicted in new and of_prediction)

    unmarked = present.get(predicted) is False
    return {
        old
        for old, is_ours in present.items()
        if (is_replaced(re.sub(r" \(\d+\)$", "", old)) if is_ours else unmarked and is_replaced(old))
    }


def set_attributes(graph: Any, frame: pd.DataFrame, name: str = "label") -> None:
    """Add the result to a NetworkX graph's nodes."""
    by_text = {(spell(node) or "").strip(): node for node in graph}
    nodes = [node if node in graph else by_text.get(spell(node) or "") for node in frame["id"].tolist()]
    if None in nodes:
        lost = frame["id"].tolist()[nodes.index(None)]
        raise InputError(f"The graph has no node {lost!r}. Pass the graph that the network was read from.")
    for column, attribute in attribute_names(frame, name).items():
        for node, value in zip(nodes, frame[column].tolist(), strict=True):
            graph.nodes[node][attribute] = value
