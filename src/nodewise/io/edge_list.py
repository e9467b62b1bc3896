"""Graphs that come as tables or lines: edge lists, adjacency lists and SIF."""

import re
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.compute.types import Array
from nodewise.errors import InputError
from nodewise.io import layout
from nodewise.io.cells import Cells, as_text, counted, group, is_list, mask_of, whole
from nodewise.io.delimited import split_lines
from nodewise.io.factorise import factorise
from nodewise.io.files import read_utf8
from nodewise.io.graph import Graph, can_name, from_matrix
from nodewise.io.names import fold, is_unnamed, named_ends
from nodewise.io.options import Options
from nodewise.io.table import Table, numbered
from nodewise.io.tables import header_test
from nodewise.io.values import as_numbers

_SAMPLE = 2000


def from_table(table: Table, options: Options, nodes: Table | None = None) -> Graph:
    """``nodes``, the node table, helps to tell a header from a first edge."""
    if table.ragged:
        if options.format != "edgelist" and _is_adjacency_list(table):
            return _from_lists(
                table, table.columns[0], pc.utf8_split_whitespace(table.columns[1]), "adjacency list"
            )
        table = _padded(table)
    if (matrix := _as_matrix(table, options)) is not None:
        return matrix
    if len(table.names) < 2:
        raise InputError(
            f"{table.origin} has one column, but an edge needs two ends. "
            "Separate them with a comma, a semicolon, a tab or a space."
        )
    if table.undecided:
        table = table.decided(
            _has_header(table, options, nodes) if options.header is None else options.header
        )
    ends = end_columns(table, options)
    if (word := table.total_word()) and _is_total(table, ends, word):
        table = table.without_last()
    graph = _from_ends(table, ends)
    kinds = [graph.edges.text(at) for at, name in enumerate(graph.edges.names) if fold(name) == "type"]
    directed = bool(kinds) and pc.unique(pc.utf8_lower(kinds[0])).to_pylist() == [
        "directed"
    ]  # as Gephi writes
    return replace(graph, directed=directed)


