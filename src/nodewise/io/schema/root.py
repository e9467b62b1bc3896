"""Which rows are to be predicted: a table's, the values of a column, or the cases of a forecast."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from nodewise.errors import InputError, MissingColumnError, did_you_mean, option
from nodewise.io.databases.source import Source, table_name
from nodewise.io.graphs.graph import Graph
from nodewise.io.options import Options
from nodewise.io.schema import forecast
from nodewise.io.schema.entity import Entity
from nodewise.io.schema.keys import id_columns
from nodewise.io.schema.names import match_table, naming, split_column, subject
from nodewise.io.schema.schema import Key
from nodewise.io.schema.shared import distinct_values, kin_of
from nodewise.io.tables.cells import take
from nodewise.io.tables.names import fold, match_column
from nodewise.io.tables.table import Table

EDGES = "edges"
"""What a graph's edges are called as a table."""
_LABEL_TABLE = re.compile(r"(?i)label|target|truth|outcome")


@dataclass(eq=False)
class Arranged:
    """A source's tables, parted into the nodes' and the others."""

    root: str
    others: dict[str, Entity]
    ids: dict[str, str] = field(default_factory=dict)
    """The id column of each table that has one."""
    keys: list[Key] = field(default_factory=list)
    """Those that follow from the choice of root."""
    source: Source | None = None
    notes: list[str] = field(default_factory=list)
    files: tuple[Path, ...] = ()
    """Those of the source that hold data."""


def around_graph(graph: Graph | None, node_table: Table | None, options: Options) -> tuple[Arranged, Options]:
    """A graph is two tables, nodes and edges. A table on its own goes by its own name."""
    if graph is not None:
        edges = Entity(EDGES, graph.edges, options)
        edges.unused |= set(graph.not_edge_features)
        return Arranged("nodes", {EDGES: edges}), options
    assert node_table is not None
    name, names = (
        "nodes" if node_table.in_memory else table_name(node_table.origin),
        node_table.decided(True).names,
    )
    targets = (
        text if match_column(text, names) is not None else split_column(text, [name])[1]
        for text in options.targets
    )
    options = replace(options, targets=tuple(targets))
    return Arranged(name, {}), options


def arrange(
    source: Source, sheets: list[Table], options: Options, tests: Sequence[Table] = ()
) -> tuple[Arranged, Table, list[Table], Options]:
    """The arrangement, the node table, the label sheets, and the options as they apply to these."""
    notes: list[str] = []
    entities = _entities(source, [*sheets, *tests], options, notes)
    ids = id_columns(entities, source.declared)
    holder, target = _target(entities, options, bool(sheets))
    described = None if options.table else _described_by(holder, target, source, entities, ids, options)
    root_name = described or _root_name(source, entities, holder, options)
    arranged = Arranged(root_name, entities, ids, [], source, notes)
    arranged.files = tuple(
        file for name, file in source.files.items() if name in {*entities, *source.ignored}
    )
    if arranged.root not in entities:
        holder = _add_values(arranged, holder, target, bool(options.time))
    if holder not in (None, arranged.root):
        sheets = [entities.pop(str(holder)).table, *sheets]
    rest = (split_column(text, [str(holder), *source.tables])[1] for text in options.targets[1:])
    options = replace(options, targets=() if target is None else (target, *rest))
    if options.time and (cases := forecast.find_cases(sheets, options)) is not None:
        sheets = [sheet for sheet in sheets if sheet is not cases.sheet]
        name = holder if holder not in (None, arranged.root) else cases.name
        key, options = forecast.add_cases(cases, str(name), arranged.root, entities, ids, options)
        arranged.root, arranged.keys = key.table, [*arranged.keys, key]
    root = entities.pop(arranged.root)
    table, column = root.table, options.id or ids.pop(arranged.root, None)
    if column is None and options.time:
        table, column = forecast.with_case_ids(root, options)
    return arranged, table, sheets, replace(options, id=column)


def _entities(source: Source, sheets: list[Table], options: Options, notes: list[str]) -> dict[str, Entity]:
    entities = {}
    for name, table in source.tables.items():
        table = _with_header(name, table)
        if table.origin.casefold() in (sheet.origin.casefold() for sheet in sheets):
            continue
        if _is_our_output(table) and fold(name) != fold(options.table or ""):
            notes.append(f"{name} is an earlier result or a sheet of labels, and is not used as data")
        else:
            entities[name] = Entity(name, table, options)
    return entities


def _with_header(name: str, table: Table) -> Table:
    if table.undecided and fold(name) in ("edges", "links") and all(map(str.isdecimal, table.row(0)[:2])):
        return replace(
            table, names=["source", "target", *table.names[2:]][: len(table.names)], undecided=False
        )
    table = table.decided(True)
    return (
        table.without_last()
        if table.total_word() and None in (c[-1].as_py() for c in table.columns)
        else table
    )


def _is_our_output(table: Table) -> bool:
    folded = set(map(fold, table.names))
    marks = [{"source", "confidence"}, {"source", "low", "high"}, {"label", "reason"}, {"label", "origin"}]
    return "id" in folded and any(mark <= folded for mark in [*marks, {"likelier", "doubt"}])


