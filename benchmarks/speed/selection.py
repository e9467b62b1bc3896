"""Speed of the structural measures, ``lbp`` and ``ica``, beside their peers.

    python -m benchmarks.speed.selection [betweenness] [pagerank] [clustering] [lbp] [million]

Our times start from a ``Network`` with nothing computed, the peers' from their own built graph.
PGMax needs an environment of its own: name its Python with ``--pgmax``.
PGMax 0.6.1 fails with current JAX: install it with ``jax==0.4.30``.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import scipy.sparse as sp

import nodewise as nw
from benchmarks import harness
from benchmarks.data import graphs
from nodewise.compute.graph.beliefs import Edges, propagate_beliefs
from nodewise.compute.rows.threads import thread_count
from nodewise.data import Labels
from nodewise.methods.published.collective.affinity import class_prior, learn_affinity
from nodewise.views import measures

ROUNDS = 20


def ours(measure, adjacency):
    networks = [nw.Network(adjacency) for _ in range(3)]
    return harness.timed(lambda: measure(networks.pop()), repeats=3)


def edge_list(adjacency):
    return np.column_stack(sp.triu(adjacency).nonzero())


def row(work, peer, our_run, peer_run):
    (answer, seconds), (expected, peer_seconds) = our_run, peer_run
    return {
        "work": work,
        "nodewise (s)": seconds,
        "peer": peer,
        "peer (s)": peer_seconds,
        "times faster": peer_seconds / seconds,
        "largest difference / largest value": float(np.abs(answer - expected).max() / np.max(expected)),
    }


def betweenness(options):
    import igraph

    adjacency = graphs.graph("lastfm").adjacency
    count = adjacency.shape[0]
    peer = igraph.Graph(count, edge_list(adjacency))
    expected = harness.timed(lambda: np.array(peer.betweenness()) * 2 / ((count - 1) * (count - 2)))
    exact = ours(lambda network: measures.betweenness(network, sources=count), adjacency)
    return [row("exact betweenness, LastFM", "igraph", exact, expected)]


def pagerank(options):
    import networkit

    networkit.setNumberOfThreads(thread_count())
    adjacency = graphs.synthetic(options.nodes, columns=1).adjacency
    peer = networkit.GraphFromCoo(tuple(edge_list(adjacency).T.astype(np.uint64, order="C")), n=options.nodes)

    def run():
        ranks = networkit.centrality.PageRank(peer, damp=0.85, tol=1e-6)
        ranks.norm = networkit.centrality.Norm.L1_NORM  # our stopping rule
        return ranks.run()

    ranks, seconds = harness.timed(run, repeats=3)
    work = f"PageRank, {options.nodes:,} nodes"
    return [row(work, "NetworKit", ours(measures.pagerank, adjacency), (np.array(ranks.scores()), seconds))]


def clustering(options):
    import igraph

    adjacency = graphs.synthetic(options.nodes, columns=1).adjacency
    peer = igraph.Graph(options.nodes, edge_list(adjacency))
    values, seconds = harness.timed(lambda: peer.transitivity_local_undirected(mode="zero"), repeats=2)
    work = f"clustering, {options.nodes:,} nodes"
    return [row(work, "igraph", ours(measures.clustering, adjacency), (np.array(values), seconds))]


def numpy_beliefs(edges, potentials, psi):
    """The textbook rounds, with a matrix product for the messages and a sparse one for their sums."""
    sender, receiver = np.r_[edges[:, 0], edges[:, 1]], np.r_[edges[:, 1], edges[:, 0]]
    entries = np.ones(len(receiver), np.float32), (receiver, np.arange(len(receiver)))
    incoming = sp.csr_array(entries, shape=(len(potentials), len(receiver)))
    messages, logs = np.ones((len(sender), len(psi)), np.float32), potentials
    for done in range(ROUNDS + 1):
        beliefs = np.exp(logs - logs.max(axis=1, keepdims=True))
        if done < ROUNDS:
            cavity = beliefs[sender] / np.roll(messages, len(edges), axis=0)
            messages = (cavity / cavity.sum(axis=1, keepdims=True)) @ psi
            logs = potentials + incoming @ np.log(messages)
    return beliefs / beliefs.sum(axis=1, keepdims=True)


def lbp(options):
    """The same field and the same undamped rounds for all. PGMax's building and compiling are not timed."""
    graph = graphs.graph("lastfm")
    network = nw.Network(graph.adjacency)
    labels = Labels.of(network, graph.labels(np.flatnonzero(graph.truth >= 0)[::10]))
    potentials = np.tile(np.log(class_prior(labels), dtype=np.float32), (len(network), 1))
    potentials[labels.nodes] = -50 * (1 - np.eye(labels.class_count)[labels.codes])
    shift = (0.7 * learn_affinity(network, labels).shift).astype(np.float32)
    edges, fixed = edge_list(graph.adjacency), {"balance": False, "damping": 0, "tolerance": -1}
    mine = harness.timed(
        lambda: (
            propagate_beliefs(Edges.of(network.links), potentials, shift, max_rounds=ROUNDS, **fixed).values
        ),
        repeats=3,
    )
    work = f"{ROUNDS} rounds of belief propagation, LastFM"
    rows = [
        row(work, "plain NumPy", mine, harness.timed(lambda: numpy_beliefs(edges, potentials, 1 + shift), 3))
    ]
    if options.pgmax:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "field.npz"
            np.savez(path, edges=edges, potentials=potentials, psi=1 + shift, rounds=ROUNDS)
            subprocess.run([options.pgmax, "-m", "benchmarks.peers.pgmax_beliefs", path], check=True)
            answer = np.load(path)
            rows.append(row(work, "PGMax", mine, (answer["beliefs"], float(answer["seconds"]))))
    return rows


def classify(method, nodes):
    graph = graphs.synthetic(nodes)
    known = graph.splits["few"][0]
    labels = graph.labels(np.flatnonzero(known))
    found, seconds = harness.timed(
        lambda: nw.classify(nw.Network(graph.adjacency, graph.features), labels, method)
    )
    return {"seconds": seconds, "accuracy %": 100 * float(np.mean((found.labels == graph.truth)[~known]))}


def million(options):
    """A whole ``classify``, with its five folds. The peak includes generating the graph."""
    runs = {method: harness.isolated(classify, method, options.nodes) for method in ("lbp", "ica")}
    return [
        {"method": name, "nodes": f"{options.nodes:,}", **row, "peak GB": peak}
        for name, (row, peak) in runs.items()
    ]


if __name__ == "__main__":
    parts = {part.__name__: part for part in (betweenness, pagerank, clustering, lbp, million)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}; all by default")
    parser.add_argument("--nodes", type=int, default=1_000_000)
    parser.add_argument("--pgmax", metavar="PYTHON", help="a Python that has PGMax installed")
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        harness.print_table(parts[name](arguments))
