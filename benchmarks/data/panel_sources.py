"""The panel's graphs from their publishers' files, which docs/benchmark-data.md lists.

A converter takes its source's folder, and returns the edges' two ends, the features, the classes, and the
published splits if there are any. Those that go through PyTorch Geometric download what they need.
"""

import json
from functools import partial

import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn.preprocessing import MultiLabelBinarizer

import nodewise as nw
from benchmarks.data.graphs import Graph, simple_graph
from benchmarks.data.splits import most_runs, panel_splits


def _published(train, validation, test):
    """From masks of runs x nodes. nodewise needs no validation set, so it is given those labels too."""
    runs = len(test) if most_runs(test.shape[1]) > 3 else 3
    return {"published": (train | validation)[:runs], "test": test[:runs]}


def _from_geometric(data, features=True):
    splits = {}
    if "test_mask" in data:
        masks = (data[f"{part}_mask"].numpy().T for part in ("train", "val", "test"))
        splits = _published(*map(np.atleast_2d, masks))
    return data.edge_index.numpy(), data.x.numpy() if features else None, data.y.numpy(), splits


def geometric(dataset, *name, folder, features=True):
    from torch_geometric import datasets

    return _from_geometric(getattr(datasets, dataset)(str(folder), *name)[0], features)


def blogcatalog(folder):
    ends, counts, truth, splits = geometric("AttributedGraphDataset", "BlogCatalog", folder=folder)
    return ends, counts > 0, truth, splits


def citeseer_planetoid(folder):
    """Fifteen nodes are only placeholders."""
    ends, features, truth, splits = geometric("Planetoid", "CiteSeer", folder=folder)
    return ends, features, np.where(features.any(axis=1), truth, -1), splits


def citeseer(folder):
    from torch_geometric.io import read_npz

    return _from_geometric(read_npz(str(folder / "citeseer.npz")))


def chameleon(folder):
    arrays = np.load(folder / "chameleon_filtered.npz")
    splits = _published(*(arrays[f"{part}_masks"] for part in ("train", "val", "test")))
    return arrays["edges"].T, arrays["node_features"], arrays["node_labels"], splits


def cora(folder):
    papers = pd.read_csv(folder / "cora.content", sep="\t", header=None, index_col=0)
    citations = pd.read_csv(folder / "cora.cites", sep="\t", header=None)
    ends = [papers.index.get_indexer(citations[end]) for end in citations]
    return ends, papers.iloc[:, :-1].to_numpy(), pd.factorize(papers.iloc[:, -1], sort=True)[0], {}


def musae(edges, nodes, id_column, target, terms=None, *, folder):
    """The layout of Rozemberczki's data sets."""
    classes = pd.read_csv(folder / nodes).sort_values(id_column)[target]
    features = None
    if terms:
        lists = json.loads((folder / terms).read_text())
        rows = [lists.get(str(node), []) for node in range(len(classes))]
        width = 1 + max(map(max, filter(None, rows)))
        features = MultiLabelBinarizer(classes=range(width), sparse_output=True).fit_transform(rows)
    return pd.read_csv(folder / edges).to_numpy().T, features, pd.factorize(classes, sort=True)[0], {}


def _from_pajek(network, labels):
    nodes = np.sort(network.positions(labels))
    classes = pd.Series([int(labels[network.ids[node]]) for node in nodes])
    return network.adjacency[nodes][:, nodes].nonzero(), None, pd.factorize(classes, sort=True)[0], {}


def yeast(folder):
    return _from_pajek(*nw.read(folder / "Yeast.paj", target="PIN_class"))


def pairs(folder):
    """Nouns, verbs and adjectives only."""
    network, parts = nw.read(folder / "PairsFSG.net", folder / "pofs.clu", target="pofs")
    return _from_pajek(network, {word: part for word, part in parts.items() if int(part) in (1, 2, 3)})


CONVERTERS = {
    "actor": partial(geometric, "Actor"),
    "airports_usa": partial(geometric, "Airports", "USA", features=False),
    "amherst": partial(geometric, "LINKXDataset", "amherst41"),
    "cora_planetoid": partial(geometric, "Planetoid", "Cora"),
    "minesweeper": partial(geometric, "HeterophilousGraphDataset", "Minesweeper"),
    "photo": partial(geometric, "Amazon", "Photo"),
    "pubmed": partial(geometric, "Planetoid", "PubMed"),
    "tolokers": partial(geometric, "HeterophilousGraphDataset", "Tolokers"),
    "wisconsin": partial(geometric, "WebKB", "Wisconsin"),
    "facebook_pages": partial(
        musae, "facebook_edges.csv", "facebook_target.csv", "id", "page_type", "facebook.json"
    ),
    "lastfm": partial(musae, "lastfm_asia_edges.csv", "lastfm_asia_target.csv", "id", "target"),
    "twitch_engb": partial(
        musae, "musae_ENGB_edges.csv", "musae_ENGB_target.csv", "new_id", "mature", "musae_ENGB_features.json"
    ),
} | {one.__name__: one for one in (blogcatalog, chameleon, citeseer, citeseer_planetoid, cora, pairs, yeast)}


def convert(name, source, panel):
    ends, features, truth, splits = CONVERTERS[name](folder=source)
    if not name.endswith("_planetoid"):  # those are here for their published split alone
        splits |= panel_splits(truth)
    features = None if features is None else sp.csr_array(features, dtype=np.float32)
    Graph(name, simple_graph(*ends, len(truth)), features, truth, splits).save(panel)
