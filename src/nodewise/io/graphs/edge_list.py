"""Graphs that come as tables."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.compute.types import Array
from nodewise.data.arrow import Cells, mask_of
from nodewise.data.spelling import is_number
from nodewise.data.values import GAPS
from nodewise.errors import InputError, option
from nodewise.io.graphs.adjacency_list import from_lists, is_adjacency_list
from nodewise.io.graphs.edge_header import has_header
from nodewise.io.graphs.end_names import names_nodes
from nodewise.io.graphs.graph import Graph, can_name
from nodewise.io.graphs.matrix_table import as_matrix
from nodewise.io.options import Options
from nodewise.io.tables.cells import are_integers, as_text, counted, examples, is_list, is_text
from nodewise.io.tables.factorise import number_ids
from nodewise.io.tables.names import fold, is_id_name, is_relation_name, is_unnamed, named_ends
from nodewise.io.tables.table import Table, numbered

_SAMPLE = 2000


def from_table(table: Table, options: Options, nodes: Table | None = None) -> Graph:
    """``nodes``, the node table, helps to tell a header from a first edge."""
    if table.ragged:
        if options.format != "edgelist" and is_adjacency_list(table):
            return from_lists(
                table, table.columns[0], pc.utf8_split_whitespace(table.columns[1]), "adjacency list"
            )
        table = _padded(table)
    if (matrix := as_matrix(table, options)) is not None:
        return matrix
    if len(table.names) < 2:
        raise InputError(
            f"{table.origin} has one column, but an edge needs two ends. "
            "Separate them with a comma, a semicolon, a tab or a space."
        )
    header = (
        has_header(table, options, nodes) if table.undecided and options.header is None else options.header
    )
    table = table.decided(bool(header))
    ends = end_columns(table, options)
    graph = from_ends(without_total(table, ends), ends)
    if len(table) and not len(graph.sources):
        raise no_whole_edge(table.origin, graph.ends)
    return graph


def no_whole_edge(origin: str, ends: Sequence[str]) -> InputError:
    return InputError(
        f"{origin}: no row has both {ends[0]!r} and {ends[1]!r}. "
        f"Name the two ends with {option('source_column')} and {option('target_column')}."
    )


def end_columns(table: Table, options: Options) -> tuple[int, int]:
    """The source and target columns: as chosen, as named, or else the first two that share values."""
    source = None if options.source_column is None else table.find(options.source_column, "source_column")
    target = None if options.target_column is None else table.find(options.target_column, "target_column")
    guess = named_ends(table.names) or _likeliest_ends(table)
    if source is None:
        source = guess[0] if guess[0] != target else guess[1]
    if target is None:
        target = guess[1] if guess[1] != source else guess[0]
    if source == target:
        raise InputError(
            f"{option('source_column')} and {option('target_column')} both name "
            f"{table.names[source]!r}. Change one."
        )
    return source, target


def _likeliest_ends(table: Table) -> tuple[int, int]:
    columns = list(range(min(len(table.names), 8)))
    numbering = [
        at for at in columns if is_unnamed(table.names[at]) or fold(table.names[at]) in ("id", "edgeid")
    ]
    if numbering and len(columns) - len(numbering) >= 2:
        columns = [
            at for at in columns if at not in numbering or not can_name(table.text(at, slice(_SAMPLE)))
        ]
    if len(columns) > 2 and is_relation_name(table.names[columns[1]]):
        del columns[1]
    if len(columns) > 2:
        values = {at: sampled_values(table, at) for at in columns}
        shared = {(a, b): similarity(values[a], values[b]) for a, b in combinations(columns, 2)}
        first, second, third = columns[:3]
        words = not any(map(is_number, values[second]))
        # Between two columns of mostly the same nodes, words need not even recur.
        recur = len(values[second]) < len(values[third])
        if words and not shared[first, second] and shared[first, third] > (0.1 if recur else 0.6):  # triples
            return first, third
        pointers = [at for at in columns if is_id_name(table.names[at]) and names_nodes(table.names[at])]
        if (
            len(pointers) == 2
            and not {first, second} & set(pointers)
            and shared[first, second] < 0.1
            and all(map(is_number, values[first] | values[second]))
        ):
            return pointers[0], pointers[1]
        best = max(shared, key=shared.__getitem__)
        if (
            table.names[0] != numbered(1)[0]
            and shared[first, second] < 0.1 * shared[best]
            and len(values[best[0]]) > 5
            and shared[best] > 0.3
        ):
            return best
    return columns[0], columns[1]


def sampled_values(table: Table, column: int) -> set[str]:
    return set(pc.unique(table.text(column, slice(50 * _SAMPLE)).drop_null()).to_pylist())


def similarity(one: set[str], other: set[str]) -> float:
    """Jaccard's index."""
    return len(one & other) / max(len(one | other), 1)


