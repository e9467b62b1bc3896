"""Edges between two kinds of thing: customer 7 is not product 7, and only one kind is predicted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.compute.types import Array
from nodewise.errors import InputError, option
from nodewise.io.graphs.end_names import Ends, judge_ends, kind_of
from nodewise.io.graphs.graph import Graph, can_name
from nodewise.io.options import Options
from nodewise.io.tables.cells import counted, examples, is_list, locate
from nodewise.io.tables.names import find_column, fold, id_space, is_id_name, match_column
from nodewise.io.tables.table import Table

_TELLING_LOOPS = 5
"""Two numberings meet in a row now and then. If this many such rows are due and none comes, there is one."""
_FEWEST_OF_A_KIND = 10


@dataclass(frozen=True, eq=False)
class Sides:
    """How often each of a graph's ids stands at either end."""

    graph: Graph
    degrees: Array

    @staticmethod
    def of(graph: Graph) -> "Sides":
        ends = (graph.sources, graph.targets)
        return Sides(graph, np.array([np.bincount(end, minlength=len(graph.ids)) for end in ends]))

    @property
    def holds(self) -> Array:
        return self.degrees > 0

    @property
    def shared(self) -> Array:
        return np.asarray(self.holds.all(axis=0))

    def kinds(self, options: Options) -> Ends:
        graph = self.graph
        if (named := stated_kinds(graph, options)) != Ends.UNCLEAR or not self.shared.any():
            return named
        return kinds_by_ids(*self.overlap(), len(graph.sources), (graph.sources == graph.targets).any())

    def overlap(self) -> tuple[bool, float]:
        """Whether the ids at both ends are all counters, and the pairs of edge ends that they have."""
        shared = self.graph.ids.filter(self.shared)
        counters = pc.all(pc.match_substring_regex(shared, r"^-?\d+(\.0)?$"), min_count=0).as_py()
        return counters, float(self.degrees[0] @ self.degrees[1].astype(float))


def stated_kinds(graph: Graph, options: Options) -> Ends:
    """What the user, the format and the ends' names say, in that order."""
    if options.bipartite is not None:
        return Ends.ONE_KIND if options.bipartite.casefold() == "none" else Ends.TWO_KINDS
    return Ends.TWO_KINDS if graph.declared_bipartite else judge_ends(*graph.ends)


def kinds_by_ids(counters: bool, pairs: float, edges: int, has_loops: bool) -> Ends:
    """Only counters meet by chance: a name at both ends is one thing."""
    avoids_loops = pairs / edges >= _TELLING_LOOPS and not has_loops
    return Ends.UNCLEAR if counters and not avoids_loops else Ends.ONE_KIND


def tables_tell_side(kinds: Ends, holds: Array, has_node_table: bool) -> bool:
    """Where no id stands at both ends: whether to predict only the end that the tables describe."""
    return kinds == Ends.TWO_KINDS or (has_node_table and holds.sum(axis=1).min() >= _FEWEST_OF_A_KIND)


def chosen_side(graph: Graph, options: Options) -> int:
    return find_column(graph.edges.resolve(options.bipartite or ""), graph.ends, graph.origin, "bipartite")


def note_two_kinds(graph: Graph, side: int, others: int, renamed: str = "") -> None:
    graph.edges.note(
        f"the ends are two kinds of thing, and only those in {graph.ends[side]} are predicted; the "
        f"{counted(others, 'node')} in {graph.ends[1 - side]} pass information on{renamed} "
        f"(if they are one kind, pass {option('bipartite', 'none')})"
    )


def with_kinds_apart(graph: Graph, nodes: Table | None, sheets: Sequence[Table], options: Options) -> Graph:
    """The graph with its ``other_kind`` marked, and renamed if their ids also stand for the first."""
    if not graph.ends or not len(graph.sources):
        if options.bipartite is not None and options.bipartite.casefold() != "none":
            raise InputError(f"{option('bipartite')} names a column of an edge list, and there is none.")
        return graph
    sides = Sides.of(graph)
    kinds, overlap = sides.kinds(options), bool(sides.shared.any())
    if options.bipartite is not None:
        if kinds == Ends.ONE_KIND:
            return graph
        return _apart(sides, chosen_side(graph, options), nodes)
    if not overlap:
        side = _only_side_listed(sides, kinds, nodes, sheets)
        return graph if side is None else _apart(sides, side, nodes)
    if kinds == Ends.ONE_KIND:
        return graph
    table = nodes or next(iter(sheets), None)
    side = 0 if table is None else _named_side(graph, table)
    if side is None and table is not None:
        side = _fitting_side(sides, table, options, whole=nodes is not None)
    if kinds == Ends.UNCLEAR or side is None:
        source, target = graph.ends
        raise InputError(
            f"{graph.origin}: {source!r} and {target!r} both have the ids "
            f"{examples(graph.ids.filter(sides.shared))}, but may be different kinds of thing. If they are, "
            f"name the kind to predict: {option('bipartite', source)} or {option('bipartite', target)}. "
            f"If an id is the same node at either end, pass {option('bipartite', 'none')}."
        )
    return _apart(sides, side, nodes)