def _target(entities: dict[str, Entity], options: Options, has_sheets: bool) -> tuple[str | None, str | None]:
    """The table that holds the labels, and their column."""
    if options.target is None:
        return None, None
    table, column = split_column(options.target, entities)
    if table is not None:
        return table, column
    holders = [name for name, e in entities.items() if match_column(column, e.table.names) is not None]
    if (root := match_table(options.table or "", entities)) in holders:
        return root, column
    if len(holders) == 1:
        return holders[0], column
    if holders and options.table is None:
        raise InputError(
            f"{' and '.join(holders[:4])} each have a column {column!r}. "
            f"Name one: {option('target', f'{holders[0]}.{column}')}."
        )
    if not holders and not has_sheets:
        known = [f"{name}.{own}" for name, entity in entities.items() for own in entity.columns]
        hint = did_you_mean(column, known)
        raise MissingColumnError(
            f"There is no column {column!r} ({option('target')}). {hint}", "target", column
        )
    return None, column


def _described_by(
    holder: str | None,
    target: str | None,
    source: Source,
    entities: dict[str, Entity],
    ids: dict[str, str],
    options: Options,
) -> str | None:
    """A table of nothing but ids, perhaps dates, and labels without a gap is a list about another table."""
    if holder is None or target is None:
        return None
    sheet = entities[holder]
    at = sheet.table.find(target, "target")
    others = [column for column in sheet.columns if column != sheet.table.names[at]]
    others = [column for column in others if not (options.time and sheet.holds_dates(column))]
    if len(others) != 1 or sheet.table.text(at).null_count or naming(others[0], holder) == 3:
        return None
    tables = [name for name in ids if name != holder]
    declared = (
        match_table(key.parent, tables) for key in source.declared if key.table == holder and key.parent
    )
    named = (name for name in tables if naming(others[0], name) >= 2)
    if found := next(filter(None, [*declared, *named]), None):
        return found
    if not _LABEL_TABLE.search(holder):
        return None
    values = sheet.sample(others[0])
    fitting = [name for name in tables if (entities[name].rows_of(values, ids[name]) >= 0).mean() >= 0.9]
    if len(fitting) > 1:
        raise InputError(
            f"The ids in {holder} may be those of {' or '.join(fitting[:4])}. "
            f"Name the table to predict with {option('table')}."
        )
    return next(iter(fitting), None)


def _root_name(source: Source, entities: dict[str, Entity], holder: str | None, options: Options) -> str:
    if options.table is not None:
        return match_table(options.table, entities) or options.table
    if name := holder or match_table("nodes", entities) or (len(entities) == 1 and next(iter(entities))):
        return name
    raise InputError(
        f"{source.origin} has the tables {', '.join(list(entities)[:12])}. Name the one to predict with "
        f"{option('table')}, or its labels with {option('target', 'TABLE.COLUMN')}."
    )


def _add_values(arranged: Arranged, holder: str | None, target: str | None, timed: bool) -> str | None:
    """Make the distinct values of the column that ``table`` names a table. Returns who holds the labels."""
    entities = arranged.others
    table, column = split_column(arranged.root, entities)
    places = [(name, own) for name, entity in entities.items() for own in entity.columns]
    named = [place for place in places if fold(place[1]) == fold(column) and table in (None, place[0])]
    name = named[0][1] if named else column
    if not named and table is None and subject(column):  # account, for from_account and to_account
        named = [place for place in places if subject(place[1])[-1:] == subject(column)]
        named = named if len(named) > 1 else []
    if not named:
        known = dict.fromkeys([*entities, *(own for _, own in places)])
        raise InputError(
            f"There is no table or column {arranged.root!r} ({option('table')}). "
            + did_you_mean(column, known)
        )
    kin = list(dict.fromkeys([*named, *kin_of(named[0], places, entities)]))
    arranged.root = arranged.ids[name] = name
    columns = {name: distinct_values(kin, entities)}
    log = entities[holder] if holder in dict(named) else None
    if log is not None and len(entities) > 1 and len(log.columns) <= 2 + timed:
        log = None  # a list of labels
    if log is not None:
        # The labels stand in the log. They leave it, and must agree for each value.
        at, own = log.table.find(str(target), "target"), dict(named[::-1])[log.name]
        distinct, codes = log.numbered(own)
        labels = log.table.columns[at]
        columns = {
            name: pa.concat_arrays(
                [take(distinct, codes).cast(pa.string()), columns[name].cast(pa.string())]
            ),
            log.table.names[at]: take(labels, np.r_[np.arange(len(log)), np.full(len(columns[name]), -1)]),
        }
        log.table, holder = log.table.without(at), name
    first = entities[named[0][0]].table
    values = Table.of(first.origin, columns, len(columns[name]), separator=first.separator)
    values = (
        replace(values, rows=np.r_[first.rows, np.zeros(len(values) - len(first), int)]) if log else values
    )
    entities[name] = Entity(name, values, entities[named[0][0]].options, is_values=True)
    arranged.keys += [Key(table, own, name, name, "given") for table, own in kin if table != holder]
    return holder
