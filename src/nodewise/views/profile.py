"""The structural profile of a network, and the kind of selection that it suggests.

From Kajdanowicz, Michalski, Musial and Kazienko, "Learning in unlabeled networks: an active learning
and inference approach", Tables 1 and 2 and Section 6.1.
"""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from nodewise.compute.graph.communities import louvain
from nodewise.compute.graph.paths import shortest_paths
from nodewise.data import Network, per_network
from nodewise.views.components import components
from nodewise.views.measures import clustering
from nodewise.views.paths import affordable_sources, paths

GROUPS = {1: "small-world", 2: "connected, with modest clustering", 3: "sparse and fragmented"}
_MOSTLY = 2 / 3


@dataclass(frozen=True)
class StructuralProfile:
    nodes: int
    edges: int
    directed: bool
    mean_degree: float
    """Edges at a node, or arcs out of it."""
    path_length: float
    """The mean number of hops between two nodes that a path joins."""
    components: int
    largest_component: float
    """Its share of the nodes."""
    modularity: float
    density: float
    diameter: int
    clustering: float
    exact_paths: bool
    """If not, the path length is an estimate and the diameter a lower bound."""

    @property
    def group(self) -> int:
        """The paper's group: a key of ``GROUPS``."""
        if self.clustering > 0.3:
            return 1
        return 3 if self.clustering < 0.05 and self.largest_component < _MOSTLY else 2

    @property
    def group_name(self) -> str:
        if self.group != 2 or self.components == 1:
            return GROUPS[self.group]
        parts = "fragmented" if self.largest_component < _MOSTLY else "mostly connected"
        return GROUPS[2].replace("connected", parts)

    @property
    def selection(self) -> str:
        """What the paper's rule recommends: ``direct`` or ``neighbour``."""
        return "direct" if self.group == 3 else "neighbour"

    @property
    def advice(self) -> str:
        what = (
            "the ranked nodes themselves" if self.selection == "direct" else "neighbours of the ranked nodes"
        )
        return f"If you choose nodes by a measure, the rule of Kajdanowicz and others is to label {what}."

    def summary(self) -> dict[str, Any]:
        return asdict(self) | {name: getattr(self, name) for name in ("group", "group_name", "selection")}

    def __str__(self) -> str:
        about, at_least = ("", "") if self.exact_paths else ("about ", "at least ")
        return (
            f"Structure: {self.group_name} (group {self.group}).\n"
            f"  mean degree {self.mean_degree:,.2f}, density {self.density:.2g}, "
            f"clustering {self.clustering:.3f}, modularity {self.modularity:.2f}\n"
            f"  path length {about}{self.path_length:,.2f}, diameter {at_least}{self.diameter:,}, "
            f"components {self.components:,} (the largest has {self.largest_component:.1%} of the nodes)\n"
            f"  {self.advice}"
        )


def structural_profile(network: Network) -> StructuralProfile:
    """Degree, path length, components, modularity, density, diameter and clustering."""
    return _profile(network.bare)


@per_network
def _profile(network: Network) -> StructuralProfile:
    count, entries = len(network), int(network.adjacency.nnz)
    sizes, sources = np.bincount(components(network)), affordable_sources(network)
    found, exact = paths(network, sources), bool(sizes.max() <= sources)
    diameter = found.longest
    if not exact:  # the far end of one long path is likely to start a longer one
        again = shortest_paths(network.adjacency, np.array([found.farthest]), np.ones(1))
        diameter = max(diameter, again.longest)
    return StructuralProfile(
        nodes=count,
        edges=network.edge_count,
        directed=bool(network.directed),
        mean_degree=entries / count,
        path_length=found.total_length / max(found.pairs, 1),
        components=len(sizes),
        largest_component=float(sizes.max() / count),
        modularity=louvain(network.links)[1],
        density=entries / max(count * (count - 1), 1),
        diameter=int(diameter),
        clustering=float(clustering(network).mean()),
        exact_paths=exact,
    )
