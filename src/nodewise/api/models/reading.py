"""How a model's own data was read, and reading new data in the same way."""

import inspect
from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from nodewise.api.read import read, read_with
from nodewise.data import GivenLabels, Network
from nodewise.errors import InputError, MissingColumnError, option
from nodewise.features.conform import with_encoder
from nodewise.io.options import Options, keyword_of
from nodewise.io.reduce.recipe import Recipe
from nodewise.io.tables.names import is_place
from nodewise.saved.contents import Contents, Inputs

_OF_THE_FILES = ("format", "encoding", "group")
"""Options that say nothing of later data."""
_OF_EDGES = ("weight", "bipartite")


def inputs_of(network: Network) -> Inputs:
    reading = network.reading
    return Inputs(
        _lasting_options(network) if reading else {},
        reading and reading.recipe,
        network.directed,
        tuple(network.other_relations),
        network.times is not None,
        reading and reading.facts["weight_column"],
    )


def _lasting_options(network: Network) -> dict[str, Any]:
    asked, facts = _by_name(network), network.reading.facts
    options: dict[str, Any] = dict(network.reading.inferred)
    if not facts["graph"] and not facts["source"]:
        options["format"] = "table"
    elif facts["source"] and not asked.time:
        options["table"] = facts["table"]
    elif facts["end_columns"] and not (facts["source"] or facts["weight_column"]):
        options["weight"] = "none"
    return options | {
        keyword_of(field): value
        for field in fields(Options)
        if (value := getattr(asked, field.name)) != field.default and field.name not in _OF_THE_FILES
    }


def _by_name(network: Network) -> Options:
    """A column that was given by its place has another place once the target is gone."""
    asked: Options = (reading := network.reading).asked
    if any(map(is_place, asked.targets)) and reading.targets:
        asked = replace(asked, targets=tuple(str(column.name) for column in reading.targets))
    if asked.id is not None and is_place(asked.id):
        asked = replace(asked, id=reading.facts["id_column"])
    roles = [text for text in asked.roles if not is_place(text.rpartition("=")[0].strip())]
    if len(roles) < len(asked.roles):
        roles += [f"{name}={one.role}" for name, one in network.features.columns.items() if one.chosen]
    ignore = tuple(name for name in asked.ignore if not is_place(name))  # the model reads no such column
    return replace(asked, roles=tuple(dict.fromkeys(roles)), ignore=ignore)


def read_as_before(
    contents: Contents, graph: Any, nodes: Any, given: Mapping[str, Any]
) -> tuple[Network, GivenLabels]:
    inspect.signature(read).bind(graph, nodes, **given)  # a mistyped keyword is a TypeError, as in read
    given = {keyword: value for keyword, value in given.items() if not _is_unset(keyword, value)}
    saved = {keyword: value for keyword, value in contents.inputs.options.items() if keyword not in given}
    if nodes is not None:
        saved.pop("format", None)
    elif contents.encoder.columns:  # it may be the node table alone, and these would make it an edge list
        saved = {key: value for key, value in saved.items() if key not in _OF_EDGES or value != "none"}
    while True:
        try:
            network, labels = read_with(contents.inputs.recipe, graph, nodes, **saved, **given)
            break
        except MissingColumnError as error:
            # New data need not have the target, nor the columns that the fit ignored.
            if error.keyword not in saved.keys() & {"target", "ignore"}:
                raise
            asked = saved.pop(error.keyword)
            others = [text for text in asked if error.column not in text] if error.keyword == "ignore" else []
            saved |= {error.keyword: others} if len(others) < len(asked) else {}
    targets = () if (saved | given).get("target") else contents.inputs.options.get("target", ())
    if present := [name for name in targets if name in network.reading.facts["columns"]]:
        absent = ", ".join(name for name in targets if name not in present)
        raise InputError(f"The data has the tag column {present[0]}, but lacks {absent}. Give all or none.")
    return network, labels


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
    network = with_encoder(network.with_relations(inputs.relations), contents.encoder)
    if inputs.weight and _has_lost_weights(network):
        raise InputError(
            f"The edges lack the column {inputs.weight}, which the model uses as their weights. Add it, name "
            f"another with {option('weight')}, or pass {option('weight', 'none')} to weigh them alike."
        )
    return network


def _has_lost_weights(network: Network) -> bool:
    if (reading := network.reading) is None or not network.edge_count:
        return False
    return bool(reading.facts["end_columns"] and not (reading.facts["weight_column"] or reading.asked.weight))


def _differs(contents: Contents, recipe: Recipe | None, network: Network) -> bool:
    far_texts = {layout.text_model for layout in contents.encoder.layouts if layout.block} - {None}
    lacks_texts = bool(far_texts - {network.features.text_model})
    return contents.inputs.recipe is not None and (recipe != contents.inputs.recipe or lacks_texts)