def end_columns(table: Table, options: Options) -> tuple[int, int]:
    """The source and target columns: as chosen, as named, or else the first two that share values."""
    source = None if options.source_column is None else table.find(options.source_column, "--source-column")
    target = None if options.target_column is None else table.find(options.target_column, "--target-column")
    guess = named_ends(table.names) or _likeliest_ends(table)
    if source is None:
        source = guess[0] if guess[0] != target else guess[1]
    if target is None:
        target = guess[1] if guess[1] != source else guess[0]
    if source == target:
        raise InputError(
            f"--source-column and --target-column both name {table.names[source]!r}. Change one."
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
    if len(columns) > 2 and table.names[0] != numbered(1)[0]:
        values = {at: set(table.text(at, slice(50 * _SAMPLE)).drop_null().to_pylist()) for at in columns}
        shared = {
            (a, b): len(values[a] & values[b]) / max(len(values[a] | values[b]), 1)
            for a, b in combinations(columns, 2)
        }
        best = max(shared, key=shared.__getitem__)
        if (
            shared[columns[0], columns[1]] < 0.1 * shared[best]
            and len(values[best[0]]) > 5
            and shared[best] > 0.3
        ):
            return best
    return columns[0], columns[1]


def _has_header(table: Table, options: Options, nodes: Table | None) -> bool:
    first = table.row(0)
    rows = [table.row(at) for at in range(min(len(table), 40))]
    expected = header_test("edges", options)(first)
    if (expected and min(map(len, first[:2])) > 1) or not first[0] or layout.names_over_numbers(rows):
        # A word among numeric ids is a node all the same if it comes up again.
        return expected or not first[0] or not _recurs(table, first)
    if any(map(layout.is_number, first[:2])):
        return first == [str(at) for at in range(len(first))] and len(first) > 2 and not _recurs(table, first)
    if _recurs(table, first):
        return False
    if nodes is not None:
        listed = {
            cell
            for at in range(min(len(nodes.names), 20))
            for cell in _among(nodes, at, [*first[:2], *rows[-1][:2]])
        }
        if listed:
            return not listed & set(first[:2])
    if expected or any(re.search(r"(?i)[_ ](id|name)$|^(id|weight|type)$", cell) for cell in first):
        return True
    # Two plain words above ids that all have digits.
    ends = pa.concat_arrays([table.text(at, slice(1, _SAMPLE)) for at in (0, 1)]).drop_null()
    with_digits = pc.all(pc.match_substring_regex(ends, r"\d")).as_py() and not re.search(
        r"\d", first[0] + first[1]
    )
    return bool(with_digits)


def _among(table: Table, column: int, wanted: list[str]) -> list[str]:
    # The first row is passed over, because a header may share a name with the edge list's.
    text = table.text(column, slice(int(table.undecided), None))
    return list(text.filter(pc.is_in(text, pa.array(wanted))).to_pylist())


def _recurs(table: Table, first: list[str]) -> bool:
    """Whether an end of the first row is an end of another edge."""
    hits = [
        mask_of(pc.is_in(pc.utf8_trim_whitespace(table.columns[at][1:]), pa.array(first[:2])))
        for at in (0, 1)
    ]
    return bool((hits[0] | hits[1]).any())


def _is_total(table: Table, ends: tuple[int, int], word: str) -> bool:
    last = [table.text(at, slice(len(table) - 1, None))[0].as_py() for at in ends]
    numeric_ids = all(layout.is_number(table.text(at, slice(1))[0].as_py() or "") for at in ends)
    return None in last or (word in last and numeric_ids)


def _from_ends(table: Table, ends: tuple[int, int]) -> Graph:
    pair = [table.columns[at] for at in ends]
    if any(map(is_list, pair)):
        raise InputError(f"{table.origin}: an edge's end is a list. Give each edge a row of its own.")
    integers = all(pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type) for cells in pair)
    if pair[0].type != pair[1].type or pa.types.is_dictionary(pair[0].type) or not len(table):
        pair = [as_text(cells) for cells in pair]
    ids, codes = _coded(table, pair)
    sources, targets = codes[: len(table)], codes[len(table) :]
    rest = table.without(*ends)
    kept = (sources >= 0) & (targets >= 0)
    names = [table.names[at] for at in ends]
    if not kept.all():
        rest.note(
            f"left out {counted(int((~kept).sum()), 'row')} without both ends (first: {table.unit} {table.rows[int(kept.argmin())]})"
        )
        sources, targets, rest = sources[kept], targets[kept], rest.take(np.flatnonzero(kept))
    originals = None
    if integers and pc.all(pc.match_substring_regex(ids, r"^-?\d{1,18}$")).as_py():
        originals = ids.cast(pa.int64()).to_numpy()
    return Graph("edge list", ids, sources, targets, rest, ends=tuple(names), originals=originals)


def _coded(table: Table, parts: list[Cells]) -> tuple[Cells, Array]:
    """The distinct ids, and each cell's position among them. Only the distinct cells need cleaning."""
    distinct, codes = factorise(parts)
    text = as_text(distinct, unescape=bool(table.separator))
    merged, first = group(text)
    if len(first) == len(text):
        return text, codes
    return text.take(first), np.r_[merged, -1].astype(np.int32)[codes]


def _is_adjacency_list(table: Table) -> bool:
    """Each node opens one line, and the other words are nodes rather than weights."""
    first, rest = (cells[: 50 * _SAMPLE] for cells in table.columns)
    if pc.any(pc.match_substring(rest, "{")).as_py() or not can_name(first):
        return False
    lengths = pc.count_substring_regex(rest, r"\S+").to_numpy()
    later = pc.list_slice(pc.utf8_split_whitespace(rest), 1).flatten()
    return bool(len(np.unique(lengths)) > 2 or pc.all(pc.is_in(later, table.columns[0])).as_py() is not False)


