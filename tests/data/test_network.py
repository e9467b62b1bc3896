import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from graphs import from_edges

import nodewise as nw
from nodewise.data import Labels


def test_loops_go_repeats_add_up_and_either_direction_links():
    matrix = sp.coo_array(([1, 2, 5, 1, 0], ([0, 0, 1, 1, 2], [1, 1, 1, 2, 0])), shape=(3, 3))
    assert nw.Network(matrix).adjacency.toarray().tolist() == [[0, 3, 0], [3, 0, 1], [0, 1, 0]]
    assert nw.Network(matrix, directed=True).adjacency.toarray().tolist() == [[0, 3, 0], [0, 0, 1], [0, 0, 0]]


def test_later_changes_by_the_caller_do_not_reach_it():
    matrix, ids = sp.csr_array(np.float32([[0, 1], [1, 0]])), np.array([7, 8])
    network = nw.Network(matrix, ids=ids)
    matrix.data[:], ids[:] = 9, 0
    assert network.adjacency.max() == 1
    assert list(network.ids) == [7, 8]


def test_a_frame_brings_its_ids_and_is_matched_by_them():
    network = nw.Network(
        pd.DataFrame({"c": [1, 0, 0], "b": [0, 0, 0], "a": [0, 0, 1]}, index=["a", "b", "c"])
    )
    assert list(network.ids) == ["a", "b", "c"]
    assert network.adjacency[0, 2] == 1


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_extreme_weights_keep_their_ratios(scale):
    network = nw.Network(scale * np.array([[0, 1, 3], [1, 0, 0], [3, 0, 0]]))
    np.testing.assert_allclose(network.links[[0]].data, [0.5, 1.5])


@pytest.mark.parametrize(
    ("matrix", "options", "cause"),
    [
        (np.ones((2, 3)), {}, "square"),
        (np.zeros((0, 0)), {}, "no nodes"),
        ([[0, -1], [1, 0]], {}, "row 0, column 1"),
        ([[0, np.nan], [1, 0]], {}, "finite"),
        (np.ones((2, 2)), {"ids": ["a", "a"]}, "repeat: 'a'"),
        (np.ones((2, 2)), {"ids": ["a"]}, "1 ids for 2"),
        (np.ones((2, 2)), {"features": np.ones((3, 1))}, "3 rows for 2"),
    ],
)
def test_bad_input_names_the_cause(matrix, options, cause):
    with pytest.raises(nw.InputError, match=cause):
        nw.Network(matrix, **options)


def test_labels_of_any_kind_for_ids_of_any_kind():
    network = nw.Network(np.ones((4, 4)), ids=[(0, 1), "4", 2.5, "x"])
    labels = Labels.of(network, {"x": None, 4: -1, (0, 1): "cat", 2.5: ""})
    assert list(labels.nodes) == [0, 1]
    assert list(labels.classes[labels.codes]) == ["cat", -1]


def test_bad_labels_name_the_cause():
    network = from_edges(["ab"])
    with pytest.raises(nw.InputError, match=r"not in the network .'q'.*look like 'a', 'b'"):
        Labels.of(network, {"q": 1})
    with pytest.raises(nw.InputError, match="'a' has two different labels"):
        Labels.of(network, pd.Series([1, 2], index=["a", "a"]))
    with pytest.raises(nw.InputError, match="dict or Series"):
        Labels.of(network, [1, 2])


def test_a_used_network_can_be_pickled():
    network, labels = from_edges(["ab", "cd"]), {"a": 1, "c": 2}
    first = nw.classify(network, labels)
    np.testing.assert_array_equal(
        nw.classify(pickle.loads(pickle.dumps(network)), labels).probabilities, first.probabilities
    )
