"""Whether an edge list opens with column names. In doubt it does not, so that no edge is lost."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from nodewise.data.arrow import mask_of
from nodewise.data.spelling import is_number
from nodewise.errors import option
from nodewise.io.options import Options
from nodewise.io.tables import layout
from nodewise.io.tables.names import is_relation_name
from nodewise.io.tables.read import header_test
from nodewise.io.tables.table import Table

_COLUMN_WORD = re.compile(
    r"(?i).*[_ ](id|name)|(id|name|node|weight|type|user|person|friend|follower|customer|account|author"
    r"|paper|gene|protein|character|actor|item|product|page|company|employee|manager)s?[_ ]?[12ab]?"
)


def has_header(table: Table, options: Options, nodes: Table | None) -> bool:
    rows = [table.row(at) for at in range(min(len(table), 40))]
    first, others = rows[0], {cell for row in rows[1:] for cell in row[:2] if cell}
    expected = header_test("edges", options)(first)
    if (expected and min(map(len, first[:2])) > 1) or (not first[0] and len(first) > 2):
        return True
    if any(map(is_number, first[:2])):  # pandas numbers the columns that have no name
        return len(first) > 2 and first == [str(at) for at in range(len(first))] and not _recurs(table, first)
    if _recurs(table, first):
        return False
    listed, on_top = _listed(nodes, [*first[:2], *others]) if nodes else (set(), set())
    if listed & set(first[:2]):
        return False
    if expected or layout.names_over_numbers(rows) or any(map(_COLUMN_WORD.fullmatch, first)):
        return True
    if len(first) > 2 and is_relation_name(first[1]) and first[1] not in others:
        return True
    if others and others <= listed | on_top and not on_top & set(first[:2]):
        return True
    if (
        others
        and all(re.search(r"\d", cell) for cell in others)
        and not re.search(r"\d", first[0] + first[1])
    ):
        return True
    if len(table) > 20:
        table.note(
            f"the first row ({first[0]}, {first[1]}) is taken as an edge; if it is a header, "
            f"pass {option('header', True)}"
        )
    return False


def _listed(nodes: Table, wanted: list[str]) -> tuple[set[str], set[str]]:
    """The wanted cells in the node table's body, and in its first row, which may be a header."""
    texts = (nodes.text(at, slice(int(nodes.undecided), None)) for at in range(min(len(nodes.names), 20)))
    body = {cell for text in texts for cell in text.filter(pc.is_in(text, pa.array(wanted))).to_pylist()}
    return body, set(nodes.row(0)) if nodes.undecided else set()


def _recurs(table: Table, first: list[str]) -> bool:
    """Whether an end of the first row is an end of another edge."""
    hits = [
        mask_of(pc.is_in(pc.utf8_trim_whitespace(table.columns[at][1:]), pa.array(first[:2])))
        for at in (0, 1)
    ]
    return bool((hits[0] | hits[1]).any())
