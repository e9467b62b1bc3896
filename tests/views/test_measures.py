import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from graphs import from_edges, planted
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from nodewise import Network
from nodewise.compute.graph.paths import shortest_paths
from nodewise.compute.graph.triangles import triangles
from nodewise.data import Labels
from nodewise.insight.measures import measures_by_class
from nodewise.views import measures


def as_network(graph):
    return Network(nx.to_scipy_sparse_array(graph), directed=graph.is_directed())


def in_order(values):
    return [value for _, value in sorted(dict(values).items())]


def weighted(graph, seed):
    rng = np.random.default_rng(seed)
    nx.set_edge_attributes(graph, {edge: rng.uniform(0.2, 5) for edge in graph.edges}, "weight")
    return graph


@given(st.integers(2, 40), st.floats(0.02, 0.6), st.booleans(), st.integers(0, 999))
def test_measures_agree_with_networkx(nodes, density, directed, seed):
    graph = weighted(nx.gnp_random_graph(nodes, density, seed, directed), seed)
    graph.add_edge(0, 1, weight=1.0)
    network = as_network(graph)
    expected = {
        "indegree": graph.in_degree if directed else graph.degree,
        "outdegree": graph.out_degree if directed else graph.degree,
        "betweenness": nx.betweenness_centrality(graph),
        "clustering": nx.clustering(graph),
        "pagerank": nx.pagerank(graph, tol=1e-12, max_iter=1000),
    }
    for name, values in expected.items():
        np.testing.assert_allclose(
            measures.measure(network, name), in_order(values), 1e-4, 1e-9, err_msg=name
        )


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_hubs_and_authorities_agree_with_networkx(directed, seed):
    graph = weighted(nx.gnp_random_graph(150, 0.03, seed, directed), seed)
    network, (hubs, authorities) = as_network(graph), nx.hits(graph)
    np.testing.assert_allclose(measures.hub(network), in_order(hubs), atol=2e-6)
    np.testing.assert_allclose(measures.authority(network), in_order(authorities), atol=2e-6)


def test_twin_components_get_equal_hub_scores():
    scores = measures.measure(as_network(nx.disjoint_union(nx.path_graph(7), nx.path_graph(7))), "hub")
    np.testing.assert_allclose(scores[:7], scores[7:], rtol=1e-4)
    assert scores.min() > 0


@pytest.mark.parametrize("name", measures.MEASURES)
@pytest.mark.parametrize("nodes", [1, 4])
def test_without_links_all_nodes_are_equal(name, nodes):
    values = measures.measure(Network(np.zeros((nodes, nodes))), name)
    assert values.tolist() == [1 / nodes if name == "pagerank" else 0] * nodes


def test_sampled_betweenness_is_close_and_small_components_stay_exact():
    graph = nx.disjoint_union(nx.barabasi_albert_graph(1500, 3, 0), nx.path_graph(9))
    network = as_network(graph)
    exact, sampled = measures.betweenness(network), measures.betweenness(network, sources=200)
    assert spearmanr(exact, sampled).statistic > 0.9
    assert sampled.sum() == pytest.approx(exact.sum(), rel=0.03)
    np.testing.assert_allclose(sampled[-9:], exact[-9:])


def test_path_counts_beyond_the_range_of_floats_keep_the_flow():
    layers, width = 700, 4  # 4^700 shortest paths from end to end
    chain = sp.kron(sp.eye_array(layers, k=1), np.ones((width, width)), format="csr")
    found = shortest_paths(Network(chain, directed=True).adjacency, np.array([0]), np.ones(1))
    np.testing.assert_allclose(found.through[width:], np.repeat(np.arange(layers - 2, -1, -1), width))


def test_triangles_on_several_threads(monkeypatch):
    monkeypatch.setenv("NODEWISE_THREADS", "3")
    links = Network(planted(nodes=6000, degree=20)[0]).arcs
    np.testing.assert_array_equal(triangles(links), (links @ links).multiply(links).sum(axis=1) / 2)


def test_distribution_per_class():
    network = from_edges([("hub", leaf) for leaf in "abc"] + [("a", "b")])
    labels = Labels.of(network, {"hub": "core", "a": "rim", "b": "rim", "c": "rim"})
    table = measures_by_class(network, labels).set_index(["measure", "class"])
    assert len(table) == 14
    assert table.loc["indegree", "rim"].tolist() == pytest.approx([3, 5 / 3, 1, 1.5, 2, 2, 2])
    assert table.loc["betweenness", "core"]["median"] == pytest.approx(2 / 3, rel=1e-4)
    assert measures_by_class(network, labels[:0]).empty
