"""The columns that the trees may split on."""

from collections.abc import Iterable

import numpy as np

from nodewise.compute.types import Array
from nodewise.data import Network, per_network
from nodewise.features.encoding import encoded
from nodewise.views.kernels.of_features import leading_components, numbers_of, text_length
from nodewise.views.kernels.of_links import structural_role
from nodewise.views.kernels.operations import Join, Spread
from nodewise.views.kernels.steps import Step
from nodewise.views.walks import Mean


@per_network
def tree_columns(network: Network, rank: int) -> Step | None:
    """Those that use no label."""
    features = encoded(network)
    blocks = [block for block in features.blocks if block.numbers]
    own = [numbers_of(network, block) for block in blocks if len(block.numbers) <= rank // 2]
    if features.term_names or len(own) < len(blocks):
        own.append(leading_components(network, rank, 8))
    if features.term_names:
        own.append(text_length(network))
    if network.edge_count:
        own += [structural_role(network.bare, rank), *(step.then(Spread(Mean())) for step in own)]
    return Step(Join(), tuple(own)) if own else None


def tree_input(fixed: Array, logits: Array, opinions: Iterable[Array]) -> Array:
    by_class = [logits - logits.mean(axis=1, keepdims=True), *opinions]
    # Of two classes, one column says it all.
    return np.hstack(
        [fixed, *(part[:, :1] if part.shape[1] == 2 else part for part in by_class)], dtype=np.float32
    )
