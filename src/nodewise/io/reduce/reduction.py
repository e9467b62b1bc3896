"""Carrying out a plan: blocks of features, and relations among the nodes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest
from typing import Any

import numpy as np
import scipy.sparse as sp

from nodewise.compute.types import Array, Sparse
from nodewise.data.arrow import Cells
from nodewise.data.chains import Chain, EarlierChain
from nodewise.data.columns import Role
from nodewise.data.features import Matrix
from nodewise.data.relations import Relation
from nodewise.io.reduce.aggregates import aggregate
from nodewise.io.reduce.gather import Gathered, Gatherer
from nodewise.io.reduce.paths import Path, is_nested, path_name, split
from nodewise.io.reduce.plan import Planned, block_path, kin_key
from nodewise.io.reduce.related import RelatedTable
from nodewise.io.reduce.terms import MAX_ENTRIES, far_meanings, far_terms, prefixed, used_columns
from nodewise.io.reduce.typed_edges import Edges, TypedEdges
from nodewise.io.schema.clock import Clock
from nodewise.io.schema.schema import Schema
from nodewise.io.tables.cells import take
from nodewise.progress import track
from nodewise.text.model import TextModel

MAX_RELATIONS = 12


@dataclass(eq=False)
class Reduction:
    matrices: list[Matrix] = field(default_factory=list)
    relations: dict[str, Relation] = field(default_factory=dict)
    related: list[RelatedTable] = field(default_factory=list)
    dated_tables: list[str] = field(default_factory=list)
    """Without a clock, the columns of dates in gathered rows."""


def reduce(
    schema: Schema,
    clock: Clock | None,
    plan: Sequence[Planned],
    edges: Sequence[tuple[Edges, str | None]],
    ids: Cells,
    text_model: TextModel | None = None,
) -> Reduction:
    """``edges`` are the tables of edges between the nodes, each with its column of types."""
    gatherer, result = Gatherer(schema, clock), Reduction()
    dense: dict[str, dict[str, Array]] = defaultdict(dict)
    reached: dict[Any, list[tuple[Path, Sparse]]] = defaultdict(list)
    for planned in track(plan, "Aggregating"):
        path, far = planned.path, schema.entities[planned.path[-1].end]
        found = gatherer.gather(path)
        if planned.aggregates:
            block = dense[path_name(schema, block_path(planned))]
            block |= {name: values.astype(np.float32) for name, values in aggregate(gatherer, planned, found)}
        if (planned.reach or planned.terms) and found.reach_size <= MAX_ENTRIES:
            reach = found.reach(len(far))
            reached[kin_key(path)] += [(path, reach)] * planned.reach
            result.matrices += filter(None, [far_terms(reach, far, planned.terms, path_name(schema, path))])
            if text_model is not None:
                result.matrices += far_meanings(
                    reach, far, planned.terms, path_name(schema, path), text_model
                )
        _describe(schema, clock, path, found, result)
    result.matrices[:0] = [
        Matrix(np.column_stack(list(block.values())), tuple(block), block=name, kind="aggregates")
        for name, block in dense.items()
    ]
    chains = [chain for kin in reached.values() if kin for chain in _shared(schema, clock, kin, result)]
    direct = []
    for table, column in edges:
        if column is None and table.weights is None and clock is None and len(edges) == 1:
            continue  # the adjacency says it all
        typed = TypedEdges(table, column, len(ids), schema.root, clock)
        result.matrices += filter(None, [typed.pairs(ids)])
        # Whether the adjacency's own weights help is for the method to find out.
        if (len(edges) > 1 or clock is not None) and (unweighted := typed.unweighted()) is not None:
            result.relations[f"{table.name} without weights"] = unweighted
        if typed.are_several or len(edges) > 1 or clock is not None:
            direct.append(typed.relations())
    turns = filter(None, chain.from_iterable(zip_longest(chains, *direct)))
    result.relations |= dict(islice(turns, max(MAX_RELATIONS - 1 - len(result.relations), 0)))
    return result


def _shared(
    schema: Schema, clock: Clock | None, kin: list[tuple[Path, Sparse]], result: Reduction
) -> list[tuple[str, Relation]]:
    """Add the far rows that some paths reach as terms, and return the relation of sharing them."""
    path = kin[0][0]
    key = path[-1].key
    counts, used = used_columns(sum((reach for _, reach in kin[1:]), kin[0][1]))
    if not counts.nnz:
        return []
    distinct, codes = schema.entities[key.parent].numbered(key.parent_column)
    values = take(distinct, codes[used])
    name = path_name(schema, path)
    if len(kin) > 1:
        name = " > ".join(filter(None, [path_name(schema, path[:-1]), key.parent]))
    result.matrices.append(Matrix(counts, prefixed(f"{name}=", values), block=name, kind="terms"))
    if counts.nnz == counts.shape[1]:
        return []
    holdings = sp.csr_array((np.sqrt(counts.data), counts.indices, counts.indptr), counts.shape)
    names = prefixed(f"{key.parent if key.origin == 'shared' else key.column} ", values)
    if clock is None:
        return [(name, Chain(holdings, names))]
    return [(name, EarlierChain(holdings, names, clock.times[schema.root]))]


def _describe(schema: Schema, clock: Clock | None, path: Path, found: Gathered, result: Reduction) -> None:
    far = schema.entities[path[-1].end]
    if far.is_values or far.name == schema.root:
        return
    if clock is None and split(path)[1]:
        dates = (f"{far.name}.{column}" for column in far.table.names if far.role(column).role == Role.DATE)
        result.dated_tables += [name for name in dates if name not in result.dated_tables]
    # A table of nothing but keys is only the way to the rows that a person wants to see.
    telling = [step for step in path if _has_content(schema, step.end)]
    is_near = telling == [path[-1]] or sorted(step.way for step in path) == ["down", "up"]
    if is_near and not is_nested(path) and path[-1] in telling:
        result.related.append(RelatedTable(path_name(schema, path), far.table, found))


def _has_content(schema: Schema, table: str) -> bool:
    keys = {key.column for key in schema.keys_from(table) if key.origin != "shared"}
    return bool(set(schema.entities[table].columns) - keys)
