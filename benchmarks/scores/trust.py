"""Do the intervals, sets, audits, rankings and explanations tell the truth? Name parts to run only those."""

import numpy as np
import scipy.sparse as sp
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import scale

import nodewise as nw
from benchmarks.data.graphs import graph, panel_names
from benchmarks.harness import print_table, run_parts
from nodewise.views.walks import Diffusion


def network_of(data):
    return nw.Network(data.adjacency, data.features)


def held(prediction, data):
    """Whether the interval holds the true accuracy, its width, and the estimate's error."""
    test = (prediction.sources != "given") & (data.truth >= 0)
    truth, (low, high) = np.mean(prediction.labels[test] == data.truth[test]), prediction.assessment.interval
    return low <= truth <= high, high - low, prediction.estimated_accuracy - truth


def interval_row(runs, **names):
    inside, widths, errors = 100 * np.array(runs, float).T
    return names | {
        "runs": len(runs),
        "held %": inside.mean(),
        "median width": np.median(widths),
        "mean error": errors.mean(),
    }


def after_suggest():
    """Ten rounds of ten suggestions, with and without a check sample."""
    rows, pooled = [], {0.0: [], 0.2: []}
    for name in ("cora", "citeseer", "photo", "lastfm", "airports_usa"):
        data = graph(name)
        network = network_of(data)
        for check, all_runs in pooled.items():
            for seed in range(6):
                labels = {}
                for _ in range(10):
                    picks = nw.suggest(network, 10, labels, seed=seed, check=check)
                    labels = picks.labelled(data.truth[picks], labels)
                all_runs.append(held(nw.classify(network, labels, seed=seed), data))
            rows.append(interval_row(all_runs[-6:], graph=name, check=check))
    print_table(rows + [interval_row(runs, graph="all", check=check) for check, runs in pooled.items()])


def random_labels():
    """Intervals and 90% sets on the stored splits of every panel graph."""
    rows = []
    for split in ("many", "few"):
        runs, covered, sizes = [], [], []
        for data in map(graph, panel_names()):
            network = network_of(data)
            for seed, labelled in enumerate(data.splits[split][:3]):
                prediction = nw.classify(
                    network, data.labels(np.flatnonzero(labelled)), seed=seed, coverage=0.9
                )
                test = ~labelled & (data.truth >= 0)
                members = prediction.decisions.sets(prediction.probabilities[test])
                covered.append((members & (prediction.classes == data.truth[test, None])).any(axis=1).mean())
                sizes.append(members.sum(axis=1).mean())
                runs.append(held(prediction, data))
        rows.append(
            interval_row(runs, labels=split)
            | {"sets cover %": 100 * np.mean(covered), "set size": np.mean(sizes)}
        )
    print_table(rows)


def audit():
    """A fifth labelled, and a tenth of those labels flipped."""
    from cleanlab.rank import get_label_quality_scores

    rows = []
    for name in ("cora", "citeseer", "photo", "facebook_pages"):
        data, ours, theirs = graph(name), [], []
        network, count = network_of(data), data.truth.max() + 1
        for seed, labelled in enumerate(data.splits["many"][:3]):
            rng, nodes = np.random.default_rng(seed), np.flatnonzero(labelled)
            flipped = rng.permutation(len(nodes)) < len(nodes) // 10
            given = (data.truth[nodes] + flipped * rng.integers(1, count, len(nodes))) % count
            ranked = nw.audit(network, dict(zip(nodes.tolist(), given, strict=True)), seed=seed)
            ours.append(average_precision_score(ranked.id.isin(nodes[flipped]), ranked.doubt))
            chances = cross_val_predict(
                LogisticRegression(max_iter=300), data.features[nodes], given, method="predict_proba"
            )
            theirs.append(average_precision_score(flipped, -get_label_quality_scores(given, chances)))
        rows.append({"graph": name, "nodewise": np.mean(ours), "cleanlab, features only": np.mean(theirs)})
    print_table(
        [*rows, {"graph": "mean"} | {key: np.mean([r[key] for r in rows]) for key in list(rows[0])[1:]}]
    )


def rare_class():
    """Tolokers with positives removed until they are 1% of the nodes. Average precision."""
    from sknetwork.ranking import PageRank

    data, runs = graph("tolokers"), []
    for seed in range(10):
        rng, negatives = np.random.default_rng(seed), np.flatnonzero(data.truth == 0)
        kept = np.union1d(negatives, rng.permutation(np.flatnonzero(data.truth == 1))[: len(negatives) // 99])
        adjacency, features, truth = (
            data.adjacency[kept][:, kept],
            data.features[kept].toarray().astype(float),
            data.truth[kept],
        )
        known = rng.random(len(kept)) < 0.5
        labels = {int(node): int(truth[node]) for node in np.flatnonzero(known)}
        positives = {node: 1 for node, label in labels.items() if label}
        network, standard = nw.Network(adjacency, features), scale(features)
        scores = {
            "nodewise": nw.classify(network, labels, seed=seed, positive=1).probabilities[:, 1],
            "nodewise, positives only": nw.classify(network, positives, seed=seed, positive=1).probabilities[
                :, 0
            ],
            "logistic regression": LogisticRegression()
            .fit(standard[known], truth[known])
            .decision_function(standard),
            "personalised PageRank": PageRank().fit_predict(sp.csr_matrix(adjacency), positives),
        }
        runs.append(
            {name: average_precision_score(truth[~known], score[~known]) for name, score in scores.items()}
        )
    print_table([{name: np.mean([run[name] for run in runs]) for name in runs[0]}])


def explanations():
    """The fall in a node's confidence when three labels are removed and everything is fitted again."""
    rows = []
    for name in ("cora", "citeseer", "lastfm"):
        data, falls = graph(name), []
        network, labelled = network_of(data), data.splits["few"][0]
        labels, rng = data.labels(np.flatnonzero(labelled)), np.random.default_rng(0)
        prediction = nw.classify(network, labels)
        for node in rng.permutation(np.flatnonzero(prediction.sources == "predicted"))[:12].tolist():
            first = list(nw.explain(network, labels, node, prediction=prediction).labels.id[:3])
            nearness = Diffusion(0.85, 10)(network, np.float32(np.arange(len(network)) == node)[:, None])[
                :, 0
            ]
            nearest = sorted(set(labels) - set(first), key=lambda other: -nearness[other])[:3]
            fall = []
            for gone in (first, nearest):
                after = nw.classify(network, {key: label for key, label in labels.items() if key not in gone})
                left = after.probabilities[node][after.classes == prediction.labels[node]].sum()
                fall.append(100 * (prediction.confidence[node] - left))
            falls.append(fall)
        ours, others = np.abs(falls).mean(axis=0)
        rows.append({"graph": name, "first three, points": ours, "three nearest others": others})
    print_table(rows)


if __name__ == "__main__":
    run_parts([after_suggest, random_labels, audit, rare_class, explanations])
