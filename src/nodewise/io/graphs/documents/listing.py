"""What the formats that list their nodes share: repeated and missing nodes, and mixed directions."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.compute.types import Array
from nodewise.data.arrow import Cells, mask_of
from nodewise.errors import InputError
from nodewise.io.graphs.graph import Graph
from nodewise.io.options import Options
from nodewise.io.tables.cells import as_text, counted, examples, group
from nodewise.io.tables.factorise import number_ids
from nodewise.io.tables.table import Table


@dataclass(frozen=True, eq=False)
class Listing:
    origin: str
    ids: Cells
    """The listed nodes, and then those that only edges name."""
    rows: Array
    """For each node as listed, its position among ``ids``."""
    sources: Array
    targets: Array
    notes: list[str]

    @staticmethod
    def of(origin: str, nodes: Cells, sources: Cells, targets: Cells) -> "Listing":
        codes, first = group(nodes := as_text(nodes))
        ids, found = number_ids([nodes, sources, targets])
        rows, *ends = np.split(found, [len(nodes), len(nodes) + len(sources)])
        for part, unit, lacks in (
            (codes, "node", "id"),
            (ends[0], "edge", "source"),
            (ends[1], "edge", "target"),
        ):
            if (part < 0).any():
                raise InputError(
                    f"{origin}, {unit} {int((part < 0).argmax()) + 1}: it has no {lacks}. Add one."
                )
        notes = []
        if len(first) < len(nodes):
            repeated = pc.unique(nodes.take(np.setdiff1d(np.arange(len(nodes)), first)))
            notes.append(
                f"merged {counted(len(repeated), 'node')} listed twice; the last wins ({examples(repeated)})"
            )
        if len(unlisted := ids[len(first) :]):
            notes.append(f"kept {counted(len(unlisted), 'node')} that only edges name ({examples(unlisted)})")
        return Listing(origin, ids, rows, ends[0], ends[1], notes)

    def graph(
        self, kind: str, nodes: dict[str, Cells], edges: dict[str, Cells], drawing: dict[str, Cells]
    ) -> Graph:
        """The undirected graph with these columns. Those of the nodes follow ``ids``."""
        table = Table.of(self.origin, filled(edges), len(self.sources), unit="edge")
        for note in self.notes:
            table.note(note)
        described, drawn = (
            Table.of(self.origin, part, len(self.ids), unit="node") for part in (nodes, filled(drawing))
        )
        return Graph(kind, self.ids, self.sources, self.targets, table, nodes=described, drawing=drawn)


def filled(columns: dict[str, Cells]) -> dict[str, Cells]:
    return {name: cells for name, cells in columns.items() if cells.null_count < len(cells)}


def is_one_of(cells: Cells, *words: str) -> Array:
    return mask_of(pc.is_in(pc.utf8_lower(as_text(cells)), pa.array(words)))


def with_directions(graph: Graph, is_arc: Array, options: Options) -> Graph:
    """``is_arc`` marks the edges with a direction. Beside those, an edge without one runs both ways."""
    if is_arc.all() or not is_arc.any() or options.directed is False:
        return replace(graph, directed=bool(is_arc.any()) or (graph.directed and not len(is_arc)))
    both = np.flatnonzero(~is_arc & (graph.sources != graph.targets))
    graph.edges.note(f"{counted(len(both), 'undirected edge')} among directed ones count in both directions")
    return replace(
        graph,
        sources=np.r_[graph.sources, graph.targets[both]],
        targets=np.r_[graph.targets, graph.sources[both]],
        edges=graph.edges.take(np.r_[np.arange(len(is_arc)), both]),
        directed=True,
    )


def note_on_other_graphs(graph: Graph, count: int) -> None:
    if count > 1:
        graph.edges.note(f"only the first of its {count:,} graphs is read")
