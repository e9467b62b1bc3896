"""The network and its labels. A network never holds the target."""

from nodewise.data.labels import GivenLabels, Labels, LabelsLike, Origin
from nodewise.data.network import Network, per_network

__all__ = ["GivenLabels", "Labels", "LabelsLike", "Network", "Origin", "per_network"]
