"""A table of id, date and label: each of its rows is a case, judged by what was known on its date."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.compute.types import Array
from nodewise.data.arrow import Cells
from nodewise.errors import InputError
from nodewise.io.databases.source import table_name
from nodewise.io.graphs.graph import can_name
from nodewise.io.options import Options
from nodewise.io.schema.clock import DAY
from nodewise.io.schema.entity import Entity
from nodewise.io.schema.names import is_key_name, naming, split_column
from nodewise.io.schema.schema import Key
from nodewise.io.tables.cells import as_text, counted, take
from nodewise.io.tables.names import fold, match_column
from nodewise.io.tables.table import Table

_CASE = "case"


@dataclass(frozen=True, eq=False)
class Cases:
    sheet: Table
    name: str
    entity: Entity
    time: str
    label: str


def find_cases(sheets: list[Table], options: Options) -> Cases | None:
    """The label sheet that has a time beside its ids and labels, unless nodewise wrote it."""
    named = {fold(text.rpartition(".")[2]) for text in options.time}
    for sheet in sheets:
        entity = Entity("labels", sheet.decided(True), options)
        if len(entity.columns) < 3 or {"reason", "origin", "source"} & set(map(fold, entity.columns)):
            continue
        times = [c for c in entity.columns if fold(c) in named] + [
            c for c in entity.columns if entity.holds_dates(c)
        ]
        at = match_column(options.target or "label", entity.columns)
        rest = [c for c in entity.columns[1:] if c not in times]
        if times and (at is not None or len(rest) == 1):
            name = "labels" if sheet.in_memory else table_name(sheet.origin)
            return Cases(sheet, name, entity, times[0], rest[0] if at is None else entity.columns[at])
    return None


def add_cases(
    cases: Cases, name: str, about: str, entities: dict[str, Entity], ids: dict[str, str], options: Options
) -> tuple[Key, Options]:
    """Add the cases as a table that points at ``about``. Returns that key, and options that predict them."""
    if about not in ids:
        raise InputError(
            f"No column of {about} identifies its rows, so labels cannot name them. Add an id column."
        )
    sheet, table = cases.entity, cases.entity.table
    others = [c for c in sheet.columns if c not in (cases.time, cases.label)]
    own = max(others, key=lambda column: (naming(column, about), is_key_name(column)))
    given = [text for text in options.time if split_column(text, [name])[0] is None]
    given = [
        t for t in given if "." in t or any(match_column(t, e.columns) is not None for e in entities.values())
    ]
    if not table.text(table.names.index(cases.label)).null_count:
        everyone = entities[about].numbered(ids[about])[0]
        table = _with_present(cases, own, everyone, _latest(entities, given))
    column = own if fold(own) != "id" else f"{about}_id"
    names = [column if other == own else other for other in table.names]
    entities[name] = Entity(name, replace(table, names=names), options)
    entities[name].table, ids[name] = _with_ids(entities[name], column, cases.time)
    if match_column(cases.label, entities[about].columns) is not None:  # the answer as it stands today
        entities[about].unused.add(
            entities[about].columns[match_column(cases.label, entities[about].columns) or 0]
        )
    options = replace(
        options, targets=(cases.label, *options.targets[1:]), id=None, time=(*given, f"{name}.{cases.time}")
    )
    return Key(name, column, about, ids[about], "given"), options


def by_case(sheet: Table, ids: Cells, options: Options) -> Table:
    """A sheet of id, date and label as one of case and label, if the nodes are cases."""
    if not options.time or " @ " not in str(ids[0]) or (cases := find_cases([sheet], options)) is None:
        return sheet
    others = [column for column in cases.entity.columns if column not in (cases.time, cases.label)]
    table, _ = _with_ids(cases.entity, max(others, key=is_key_name), cases.time)
    return table.without(*(at for at, name in enumerate(table.names) if at and name != cases.label))


def with_case_ids(root: Entity, options: Options) -> tuple[Table, str | None]:
    """Dated rows without ids are known by whom they are about and when, if that tells them apart."""
    named = [c for table, c in (split_column(t, [root.name]) for t in options.time) if table or "." not in c]
    times = [root.columns[at] for name in named if (at := match_column(name, root.columns)) is not None]
    if times and (about := next(filter(is_key_name, root.columns), None)):
        table, column = _with_ids(root, about, times[0])
        if can_name(table.columns[0]):
            return table, column
    return root.table, None


def _with_ids(cases: Entity, about: str, time: str) -> tuple[Table, str]:
    distinct, codes = cases.numbered(about)
    when = _spelt(cases.numbers(time), cases.holds_dates(time)).fill_null("?")
    ids = pc.binary_join_element_wise(take(distinct, codes).cast(pa.string()), when, " @ ")
    name = _CASE + "_" * (_CASE in cases.table.names)
    return replace(cases.table, names=[name, *cases.table.names], columns=[ids, *cases.table.columns]), name


def _spelt(times: Array, as_dates: bool) -> Cells:
    if not as_dates:
        return as_text(pa.array(times, from_pandas=True))
    stamps = pa.array(pd.to_datetime(times, unit="s").round("us").as_unit("us")).cast(pa.string())
    return pc.replace_substring_regex(stamps, r"( 00:00:00)?\.0+$", "")


def _latest(entities: dict[str, Entity], times: list[str]) -> float:
    latest = -np.inf
    for table, column in (split_column(text, entities) for text in times):
        for entity in entities.values() if table is None else [entities[table]]:
            if (at := match_column(column, entity.columns)) is not None:
                latest = np.nanmax(entity.numbers(entity.columns[at]), initial=latest)
    return float(latest)


def _with_present(cases: Cases, about: str, everyone: Cells, latest: float) -> Table:
    """Every case has its label, so what is left to forecast is everyone, just after the data ends."""
    sheet, table = cases.entity, cases.entity.table
    times, as_dates = sheet.numbers(cases.time), sheet.holds_dates(cases.time)
    unit = DAY if as_dates else 1
    now = (np.nanmax(times, initial=latest) // unit + 1) * unit
    rows = np.r_[np.arange(len(table)), np.full(len(everyone), -1)]
    columns = {name: take(cells, rows) for name, cells in zip(table.names, table.columns, strict=True)}
    columns[about] = pa.concat_arrays(
        [take(*sheet.numbered(about)).cast(pa.string()), everyone.cast(pa.string())]
    )
    columns[cases.time] = _spelt(np.r_[times, np.full(len(everyone), now)], as_dates)
    table.note(f"added {counted(len(everyone), 'case')} to forecast, at {columns[cases.time][-1].as_py()}")
    return replace(
        table, columns=list(columns.values()), rows=np.r_[table.rows, np.zeros(len(everyone), int)]
    )
