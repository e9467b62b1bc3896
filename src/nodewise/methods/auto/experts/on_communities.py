"""Evidence from the communities that grow around the labels."""

from dataclasses import dataclass

import numpy as np

from nodewise.compute.types import Array
from nodewise.methods.auto.experts.expert import Case, Evidence
from nodewise.views.degrees import degrees
from nodewise.views.steps.labels import LABELS, SEEN
from nodewise.views.steps.operations import DEGREE, Spread, formula
from nodewise.views.steps.step import Step
from nodewise.views.walks import Diffusion, Mean

_WALK = Diffusion(0.9, 10, own=False)
_PER_LINK = "x / sqrt(degree + 1)"
"""On both sides of the walk: every label then starts as many walkers, and their visits count per link."""
_MEMBERS = "labels + (1 - seen) * softmax(300 * x)"
_CHANCE_MODULARITY = 1.3
"""Over the root of the mean degree: about what such a partition gets in a random graph."""


@dataclass(frozen=True)
class Communities(Evidence):
    """Each node joins the class whose walkers visit it most, and then the class of most of its neighbours.

    It speaks up only where the walkers cover the network and the classes still keep apart. Communities that
    sharp seldom come about by chance, so even one label in each says much.
    """

    def gather(self, case: Case) -> Step:
        rows, degree = case.network.rows, degrees(case.network)
        links = max(float(rows.sum(lambda _, part: part.sum(dtype=np.float64), degree)), 1e-12)

        def mean_over_links(step: Step) -> Array:
            total = rows.sum(lambda _, x, d: np.tensordot(d.T, x, 1), case.work[step], degree)
            mean: Array = (total / links).astype(np.float32)
            return mean

        walked = formula(_PER_LINK, x=LABELS, degree=DEGREE).then(Spread(_WALK))
        visits = formula(_PER_LINK, x=walked, degree=DEGREE)
        usual = np.maximum(mean_over_links(visits), 1e-20)
        reach = mean_over_links(formula("min(sum(x) / sum(usual), 1)", x=visits, usual=usual))
        leaning = formula("x / usual / max(sum(x / usual), 1e-20)", x=visits, usual=usual)
        for _ in range(2):
            case.hold(members := formula(_MEMBERS, x=leaning, labels=LABELS, seen=SEEN))
            sizes = mean_over_links(members)
            leaning = formula("x - sizes", x=members, sizes=sizes).then(Spread(Mean()))
        case.hold(members, leaning)
        agreement = mean_over_links(formula("sum(x * around)", x=members, around=leaning))
        modularity = agreement / np.maximum(1 - np.square(sizes).sum(axis=-1, keepdims=True), 0.05)
        excess = np.maximum(modularity - _CHANCE_MODULARITY * (links / len(case.network)) ** -0.5, 0)
        return formula("x * voice", x=leaning, voice=np.square(excess * reach))
