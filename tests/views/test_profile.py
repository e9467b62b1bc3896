import json

import networkx as nx
import numpy as np
import pytest

from nodewise import Network
from nodewise.compute.graph.communities import louvain
from nodewise.views import paths
from nodewise.views.profile import structural_profile


def profile_of(graph):
    return structural_profile(Network(nx.to_scipy_sparse_array(graph), directed=graph.is_directed()))


@pytest.mark.parametrize("directed", [False, True])
def test_profile_agrees_with_networkx(directed):
    graph = nx.gnp_random_graph(90, 0.025, 1, directed)
    lengths = [hops for _, row in nx.shortest_path_length(graph) for hops in row.values() if hops]
    profile = profile_of(graph)
    assert profile.path_length == pytest.approx(np.mean(lengths))
    assert profile.diameter == max(lengths)
    assert profile.components == nx.number_connected_components(graph.to_undirected())
    assert profile.density == pytest.approx(nx.density(graph))
    assert profile.clustering == pytest.approx(nx.average_clustering(graph))
    assert profile.mean_degree == graph.number_of_edges() * (1 if directed else 2) / 90
    assert json.loads(json.dumps(profile.summary()))["exact_paths"]


@pytest.mark.parametrize("graph", [nx.les_miserables_graph(), nx.powerlaw_cluster_graph(600, 3, 0.5, 0)])
def test_louvain_reports_its_true_modularity_and_matches_networkx(graph):
    graph = nx.convert_node_labels_to_integers(graph)
    membership, modularity = louvain(Network(nx.to_scipy_sparse_array(graph)).links)
    parts = [np.flatnonzero(membership == part) for part in np.unique(membership)]
    assert modularity == pytest.approx(nx.community.modularity(graph, parts), abs=1e-5)
    assert (
        modularity > nx.community.modularity(graph, nx.community.louvain_communities(graph, seed=0)) - 0.015
    )


@pytest.mark.parametrize(
    ("graph", "group", "selection"),
    [
        (nx.watts_strogatz_graph(200, 8, 0.1, 0), 1, "neighbour"),
        (nx.random_partition_graph([60] * 4, 0.1, 0.005, 0), 2, "neighbour"),
        (nx.gnm_random_graph(400, 190, 0), 3, "direct"),
        (nx.empty_graph(5), 3, "direct"),
    ],
)
def test_groups_and_rule(graph, group, selection):
    profile = profile_of(graph)
    assert (profile.group, profile.selection) == (group, selection)


def test_sampled_paths_are_marked_and_find_the_ends_of_a_path(monkeypatch):
    monkeypatch.setattr(paths, "_ENTRIES_TO_VISIT", 0)
    profile = profile_of(nx.path_graph(3000))
    assert profile.diameter == 2999
    assert profile.path_length == pytest.approx(3001 / 3, rel=0.1)
    assert "at least 2,999" in str(profile)
