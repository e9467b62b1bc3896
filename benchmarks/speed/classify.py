"""``classify`` and its kernels beside their peers. Name parts to run only those."""

import os
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.sparse.linalg import cg
from scipy.stats import gmean

import nodewise as nw
from benchmarks.data.graphs import graph, synthetic
from benchmarks.harness import data_folder, isolated, print_table, run_parts, timed
from nodewise.compute.rows.disk import aligned_empty
from nodewise.compute.rows.product import product

MILLION = 1_000_000
REAL_NETWORKS = ("cora", "pubmed", "photo", "facebook_pages")


def row(work, peer, theirs, ours, **more):
    return {
        "work": work,
        "peer": peer,
        "peer s": theirs,
        "nodewise s": ours,
        "times faster": theirs / ours,
    } | more


def percent(answers, data, labelled):
    return f"{100 * np.mean((np.asarray(answers) == data.truth)[~labelled]):.1f}"


def warm_up(method="auto"):
    """Load the compiled kernels, as the peers' libraries are loaded before their clocks start."""
    small = synthetic(3000)
    nw.classify(nw.Network(small.adjacency, small.features), small.labels(np.arange(300)), method)


def panel():
    from benchmarks.peers import gcn

    warm_up()
    for split in ("many", "few"):
        rows = [beside_gcn(gcn, graph(name), split) for name in REAL_NETWORKS]
        print_table(rows)
        dense, sparse, ours = (
            pd.DataFrame(rows)[f"{side} s"] for side in ("dense GCN", "sparse GCN", "nodewise")
        )
        print(
            f"Geometric mean: {gmean(dense / ours):.1f}x the GCN with dense features, "
            f"{gmean(np.minimum(dense, sparse) / ours):.1f}x the faster of the two.\n"
        )


def beside_gcn(gcn, data, split, with_sparse=True):
    (nodes, tested), dense = data.runs(split)[0], data.features.toarray()
    labels, codes = data.labels(nodes), data.truth[nodes]
    sides = {"dense GCN": timed(lambda: gcn.classify(data.adjacency, dense, nodes, codes))}
    if with_sparse:
        sides["sparse GCN"] = timed(lambda: gcn.classify(data.adjacency, data.features, nodes, codes))
    sides["nodewise"] = timed(lambda: nw.classify(data.network(), labels).labels, 2)
    times = {f"{name} s": seconds for name, (_, seconds) in sides.items()}
    scores = {f"{name} %": data.accuracy(answers, tested) for name, (answers, _) in sides.items()}
    return {"network": f"{data.name}, {len(nodes):,} labels"} | times | scores


def _ours_at_scale(nodes):
    warm_up()
    data = synthetic(nodes)
    labelled = data.splits["few"][0]
    labels = data.labels(np.flatnonzero(labelled))
    network, building = timed(lambda: nw.Network(data.adjacency, data.features))
    answers, classifying = timed(lambda: nw.classify(network, labels).labels)
    return building + classifying, percent(answers, data, labelled)


def gcn_at_scale():
    from benchmarks.peers import gcn

    data = synthetic(MILLION)
    nodes = np.flatnonzero(data.splits["few"][0])
    train, _ = gcn.trainer(data.adjacency, data.features, nodes, data.truth[nodes])
    train(1)
    return timed(lambda: train(2))[1] / 2 * gcn.EPOCHS


def million():
    (ours, accuracy), peak = isolated(_ours_at_scale, MILLION)
    theirs, their_peak = isolated(gcn_at_scale)
    more = {"peer GB": their_peak, "nodewise GB": peak, "nodewise %": accuracy}
    print_table([row("1M nodes", "GCN, 2 epochs timed x 100", theirs, ours, **more)])


def within_limits(nodes, *limits):
    """A row for each limit on memory; "" is none. The network is made beforehand, and does not count."""
    rows = []
    with tempfile.NamedTemporaryFile() as file:
        isolated(_save_synthetic, nodes, file.name)
        for memory in limits:
            (seconds, accuracy), peak = isolated(_ours_within, file.name, memory)
            rows.append({"NODEWISE_MEMORY": memory or "unset", "s": seconds, "GB": peak, "%": accuracy})
    return rows


def ten_million(nodes=10 * MILLION, limit="8GB"):
    rows = within_limits(nodes, "", limit)
    print_table([row | {"times the first": row["s"] / rows[0]["s"]} for row in rows])


def _save_synthetic(nodes, path):
    with Path(path).open("wb") as file:
        pickle.dump(synthetic(nodes), file, protocol=5)


def _ours_within(path, memory):
    os.environ["NODEWISE_MEMORY"] = memory
    warm_up()
    with Path(path).open("rb") as file:
        data = pickle.load(file)
    labelled = data.splits["few"][0]
    labels = data.labels(np.flatnonzero(labelled))
    network, building = timed(data.network)
    data.adjacency = data.features = None  # the network has its own copy
    answers, classifying = timed(lambda: nw.classify(network, labels).labels)
    return building + classifying, percent(answers, data, labelled)


