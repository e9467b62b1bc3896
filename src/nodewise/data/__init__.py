"""The network and its labels. A network never holds the target."""

from nodewise.data.network import Network, per_network
from nodewise.data.targets.given import GivenLabels, Origin
from nodewise.data.targets.labels import Labels
from nodewise.data.targets.target import LabelsLike, Target

__all__ = ["GivenLabels", "Labels", "LabelsLike", "Network", "Origin", "Target", "per_network"]
