"""What other tables, described edges and shared values add to the nodes' own columns."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from nodewise.compute.types import Array
from nodewise.data.arrow import Cells
from nodewise.data.columns import Column, Role, ignored
from nodewise.data.features import Features, distinct_names
from nodewise.errors import InputError, option
from nodewise.io.assemble.edges import Links, link, united
from nodewise.io.assemble.node_table import ROW_NUMBERS
from nodewise.io.graphs.graph import Graph
from nodewise.io.options import Options
from nodewise.io.reduce.facts import table_facts
from nodewise.io.reduce.plan import plan
from nodewise.io.reduce.recipe import Recipe, roles_read
from nodewise.io.reduce.reduction import Reduction, reduce
from nodewise.io.reduce.typed_edges import Edges, type_column
from nodewise.io.schema.clock import named_times, read_clock
from nodewise.io.schema.entity import Entity
from nodewise.io.schema.keys import find_keys, settled_keys
from nodewise.io.schema.root import EDGES, Arranged
from nodewise.io.schema.schema import Key, Schema
from nodewise.io.schema.shared import add_shared, shared_columns, shared_keys
from nodewise.io.tables.cells import counted
from nodewise.io.tables.conditions import rows_where
from nodewise.io.tables.names import fold, match_column
from nodewise.io.tables.table import Table
from nodewise.text.model import TextModel


@dataclass(frozen=True, eq=False)
class Extended:
    features: Features
    links: Links
    reduction: Reduction = field(default_factory=Reduction)
    times: Array | None = None
    recipe: Recipe | None = None
    facts: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def extend(
    arranged: Arranged,
    nodes: Table,
    features: Features,
    links: Links,
    label_name: str,
    options: Options,
    recipe: Recipe | None = None,
    text_model: TextModel | None = None,
) -> Extended:
    """``nodes`` has the ids and then the columns of ``features``. ``links`` are those of a graph, if any."""
    ids = nodes.columns[0]
    schema = Schema(
        arranged.root, {arranged.root: _root(arranged.root, nodes, features, options)} | arranged.others
    )
    has_graph = arranged.source is None and EDGES in arranged.others
    direct = _add_graph(schema, links, options, recipe) if has_graph else []
    if recipe is None:
        _add_keys(schema, arranged, label_name, options)
    else:
        recipe.require_columns(schema)
        schema.keys = [key for key in recipe.keys if key.origin != "shared"]
        add_shared(schema, [key for key in recipe.keys if key.origin == "shared"])
        for table, roles in recipe.roles.items():
            schema.entities[table].roles |= roles
        recipe.require_types(schema)
    found = _edge_tables(schema, ids, options, skip=EDGES if direct else None)
    if not (found or direct) and (options.edges_where or options.weight not in (None, "none")):
        raise InputError(
            f"{option('weight')} and {option('edges_where')} are for edges, and no table has two keys "
            f"to {schema.root}. Leave them out."
        )
    if found:
        links = united([links] * bool(direct) + [one for one, _ in found])
        direct += [edges for _, edges in found]
    times = recipe.times if recipe else named_times(schema, options.time)
    clock = read_clock(schema, times, adopt=recipe is None) if times else None
    if recipe is None:
        _set_labels_aside(schema, label_name, set(clock.columns) if clock else set())
        planned = plan(schema, clock)
        types = {edges.name: type_column(edges) for edges in direct}
        recipe = Recipe(
            tuple(schema.keys),
            dict(clock.columns) if clock else {},
            tuple(planned),
            roles_read(schema, planned),
            types,
        )
    typed = [(edges, recipe.edge_types.get(edges.name)) for edges in direct]
    reduction = reduce(schema, clock, recipe.plan, typed, ids, text_model)
    facts = table_facts(schema, clock, reduction)
    roles = dict(features.columns)
    for key in schema.keys_from(schema.root):
        if key.column in roles and roles[key.column].role not in (Role.CATEGORY, Role.TEXT):
            roles[key.column] = Column(Role.LINK)
    if clock is not None and schema.root in clock.columns and clock.columns[schema.root] in roles:
        roles[clock.columns[schema.root]] = ignored("the time")
    features = Features(features.table, (*features.matrices, *reduction.matrices), roles)
    notes = [*arranged.notes, *schema.notes]
    return Extended(
        features, links, reduction, None if clock is None else clock.times[schema.root], recipe, facts, notes
    )


def _root(name: str, nodes: Table, features: Features, options: Options) -> Entity:
    root = Entity(name, nodes, options, {nodes.names[0]: ignored("the id"), **features.columns})
    root.unused |= {
        c for c, role in features.columns.items() if role.reason not in ("", "identifier", "constant")
    }
    return root


def _add_graph(schema: Schema, links: Links, options: Options, recipe: Recipe | None) -> list[Edges]:
    """A graph's edges become a table with a key to each end, if they have anything to add."""
    edges, given = links.listed, schema.entities.pop(EDGES)
    table = Entity(EDGES, links.columns, options, given.roles)
    table.unused |= given.unused | (set() if options.time else {links.facts["weight_column"]})
    described = replace(edges, described_by=table)
    earlier = (
        [key for key in recipe.keys if key.table == EDGES and key.origin == "declared"] if recipe else []
    )
    if not (options.time or earlier) and all(table.role(c).role == Role.IGNORED for c in table.columns):
        return [described]
    called = [*(key.column for key in earlier), *links.ends[len(earlier) :]]
    names = distinct_names([*table.table.names, *called])[-2:]
    ends = dict(zip(names, (edges.sources, edges.targets), strict=True))
    rows = links.columns
    if not options.time and edges.directed is False:  # an edge belongs to both of its ends alike
        twice = not links.mirrored
        rows = rows.take(np.tile(np.arange(len(rows)), 2)) if twice else rows
        ends = {next(iter(ends)): np.r_[edges.sources, edges.targets] if twice else edges.sources}
    rows = replace(rows, names=[*rows.names, *ends], columns=[*rows.columns, *map(pa.array, ends.values())])
    schema.entities[EDGES] = Entity(EDGES, rows, options, table.roles)
    schema.entities[EDGES].unused = table.unused
    ids = earlier[0].parent_column if earlier else schema.entities[schema.root].table.names[0]
    for column, pointers in ends.items():
        schema.keys.append(Key(EDGES, column, schema.root, ids, "declared"))
        schema.known_pointers[schema.keys[-1]] = pointers
    return [described]


