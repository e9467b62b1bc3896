"""The network and its labels. A network never holds the target."""

from nodewise.data.cache import per_network
from nodewise.data.network import Network
from nodewise.data.targets.given import GivenLabels, Origin
from nodewise.data.targets.labels import Labels
from nodewise.data.targets.numbers import Numbers
from nodewise.data.targets.tags import Tags
from nodewise.data.targets.target import LabelsLike, Target

__all__ = [
    "GivenLabels",
    "Labels",
    "LabelsLike",
    "Network",
    "Numbers",
    "Origin",
    "Tags",
    "Target",
    "per_network",
]