def _padded(table: Table) -> Table:
    """An edge list in which some lines lack a weight, or carry NetworkX's dict of attributes."""
    parts = pc.extract_regex(table.columns[1], r"^(?P<end>\S*)\s*(?P<rest>.*)")
    end, rest = parts.flatten()
    if pc.any(pc.starts_with(rest, "{")).as_py():
        weights = pc.extract_regex(rest, r"""['"]weight['"]: (?:np\.\w+\()?(?P<weight>[^,})]+)""").flatten()[
            0
        ]
        return replace(
            table,
            names=["source", "target", "weight"],
            columns=[table.columns[0], end, weights],
            undecided=False,
        )
    odd = mask_of(pc.equal(end, "")) | mask_of(pc.match_substring_regex(rest, r"\s"))
    if (third := mask_of(pc.not_equal(rest, ""))).mean() < 0.1:
        odd |= third
    if odd.any():
        at = int(odd.argmax())
        raise InputError(
            f"{table.place(at)}: {' '.join(table.row(at)).strip()[:60]!r} has another number of cells than the "
            "other edges. Correct the line; for an adjacency list, pass --format adjlist."
        )
    return replace(table, names=numbered(3), columns=[table.columns[0], end, rest], ragged=False)


def _as_matrix(table: Table, options: Options) -> Graph | None:
    """An adjacency matrix saved as a table, with the ids along both sides or without any."""
    width = len(table.names)
    if (
        options.format == "edgelist"
        or options.source_column
        or width < 4
        or len(table) not in (width, width - 1)
    ):
        return None
    named = table.decided(True)
    ids = named.text(0)
    if sorted(ids.fill_null("").to_pylist()) == sorted(named.names[1:]):
        values = np.column_stack(
            [as_numbers(named, named.names.index(name, 1), options) for name in ids.to_pylist()]
        )
        return replace(
            from_matrix(table.origin, "adjacency matrix", np.nan_to_num(values)), ids=ids, originals=None
        )
    if len(table) == width > 4 and all(map(layout.is_number, table.row(0))):
        values = np.column_stack([as_numbers(table, at, options) for at in range(width)])
        return from_matrix(table.origin, "adjacency matrix", np.nan_to_num(values))
    return None


def read_adjacency_list(path: Path, options: Options) -> Graph:
    table, lines = _lines(path, options)
    words = pc.split_pattern_regex(lines, r":?[\s,;]+|:$")
    return _from_lists(table, pc.list_element(words, 0), pc.list_slice(words, 1), "adjacency list")


def read_sif(path: Path, options: Options) -> Graph:
    """Lines of a node, a relation and any number of nodes. Tabs, if there are any, allow spaces in names."""
    table, lines = _lines(path, options)
    tabs = pc.any(pc.match_substring(lines, "\t")).as_py()
    words = pc.split_pattern_regex(lines, r"\s*\t\s*" if tabs else r"\s+")
    if (short := mask_of(pc.equal(pc.list_value_length(words), 2))).any():
        raise InputError(
            f"{table.place(int(short.argmax()))}: the relation has no second node. Add it, or delete the line."
        )
    relations = pc.binary_join(pc.list_slice(words, 1, 2), "")
    table = replace(table, names=["interaction"], columns=[relations])
    return _from_lists(table, pc.list_element(words, 0), pc.list_slice(words, 2), "SIF", keep_columns=True)


def _lines(path: Path, options: Options) -> tuple[Table, Cells]:
    data, encoding = read_utf8(path, options.encoding)
    lines, numbers = split_lines(data)
    if not len(lines):
        raise InputError(f"{path} has no rows, only blank lines and comments. Export it again.")
    return Table(str(path), [], [], numbers, encoding=encoding, unit="line"), lines


def _from_lists(table: Table, heads: Cells, lists: Cells, kind: str, keep_columns: bool = False) -> Graph:
    lists = whole(lists)
    line = np.repeat(np.arange(len(lists)), pc.list_value_length(lists).to_numpy())
    ids, codes = _coded(table, [heads, lists.flatten()])
    sources, targets = codes[: len(heads)][line], codes[len(heads) :]
    kept = (sources >= 0) & (targets >= 0)
    edges = (table if keep_columns else replace(table, names=[], columns=[])).take(line[kept])
    return Graph(kind, ids, sources[kept], targets[kept], edges)
