"""A node's surroundings, cut down to what a person can read. The work is small even at a hub."""

from typing import Any

import numpy as np

from nodewise.compute.types import Array, Sparse
from nodewise.data import Network
from nodewise.labelling.ledger import UNLABELLED, Ledger
from nodewise.report.naming import display_names, shortened

SHOWN = 12
_UNLABELLED_CONSIDERED = 60
_CLASSES_LISTED = 6


def neighbourhood(network: Network, ledger: Ledger, node: int) -> dict[str, Any]:
    """The labels of all neighbours in sum, and the most telling neighbours one by one."""
    links = network.links
    row = slice(*links.indptr[node : node + 2])
    around, weights = links.indices[row], links.data[row]
    shown = _most_telling(links, ledger.codes, around, weights)
    neighbours = [
        {
            "node": other,
            "name": shortened(name, 120),
            "label": ledger.label(other),
            "beyond": _tally(ledger, _row(links, other)[_row(links, other) != node])[:2],
            "out": network.directed and _has(network.adjacency, node, other),
            "in": network.directed and _has(network.adjacency, other, node),
        }
        for other, name in zip(shown.tolist(), display_names(network, shown), strict=True)
    ]
    return {
        "degree": len(around),
        "labelled": int(np.count_nonzero(ledger.codes[around] != UNLABELLED)),
        "tally": _tally(ledger, around),
        "neighbours": neighbours,
        "links": [[a, b] for a in range(len(shown)) for b in range(a) if _has(links, shown[a], shown[b])],
    }


def _most_telling(links: Sparse, codes: Array, around: Array, weights: Array) -> Array:
    """Labelled neighbours in proportion to their classes, then unlabelled ones that link to labels."""
    if len(around) and weights.min() < weights.max():
        around = around[np.argsort(-weights, kind="stable")]
    is_labelled = codes[around] != UNLABELLED
    labelled, unlabelled = around[is_labelled], around[~is_labelled][:_UNLABELLED_CONSIDERED]
    if len(labelled) > (room := SHOWN - min(len(unlabelled), 2)):
        by_class = labelled[np.argsort(codes[labelled], kind="stable")]
        labelled = by_class[((np.arange(room) + 0.5) * len(labelled) / room).astype(int)]
    informed = np.array([np.sum(codes[_row(links, other)] != UNLABELLED) for other in unlabelled], int)
    unlabelled = unlabelled[np.argsort(-informed, kind="stable")]
    return np.concatenate([labelled[np.argsort(codes[labelled], kind="stable")], unlabelled])[:SHOWN]


def _row(matrix: Sparse, node: int) -> Array:
    columns: Array = matrix.indices[matrix.indptr[node] : matrix.indptr[node + 1]]
    return columns


def _has(matrix: Sparse, source: int, target: int) -> bool:
    return bool((_row(matrix, source) == target).any())


def _tally(ledger: Ledger, nodes: Array) -> list[tuple[str, int]]:
    codes = ledger.codes[nodes]
    counts = np.bincount(codes[codes != UNLABELLED])
    commonest = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    return [(ledger.names[code], int(counts[code])) for code in commonest[:_CLASSES_LISTED]]
