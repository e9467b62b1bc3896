"""The network and its labels. A network never holds the target."""

from nodewise.network.labels import GivenLabels, Labels, LabelsLike, Origin
from nodewise.network.network import Network, per_network

__all__ = ["GivenLabels", "Labels", "LabelsLike", "Network", "Origin", "per_network"]
