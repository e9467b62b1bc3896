"""Tables with one row a node: finding their header and id column, and merging repeated rows."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.compute.types import Array
from nodewise.data.arrow import Cells, mask_of
from nodewise.data.features import distinct_names
from nodewise.data.spelling import is_number
from nodewise.data.targets.class_rules import is_measurement, split_tags
from nodewise.errors import InputError, option
from nodewise.io.graphs.graph import can_name
from nodewise.io.options import Options
from nodewise.io.tables import layout
from nodewise.io.tables.cells import counted, examples, group, is_list, locate, spelt_like, take
from nodewise.io.tables.names import fold, is_id_name, is_unnamed, match_column
from nodewise.io.tables.read import ROW_LABELS, Holds, header_test
from nodewise.io.tables.table import Table

ROW_NUMBERS = "(row number)"


@dataclass(frozen=True, eq=False)
class Keyed:
    """A table's other columns, and each row's id."""

    table: Table
    ids: Cells
    id_name: str | None = None
    integer_ids: bool = False


def keyed(table: Table, known: Cells, holds: Holds, options: Options, in_order: Cells | None = None) -> Keyed:
    """Find the ids by the ``known`` ones. ``in_order`` are the ids that a table without any follows."""
    if table.positional:
        if in_order is None or len(in_order) != len(table):
            have = (
                "the graph does not number its nodes"
                if in_order is None
                else f"the graph has {len(in_order):,} nodes"
            )
            raise InputError(
                f"{table.origin} has {len(table):,} values, but {have}. Use the file that belongs to it."
            )
        return Keyed(table, in_order)
    if table.undecided:
        table = table.decided(_has_header(table, known, holds, options))
    if not len(known) and options.id is None:
        table, column = _with_own_ids(table, options)
    else:
        column = id_column(table, known, holds, options)
        table = _with_known_spelling(table, column, known)
    if table.total_word() and locate(table.text(column, slice(len(table) - 1, None)), known)[0] < 0:
        table = table.without_last()
    return keyed_by(table, column, holds, options)


def keyed_by(table: Table, column: int, holds: Holds, options: Options) -> Keyed:
    """With the ids from this column. Rows without one are left out."""
    ids = table.text(column)
    if ids.null_count:
        gaps = mask_of(pc.is_null(ids))
        _refuse_labels_without_id(table, gaps, holds, options)
        table.note(
            f"left out {counted(ids.null_count, 'row')} without an id (first: "
            f"{table.unit} {table.rows[int(gaps.argmax())]})"
        )
        table, ids = table.take(np.flatnonzero(~gaps)), ids.drop_null()
    rest = table.without(column, *(at for at, name in enumerate(table.names) if name == ROW_LABELS))
    rest = replace(rest, all_names=[name for name in table.names if name not in (ROW_LABELS, ROW_NUMBERS)])
    return Keyed(rest, ids, table.names[column], pa.types.is_integer(table.columns[column].type))


def _with_known_spelling(table: Table, column: int, known: Cells) -> Table:
    ids = table.text(column)
    if not len(known) or (respelt := spelt_like(ids, known)) is ids:
        return table
    table.note(f"ids such as {examples(ids.drop_null()[:1])} are read as {examples(respelt.drop_null()[:1])}")
    return replace(
        table, columns=[respelt if at == column else cells for at, cells in enumerate(table.columns)]
    )


def _with_own_ids(table: Table, options: Options) -> tuple[Table, int]:
    """With no graph to go by, the ids are a column that is named or looks so, or else the rows' numbers."""
    targets = {match_column(target, table.names) for target in options.targets}

    def preference(at: int) -> tuple[bool, bool, bool, str]:
        name = table.names[at]
        return fold(name) != "id", name == ROW_LABELS, not is_id_name(name), name

    for at in sorted(range(len(table.names)), key=preference):
        name = table.names[at]
        if at in targets or not (at == 0 or is_id_name(name) or name == ROW_LABELS):
            continue
        text = table.text(at).drop_null()
        is_name = pc.all(pc.match_substring_regex(text, r"^(\S+ ){0,3}\S*\pL\S*$")).as_py()
        is_key = is_id_name(name) or is_unnamed(name) or is_name
        if fold(name) == "id" or (is_key and len(text) >= max(1, len(table) - 1) and can_name(text)):
            return table, at
    names = distinct_names([*table.names, ROW_NUMBERS])
    numbers = pa.array(np.arange(1, len(table) + 1)).cast(pa.int64() if table.in_memory else pa.string())
    return replace(table, names=names, columns=[*table.columns, numbers]), len(table.names)


