import multiprocessing

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

import nodewise as nw
from nodewise.compute.graph.scan import scan
from nodewise.compute.linalg.linear_systems import conjugate_gradients
from nodewise.compute.linalg.low_rank import principal_directions
from nodewise.compute.rows.partitions import LocalRows, random_signs
from nodewise.compute.rows.product import product
from nodewise.views.components import components
from nodewise.views.walks import Diffusion, Mean


def random_matrix(rows, columns, density, seed=0):
    return sp.random_array((rows, columns), density=density, rng=seed, dtype=np.float32, format="csr")


@pytest.mark.parametrize("width", [0, 1, 2, 3, 4, 7, 8, 9, 16, 31, 32, 63, 64, 65, 200])
def test_product_equals_scipys_at_every_tile_width(width):
    matrix = random_matrix(300, 170, 0.05)
    block = np.random.default_rng(0).standard_normal((170, width))
    np.testing.assert_allclose(product(matrix, block), matrix @ block, atol=1e-5)


def test_product_refuses_a_wrong_shape():
    with pytest.raises(ValueError, match="cannot multiply"):
        product(random_matrix(3, 5, 1), np.ones((4, 2)))


def large_product():
    matrix = random_matrix(20_000, 20_000, 0.001)
    block = np.random.default_rng(0).standard_normal((20_000, 40), np.float32)
    rows = LocalRows(20_000)
    doubled = rows.multiply(matrix, block, lambda _, x: 2 * x)
    np.testing.assert_allclose(doubled, 2 * (matrix @ block), atol=1e-4)
    np.testing.assert_array_equal(doubled, 2 * product(matrix, block))
    return rows.sum(lambda _, x: x.sum(axis=0), doubled)


def test_the_number_of_threads_changes_no_bit(monkeypatch):
    monkeypatch.setenv("NODEWISE_THREADS", "1")
    alone = large_product()
    monkeypatch.setenv("NODEWISE_THREADS", "3")
    np.testing.assert_array_equal(large_product(), alone)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_use_threads(monkeypatch):
    monkeypatch.setenv("NODEWISE_THREADS", "2")
    large_product()
    child = multiprocessing.get_context("fork").Process(target=large_product, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_random_signs_do_not_depend_on_the_partition():
    np.testing.assert_array_equal(random_signs(range(50), 70, 3)[20:], random_signs(range(20, 50), 70, 3))


@given(st.integers(0, 10**6), st.integers(2, 30))
def test_scan_finds_any_asymmetry(seed, size):
    upper = sp.triu(random_matrix(size, size, 0.6, seed), 1).tocsr()
    symmetric = (upper + upper.T).tocsr()
    assert scan(symmetric) == (True, True)
    assert not scan((symmetric + sp.eye_array(size, dtype=np.float32)).tocsr()).tidy
    if symmetric.nnz:
        symmetric.data[seed % symmetric.nnz] *= 1.001
        assert not scan(symmetric).symmetric


@given(st.integers(0, 10**6), st.sampled_from([1, 40, 5000]))
def test_components_equal_scipys(seed, size):
    network = nw.Network(random_matrix(size, size, 0.6 / size, seed))
    np.testing.assert_array_equal(components(network), connected_components(network.adjacency)[1])


def test_conjugate_gradients_solve_or_say_that_they_did_not():
    rng = np.random.default_rng(0)
    root, right = rng.standard_normal((2, 40, 40))
    matrix, right[:, 0] = root @ root.T + np.eye(40), 0
    solved = conjugate_gradients(LocalRows(40), lambda x: matrix @ x, right, tolerance=1e-10)
    np.testing.assert_allclose(solved, np.linalg.solve(matrix, right), atol=1e-8)
    with pytest.warns(nw.ConvergenceWarning, match="after 2 steps"):
        conjugate_gradients(LocalRows(40), lambda x: matrix @ x, right, max_steps=2)


def test_principal_directions_hold_as_much_variance_as_the_exact_ones():
    rng = np.random.default_rng(0)
    sample = np.float32(
        rng.standard_normal((500, 5)) @ rng.standard_normal((5, 400)) + rng.standard_normal((500, 400)) + 9
    )
    exact = np.linalg.svd(sample - sample.mean(axis=0), compute_uv=False)[:5] ** 2 / 500
    np.testing.assert_allclose((sample @ principal_directions(sample, 10)).var(axis=0)[:5], exact, rtol=0.01)


def test_walks_equal_their_dense_matrices():
    network, identity = nw.Network(random_matrix(30, 30, 0.2), directed=True), np.eye(30, dtype=np.float32)
    looped = network.links.toarray() + identity
    step = looped / np.sqrt(np.outer(looped.sum(axis=1), looped.sum(axis=1)))
    powers = [np.linalg.matrix_power(0.8 * step, power) for power in range(4)]
    np.testing.assert_allclose(
        Diffusion(0.8, 3)(network, identity), 0.2 * sum(powers[:3]) + powers[3], atol=1e-6
    )
    arcs = network.arcs.toarray()
    walk = arcs / np.maximum(arcs.sum(axis=1, keepdims=True), 1e-12)
    np.testing.assert_allclose(Mean("outgoing")(network, identity), walk, atol=1e-6)
    np.testing.assert_allclose(Mean("outgoing").transposed(network, identity), walk.T, atol=1e-6)


@pytest.mark.parametrize("width", [1, 3, 300])
def test_conjugate_gradients_weigh_rows_and_leave_their_input_alone(width):
    rng, size = np.random.default_rng(width), 3100  # several slices
    links = sp.diags_array([rng.random(size - 1) + 0.1], offsets=[1], shape=(size, size))
    links = (links + links.T).tocsr()
    degree, right = links.sum(axis=1)[:, None], rng.standard_normal((size, width))
    given = right.copy()
    solved = conjugate_gradients(
        LocalRows(size), lambda x: x - 0.9 * (links @ x) / degree, given, 1e-10, weights=degree
    )
    np.testing.assert_array_equal(given, right)
    np.testing.assert_allclose(solved - 0.9 * (links @ solved) / degree, right, atol=1e-7)
