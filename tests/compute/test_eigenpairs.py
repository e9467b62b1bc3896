import networkx as nx
import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from nodewise import ConvergenceWarning
from nodewise.compute.linalg.chebyshev import resolvent
from nodewise.compute.linalg.eigenpairs import leading_eigenpairs
from nodewise.compute.linalg.groups import Groups

GRAPHS = {
    "path": nx.path_graph(500),
    "grid": nx.grid_2d_graph(23, 23),
    "star": nx.star_graph(500),
    "hubs": nx.barabasi_albert_graph(500, 3, seed=0),
    "triangles": nx.disjoint_union_all([nx.complete_graph(3)] * 170),
    "complete": nx.complete_graph(420),
}


def solve(matrix, count, **options):
    centre = Groups(connected_components(matrix)[1]).centre
    return leading_eigenpairs(lambda x: centre(matrix @ x), centre, matrix.shape[0], count, 1e-3, **options)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("laplacian", [False, True])
@pytest.mark.parametrize("name", GRAPHS)
def test_hard_spectra(name, laplacian):
    graph = GRAPHS[name]
    matrix = (-nx.laplacian_matrix(graph) if laplacian else nx.adjacency_matrix(graph)).astype(np.float32)
    values, vectors = solve(matrix, 12)
    component = connected_components(matrix)[1]
    means = (component[:, None] == component) / np.bincount(component)[component]
    centring = np.eye(len(graph)) - means
    exact = np.linalg.eigvalsh(centring @ matrix.toarray() @ centring - 1e4 * means)[::-1][:12]
    np.testing.assert_allclose(values, exact, rtol=2e-3, atol=1e-4)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(12), atol=1e-3)


def test_it_says_when_it_has_not_converged():
    with pytest.warns(ConvergenceWarning, match="residuals"):
        solve(nx.adjacency_matrix(GRAPHS["hubs"]).astype(np.float32), 12, max_products=1)


@pytest.mark.parametrize("radius", [0, 0.3, 0.99])
def test_the_resolvent_meets_its_tolerance_across_the_spectrum(radius):
    values = np.linspace(-radius, radius, 101, dtype=np.float32)[:, None]
    found = resolvent(lambda block: values * block, radius, np.ones((101, 1)), 1e-3)
    np.testing.assert_allclose(found, 1 / (1 - values), rtol=1.1e-3)