def id_column(table: Table, known: Cells, holds: Holds, options: Options) -> int:
    """The column whose values are the known ids, whatever its name."""
    names = table.names
    if options.id is not None and (holds == "nodes" or fold(options.id) in map(fold, names)):
        column = table.find(options.id, "id")
        if len(known) and len(table) and not overlaps(table, known, [column])[column]:
            raise _mismatch(table, column, known, "none", "Write the ids the same way in both.")
        return column
    named = [at for at, name in enumerate(names) if is_id_name(name)]
    if holds != "nodes" and "id" in (folded := [fold(name) for name in names]) and "label" in folded:
        return folded.index("id")
    if not len(table):
        return named[0] if named else 0
    found = overlaps(
        table,
        known,
        [
            at
            for at, name in enumerate(names)
            if name != ROW_LABELS and (name not in options.targets or at == 0)
        ],
    )
    needed = len(known) / 2 if holds == "nodes" else min(len(known), len(table)) / 2
    if max(found.values(), default=0) < needed and ROW_LABELS in names and not named:
        found |= overlaps(table, known, [names.index(ROW_LABELS)])
    best = max(found, key=lambda at: (found[at], at in named), default=0)
    if found.get(best, 0) < needed:
        if holds == "labels":
            return named[0] if named else 0  # its unknown ids are then reported by row
        shown = best if found.get(best) and (best in named or not named) else named[0] if named else 0
        remedy = f"Write the ids the same way in both, or name the id column with {option('id')}."
        if found.get(shown, 0) > len(table) / 2:
            remedy = (
                f"If the table is meant to cover only these nodes, "
                f"confirm it with {option('id', names[shown])}."
            )
        raise _mismatch(
            table, shown, known, f"only {found.get(shown, 0):,}" if found.get(shown) else "none", remedy
        )
    # Row numbers and ranks can match numeric ids by chance, so a near tie goes to the name.
    close = [at for at in found if found[at] >= found[best] * (1 if found[best] == len(known) else 0.9)]
    if holds != "nodes" and 0 in close and not named:
        return 0
    for prefer in (
        named.__contains__,
        lambda at: not is_unnamed(names[at]),
        lambda at: fold(names[at]) == "id",
        lambda at: at == 0,
    ):
        close = list(filter(prefer, close)) or close
    if rival := [at for at in close[1:] if not table.text(at).equals(table.text(close[0]))]:
        raise InputError(
            f"{table.origin}: both {names[close[0]]!r} and {names[rival[0]]!r} hold the graph's ids. "
            f"Name one with {option('id')}."
        )
    return close[0]


