"""Reading new data as a model's own was read."""

import inspect
from collections.abc import Mapping
from typing import Any

from nodewise.api.read import read, read_with
from nodewise.data import GivenLabels, Network
from nodewise.errors import InputError, MissingColumnError, option
from nodewise.features.conform import with_encoder
from nodewise.io.reduce.recipe import Recipe
from nodewise.saved.contents import Contents


def read_as_before(
    contents: Contents, graph: Any, nodes: Any, given: Mapping[str, Any]
) -> tuple[Network, GivenLabels]:
    given = {keyword: value for keyword, value in given.items() if not _is_unset(keyword, value)}
    saved = {keyword: value for keyword, value in contents.inputs.options.items() if keyword not in given}
    if nodes is not None:
        saved.pop("format", None)
    while True:
        try:
            return read_with(contents.inputs.recipe, graph, nodes, **saved, **given)
        except MissingColumnError as error:
            # New data need not have the target, nor the columns that the fit ignored.
            if error.keyword not in saved.keys() & {"target", "ignore"}:
                raise
            asked = saved.pop(error.keyword)
            others = [text for text in asked if error.column not in text] if error.keyword == "ignore" else []
            saved |= {error.keyword: others} if len(others) < len(asked) else {}


def _is_unset(keyword: str, value: Any) -> bool:
    return value is inspect.signature(read).parameters[keyword].default or (
        isinstance(value, tuple) and not value
    )


def conformed(contents: Contents, network: Network) -> Network:
    """With the fit's columns, encoding and relations. Tables that were reduced otherwise are read again."""
    inputs, reading = contents.inputs, network.reading
    if reading and reading.sources and _differs(contents, reading.recipe, network):
        graph, nodes, keywords = reading.sources
        network = read_as_before(contents, graph, nodes, keywords)[0]
    elif inputs.recipe and inputs.recipe.plan and not (reading and reading.recipe == inputs.recipe):
        raise InputError(
            "The model was fitted to several tables or shared values. Read the data with its read."
        )
    if inputs.timed != (network.times is not None):
        how = f"with {option('time')}" if inputs.timed else f"without {option('time')}"
        raise InputError(f"The model was fitted {how}. Read the data in the same way.")
    if inputs.directed and not network.directed and network.edge_count:
        raise InputError(f"The model was fitted to directed edges. Pass {option('directed', True)}.")
    if inputs.directed and not network.directed:
        network = Network(
            network.adjacency, network.features, network.ids, True, only=network.only, reading=reading
        )
    return with_encoder(network.with_relations(inputs.relations), contents.encoder)


def _differs(contents: Contents, recipe: Recipe | None, network: Network) -> bool:
    far_texts = {layout.text_model for layout in contents.encoder.layouts if layout.block} - {None}
    lacks_texts = bool(far_texts - {network.features.text_model})
    return contents.inputs.recipe is not None and (recipe != contents.inputs.recipe or lacks_texts)
