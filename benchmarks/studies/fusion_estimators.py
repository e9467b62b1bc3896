"""How far the fusion methods' estimators are from the exact answers, with 20% of the nodes labelled.

python -m benchmarks.studies.fusion_estimators
"""

from unittest import mock

import numpy as np

import nodewise as nw
from benchmarks import harness
from benchmarks.studies.fusion import TITLES, load
from nodewise import methods
from nodewise.data import Labels
from nodewise.evaluation.protocol import rotating_splits
from nodewise.methods.published.fusion import double_kernel, spatial_lag
from nodewise.views.embeddings import eigenvectors


def errors(name):
    adjacency, features, truth = load(name)
    network = nw.Network(adjacency, features)
    everyone = Labels.of(network, truth)
    split = rotating_splits(everyone, 0.2, 1, 1, seed=0)[0]
    labels, found = everyone[split.known], {}

    def predict(method):
        return method.fit(network, labels, 0).predict(network).argmax(axis=1)[split.tested]

    def change(estimate, exact):
        gain = np.mean(estimate == everyone.codes[split.tested]) - np.mean(
            exact == everyone.codes[split.tested]
        )
        return f"{np.mean(estimate != exact):.1%}, {100 * gain:+.1f}"

    for theta in (1, 0.1, 0.001):
        pair = (predict(methods.BagOfPaths(theta, probes)) for probes in (14, None))
        found[f"`bop-a`, θ = {theta}: predictions changed, points of accuracy"] = change(*pair)

    whole = predict(methods.DoubleKernelSVM())
    with mock.patch.object(double_kernel, "MOST_LABELS", len(labels) // 2):
        found["`svm-dk-ax` on half of the labels: the same"] = change(
            predict(methods.DoubleKernelSVM()), whole
        )

    rhos = [methods.SpatialAutoregression().grid(network, labels)[0]["rho"]]
    with mock.patch.object(spatial_lag, "EXACT_UP_TO", len(network)):
        rhos.append(methods.SpatialAutoregression().grid(network, labels)[0]["rho"])
    found["`sar-ax`: ρ, estimated and exact"] = "{:.3f}, {:.3f}".format(*rhos)
    found["`sar-ax`: predictions changed, points of accuracy"] = change(
        *(predict(methods.SpatialAutoregression(rho)) for rho in rhos)
    )

    kinds = methods.Moran(), methods.Geary(), methods.LocalPCA(), methods.BagOfPathsModularity()
    overlaps = [
        eigenvectors(network, kind, 64, 1e-2).T @ eigenvectors(network, kind, 64, 1e-5) for kind in kinds
    ]
    found["64 eigenvectors: least share of the converged subspace"] = (
        f"{min(np.sum(o**2) / 64 for o in overlaps):.2%}"
    )
    return found


if __name__ == "__main__":
    columns = {TITLES[name]: errors(name) for name in ("facebook107", "citeseer", "cora")}
    harness.print_table(
        [{"": row} | {name: found[row] for name, found in columns.items()} for row in columns["Cora"]]
    )
