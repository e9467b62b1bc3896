"""Everything that ``auto`` decides from the size of the job, in one place."""

from dataclasses import dataclass

import numpy as np

from nodewise.data import Network, Target
from nodewise.features.encoding import encoded
from nodewise.validation.splitters import ENOUGH_TESTED
from nodewise.views.steps.step import Resolution

_ENTRIES_A_BLOCK = 32_000_000
_FEWEST_NODES_HALVED = 150_000
_FEWEST_FOLDS, _FOLDS, _MOST_FOLDS = 4, 10, 50
_FEW_LABELS, _FEW_ENTRIES = 300, 300_000
_MANY_LABELS, _MANY_ENTRIES = 1000, 500_000
_MOST_LABELS_REWEIGHED = 1000
_MOST_LABELS_IN_DUAL, _MOST_LABELS_WITHOUT_FEATURES = 2500, 4000
_ENTRIES_TO_DIFFUSE = 250_000_000
_MOST_LINKS_EMBEDDED = 2_000_000
_FEWEST_LABELS_FOR_TREES, _FEWEST_BESIDE_LINKS = 80, 150
_MOST_LABELS_A_COMMUNITY = 15
_MOST_COLUMNS_FOR_TREES, _FEWEST_LABELS_DEAR = 32, 4000
_FEWEST_NODES_FRUGAL, _TREES_TIMES_NODES = 50_000, 150_000_000
_MOST_STEPS, _ENTRIES_TO_PROPAGATE = 300, 1_500_000_000


@dataclass(frozen=True)
class Plan:
    resolution: Resolution
    folds: int
    folds_at_once: int
    """Only the first of these batches runs, unless every label must be tested."""
    weights_by_fold: bool
    """Few labels can be fitted too well by a dozen weights, so each fold then gets its own."""
    dual: bool
    """Whether the process is solved on the labels' kernel. If not, the sparse views drop out."""
    diffusion_kernels: bool
    """They take a walk from every label, which is time well spent on a number or on tags."""
    matern_kernels: bool
    """They compare every node with every label."""
    fine_embedding: bool
    communities: bool
    """Whether the labels are so few that the shape of the network may say more than they do."""
    trees: bool
    wary: bool
    """Whether labels are so few beside the links that trees may only correct, and must gain surely."""
    frugal: bool
    """Whether there are so many nodes for each label that trees must earn the time to apply them."""
    dear_trees: bool
    """Whether growing or applying them would take most of the time."""
    most_trees: int
    most_steps: int
    """Of label propagation."""

    @staticmethod
    def of(
        nodes: int, labels: int, columns: int, links: int = 0, features: bool = True, classes: bool = True
    ) -> "Plan":
        """``links`` counts those that may be walked both ways."""
        dual = labels <= (_MOST_LABELS_IN_DUAL if features else _MOST_LABELS_WITHOUT_FEATURES)
        at_once = int(np.clip(_ENTRIES_A_BLOCK // (nodes * max(columns, 1)) - 1, 1, _FOLDS))
        at_once = at_once if at_once == _FOLDS else 2 ** int(np.log2(at_once))  # products are quickest so
        # When only some folds can run, larger ones keep enough labels held out.
        folds = int(np.clip(labels * at_once // ENOUGH_TESTED, max(3, at_once), _FOLDS))
        if labels <= _FEW_LABELS and at_once == _FOLDS:  # more cost little, and leave the seed less to say
            folds = at_once = int(np.clip(_FEW_ENTRIES // (nodes * max(columns, 1)), _FOLDS, _MOST_FOLDS))
        elif labels >= _MANY_LABELS and nodes * columns > _MANY_ENTRIES and at_once > _FEWEST_FOLDS:
            folds = at_once = _FEWEST_FOLDS  # a quarter of so many labels makes little difference
        enough = _FEWEST_BESIDE_LINKS if links else _FEWEST_LABELS_FOR_TREES
        frugal = nodes >= max(_FEWEST_NODES_FRUGAL, 10 * labels)
        diffusion = dual and not classes and links > 0 and (links + 5 * nodes) * labels <= _ENTRIES_TO_DIFFUSE
        return Plan(
            resolution_for(nodes),
            folds,
            at_once,
            weights_by_fold=labels <= _MOST_LABELS_REWEIGHED,
            dual=dual,
            diffusion_kernels=diffusion,
            matern_kernels=diffusion or (dual and not links and nodes * labels <= _ENTRIES_TO_DIFFUSE),
            fine_embedding=not features
            and labels > _MOST_LABELS_IN_DUAL
            and 0 < links <= _MOST_LINKS_EMBEDDED,
            trees=labels * at_once / folds >= enough and columns <= _MOST_COLUMNS_FOR_TREES,
            communities=labels <= _MOST_LABELS_A_COMMUNITY * max(columns, 5),
            wary=links > 0 and labels <= _FEW_LABELS,
            frugal=frugal,
            dear_trees=frugal or labels >= _FEWEST_LABELS_DEAR,
            most_trees=_TREES_TIMES_NODES // nodes,
            most_steps=min(_MOST_STEPS, _ENTRIES_TO_PROPAGATE // (nodes * (at_once + 1) * max(columns, 1))),
        )

    def require_memory(self, network: Network, target: Target) -> None:
        features, columns = encoded(network), target.width
        a_node = self.resolution.rank * (10 if features.names else 5) + columns * (
            7 * self.folds_at_once + 10
        )
        size = 4 * (len(network) * a_node + 4 * len(features.term_names) * self.folds_at_once * columns)
        network.rows.require_memory(size, f"Predicting {columns:,} {target.kind} for {len(network):,} nodes")


def resolution_for(nodes: int) -> Resolution:
    rank = int(np.clip(16 * round(2 * (1e6 / nodes) ** 0.4 - 0.1), 16, 128))  # 32 at a million
    return Resolution(rank, half_precision=nodes >= _FEWEST_NODES_HALVED)
