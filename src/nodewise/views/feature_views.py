"""Views of the features: a node's own, and those of the nodes around it."""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp

from nodewise.compute.linalg.low_rank import principal_directions
from nodewise.compute.rows.product import product_of_rows
from nodewise.compute.rows.rowwise import unit_rows
from nodewise.compute.types import Array, Block, Sparse
from nodewise.data import Network, per_network
from nodewise.features.encoding import encoded
from nodewise.progress import track
from nodewise.views.kernels import (
    DenseView,
    Family,
    Recipe,
    SparseView,
    View,
    for_keeping,
    fourier_features,
    rank_for,
    sample_of,
)
from nodewise.views.walks import Diffusion, Mean, directions, neighbour_mean

_MOST_TERMS_SAMPLED = 700_000
_MAIN_RANKS = (12, 32)
_MOST_NUMBERS_CURVED = 32
_FEWEST_COLUMNS_NORMALISED = 16
"""With fewer, a row's length is too much of what it says to throw away."""


@per_network
def projection(network: Network) -> tuple[Array, Array, Array]:
    """Matrices that take the numbers and the terms to principal components, and the components' mean."""
    features, nodes, rank = encoded(network), sample_of(network), rank_for(network)
    numbers, terms = network.rows.take(features.numbers, nodes), network.rows.take(features.terms, nodes)
    terms = terms[:: 1 + terms.nnz // _MOST_TERMS_SAMPLED]
    for_numbers = min(numbers.shape[1], max(rank // 2, rank - terms.shape[1]))
    matrices, means = [], []
    for sample, width in ((numbers, for_numbers), (terms, min(terms.shape[1], rank - for_numbers))):
        matrix = principal_directions(sample, width)
        spread = np.sqrt((sample[:: 1 + sample.shape[0] // 2000] @ matrix).var(axis=0).sum())
        matrices.append(matrix / max(float(spread), 1e-3))
        means.append(sample.mean(axis=0) @ matrices[-1])
    return matrices[0], matrices[1], np.concatenate(means).astype(np.float32)


@per_network
def components_of_features(network: Network) -> Block:
    """Centred principal components: the numbers', then the terms', each set strongest first."""
    features, (of_numbers, of_terms, mean) = encoded(network), projection(network)

    def project(span: range, numbers: Array, terms: Sparse) -> Array:
        both: Array = np.hstack([numbers @ of_numbers, product_of_rows(terms, of_terms, range(len(span)))])
        return both - mean  # type: ignore[no-any-return]

    return network.rows.map(project, features.numbers, features.terms)


@per_network
def leading_components(network: Network, count: int) -> Block:
    """The ``count`` strongest of those components."""
    block = components_of_features(network)
    strongest = np.argsort(-network.rows.take(block, sample_of(network, 4000)).var(axis=0))[:count]
    return network.rows.map(lambda _, part: part[:, strongest], block)


@per_network
def term_counts(network: Network) -> Array:
    """How many nodes have each term."""
    counts: Array = network.rows.sum(
        lambda _, terms: np.bincount(terms.indices, minlength=terms.shape[1]), encoded(network).terms
    )
    return counts


@per_network
def term_shares(network: Network) -> Array:
    """Each term's share of all the terms' weight."""
    totals: Array = network.rows.sum(lambda _, terms: terms.sum(axis=0), encoded(network).terms)
    shares: Array = totals / max(totals.sum(), 1e-12)
    return shares


@per_network
def wordiness(network: Network) -> Block:
    """The centred log of each node's number of terms, which the other views divide out."""
    rows = network.rows
    logs = rows.map(lambda _, terms: np.log1p(np.diff(terms.indptr))[:, None], encoded(network).terms)
    mean = rows.sum(lambda _, part: part.sum(), logs) / len(network)
    return rows.map(lambda _, part: (part - mean).round(6).astype(np.float32), logs)


def common_terms(network: Network) -> Array:
    return np.argsort(-term_counts(network), kind="stable")[: 2 * rank_for(network)]


def presence(terms: Sparse) -> Sparse:
    return sp.csr_array((np.ones(terms.nnz, np.float32), terms.indices, terms.indptr), shape=terms.shape)


def _own(network: Network) -> Iterator[View]:
    features, components = encoded(network), components_of_features(network)
    if features.number_names:
        yield DenseView.of("numbers", Family.OWN, network, features.numbers)
        if len(features.number_names) <= _MOST_NUMBERS_CURVED:
            # The fewer the columns, the finer the detail that the labels can resolve.
            curved = fourier_features(
                network, features.numbers, min(4, 16 ** (1 / len(features.number_names)))
            )
            yield DenseView.of("numbers, curved", Family.OWN, network, curved)
    if features.term_names:
        yield SparseView("terms", Family.OWN, features.terms)
        # Weighting by rarity hides the common terms, and sometimes they are the telling ones.
        common = common_terms(network)
        present = network.rows.map(lambda _, terms: presence(terms[:, common]).toarray(), features.terms)
        yield DenseView.of("common terms", Family.OWN, network, for_keeping(network, present))
        yield DenseView.of("topics", Family.OWN, network, components, Recipe())


def _nearby_view(name: str, network: Network, walked: Block, recipe: Recipe) -> DenseView:
    def mix(span: range, part: Array) -> Array:
        part = part if recipe.mixing is None else part @ recipe.mixing
        return unit_rows(part) if recipe.unit else part

    block = network.rows.map(mix, walked) if recipe.unit else walked
    return DenseView.of(name, Family.NEARBY, network, for_keeping(network, block), recipe)


def _nearby(network: Network) -> Iterator[View]:
    components, width = components_of_features(network), len(projection(network)[2])
    diffusion = Diffusion(0.87, 10)
    walked = diffusion(network, components)
    whole = _nearby_view(
        "diffused", network, walked, Recipe(diffusion, None, width >= _FEWEST_COLUMNS_NORMALISED)
    )
    yield whole
    # What survives diffusion is what linked nodes share, so its main directions are rich in signal.
    main = principal_directions(whole.coordinates(network, sample_of(network, 4000)), width)
    for rank in _MAIN_RANKS:
        if 2 * rank <= width:
            yield _nearby_view(
                f"diffused, main {rank}", network, walked, Recipe(diffusion, main[:, :rank], True)
            )
    if network.directed:
        for walk in (Mean(1, direction) for direction in directions(network)):
            yield _nearby_view(
                f"{walk.direction} neighbours", network, walk(network, components), Recipe(walk)
            )
    walked = neighbour_mean(network, components)
    yield _nearby_view("neighbours", network, walked, Recipe(Mean(1)))
    yield _nearby_view("two steps", network, neighbour_mean(network, walked), Recipe(Mean(2)))


@per_network
def feature_views(network: Network) -> list[View]:
    if not encoded(network).names:
        return []
    return [
        *_own(network),
        *(track(_nearby(network), "Spreading the features") if network.edge_count else ()),
    ]
