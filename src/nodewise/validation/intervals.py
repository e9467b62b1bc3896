"""A number's value and interval, from held-out residuals. Intervals are wider where less is known.

These are normalised conformal intervals (Papadopoulos, Gammerman and Vovk, "Normalized nonconformity
measures for regression conformal prediction"), made on the scale of the model and then transformed back.
"""

from dataclasses import dataclass, replace

import numpy as np

from nodewise.compute.types import Array
from nodewise.data import Network, Numbers, Origin, Target
from nodewise.data.targets.scale import Scale
from nodewise.validation.calibration import Calibration
from nodewise.views.kernels.of_features import NUMBERS, TERMS
from nodewise.views.steps.labels import LABELS, SEEN, supply_of
from nodewise.views.steps.operations import DEGREE, Spread, TermCount, formula
from nodewise.views.steps.step import Step, Workspace
from nodewise.views.walks import Mean

_KNOTS = np.linspace(0.005, 0.995, 199)
_SMEARED = slice(4, None, 10)
_FEWEST_TYPICAL = 30
_RIDGE = 30.0


@dataclass(frozen=True, eq=False)
class Intervals(Calibration):
    """Its answers have three columns: the expected value, and the interval's two ends."""

    scale: Scale
    knowledge: Step
    span: tuple[float, float]
    """Of the labels, on the model's scale. Scores are held near it."""
    centre: Array
    slopes: Array
    """Of the log of a residual's size."""
    residuals: Array
    """Quantiles of the held-out residuals, each divided by its expected size."""
    reach: tuple[float, float]
    """The same, for the interval's ends."""
    coverage: float
    plain: tuple[float, ...]
    """The answer from the labels alone."""

    @staticmethod
    def fit(network: Network, target: Numbers, held_out: Array, coverage: float) -> "Intervals":
        truth = target.matrix[:, 0]
        used = np.isfinite(held_out[:, 0])
        if (typical := used & (target.origins != Origin.SUGGESTED)).sum() >= _FEWEST_TYPICAL:
            used = typical
        span = float(truth.min()), float(truth.max())
        work, knowledge = Workspace(network, supply_of(network, target)), _knowledge()
        known = network.rows.take(work[knowledge], target.nodes[used])
        design, errors = _design(np.clip(held_out[used], *span), known), truth[used] - held_out[used, 0]
        centre, slopes = design.sum(axis=0) / max(len(design), 1), np.zeros(design.shape[1])
        if len(errors) > 1:
            slopes = _log_sizes(design - centre, np.abs(errors) + 1e-6)
            errors = errors / _sizes(design - centre, slopes)
        else:
            errors = np.array([-1.0, 1.0]) * (not target.is_constant)
        low, high = _conformal_ends(errors, coverage)
        middle = np.median(target.values)
        # On a log scale, one wild label could otherwise put the ends orders of magnitude past all of them.
        scale, margin = target.scale, np.ptp(target.values) * max(1, _FEWEST_TYPICAL / len(target))
        lowest, highest = np.clip(
            [target.values.min() - margin, target.values.max() + margin], scale.lowest, scale.highest
        )
        return Intervals(
            replace(scale, lowest=float(lowest), highest=float(highest)),
            knowledge,
            span,
            centre,
            slopes,
            np.quantile(errors - errors.mean(), _KNOTS)[_SMEARED],
            (min(float(low), 0), max(float(high), 0)),
            coverage,
            (float(target.values.mean()), *(middle + _conformal_ends(target.values - middle, coverage))),
        )

    @property
    def context(self) -> list[Step]:
        return [self.knowledge]

    def __call__(self, scores: Array, *context: Array) -> Array:
        scale, slack = self.scale, (self.span[1] - self.span[0]) * (0.25 if self.scale.power else 0.03)
        sizes = _sizes(_design(np.clip(scores, *self.span), context[0]) - self.centre, self.slopes)[:, None]
        scores = np.clip(scores, self.span[0] - slack, self.span[1] + slack)
        # The mean of a curved scale is not the curve of the mean (Duan, "Smearing estimate").
        values = scale.backward(scores + sizes * self.residuals).mean(axis=1)
        return bounded(scale, np.c_[values, scale.backward(scores + sizes * np.array(self.reach))])

    def given(self, target: Target) -> Array:
        return np.repeat(target.values[:, None], 3, axis=1)

    def unknown(self, target: Target) -> Array:
        return bounded(self.scale, np.array([self.plain]))[0]  # type: ignore[no-any-return]


def bounded(scale: Scale, answers: Array) -> Array:
    """Ends that are possible values, and lie either side of the value."""
    values, low, high = np.clip(answers, scale.lowest, scale.highest).T
    if scale.whole:
        # Rounding inwards keeps the same whole numbers inside, and so the coverage.
        low, high = np.minimum(np.ceil(low), np.floor(values)), np.maximum(np.floor(high), np.ceil(values))
    return np.column_stack([values, np.minimum(low, values), np.maximum(high, values)])


def _conformal_ends(errors: Array, coverage: float) -> Array:
    """The quantiles at conformal prediction's ranks. With too few errors for those, the ends move out."""
    width = coverage * (len(errors) + 1) / max(len(errors) - 1, 1)
    ends: Array = np.quantile(errors, np.clip([0.5 - width / 2, 0.5 + width / 2], 0, 1)) * max(1, width) ** 2
    return ends


def _knowledge() -> Step:
    """How much is known of each node: its links, the labels near it and their spread, and its cells."""
    near = formula("flat(join(seen, labels, square(labels)))", seen=SEEN, labels=LABELS).then(Spread(Mean()))
    share, count = "(near[:1] + 1e-9)", "(near[:1] * degree)"
    variance = f"max(near[2:] / {share} - square(near[1:2] / {share}), 0)"
    columns = (
        f"degree + 1, {count} + 0.5, sqrt(({count} * {variance} + 0.5) / ({count} + 1))",
        "sum(abs(numbers) > 0) + exp(length), mean(square(join(numbers, 0 * degree))) + 0.3",
    )
    text = f"log(join({', '.join(columns)}))"
    return formula(text, near=near, degree=DEGREE, numbers=NUMBERS, length=TERMS.then(TermCount()))


def _design(scores: Array, knowledge: Array) -> Array:
    return np.hstack([scores, np.abs(scores), knowledge])


def _sizes(centred: Array, slopes: Array) -> Array:
    sizes: Array = np.exp(np.clip(centred @ slopes, -2, 2))
    return sizes


def _log_sizes(centred: Array, sizes: Array) -> Array:
    """Slopes of a gamma regression with a log link, by Fisher scoring."""
    ridge = _RIDGE * np.diag(np.minimum(centred.var(axis=0) + 0.02, 1))
    information, slopes = centred.T @ centred + ridge, np.zeros(centred.shape[1])
    for _ in range(8):
        ratios = sizes / _sizes(centred, slopes)
        slopes += np.linalg.solve(
            information, centred.T @ np.minimum(ratios / ratios.mean() - 1, 5) - ridge @ slopes
        )
    return slopes