def without_total(table: Table, ends: tuple[int, int]) -> Table:
    return table.without_last() if (word := table.total_word()) and _is_total(table, ends, word) else table


def _is_total(table: Table, ends: tuple[int, int], word: str) -> bool:
    last = [table.text(at, slice(len(table) - 1, None))[0].as_py() for at in ends]
    numeric_ids = all(is_number(table.text(at, slice(1))[0].as_py() or "") for at in ends)
    return None in last or (word in last and numeric_ids)


def from_ends(table: Table, ends: tuple[int, int]) -> Graph:
    """The graph of all of an edge list's rows or, on a cluster, of some."""
    pair = [table.columns[at] for at in ends]
    if any(map(is_list, pair)):
        raise InputError(f"{table.origin}: an edge's end is a list. Give each edge a row of its own.")
    integers = all(pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type) for cells in pair)
    if pair[0].type != pair[1].type or pa.types.is_dictionary(pair[0].type) or not len(table):
        pair = [as_text(cells) for cells in pair]
    ids, codes = number_ids(_without_float_spelling(table, pair), unescape=bool(table.separator))
    ids, codes = _without_gap_markers(table, ids, codes)
    sources, targets = codes[: len(table)], codes[len(table) :]
    rest = replace(table.without(*ends), all_names=table.names)
    kept = (sources >= 0) & (targets >= 0)
    names = [table.names[at] for at in ends]
    if not kept.all():
        rest.note(
            f"left out {counted(int((~kept).sum()), 'row')} without both ends (first: "
            f"{table.unit} {table.rows[int(kept.argmin())]})"
        )
        sources, targets, rest = sources[kept], targets[kept], rest.take(np.flatnonzero(kept))
    originals = None
    if integers and are_integers(ids):
        originals = ids.cast(pa.int64()).to_numpy()
    kinds = [rest.text(at) for at, name in enumerate(rest.names) if fold(name) == "type"]  # as Gephi writes
    directed = bool(kinds) and pc.unique(pc.utf8_lower(kinds[0])).to_pylist() == ["directed"]
    return Graph("edge list", ids, sources, targets, rest, directed, ends=tuple(names), originals=originals)


def _without_float_spelling(table: Table, pair: list[Cells]) -> list[Cells]:
    """pandas writes 7.0 for 7 throughout a column with gaps, and 7 in the other column."""

    def all_like(cells: Cells, pattern: str) -> bool:
        return is_text(cells) and all(
            pc.all(pc.match_substring_regex(part, pattern)).as_py() for part in (cells[:_SAMPLE], cells)
        )

    for at in (0, 1):
        if all_like(pair[at], r"^\d+\.0$") and all_like(pair[1 - at], r"^\d+$"):
            table.note("one end's ids all end in .0 and the other's in none, so 7.0 is read as 7")
            return [pc.replace_substring(cells, ".0", "") for cells in pair]
    return pair


def _without_gap_markers(table: Table, ids: Cells, codes: Array) -> tuple[Cells, Array]:
    """Among ids that are numbers, NA or NULL is a missing end. As a node it would be a hub."""
    if len(ids) < 10 or sum(is_number(node) for node in ids[:10].to_pylist()) < 7:
        return ids, codes
    words = ~mask_of(pc.match_substring_regex(ids, r"^-?\d+(\.0)?$"))
    gaps = mask_of(pc.is_in(pc.utf8_lower(ids), GAPS))
    if 0 < (strays := int((words & ~gaps).sum())) <= 3:
        table.note(
            f"the ids are numbers, except for {examples(ids.filter(words & ~gaps))}, kept as "
            f"{counted(strays, 'node')}"
        )
    if not gaps.any() or strays > 3:
        return ids, codes
    return ids.filter(~gaps), np.r_[np.where(gaps, -1, np.cumsum(~gaps) - 1), -1].astype(np.int32)[codes]


def _padded(table: Table) -> Table:
    """An edge list in which some lines lack a weight."""
    parts = pc.extract_regex(table.columns[1], r"^(?P<end>\S*)\s*(?P<rest>.*)")
    end, rest = parts.flatten()
    odd = mask_of(pc.equal(end, "")) | mask_of(pc.match_substring_regex(rest, r"\s"))
    if (third := mask_of(pc.not_equal(rest, ""))).mean() < 0.1:
        odd |= third
    if odd.any():
        at = int(odd.argmax())
        raise InputError(
            f"{table.place(at)}: {' '.join(table.row(at)).strip()[:60]!r} has another number of cells than "
            "the "
            f"other edges. Correct the line; for an adjacency list, pass {option('format', 'adjlist')}."
        )
    return replace(table, names=numbered(3), columns=[table.columns[0], end, rest], ragged=False)
