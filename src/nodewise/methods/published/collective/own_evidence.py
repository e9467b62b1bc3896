"""What a node's own features say about its class: the starting point of ``ica`` and ``lbp``."""

import warnings

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from nodewise.compute.types import Array
from nodewise.data import Labels, Network
from nodewise.methods.published.collective.affinity import class_prior
from nodewise.validation.splitters import Splitter
from nodewise.views.design import Design, feature_design

_FOLDS = 3
_MOST_COEFFICIENTS, _MOST_LABELS, _MOST_SCORES = 1_000_000, 50_000, 10_000_000


def own_evidence(network: Network, labels: Labels, seed: int) -> Array | None:
    """Log odds for each class beyond its prior, from logistic regression; None without features.

    Held-out labels set their scale, so features that say nothing give about 0. A labelled node's
    row comes from a model that had not seen it.
    """
    if not network.features or not (design := feature_design(network)).width:
        return None
    most = min(_MOST_LABELS, _MOST_SCORES // labels.class_count)
    if len(labels) > most:
        labels = labels[np.sort(Splitter.of(labels).order(seed)[:most])]
    known, folds = design[labels.nodes], Splitter.of(labels).assign(_FOLDS, seed)
    prior = np.log(class_prior(labels))
    held_out = np.zeros((len(labels), labels.class_count), np.float32)
    weights, bias = np.zeros((design.width, labels.class_count), np.float32), np.zeros_like(held_out[0])
    for fold in range(_FOLDS):
        hidden = folds == fold
        slopes, intercepts = _logistic(known[~hidden], labels[~hidden])
        held_out[hidden] = known[hidden].times(slopes) + intercepts
        weights += slopes / _FOLDS
        bias += intercepts / _FOLDS

    # A class's only label is unknown to the model that holds it out, and says nothing about the scale.
    tried = np.flatnonzero(labels.counts[labels.codes] > 1)

    def loss(scale: float) -> float:
        likelihood = log_softmax(scale * held_out[tried] + prior, axis=1)[
            np.arange(len(tried)), labels.codes[tried]
        ]
        return float((scale - 1) ** 2 / 2 - likelihood.sum())

    scale = np.float32(minimize_scalar(loss, bounds=(0, 5), options={"xatol": 0.02}).x)
    evidence = design.times(scale * weights) + scale * bias
    evidence[labels.nodes] = scale * held_out
    return evidence  # type: ignore[no-any-return]


def _logistic(known: Design, labels: Labels) -> tuple[Array, Array]:
    """Slopes and intercepts, less the log prior. They are 0 for a class without labels."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    slopes = np.zeros((known.width, labels.class_count), np.float32)
    intercepts = np.zeros(labels.class_count, np.float32)
    present, size = np.flatnonzero(labels.counts), known.squares(axis=0)
    columns = np.sort(
        np.argsort(-size)[: min(np.count_nonzero(size), _MOST_COEFFICIENTS // labels.class_count)]
    )
    if len(present) < 2 or not len(columns):
        return slopes, intercepts
    with warnings.catch_warnings():
        # Stopping early only regularises more, and the scale is set afterwards.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        model = LogisticRegression(C=5, tol=1e-3, max_iter=50).fit(known.matrix()[:, columns], labels.codes)
    signs = np.array([-0.5, 0.5]) if len(present) == 2 else 1
    slopes[np.ix_(columns, present)] = model.coef_.T * signs
    beyond_prior = model.intercept_ * signs - np.log(labels.counts[present])
    intercepts[present] = beyond_prior - beyond_prior.mean()
    return slopes, intercepts
