import itertools

import numpy as np
import pytest
import scipy.io
from graphs import from_edges, planted, real_data
from scipy import stats

import nodewise as nw
from nodewise.compute.graph.permutations import shuffles
from nodewise.insight.autocorrelation import autocorrelation


def indices(network, values, nodes=None, permutations=99, seed=0):
    nodes = np.arange(len(network)) if nodes is None else nodes
    return autocorrelation(network, nodes, {"x": values[nodes]}, permutations, seed).set_index("index")


@pytest.mark.filterwarnings("ignore")
def test_they_agree_with_esda():
    esda, weights = pytest.importorskip("esda"), pytest.importorskip("libpysal.weights")
    adjacency, features, _ = planted(150, signal=0.6)
    adjacency = adjacency * np.add.outer(*[np.linspace(1, 3, 150)] * 2)
    x, w = features[:, 0], weights.full2W(adjacency.toarray())
    found = indices(nw.Network(adjacency), x, permutations=9999)
    moran, geary = (index(x, w, transformation="O", permutations=0) for index in (esda.Moran, esda.Geary))
    assert found["value"].iloc[:2].tolist() == pytest.approx([moran.I, geary.C], abs=1e-5)
    assert found["expected"].iloc[:2].tolist() == pytest.approx([moran.EI, 1], abs=3e-3)
    assert found.loc["moran", "p_value"] == pytest.approx(moran.p_rand, abs=0.02)


def test_the_test_agrees_with_trying_every_permutation():
    network = from_edges(["ab", "bc", "cd", "de", "ef", "bd"])
    adjacency, x = network.adjacency.toarray(), np.array([1.0, 1, 0, 1, 0, 0]) - 0.5
    walk = adjacency / adjacency.sum(axis=1, keepdims=True)
    ratios = np.array([np.sum((z - walk @ z) ** 2) / 1.5 for z in np.array(list(itertools.permutations(x)))])
    found = indices(network, x, permutations=20_000).loc["contiguity"]
    assert found["value"] == pytest.approx(ratios[0])
    assert found["p_value"] == pytest.approx(min(1, 2 * np.mean(ratios <= ratios[0] + 1e-9)), abs=0.02)


def test_shuffles_are_uniform():
    counts = np.unique(shuffles(4, 24_000, np.uint64(1)), axis=1, return_counts=True)[1]
    assert len(counts) == 24
    assert stats.chisquare(counts).pvalue > 0.001


def test_intervals_from_a_fifth_of_the_labels_cover_the_whole_network_s_value():
    adjacency, _, truth = planted(1500, degree=12, alike=0.7)
    network, x, rng = nw.Network(adjacency), truth == 0, np.random.default_rng(0)
    whole = indices(network, x, permutations=1)["value"]
    parts = [indices(network, x, np.sort(rng.permutation(1500)[:300]), 1, seed) for seed in range(60)]
    covered = np.mean([(part["low"] < whole) & (whole < part["high"]) for part in parts], axis=0)
    assert (covered[:2] > 0.85).all()
    assert np.mean([part["high"]["moran"] - part["low"]["moran"] for part in parts]) < 0.35


TABLE = {
    "texas": (-0.22, 1.55, 2.54),
    "cornell": (-0.12, 1.17, 2.10),
    "washington": (-0.15, 1.26, 1.86),
    "wisconsin": (-0.06, 1.15, 1.90),
    "facebook1912": (1.27, 0.18, 0.20),
    "facebook1684": (1.09, 0.17, 0.13),
    "facebook107": (0.66, 0.66, 0.58),
    "citeseer": (0.53, 0.38, 0.68),
    "cora": (0.77, 0.24, 0.27),
    "wikipedia": (0.13, 0.89, 0.90),
}


@pytest.mark.parametrize("name", TABLE)
def test_class_means_on_the_paper_s_data(name):
    arrays = scipy.io.loadmat(real_data(f"fusion/{name}.mat"))
    network, classes = nw.Network(arrays["A"]), dict(enumerate(arrays["y_cs"].T))
    found = autocorrelation(network, np.arange(len(network)), classes, 1, 0)
    assert found.groupby("index", sort=False)["value"].mean().tolist() == pytest.approx(
        TABLE[name], abs=0.006
    )
