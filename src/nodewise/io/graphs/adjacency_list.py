"""Graphs with a line for each node: adjacency lists and SIF."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from nodewise.data.arrow import Cells, mask_of, whole
from nodewise.errors import InputError
from nodewise.io.files import read_utf8
from nodewise.io.graphs.graph import Graph, can_name
from nodewise.io.options import Options
from nodewise.io.tables.delimited import split_lines
from nodewise.io.tables.factorise import number_ids
from nodewise.io.tables.table import Table


def read_adjacency_list(path: Path, options: Options) -> Graph:
    table, lines = _lines(path, options)
    words = pc.split_pattern_regex(lines, r":?[\s,;]+|:$")
    return from_lists(table, pc.list_element(words, 0), pc.list_slice(words, 1), "adjacency list")


def read_sif(path: Path, options: Options) -> Graph:
    """Lines of a node, a relation and any number of nodes. Tabs, if there are any, allow spaces in names."""
    table, lines = _lines(path, options)
    tabs = pc.any(pc.match_substring(lines, "\t")).as_py()
    words = pc.split_pattern_regex(lines, r"\s*\t\s*" if tabs else r"\s+")
    if (short := mask_of(pc.equal(pc.list_value_length(words), 2))).any():
        raise InputError(
            f"{table.place(int(short.argmax()))}: the relation has no second node. "
            "Add it, or delete the line."
        )
    relations = pc.binary_join(pc.list_slice(words, 1, 2), "")
    table = replace(table, names=["interaction"], columns=[relations])
    return from_lists(table, pc.list_element(words, 0), pc.list_slice(words, 2), "SIF", keep_columns=True)


def _lines(path: Path, options: Options) -> tuple[Table, Cells]:
    data, encoding = read_utf8(path, options.encoding)
    lines, numbers = split_lines(data)
    if not len(lines):
        raise InputError(f"{path} has no rows, only blank lines and comments. Export it again.")
    return Table(str(path), [], [], numbers, encoding=encoding, unit="line"), lines


def from_lists(table: Table, heads: Cells, lists: Cells, kind: str, keep_columns: bool = False) -> Graph:
    lists = whole(lists)
    line = np.repeat(np.arange(len(lists)), pc.list_value_length(lists).to_numpy())
    ids, codes = number_ids([heads, lists.flatten()])
    sources, targets = codes[: len(heads)][line], codes[len(heads) :]
    kept = (sources >= 0) & (targets >= 0)
    edges = (table if keep_columns else replace(table, names=[], columns=[])).take(line[kept])
    return Graph(kind, ids, sources[kept], targets[kept], edges)


def is_adjacency_list(table: Table) -> bool:
    """Each node opens one line, and the other words are nodes rather than weights."""
    first, rest = (cells[:100_000] for cells in table.columns)
    if pc.any(pc.match_substring(rest, "{")).as_py() or not can_name(first):
        return False
    lengths = pc.count_substring_regex(rest, r"\S+").to_numpy()
    later = pc.list_slice(pc.utf8_split_whitespace(rest), 1).flatten()
    return bool(len(np.unique(lengths)) > 2 or pc.all(pc.is_in(later, table.columns[0])).as_py() is not False)
