"""What the summary says of tables, keys, times and paths."""

from collections import defaultdict
from typing import Any

import numpy as np

from nodewise.errors import option
from nodewise.io.reduce.reduction import Reduction
from nodewise.io.schema.clock import Clock
from nodewise.io.schema.schema import Key, Schema
from nodewise.io.tables.cells import counted, examples

_MANY_ORPHANS = 0.01
_LISTED = 8


def table_facts(schema: Schema, clock: Clock | None, reduction: Reduction) -> dict[str, Any]:
    """Also adds to the schema's notes what looks wrong."""
    keys = [_key_facts(schema, key) for key in schema.keys]
    for name in sorted(schema.tables.keys() - schema.joined()):
        schema.notes.append(
            f"{name} joins nothing that leads to {schema.root}, and is not used; "
            f"to join it, pass {option('key', f'{name}.COLUMN=TABLE')}"
        )
    times = {}
    if clock is not None:
        times = clock.columns | {table: f"from {parent}" for table, parent in clock.inherited.items()}
        _note_timeless(schema, clock)
    return {
        "table": schema.root,
        "tables": {name: len(entity) for name, entity in schema.tables.items()},
        "keys": [facts for key, facts in zip(schema.keys, keys, strict=True) if key.origin != "shared"],
        "shared_values": [str(key) for key in schema.keys if key.origin == "shared"],
        "times": times,
        "blocks": [
            {"block": m.block, "kind": m.kind, "columns": m.values.shape[1]}
            for m in reduction.matrices
            if not m.text_model
        ],
        "relations": list(reduction.relations),
        "dated_tables": reduction.dated_tables,
    }


def table_lines(facts: dict[str, Any]) -> list[tuple[str, str]]:
    """The summary's titles and texts."""
    sizes = {"aggregates": "aggregate", "terms": "term"}
    blocks: dict[str, list[str]] = defaultdict(list)
    for block in facts["blocks"]:
        blocks[block["block"]].append(counted(block["columns"], sizes[block["kind"]]))
    keys = facts["keys"] if facts["source"] else [key for key in facts["keys"] if key["origin"] != "declared"]
    parts = {
        "Tables": [
            f"{name} ({counted(rows, 'row')})" for name, rows in facts["tables"].items() if facts["source"]
        ],
        "Keys": [f"{key['column']} -> {key['parent']} ({key['origin']})" for key in keys],
        "Shared": facts["shared_values"],
        "Time": [
            f"{table} {own}" if own.startswith("from ") else f"{table}.{own}"
            for table, own in facts["times"].items()
        ],
        "Paths": [f"{name} ({', '.join(kinds)})" for name, kinds in blocks.items()],
        "Linked": facts["relations"],
    }
    for title in ("Paths", "Linked"):
        if (more := len(parts[title]) - _LISTED) > 1:
            parts[title] = [*parts[title][:_LISTED], f"and {more} more"]
    return [(title, "; ".join(items)) for title, items in parts.items() if items]


def _key_facts(schema: Schema, key: Key) -> dict[str, Any]:
    orphans = 0
    if key.origin != "shared" and len(lost := np.flatnonzero(schema.pointers(key) < 0)):
        distinct, codes = schema.entities[key.table].numbered(key.column)
        values = codes[lost][codes[lost] >= 0]
        if (orphans := len(values)) > _MANY_ORPHANS * len(codes):
            schema.notes.append(
                f"{key}: {counted(orphans, 'row')} of {len(codes):,} point at no row of {key.parent} "
                f"({examples(distinct.take(np.unique(values[:100])))}), and are not joined to it"
            )
    if key.origin != "shared" and key.parent != schema.root:
        distinct, codes = schema.entities[key.parent].numbered(key.parent_column)
        note = f"{key.parent}.{key.parent_column} has repeated ids; keys point at the first row of each"
        schema.notes += [note] * (int((codes >= 0).sum()) > len(distinct) and note not in schema.notes)
    return {"column": str(key), "parent": key.parent, "origin": key.origin, "orphans": orphans}


def _note_timeless(schema: Schema, clock: Clock) -> None:
    gathered = {key.table for key in schema.keys if key.table in schema.joined()}
    if timeless := sorted(gathered - clock.times.keys()):
        schema.notes.append(
            f"no time is known for {', '.join(timeless)}, so all of its rows count at every time"
        )
