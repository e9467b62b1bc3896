"""Whether an edge list opens with column names. In doubt it does not, so that no edge is lost."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from nodewise.io import layout
from nodewise.io.cells import (
    mask_of,
)
from nodewise.io.options import Options
from nodewise.io.table import Table
from nodewise.io.tables import header_test


def has_header(table: Table, options: Options, nodes: Table | None) -> bool:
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
    ends = pa.concat_arrays([table.text(at, slice(1, 2000)) for at in (0, 1)]).drop_null()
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