def _add_keys(schema: Schema, arranged: Arranged, label_name: str, options: Options) -> None:
    own = schema.entities[schema.root].table.names[0]
    ids = {table: column for table, column in arranged.ids.items() if table in schema.entities}
    ids = ({} if own == ROW_NUMBERS else {schema.root: own}) | ids
    asked = [
        (name, c)
        for name, e in schema.tables.items()
        for c, role in e.roles.items()
        if role.role == Role.LINK
    ]
    declared = arranged.source.declared if arranged.source else []
    settled = settled_keys(schema, ids, declared, options.key) | {
        (k.table, k.column): k for k in arranged.keys
    }
    settled = {
        (t, c): key
        for (t, c), key in settled.items()
        if t in schema.entities and c in schema.entities[t].columns
    }
    if arranged.source is None and EDGES in arranged.others:  # a graph has said how its nodes are linked
        schema.keys += filter(None, settled.values())
    else:
        find_keys(schema, ids, settled)
    taken = {(key.table, key.column) for key in schema.keys}
    denied = [place for place, key in settled.items() if key is None] + list(ids.items())
    denied += [
        (name, c) for name, e in schema.tables.items() for c in e.columns if fold(c) == fold(label_name)
    ]
    places = [place for place in dict.fromkeys(asked + shared_columns(schema, denied)) if place not in taken]
    add_shared(schema, shared_keys(schema, places))


def _edge_tables(schema: Schema, ids: Cells, options: Options, skip: str | None) -> list[tuple[Links, Edges]]:
    """Tables with two keys to the nodes, and the nodes' keys to each other, read as edge lists are."""
    found = []
    tables = [entity for name, entity in schema.tables.items() if schema.ends(name) and name != skip]
    for table in tables:
        keys = schema.ends(table.name)
        own = _about(table, tables, options)
        if own.edges_where:
            kept = np.flatnonzero(rows_where(table.table, own.edges_where, "edges_where", own))
            table.table.note(f"{option('edges_where')} keeps {len(kept):,} of {counted(len(table), 'row')}")
            table = schema.keep_rows(table.name, kept)
        ends = [schema.pointers(key) for key in keys]
        rest = table.table.without(*(at for at, name in enumerate(table.table.names) if name in table.unused))
        links = _link(rest, ends, [key.column for key in keys], ids, replace(own, edges_where=()))
        weights = None
        if links.listed.weights is not None:
            weights = np.zeros(len(table))
            weights[(ends[0] >= 0) & (ends[1] >= 0)] = links.listed.weights
            table.unused |= set() if options.time else {links.facts["weight_column"]}
        table.roles |= {key.column: Column(Role.LINK) for key in keys}
        directed = False if links.mirrored and options.directed is None else options.directed
        found.append(
            (links, Edges(table.name, ends[0], ends[1], weights, directed, table, links.listed.links))
        )
    for key in schema.keys_from(schema.root):
        if key.parent == schema.root:
            ends = [np.arange(len(ids), dtype=np.int32), schema.pointers(key)]
            nothing = Table.of(schema.entities[schema.root].table.origin, {}, len(ids))
            plain = replace(options, weight=None, edges_where=())
            links = _link(nothing, ends, [key.parent_column, key.column], ids, plain)
            found.append((links, Edges(key.column, ends[0], ends[1], None, options.directed, None)))
    return found


def _about(table: Entity, tables: list[Entity], options: Options) -> Options:
    """Of several tables of edges, an option about a column is for those that have it."""

    def applies(text: str) -> bool:
        have = [t for t in tables if any(fold(text).startswith(fold(column)) for column in t.columns)]
        return table in have or not have

    weight = options.weight if options.weight and applies(options.weight) else None
    return replace(options, weight=weight, edges_where=tuple(filter(applies, options.edges_where)))


def _link(table: Table, ends: list[Array], names: list[str], ids: Cells, options: Options) -> Links:
    rest = table.without(*(at for name in names if (at := match_column(name, table.names)) is not None))
    if not (kept := (ends[0] >= 0) & (ends[1] >= 0)).all():
        rest, ends = rest.take(np.flatnonzero(kept)), [end[kept] for end in ends]
    graph = Graph("edge list", ids, ends[0], ends[1], rest, ends=tuple(names))
    return link(graph, np.arange(len(ids)), len(ids), options)


def _set_labels_aside(schema: Schema, label_name: str, dated: set[str]) -> None:
    """A copy of the target in another table would give it away, unless it is seen only in earlier rows."""
    for name, entity in schema.tables.items():
        if name != schema.root and (name not in dated or schema.keys_to(name)):
            for column in entity.columns:
                if fold(column) == fold(label_name) and column not in schema.key_columns(name):
                    entity.unused.add(column)
                    schema.notes.append(f"{name}.{column} is named as the target, and is not used")
