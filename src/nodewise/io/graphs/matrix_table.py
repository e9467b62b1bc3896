"""Matrices that were saved as tables: of nodes by nodes, or of one kind of thing by another."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.compute.types import Array
from nodewise.data.arrow import Cells, mask_of
from nodewise.data.spelling import MISSING, is_number
from nodewise.errors import InputError, option
from nodewise.io.graphs.graph import Graph, can_name, from_matrix, numbers_as_ids
from nodewise.io.options import Options
from nodewise.io.tables.cells import locate
from nodewise.io.tables.names import fold, is_unnamed, named_ends
from nodewise.io.tables.table import Table, numbered
from nodewise.io.tables.values import as_numbers

_JUDGED_ROWS = 50
_TRUTHS = ("true", "false")
_TOTAL = re.compile(r"(?i)(grand )?total|sum|all")
_LONGEST_SCALE = 11


def as_matrix(table: Table, options: Options) -> Graph | None:
    """None if the table is no matrix. One may have names along both sides, along one, or none."""
    if options.format == "edgelist" or options.source_column or len(table.names) < 3 or len(table) < 2:
        return None
    named = table.decided(True)
    # Nodes may be called n1 and n2, as ends are, but then the numbers go on.
    is_series = sum(name[-1].isdecimal() for name in named.names[:6]) >= 5
    if _names_both_sides(named):
        table, first = named, 1
    elif named_ends(named.names[:100]) and not is_series:
        return None
    else:
        table = table.decided(
            table.undecided and (_has_header(table) if options.header is None else options.header)
        )
        if not _holds_entries(table, first := int(_has_row_names(table))):
            return None
    rows = table.text(0).to_pylist() if first else []
    columns = list(table.names[first:]) if _is_headed(table) else []
    values = _values(table, range(first, len(table.names)), options)
    if rows and _TOTAL.fullmatch(rows[-1]) and np.allclose(values[:-1].sum(axis=0), values[-1]):
        table, values, rows = table.without_last(), values[:-1], rows[:-1]
    if columns and _TOTAL.fullmatch(columns[-1]) and np.allclose(values[:, :-1].sum(axis=1), values[:, -1]):
        values, columns = values[:, :-1], columns[:-1]
    if len(values) != values.shape[1]:
        return _two_mode(table, values, rows, columns)
    if rows and columns and (order := locate(pa.array(rows), pa.array(columns))).min() >= 0:
        return _one_mode(table, values[:, order], rows)
    if rows and columns and not _are_the_same(rows, columns):
        return _two_mode(table, values, rows, columns)
    telling = [names for names in (rows, columns) if names and not _counts(names)]
    return _one_mode(table, values, telling[0] if telling else rows or columns)


def _names_both_sides(table: Table) -> bool:
    """The first row of any symmetric matrix repeats its first column, so the corner must tell."""
    corner, *names = table.names
    if not len(table) == len(names) > 2 or (is_number(corner) and not _counts(names)):
        return False
    return bool(locate(pa.array(names), table.text(0)).min() >= 0)


def _has_header(table: Table) -> bool:
    first = table.row(0, most=len(table.names))
    if not all(map(_is_entry, first[1:])):
        return True
    # pandas heads the columns with the nodes' numbers, where a row of entries would repeat some value.
    numbers = len(set(first)) == len(first) and all(map(str.isdecimal, first[1:]))
    return numbers and (len(table) == len(first) + 1 or _counts(first) or not is_number(first[0]))


def _is_headed(table: Table) -> bool:
    return table.names[0] != numbered(1)[0]


def _has_row_names(table: Table) -> bool:
    cells = table.text(0, slice(_JUDGED_ROWS))
    if not can_name(cells):
        return False
    worded = not all(map(_is_entry, cells.to_pylist())) or (is_unnamed(table.names[0]))
    has_ids = _is_headed(table) and not is_number(table.names[0]) and 3 < len(table) != len(table.names)
    return worded or (has_ids and all(map(str.isdecimal, cells.to_pylist())))


def _holds_entries(table: Table, first: int) -> bool:
    """Whether the columns from ``first`` on hold numbers, of which no two columns are the ends of edges."""
    width = len(table.names) - first
    rows = [table.row(at)[first:] for at in range(min(len(table), _JUDGED_ROWS))]
    if width < 3 or not rows or (first and not can_name(table.text(0))):
        return False
    fits = np.array([[_is_entry(cell) for cell in row] for row in rows])
    sample = np.array([[_entry(cell) for cell in row] for row in rows])
    if not fits.all():  # a matrix with a stray cell or column must be refused, and not pass for edges
        return bool(
            width > 4
            and fits.mean() >= 0.7
            and fits[:, :2].mean() >= 0.7
            and _is_sparse(sample[:, fits.any(axis=0)])
        )
    if np.isin(sample, (0, 1)).all() or len(table) == width > 4:
        return True
    if first and not is_number(table.row(0)[0]):  # the other end would be a column of numbers
        is_scale = width > 3 and len(np.unique(sample)) <= _LONGEST_SCALE < sample.size / 2
        if is_scale or is_unnamed(table.names[0]):
            return True
    if not first and (sample[:, :2] % 1 > 0).mean(axis=0).min() > 0.5:
        if len(table) == width:
            return True
        raise InputError(
            f"{table.origin} holds fractions in {len(table):,} rows and {width:,} columns, so it is neither "
            f"an edge list nor a square matrix. Pass node features with {option('features')}. "
            f"If the first two columns are ids, pass {option('format', 'edgelist')}."
        )
    return _is_sparse(sample) and bool(width > 3 or first or _is_symmetric(sample))


def _is_sparse(sample: Array) -> bool:
    """Whether many cells are 0, also where an edge list would have its ids."""
    ends = sample[:, :2]
    like_ids = any(
        (end == 0).mean() < 0.2 and len(np.unique(end)) > 2 and not (end % 1).any() for end in ends.T
    )
    return bool(min((sample == 0).mean(), (ends == 0).mean()) >= 1 / 3 and not like_ids)


def _is_symmetric(sample: Array) -> bool:
    return np.array_equal(sample, sample.T) and not sample.diagonal().any()


def _is_entry(cell: str) -> bool:
    return is_number(cell) or cell.lower() in MISSING or cell.lower() in _TRUTHS


def _entry(cell: str) -> float:
    try:
        return float(np.nan_to_num(float(cell.replace(",", "."))))
    except ValueError:
        return float(is_number(cell) or cell.lower() == "true")


def _counts(names: Sequence[str]) -> bool:
    """Whether these are the numbers that pandas and R give for want of names: 0, 1, 2 or V1, V2, V3."""
    numbers = [name.lstrip("VX") for name in names]
    return any(numbers == [str(at + first) for at in range(len(numbers))] for first in (0, 1))


def _are_the_same(rows: list[str], columns: list[str]) -> bool:
    """R turns the column names 7 and Ann Lee into X7 and Ann.Lee."""
    alike = all(fold(b) in (fold(a), f"x{fold(a)}") for a, b in zip(rows, columns, strict=True))
    return alike or _counts(rows) or _counts(columns)


def _values(table: Table, columns: Sequence[int], options: Options) -> Array:
    remedy = f"A matrix holds only numbers. If this is an edge list, pass {option('format', 'edgelist')}."

    def column(at: int) -> Array:
        if str(table.columns[at][0].as_py()).lower() in _TRUTHS:
            return mask_of(pc.equal(pc.utf8_lower(table.text(at)), "true"))
        return as_numbers(table, at, options, remedy)

    values: Array = np.column_stack([column(at) for at in columns]).astype(float)
    values[np.isnan(values)] = 0
    return values


def _one_mode(table: Table, values: Array, ids: list[str]) -> Graph:
    graph = from_matrix(table.origin, "adjacency matrix", values)
    graph = replace(graph, edges=replace(graph.edges, notes=table.notes, encoding=table.encoding))
    return graph if not ids else replace(graph, ids=pa.array(ids), originals=None)


def _two_mode(table: Table, values: Array, rows: list[str], columns: list[str]) -> Graph:
    shared = set(rows) & set(columns)
    if columns and sum(not is_number(name) for name in shared) > len(columns) / 2:
        raise InputError(
            f"{table.origin} names mostly the same nodes along both sides, but not all: "
            f"{min(set(rows) ^ set(columns))!r} is on one only. Give each a row and a column."
        )
    sides: list[Cells] = [
        pa.array(names) if names else numbers_as_ids(table.origin, count, 0)
        for names, count in zip((rows, columns), values.shape, strict=True)
    ]
    if pc.any(pc.is_in(*sides)).as_py():
        sides[1] = pc.binary_join_element_wise("column", sides[1], ":")
    sources, targets = np.nonzero(values)
    weights = values[sources, targets]
    given = {} if (weights == 1).all() else {"weight": pa.array(weights)}
    edges = Table.of(
        table.origin, given, len(weights), unit="entry", notes=table.notes, encoding=table.encoding
    )
    edges.note(
        f"read as a matrix of {len(values):,} things by {values.shape[1]:,} of another kind "
        f"(for an edge list, pass {option('format', 'edgelist')})"
    )
    ids, ends = pa.concat_arrays(sides), ("row", "column")
    return Graph(
        "two-mode matrix", ids, sources, len(values) + targets, edges, ends=ends, declared_bipartite=True
    )
