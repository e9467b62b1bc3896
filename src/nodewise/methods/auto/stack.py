"""The stack: a multinomial model with one weight an expert, which combines and calibrates them."""

from typing import NamedTuple

import numpy as np

from nodewise.compute.rows.rowwise import softmax
from nodewise.compute.types import Array

_MOST_ENTRIES = 300_000


class Expectation(NamedTuple):
    """A normal prior on an expert's weight. Experts of one school are also trusted together."""

    mean: float
    spread: float
    school: str = ""


# With few labels these decide. They were fitted once, on random splits of many real networks, and
# on the whole they say that linked nodes are alike. Overlapping experts correct each other, hence
# the negative ones. The process's mean also grows by the log of the number of classes.
EXPECTATIONS = {
    "process alone": Expectation(3.0, 1.5, "features"),
    "frequencies alone": Expectation(0.7, 0.3),
    "message": Expectation(0.0, 1.0),
    "process": Expectation(1.0, 0.7, "features"),
    "frequencies": Expectation(0.65, 0.5),
    "taught components": Expectation(0.8, 2.2, "features"),
    "taught length": Expectation(0.8, 2.2, "features"),
    "taught terms": Expectation(2.0, 1.4, "features"),
    "reports": Expectation(0.05, 0.25),
    "compatibility": Expectation(0.1, 0.3),
    "votes": Expectation(0.0, 0.6),
    "propagation": Expectation(0.35, 0.55, "likeness"),
    "log propagation": Expectation(0.07, 0.2, "likeness"),
    "neighbours": Expectation(-0.9, 0.85, "likeness"),
    "neighbours, summed": Expectation(0.15, 0.3, "likeness"),
    "log neighbours": Expectation(0.22, 0.3, "likeness"),
    "two steps": Expectation(-0.4, 0.65),
    "smoothing": Expectation(0.45, 1.0, "likeness"),
}
SCHOOL_SPREADS = {"features": 0.2, "likeness": 0.2}


def _prior(names: list[str], class_count: int) -> tuple[Array, Array]:
    """The prior's mean and precision matrix."""
    expected = [EXPECTATIONS.get(name) or EXPECTATIONS[name.partition(",")[0]] for name in names]
    mean = np.array(
        [
            e.mean + name.startswith("process") * np.log(class_count)
            for e, name in zip(expected, names, strict=True)
        ]
    )
    covariance = np.diag([float(e.spread) ** 2 for e in expected])
    for school, spread in SCHOOL_SPREADS.items():
        together = spread * mean * [e.school == school for e in expected]
        covariance += np.outer(together, together)
    return mean, np.linalg.inv(covariance)


def fit_stack(names: list[str], opinions: Array, codes: Array, folds: Array) -> tuple[Array, float]:
    """Weights for ``opinions`` (labels x classes x experts), by Newton's method.

    Row 0 uses every label. Row f is one more step, taken without fold f (from 1 on). With them comes
    the factor by which logits shrink because the weights are uncertain (MacKay, "The evidence
    framework applied to classification networks").
    """
    mean, precision = _prior(names, opinions.shape[1])
    fold_count, step = folds.max(initial=0), 1 + opinions[..., 0].size // _MOST_ENTRIES
    opinions, codes, folds = opinions[::step].astype(np.float64), codes[::step], folds[::step]
    rows, trial, best = np.arange(len(codes)), mean, -np.inf
    weights = mean
    for _ in range(60):
        shares = softmax(opinions @ trial)
        posterior = np.log(shares[rows, codes]).sum() - (trial - mean) @ precision @ (trial - mean) / 2
        if posterior < best - 1e-9:
            trial = (trial + weights) / 2
            continue
        gain, best, weights = posterior - best, posterior, trial
        centred = opinions - shares[:, None] @ opinions
        gradients, roots = centred[rows, codes], centred * np.sqrt(shares)[..., None]
        gradient = gradients.sum(axis=0) - precision @ (weights - mean)
        curvature = _gram(roots) + precision
        if gain < 0.01:
            break
        trial = weights + np.linalg.solve(curvature, gradient)
    without = [
        weights + np.linalg.solve(curvature - _gram(roots[gone]), gradient - gradients[gone].sum(axis=0))
        for gone in (folds == fold for fold in range(1, fold_count + 1))
    ]
    second, first = np.argsort(opinions @ weights, axis=1)[:, -2:].T
    leads = opinions[rows, first] - opinions[rows, second]
    closeness = np.exp(-leads @ weights)  # a lead that is certain anyway has no say
    variance = np.trace(np.linalg.solve(curvature, leads.T * closeness @ leads)) / (closeness.sum() + 1)
    return np.array([weights, *without], np.float32), float(1 + np.pi * variance / 8) ** -0.5


def _gram(roots: Array) -> Array:
    flat = roots.reshape(-1, roots.shape[-1])
    return flat.T @ flat
