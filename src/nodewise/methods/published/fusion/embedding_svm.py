"""An SVM on a graph embedding, with or without the features (``svm-{m,g,l,bopm}-{a,ax}``)."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import scipy.sparse as sp

from nodewise.compute.rows.product import product
from nodewise.compute.rows.rowwise import row_norms
from nodewise.compute.types import Array, Sparse
from nodewise.data import Labels, Network, per_network
from nodewise.errors import InputError
from nodewise.methods.base import Effects, GridMethod, Setting
from nodewise.methods.published.fusion.base_classifier import WithBaseClassifier, sharing
from nodewise.views.components import components
from nodewise.views.design import Design, feature_design
from nodewise.views.embeddings import BagOfPathsModularity, Embedding, Geary, LocalPCA, Moran, eigenvectors

__all__ = ["BagOfPathsModularity", "EmbeddingSVM", "Geary", "LocalPCA", "Moran"]

_LARGE_NETWORK = 50_000
_TOLERANCE = 1e-2
_FAINT = 0.01


@dataclass(frozen=True)
class EmbeddingSVM(WithBaseClassifier, GridMethod):
    """A linear SVM on the leading vectors of an embedding, scaled to weigh as much as the features.

    Args:
        embedding: ``Moran()``, ``Geary()``, ``LocalPCA()`` or ``BagOfPathsModularity()``.
        uses_features: whether the nodes' features stand beside the embedding.
        dimensions: how many vectors to use; tuned by default.
    """

    embedding: Embedding = field(default_factory=Moran)
    uses_features: bool = True
    dimensions: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.embedding, Embedding):
            raise InputError(f"embedding is an object such as Moran(), not {self.embedding!r}.")
        if self.dimensions is not None and self.dimensions < 1:
            raise InputError(f"dimensions must be at least 1, not {self.dimensions}.")

    def grid(self, network: Network, labels: Labels) -> list[Setting]:
        most = self._vectors(network).shape[1]
        sizes = [most] if self.dimensions else dict.fromkeys([-(-most // 4), most, -(-most // 16)])
        return [{"dimensions": size, **cost} for size in sizes for cost in self.costs()]

    def score(
        self, network: Network, labels: Labels, settings: list[Setting], nodes: Array | None, seed: int
    ) -> Iterator[Array]:
        # Only the rows in play are gathered, so that a fold costs nothing per unlabelled node.
        rows: Array | slice = slice(None)
        if nodes is not None:
            rows, nodes = np.r_[labels.nodes, nodes], len(labels) + np.arange(len(nodes))
            labels = replace(labels, nodes=np.arange(len(labels)))
        for size, run in sharing(settings, "dimensions"):
            yield from self.learn(self._design(network, size, rows), labels, run, nodes, seed)

    def column_effects(
        self, network: Network, labels: Labels, setting: Setting, node: int, seed: int
    ) -> Effects | None:
        design = self._design(network, setting["dimensions"], slice(None))
        return self.linear_effects(network, labels, design, setting, node) if self.uses_features else None

    def _design(self, network: Network, size: int, rows: Array | slice) -> Design:
        vectors, memberships = self._vectors(network)[rows, :size], _memberships(network.bare)
        # Eigenvectors often crowd on a few nodes, so each row gets unit length, unless it is noise.
        lengths = np.hypot(row_norms(vectors), np.float32(_FAINT * np.sqrt(size / len(network))))
        design = Design(vectors / lengths, None if memberships is None else memberships[rows])
        return feature_design(network)[rows].beside(design) if self.uses_features else design

    def _vectors(self, network: Network) -> Array:
        most = 128 if len(network) <= _LARGE_NETWORK else 64
        count = self.dimensions or int(np.clip(len(network) // 20, 8, most))
        return _smooth_vectors(network.bare, self.embedding, count)


@per_network
def _smooth_vectors(network: Network, embedding: Embedding, count: int) -> Array:
    """The eigenvectors on which linked nodes are alike. A tiny network soon runs out of them."""
    vectors = eigenvectors(network, embedding, count, _TOLERANCE)
    alike = np.einsum("ij,ij->j", vectors, product(network.links, vectors)) > 1e-3
    return vectors if alike.all() else np.ascontiguousarray(vectors[:, alike])


@per_network
def _memberships(network: Network) -> Sparse | None:
    """Indicators of all components but a giant one: the trivial eigenvectors, kept sparse."""
    component = components(network)
    sizes = np.bincount(component)
    kept = (sizes > 1) & (sizes <= len(network) / 2)
    nodes = np.flatnonzero(kept[component]).astype(np.int32)
    entries = (
        np.ones(len(nodes), np.float32),
        (nodes, (np.cumsum(kept, dtype=np.int32) - 1)[component[nodes]]),
    )
    return sp.csr_array(entries, (len(network), kept.sum())) if len(nodes) else None