def overlaps(table: Table, known: Cells, columns: list[int]) -> dict[int, int]:
    """How many of the known ids each column holds. Columns of few values are not worth a look."""
    found = {}
    for at in columns:
        cells = table.columns[at]
        if is_list(cells) or pa.types.is_nested(cells.type):
            continue
        if len(columns) > 1 and len(cells) > 200 and len(pc.unique(cells[:200])) < 10 < len(known) and at:
            continue
        if (
            len(cells) > 20_000
            and len(columns) > 1
            and (
                locate(known, spelt_like(table.text(at, slice(0, None, len(cells) // 1000)), known)) < 0
            ).all()
        ):
            continue
        found[at] = int((locate(known, spelt_like(table.text(at), known)) >= 0).sum())
    return found


def _mismatch(table: Table, column: int, known: Cells, count: str, remedy: str) -> InputError:
    return InputError(
        f"{table.origin}: its ids do not match the graph's. The column {table.names[column]!r} "
        f"({examples(table.text(column, slice(4)))}) holds {count} of the graph's "
        f"{counted(len(known), 'id')} "
        f"({examples(known)}). {remedy}"
    )


def _has_header(table: Table, known: Cells, holds: Holds, options: Options) -> bool:
    rows = [table.row(at) for at in range(min(len(table), 40))]
    first, is_known = rows[0], locate(pa.array(rows[0], pa.string()), known) >= 0
    if is_known[0] and not is_number(first[0]):
        return fold(first[0]) == "id" and header_test(holds, options)(first[1:])
    if header_test(holds, options)(first) or layout.names_over_numbers(rows) or not first[0]:
        return not (is_known[0] and not any(map(is_id_name, first)) and options.target not in first)
    recurs = any(cell and cell == row[at] for row in rows[1:] for at, cell in enumerate(first))
    numbers = any(map(is_number, first)) and not is_id_name(first[0]) and fold(first[0]) != "name"
    return not (is_known.any() or recurs or numbers or table.ragged)


def _refuse_labels_without_id(table: Table, gaps: Array, holds: Holds, options: Options) -> None:
    wanted = {*map(fold, options.targets), "label" if holds == "labels" else ""} - {""}
    for at in (at for at, name in enumerate(table.names) if fold(name) in wanted):
        if (lost := gaps & mask_of(pc.is_valid(table.text(at)))).any():
            raise InputError(
                f"{table.place(int(lost.argmax()))}: there is a label, but no id. "
                "Fill in the id, or delete the row."
            )


def repeats_are_tags(nodes: Array, values: Array) -> bool:
    """Whether so many nodes have several values that it is no mistake. Both are numbers, one for each row.

    Rows that merely judge a node again, as a second opinion does, mostly agree.
    """
    pairs = np.unique(np.column_stack([nodes, values]), axis=0)
    sizes = np.unique(pairs[:, 0], return_counts=True)[1]
    differing, agreeing = len(pairs) - len(sizes), len(nodes) - len(pairs)
    many = (sizes > 1).sum() >= max(5, 0.2 * len(sizes))
    return bool(many and differing > 2 * agreeing and len(np.unique(values)) > 2)


def _as_tags(table: Table, column: int, nodes: Array, values: Array, options: Options) -> Cells | None:
    """Each node's values of a target column as one list, if they are tags."""
    filled = np.flatnonzero(values >= 0)
    cells = (table.columns[column] if is_list(table.columns[column]) else table.text(column)).take(filled)
    if not (options.multi_label or is_list(cells)):
        if options.as_classes or not repeats_are_tags(nodes[filled], values[filled]):
            return None
        spellings, counts = pc.value_counts(cells).flatten()
        if is_measurement(spellings.to_pylist(), counts.to_numpy(), table.names[column]):
            return None
    markers = {marker.strip().lower() for marker in options.unlabelled}
    tags: dict[int, list[object]] = defaultdict(list)
    given = cells.to_pylist()
    for node, cell, parts in zip(nodes[filled].tolist(), given, split_tags(given, ";|") or (), strict=True):
        if str(cell).lower() not in markers:
            tags[node] += parts
    return pa.array([tags.get(node) for node in range(nodes.max() + 1)])


def merged(rows: Keyed, options: Options) -> Keyed:
    """One row an id. Repeated rows may fill each other's gaps and add tags, but not disagree."""
    codes, first = group(rows.ids)
    table = rows.table
    if len(first) == len(codes):
        return rows
    columns, targets = [], {match_column(table.resolve(name), table.names) for name in options.targets}
    for at, cells in enumerate(table.columns):
        is_target = at in targets
        values = group(pc.utf8_lower(table.text(at)) if is_target else table.text(at))[0]
        filled = np.flatnonzero(values >= 0)[::-1]
        chosen = np.full(len(first), -1)
        chosen[codes[filled]] = filled
        if not is_unnamed(table.names[at]) and len(
            clashes := filled[values[filled] != values[chosen[codes[filled]]]]
        ):
            if is_target and (tags := _as_tags(table, at, codes, values, options)) is not None:
                columns.append(tags)
                continue
            pair = int(chosen[codes[clashes[-1]]]), int(clashes[-1])
            raise InputError(
                f"{table.place(*pair)}: the node {rows.ids[pair[0]].as_py()!r} has two different values of "
                f"{table.names[at]!r} ({examples(table.text(at).take(list(pair)))}). Keep one row."
                + f" If a node may have several labels, pass {option('multi_label', True)}."
                * is_target
            )
        columns.append(take(cells, chosen))
    table.note(f"merged {counted(len(codes) - len(first), 'repeated row')}")
    return replace(
        rows,
        table=replace(table, columns=columns, rows=np.asarray(table.rows)[first]),
        ids=rows.ids.take(first),
    )
