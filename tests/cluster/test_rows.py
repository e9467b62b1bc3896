"""The row operations on workers."""

import gc

import numpy as np
import pytest
import scipy.sparse as sp

from nodewise.cluster import exchange, rows
from nodewise.cluster.storage import Location, Scratch
from nodewise.cluster.workers import Workers


class Twice(Workers):
    """Each worker is the home of two partitions."""

    def __init__(self, client):
        super().__init__(client)
        self._addresses *= 2


def spread(workers, folder, sizes):
    on_workers = rows.ClusterRows(workers, Scratch(Location.of(folder)), sizes)
    count = on_workers.count
    matrix = sp.random_array((count, count), density=3 / count, format="csr", dtype=np.float32, rng=0)
    return on_workers, matrix, on_workers.each("cut", lambda span: matrix[span.start : span.stop])


@pytest.mark.parametrize("shape", [(1,), (3, 7), (70,)])
def test_a_product_in_turns_equals_scipys(client, tmp_path, monkeypatch, shape):
    monkeypatch.setattr(rows, "PARTITIONS_A_TURN", 3)
    on_workers, matrix, graph = spread(Twice(client), tmp_path, [50, 1, 300, 149])
    rng = np.random.default_rng(0)
    block = np.float32(rng.random((500, *shape)) * 10.0 ** rng.integers(-30, 30, shape))
    block[:350][rng.random(350) < 0.9] = 0
    found = on_workers.multiply(graph, block, lambda span, product, own: product + own, block)
    expected = (matrix @ block.reshape(500, -1)).reshape(block.shape) + block
    nodes = rng.integers(500, size=900)
    np.testing.assert_allclose(
        on_workers.take(found, nodes), expected[nodes], rtol=1e-6 if shape == (1,) else 2**-8
    )


def test_messages_have_half_the_bytes_and_no_empty_rows():
    part, every = np.ones((1000, 16), np.float32), np.arange(1000, dtype=np.int32)
    assert exchange.packed(part, every[::2]).values.nbytes == part.nbytes / 4
    part[10:] = 0
    assert len(exchange.packed(part, every).values) == 10


def test_tasks_do_not_depend_on_the_size(client, tmp_path):
    def started():
        return client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)

    counts = []
    for size in (10, 40_000):
        on_workers, _, graph = spread(Workers(client), tmp_path, [size, size])
        on_workers.take(graph, np.arange(1))
        before = started()
        ones = on_workers.map(lambda span: np.ones((len(span), 4), np.float32))
        assert on_workers.sum(lambda _, part: len(part), on_workers.multiply(graph, ones)) == 2 * size
        counts.append(started() - before)
    assert counts[0] == counts[1]


def test_a_checkpoint_goes_once_no_block_needs_it(client, tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "LONGEST_CHAIN", 1)
    on_workers, matrix, block = spread(Workers(client), tmp_path, [20, 30])
    for _ in range(7):
        block = on_workers.map(lambda _, part: 2 * part, block)
    assert (on_workers.take(block, np.arange(50)) != 128 * matrix).nnz == 0
    assert len(list(tmp_path.glob("*/checkpoint-*"))) == 1
    anything = on_workers.each("describe", lambda _, part: {"entries": part.nnz}, block)  # is never saved
    assert sum(on_workers.by_machine(lambda _, part: part["entries"], anything)) == matrix.nnz
    del on_workers, block, anything
    gc.collect()
    assert not list(tmp_path.iterdir())