def _id_columns(table: Table) -> list[int]:
    """The columns that may hold the ids."""
    named = [at for at, name in enumerate(_header(table)) if is_id_name(name)]
    return [at for at in dict.fromkeys([*named, 0]) if not is_list(table.columns[at])]


def _header(table: Table) -> Sequence[str]:
    return table.row(0, most=len(table.names)) if table.undecided else table.names


def _named_side(graph: Graph, table: Table) -> int | None:
    """The end that the table's id column, or else its file, is named after."""
    header, kinds = _header(table), [kind_of(end) for end in graph.ends]
    keys = {
        kind_of(name) for at, name in enumerate(header) if kind_of(name) in kinds and can_name(table.text(at))
    }
    for names in (keys, {kind_of(Path(table.origin).name.partition(".")[0])}):
        if len(found := [side for side, kind in enumerate(kinds) if kind and kind in names]) == 1:
            return found[0]
    return None


def _listed(graph: Graph, table: Table, columns: Sequence[int]) -> Array:
    """A mask of the graph's ids in whichever column has the most."""
    masks: list[Array] = [locate(graph.ids, table.text(at)) >= 0 for at in columns]
    return max(masks, key=np.count_nonzero, default=np.zeros(len(graph.ids), bool))


def _fitting_side(sides: Sides, table: Table, options: Options, whole: bool) -> int | None:
    """The end whose ids the table has clearly more in common with. Unless ``whole``, it lists only some."""
    chosen = None if options.id is None else match_column(options.id, _header(table))
    listed = _listed(sides.graph, table, _id_columns(table) if chosen is None else [chosen])
    common = (sides.holds & listed).sum(axis=1)
    if not whole:
        fits = common == listed.sum()
        return int(fits.argmax()) if fits.sum() == 1 else None
    fit = common / (sides.holds.sum(axis=1) + len(table) - table.undecided - common)
    return int(fit.argmax()) if fit.max() >= max(0.5, 1.25 * fit.min()) else None


def _only_side_listed(sides: Sides, kinds: Ends, nodes: Table | None, sheets: Sequence[Table]) -> int | None:
    """Where no id stands at both ends: the end that the tables describe, if they leave out the other."""
    if not tables_tell_side(kinds, sides.holds, nodes is not None):
        return None
    described = np.zeros(2, bool)
    for table in filter(None, [nodes, *sheets]):
        if table.positional:
            return None
        described |= (sides.holds & _listed(sides.graph, table, _id_columns(table))).any(axis=1)
    return int(described.argmax()) if described.sum() == 1 else None


def _apart(sides: Sides, side: int, nodes: Table | None) -> Graph:
    graph, other = sides.graph, 1 - side
    own, others = np.flatnonzero(sides.holds[side]), np.flatnonzero(sides.holds[other])
    ids, renamed, prefix = graph.ids.take(others), "", ""
    originals: Any = graph.originals if nodes is None or not nodes.undecided else None
    if sides.shared.any():
        kind = id_space(graph.ends[other]) or kind_of(graph.ends[other]) or fold(graph.ends[other])
        ids = pc.binary_join_element_wise(prefix := f"{kind}:", ids, "")
        renamed = f", and have ids such as {ids[0].as_py()!r}"
        originals = None if originals is None else [*originals[own].tolist(), *ids.to_pylist()]
    elif originals is not None:
        originals = originals[np.r_[own, others]]
    note_two_kinds(graph, side, len(others), renamed)
    numbers = np.cumsum(sides.holds, axis=1, dtype=np.int32) - 1
    numbers[other] += len(own)
    return replace(
        graph,
        ids=pa.concat_arrays([graph.ids.take(own), ids]),
        sources=numbers[0][graph.sources],
        targets=numbers[1][graph.targets],
        originals=originals,
        predicted_end=graph.ends[side],
        other_prefix=prefix,
        other_kind=np.arange(len(own) + len(others)) >= len(own),
    )