def kernels():
    import torch

    from benchmarks.peers.gcn import csr_tensor

    data, rows = synthetic(MILLION), []
    matrix = data.adjacency
    tensor = csr_tensor(matrix)
    for width in (8, 64):
        block = aligned_empty((MILLION, width))  # as PyTorch aligns its own
        block[:] = data.features[:, :width]
        theirs, their_time = timed(lambda block=block: tensor @ torch.from_numpy(block), 7)
        ours, our_time = timed(lambda block=block: product(matrix, block), 7)
        np.testing.assert_allclose(ours[:1000], theirs[:1000], atol=1e-3)
        rows.append(row(f"product, {width} columns", "PyTorch CSR", their_time, our_time))
    print_table(rows)


def _commute_time_case():
    """The data, the mask of labels, the labels, the method, and its whole run and scikit-network's."""
    from sknetwork.classification import DiffusionClassifier

    method = nw.methods.CommuteTimeKernel(alpha=0.8)
    warm_up(method)
    data = synthetic(MILLION)
    labelled = data.splits["few"][0]
    labels = data.labels(np.flatnonzero(labelled))
    return (
        data,
        labelled,
        labels,
        method,
        lambda: nw.classify(nw.Network(data.adjacency), labels, method).labels,
        lambda: DiffusionClassifier().fit_predict(sp.csr_matrix(data.adjacency), labels),
    )


def commute_time_beside_diffusion():
    """The seconds and the accuracy of each side."""
    data, labelled, _, _, *sides = _commute_time_case()
    return [(seconds, percent(answers, data, labelled)) for answers, seconds in (timed(s, 2) for s in sides)]


def commute_time():
    data, labelled, labels, method, whole, diffusion = _commute_time_case()
    matrix = data.adjacency

    def scores_only():
        network = nw.Network(matrix)
        return next(
            method.score(network, nw.network.Labels.of(network, labels), [{"alpha": 0.8}], None, 0)
        ).argmax(1)

    def with_scipy(tolerance):
        degree = np.maximum(matrix.sum(axis=1), 1)
        system, jacobi = (sp.diags_array(degree) - 0.8 * matrix).tocsr(), sp.diags_array(1 / degree)
        sides = [np.float32(labelled & (data.truth == code)) for code in range(8)]
        return np.argmax([cg(system, side, rtol=tolerance, M=jacobi)[0] for side in sides], axis=0)

    peers = {
        "scikit-network DiffusionClassifier": diffusion,
        "SciPy Jacobi CG to 1e-3": lambda: with_scipy(1e-3),
        "SciPy Jacobi CG to 1e-5": lambda: with_scipy(1e-5),
    }
    works = {
        "ctk-a, labels only": scores_only,
        "ctk-a, whole classify": whole,
    }
    exact = with_scipy(1e-7)
    peers, works = ({name: timed(work) for name, work in side.items()} for side in (peers, works))
    print_table(
        [
            row(work, peer, their_time, our_time)
            | {"peer %": percent(theirs, data, labelled), "nodewise %": percent(ours, data, labelled)}
            | {"exact, peer and ours": f"{np.mean(theirs == exact):.2%}, {np.mean(ours == exact):.2%}"}
            for work, (ours, our_time) in works.items()
            for peer, (theirs, their_time) in peers.items()
        ]
    )


def command_line():
    """Whole processes on Cora's raw files, with a fifth of the labels kept."""
    table = pd.read_csv(data_folder("files") / "cora/cora.content", sep="\t", header=None)
    truth = table.iloc[:, -1].copy()
    hidden = np.random.default_rng(0).random(len(table)) > 0.2
    table.iloc[hidden, -1] = None
    with tempfile.TemporaryDirectory() as folder:
        cites, content, out = (
            data_folder("files") / "cora/cora.cites",
            Path(folder, "cora.content"),
            Path(folder, "out.csv"),
        )
        table.to_csv(content, sep="\t", header=False, index=False)

        def run(*command):
            seconds = timed(
                lambda: subprocess.run([sys.executable, *command], check=True, capture_output=True), 3
            )[1]
            accuracy = np.mean((pd.read_csv(out).label == truth)[hidden])
            out.unlink()
            return seconds, f"{100 * accuracy:.1f}"

        ours = run("-m", "nodewise", "classify", cites, content, "--target", "last", "-o", out)
        theirs = run("-m", "benchmarks.peers.gcn", cites, content, out)
    more = {"peer %": theirs[1], "nodewise %": ours[1]}
    print_table([row("nodewise classify, Cora's files", "pandas and the GCN", theirs[0], ours[0], **more)])


if __name__ == "__main__":
    run_parts([panel, command_line, kernels, commute_time, million], on_request=[ten_million])
