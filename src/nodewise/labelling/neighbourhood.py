"""A node's surroundings, cut down to what a person can read. The work is small even at a hub."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from nodewise.compute.types import Array, Sparse
from nodewise.data import Network
from nodewise.data.relations import LINKS, Arcs, Neighbours
from nodewise.labelling.record.ledger import UNLABELLED, Ledger
from nodewise.labelling.record.values import classes_in
from nodewise.labelling.titles import Titles

SHOWN = 12
_UNLABELLED_CONSIDERED = 60
_CLASSES_LISTED = 6
_SHARED_LISTED = 5


class Neighbourhood:
    """Those linked to a node, the heaviest link first; then those that share a value, the rarest first."""

    def __init__(self, ledger: Ledger, node: int) -> None:
        self._ledger, self._network, self._node = ledger, ledger.network, node
        self._groups = _groups(self._network, node)
        members = [group.nodes[np.argsort(-group.weights, kind="stable")] for group in self._groups]
        self.nodes = np.concatenate([np.empty(0, np.intp), *members])
        self._group_of = np.repeat(np.arange(len(members)), [len(each) for each in members])
        if len(members) > 1:
            first = ~pd.Index(self.nodes).duplicated()
            self.nodes, self._group_of = self.nodes[first], self._group_of[first]

    def via(self, other: int) -> str:
        """What a neighbour shares with the node. Empty for a plain link."""
        return self._groups[int(self._group_of[np.argmax(self.nodes == other)])].via

    def labelled_first(self) -> Array:
        return self.nodes[np.argsort(self._ledger.codes[self.nodes] == UNLABELLED, kind="stable")]

    def picture(self, titles: Titles) -> dict[str, Any]:
        """The labels of all neighbours in sum, and the most telling neighbours one by one."""
        ledger, network, node = self._ledger, self._network, self._node
        links = network.links
        shown = self._most_telling()
        neighbours = [
            {
                "node": other,
                "name": name,
                "label": ledger.label(other),
                "via": self.via(other),
                "beyond": tally(ledger, _row(links, other)[_row(links, other) != node], 2),
                "out": network.directed and _has(network.adjacency, node, other),
                "in": network.directed and _has(network.adjacency, other, node),
            }
            for other, name in zip(shown.tolist(), titles.of_nodes(shown), strict=True)
        ]
        shared = [g for g in self._groups if g.via and (ledger.codes[g.nodes] != UNLABELLED).any()]
        return tally(ledger, self.nodes, _CLASSES_LISTED) | {
            "shared": [{"via": each.via} | tally(ledger, each.nodes, 2) for each in shared[:_SHARED_LISTED]],
            "linked": any(not group.via for group in self._groups),
            "moreShared": len(shared[_SHARED_LISTED:]),
            "neighbours": neighbours,
            "links": [[a, b] for a in range(len(shown)) for b in range(a) if _has(links, shown[a], shown[b])],
        }

    def _most_telling(self) -> Array:
        """Labelled neighbours in proportion to their labels, then unlabelled ones that link to labels."""
        codes, links = self._ledger.codes, self._network.links
        is_labelled = codes[self.nodes] != UNLABELLED
        labelled, unlabelled = self.nodes[is_labelled], self.nodes[~is_labelled][:_UNLABELLED_CONSIDERED]
        if len(labelled) > (room := SHOWN - min(len(unlabelled), 2)):
            # Through shared values the first matter most: a rare device says more than a large city.
            pool = labelled[:room] if len(self._groups) > 1 else labelled
            labelled = _evenly(pool[np.argsort(codes[pool], kind="stable")], room)
        informed = np.array([np.sum(codes[_row(links, other)] != UNLABELLED) for other in unlabelled], int)
        unlabelled = unlabelled[np.argsort(-informed, kind="stable")]
        return np.array([*sorted(labelled, key=lambda n: self._ledger.values[codes[n]]), *unlabelled], int)[
            :SHOWN
        ]


def tally(ledger: Ledger, nodes: Array, most: int) -> dict[str, Any]:
    """How many of some nodes have a label; and their commonest classes or tags, or their median."""
    codes = ledger.codes[nodes]
    codes = codes[codes != UNLABELLED]
    found: dict[str, Any] = {"count": len(nodes), "labelled": len(codes), "classes": [], "median": None}
    if ledger.store.kind == "numbers":
        return found | {"median": float(np.median(ledger.numbers(codes))) if len(codes) else None}
    counts: Counter[str] = Counter()
    for code, count in zip(*np.unique(codes, return_counts=True), strict=True):
        counts.update(dict.fromkeys(classes_in(ledger.values[code]), int(count)))
    return found | {"classes": counts.most_common(most), "moreClasses": max(len(counts) - most, 0)}


def _groups(network: Network, node: int) -> list[Neighbours]:
    groups = []
    for name, relation in network.other_relations.items():
        if not (isinstance(relation, Arcs) and network.adjacency.nnz):  # those are among the links
            groups += [replace(group, via=group.via or name) for group in relation.neighbours(node)]
    return [*network.relations[LINKS].neighbours(node), *sorted(groups, key=lambda group: len(group.nodes))]


def _evenly(items: Array, most: int) -> Array:
    return items if len(items) <= most else items[((np.arange(most) + 0.5) * len(items) / most).astype(int)]


def _row(matrix: Sparse, node: int) -> Array:
    columns: Array = matrix.indices[matrix.indptr[node] : matrix.indptr[node + 1]]
    return columns


def _has(matrix: Sparse, source: int, target: int) -> bool:
    return bool((_row(matrix, source) == target).any())
