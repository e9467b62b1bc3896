"""Files as their publishers saved them give the counts that they document."""

import pytest
import scipy.sparse as sp
from graphs import real_data

import nodewise as nw

FILES = [
    ("files/cora/cora.cites", "cora.content", {"target": "last"}, (2708, 5278, 2708, 7)),
    (
        "files/facebook_pages/facebook_edges.csv",
        "facebook_target.csv",
        {"target": "page_type", "features": "facebook.json"},
        (22470, 170823, 22470, 4),
    ),
    (
        "files/twitch/musae_ENGB_edges.csv",
        "musae_ENGB_target.csv",
        {"target": "mature"},
        (7126, 35324, 7126, 2),
    ),
    ("files/dblp/dblp_adjlist.txt", "dblp_docs.txt", {"labels": "dblp_label.txt"}, (60744, 52867, 60744, 4)),
    (
        "files/air_routes/air-routes-latest-edges.csv",
        "air-routes-latest-nodes.csv",
        {"target": "country:string"},
        (3749, 32496, 3504, 232),
    ),
    (
        "files/gephi/political-books-edges.csv",
        "political-books-nodes.csv",
        {"target": "political_ideology"},
        (105, 441, 105, 3),
    ),
    ("files/gephi/asoiaf-book1-edges.csv", "asoiaf-book1-nodes.csv", {}, (187, 684, 0, 0)),
    ("files/gephi/LesMiserables.gexf", None, {"target": "Modularity Class"}, (77, 254, 77, 9)),
    ("files/gephi/quakers-network.graphml", None, {}, (96, 162, 0, 0)),
    ("files/other/polblogs.gml", None, {"target": "value"}, (1490, 16715, 1490, 2)),
    ("files/other/galFiltered.sif", None, {}, (330, 358, 0, 0)),
    ("files/other/string_interactions.tsv", None, {}, (28, 120, 0, 0)),
    ("files/other/ca-GrQc.txt", None, {}, (5242, 14484, 0, 0)),
    ("files/other/dolphins.mtx", None, {}, (62, 159, 0, 0)),
    ("files/other/miserables.json", None, {"target": "group"}, (77, 254, 77, 11)),
    ("files/other/karate.gml", None, {}, (34, 78, 0, 0)),
    ("files/other/polBooks.paj", None, {"target": "position"}, (105, 441, 105, 3)),
    ("selection/Yeast.paj", None, {"target": "PIN_class"}, (2361, 6646, 2361, 13)),
    ("selection/YeastL.net", None, {}, (2361, 6646, 0, 0)),
    ("selection/YeastL.net", None, {"labels": "Yeast.clu"}, (2361, 6646, 2361, 13)),
    ("selection/CSphd.net", None, {}, (1882, 1740, 0, 0)),
    ("selection/PairsFSG.net", None, {}, (10617, 63782, 0, 0)),
    ("selection/netscience.gml", None, {}, (1589, 2742, 0, 0)),
    ("fusion/cora.mat", None, {"target": "Y"}, (2485, 5069, 2485, 7)),
]


def read(graph, nodes=None, **options):
    path = real_data(graph)
    options |= {key: path.with_name(options[key]) for key in ("labels", "features") if key in options}
    return nw.read(path, nodes and path.with_name(nodes), **options)


@pytest.mark.parametrize(("graph", "nodes", "options", "counts"), FILES, ids=[row[0] for row in FILES])
def test_counts(graph, nodes, options, counts):
    network, labels = read(graph, nodes, **options)
    pairs = sp.triu(network.adjacency + network.adjacency.T).nnz
    assert (len(network), pairs, len(labels), len(set(labels.values()))) == counts
    facts = network.reading.summary()
    assert (facts["nodes"], facts["edges"], facts["labelled"], len(facts["classes"])) == counts
