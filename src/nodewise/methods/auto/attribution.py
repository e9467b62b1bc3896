"""What each column adds to a node's scores in the Gaussian process."""

import numpy as np

from nodewise.compute.types import Array
from nodewise.data import Labels, Network
from nodewise.features.encoding import encoded
from nodewise.methods.auto.process import Solution
from nodewise.views.feature_views import common_terms, projection
from nodewise.views.kernels import DenseView, Recipe, View


def column_effects(
    network: Network, labels: Labels, views: list[View], solution: Solution, node: int
) -> tuple[Array, Array]:
    """Columns x classes, through the node's own values and through those of the nodes around it.

    The parts add up to the scores of the views that are linear in the columns, up to a constant.
    """
    features = encoded(network)
    own_values = np.r_[features.numbers[node], features.terms[[node]].toarray()[0]]
    own, nearby = np.zeros((2, len(own_values), labels.class_count))
    first_term = len(features.number_names)
    for view, of_trials in zip(views, solution.coefficients, strict=True):
        coefficients = of_trials[:, 0] * (view.scale if isinstance(view, DenseView) else 1)
        if view.name == "numbers":
            own[:first_term] += own_values[:first_term, None] * coefficients
        elif view.name == "terms":
            own[first_term:] += own_values[first_term:, None] * (view.block[labels.nodes].T @ coefficients)
        elif view.name == "common terms":
            own[first_term + common_terms(network)] += view.block[node][:, None] * coefficients
        elif isinstance(view, DenseView) and view.recipe:
            share, mixed, slopes = _through(network, view.recipe, coefficients, node)
            own += (share * own_values)[:, None] * slopes
            nearby += (mixed - share * own_values)[:, None] * slopes
    return own, nearby


def _through(network: Network, recipe: Recipe, coefficients: Array, node: int) -> tuple[float, Array, Array]:
    """The node's own share of a view's row, the values mixed into that row, and each column's slope."""
    features, (of_numbers, of_terms, mean) = encoded(network), projection(network)
    sources = np.zeros((len(network), 1), np.float32)
    sources[node] = 1
    sources = (recipe.walk.transposed(network, sources) if recipe.walk else sources)[:, 0]
    numbers, terms = sources @ features.numbers, sources @ features.terms
    mixing = np.eye(len(mean)) if recipe.mixing is None else recipe.mixing
    slopes = mixing @ coefficients
    if recipe.unit:
        row = (np.r_[numbers @ of_numbers, terms @ of_terms] - sources.sum() * mean) @ mixing
        slopes /= max(float(np.linalg.norm(row)), 1e-12)
    split = of_numbers.shape[1]
    by_column = np.vstack([of_numbers @ slopes[:split], of_terms @ slopes[split:]])
    return float(sources[node]), np.r_[numbers, terms], by_column
