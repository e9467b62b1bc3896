"""All that a saved model holds. docs/models.md describes the file."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from nodewise.compute.types import Array
from nodewise.data import Target
from nodewise.data.mask import Mask
from nodewise.data.network import Linking
from nodewise.features.encoding import Encoder
from nodewise.io.reduce.recipe import Recipe
from nodewise.saved.drift import Profile
from nodewise.saved.roster import Roster
from nodewise.validation.calibration import Calibration
from nodewise.validation.estimates.conformal import Thresholds
from nodewise.views.steps.step import Step


@dataclass(frozen=True, eq=False)
class Scorer:
    """From a network's columns and links to answers."""

    mask: Mask
    linking: Linking
    steps: Step
    calibration: Calibration
    unknown: Array
    """The answer for a node that nothing is known about."""
    hedge: float
    thresholds: Thresholds
    held_out: Array
    """Each label's answer from a fit that had not seen it, or NaN."""
    parameters: dict[str, Any]
    profile: Profile


class Inputs(NamedTuple):
    """How the data was read."""

    options: dict[str, Any]
    """Keywords of ``nodewise.read``."""
    recipe: Recipe | None
    directed: bool
    relations: tuple[str, ...]
    timed: bool
    weight: str | None
    """The edges' column of weights."""


@dataclass(frozen=True, eq=False)
class Contents:
    inputs: Inputs
    labels: Target
    """Their nodes are positions in the roster."""
    roster: Roster
    encoder: Encoder
    scorer: Scorer
    portable: Scorer | None
    """For other networks, if ``scorer`` rests on this one's layout."""
    unmasked: Scorer | None
    """If most nodes had labels, and values that the few others lacked: for new nodes that have them too."""
    nearby: Step | None
    """``scorer``'s steps for new nodes, from their neighbours alone. Only a large network has them."""
    positive: int | None
    only_positives: bool
    coverage: float | None
    precision: float | None
    biased: bool
    """Whether the labels were no random sample."""
    warnings: tuple[str, ...]
    """Those of the fit that hold wherever the model is used."""
