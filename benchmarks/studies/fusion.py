"""Rerun the study of Lebichot and Saerens, and write its tables into docs/fusion-study.md.

    python -m benchmarks.studies.fusion               everything; about 25 minutes of one core
    python -m benchmarks.studies.fusion auto sar-ax   these methods again, the others as last measured
    python -m benchmarks.studies.fusion --tables      the page alone

`diagnose` rests on `auto`, so its verdicts are measured with it. An interrupted comparison
resumes. The runs are kept in benchmarks/results/fusion-study.parquet.
"""

import argparse
import logging
import re
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse as sp

import nodewise as nw
from benchmarks.harness import RESULTS, data_folder
from nodewise.data import Labels
from nodewise.evaluation.comparison import Comparison
from nodewise.evaluation.protocol import rotating_splits
from nodewise.progress import track

TITLES = {
    "texas": "Texas",
    "cornell": "Cornell",
    "washington": "Washington",
    "wisconsin": "Wisconsin",
    "facebook1912": "FB 1912",
    "facebook1684": "FB 1684",
    "facebook107": "FB 107",
    "citeseer": "CiteSeer",
    "cora": "Cora",
    "wikipedia": "Wikipedia",
}
GRAPH_DRIVEN = list(TITLES)[4:9]
FEATURE_COUNTS = (100, 50, 25, 10, 5)
EMBEDDED = [f"svm-{name}-{inputs}" for inputs in ("a", "ax") for name in ("m", "g", "l", "bopm")]
PAPER_METHODS = ["svm-x", "ctk-a", "bop-a", *EMBEDDED, "asvm-ax", "svm-dk-ax", "sar-ax"]
RUNS = RESULTS / "fusion-study.parquet"
VERDICTS = RESULTS / "fusion-verdicts.csv"
PAGE = Path(__file__).parents[2] / "docs" / "fusion-study.md"


def load(name):
    """The adjacency, the 100 columns in the authors' ranking, and the labels."""
    arrays = scipy.io.loadmat(data_folder("fusion") / f"{name}.mat")
    return sp.csr_array(arrays["A"].astype(float)), arrays["X"], pd.Series(arrays["Y"][:, 0])


def measure(methods):
    datasets = {}
    for name in TITLES:
        adjacency, features, labels = load(name)
        links = nw.Network(adjacency)
        datasets |= {f"{name} {n}": (links.with_features(features[:, :n]), labels) for n in FEATURE_COUNTS}
    runs = nw.compare(datasets, methods=methods, rate=0.2, runs=5).to_frame()
    runs[["dataset", "features"]] = runs["dataset"].str.split(expand=True)
    if RUNS.exists():
        runs = pd.concat([pd.read_parquet(RUNS).query("method not in @methods"), runs])
    RESULTS.mkdir(exist_ok=True)
    runs.to_parquet(RUNS, index=False, compression="zstd")


def measure_verdicts():
    """``diagnose`` on each fifth of the labels, as they are and shuffled."""
    rows, rng = [], np.random.default_rng(0)
    for name in track(TITLES, "Diagnosing"):
        adjacency, features, labels = load(name)
        network = nw.Network(adjacency, features)
        for split in rotating_splits(Labels.of(network, labels), 0.2, 1, 5, seed=0):
            known = labels[split.known]
            for kind, given in (
                ("true labels", known),
                ("shuffled", known.set_axis(rng.permutation(known.index))),
            ):
                rows.append((name, kind, nw.diagnose(network, given, permutations=1).verdict))
    pd.DataFrame(rows, columns=["dataset", "labels", "verdict"]).to_csv(VERDICTS, index=False)


def verdict_table():
    def tally(verdicts):
        return ", ".join(f"`{verdict}` {count}" for verdict, count in verdicts.value_counts().items())

    table = pd.read_csv(VERDICTS).pivot_table("verdict", "dataset", "labels", tally, sort=False)
    return markdown(table.rename(TITLES), "data set")


def markdown(frame, corner):
    lines = [[corner, *(str(TITLES.get(name, name)) for name in frame)], ["---"] * (1 + frame.shape[1])]
    lines += [[f"`{name}`" if corner == "method" else name, *row] for name, row in frame.iterrows()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def side_by_side(ours, paper):
    theirs = paper.reindex_like(ours).map(lambda value: "" if pd.isna(value) else f" ({value:.1f})")
    return markdown(ours.map("{:.1f}".format) + theirs, "method")


def rank_table(comparison):
    """Mean ranks in the paper's own subsets, with its blocks: data set x feature set x run."""
    linked = [name for name in PAPER_METHODS if name.endswith("-a")]
    subsets = {
        "all": {"methods": PAPER_METHODS},
        "graph-driven": {"methods": PAPER_METHODS, "datasets": GRAPH_DRIVEN},
        "feature-driven": {
            "methods": PAPER_METHODS,
            "datasets": [d for d in TITLES if d not in GRAPH_DRIVEN],
        },
        "links alone": {"methods": linked, "features": 100},
        "with features": {"methods": [name for name in PAPER_METHODS if name not in linked]},
        "all and `auto`": {},
    }
    columns = {}
    for title, subset in subsets.items():
        part = comparison.select(**subset)
        test = part.rank_test(by=["dataset", "features", "run"])
        differences = {"critical difference": test, "the same, a block a data set": part.rank_test()}
        ranks = test.mean_ranks.rename("`{}`".format).to_dict()
        columns[title] = ranks | {name: found.critical_difference for name, found in differences.items()}
    table = pd.DataFrame(columns).loc[list(columns["all and `auto`"])]
    return markdown(table.map("{:.1f}".format, na_action="ignore").fillna(""), "mean rank")


def tables():
    comparison = Comparison(pd.read_parquet(RUNS))
    means = comparison.table().astype({"features": int})
    ours = 100 * means.pivot(index=["features", "method"], columns="dataset", values="accuracy")[list(TITLES)]
    paper = pd.read_csv(data_folder("fusion") / "table5.csv", index_col=["features", "method"])
    order = [name for name in ["auto", *PAPER_METHODS] if name in ours.loc[100].index]
    full, printed = ours.loc[100].loc[order], paper.loc[100]
    gaps = (full - printed).dropna()
    means = (table.mean(axis=1).unstack("features")[list(FEATURE_COUNTS)] for table in (ours, paper))
    low = [f"`{m}` on {TITLES[d]} ({gap:+.1f})" for (m, d), gap in gaps.stack().items() if gap < -5]
    worst = gaps.stack().idxmin()
    headline = [
        f"- Against the paper's mean, the 14 methods lie between {gaps.mean(axis=1).min():+.1f} and "
        f"{gaps.mean(axis=1).max():+.1f} points.",
        f"- Cells more than 5 points below the paper's: {', '.join(low)}."
        if low
        else f"- No cell is more than 5 points below the paper's. The lowest is `{worst[0]}` on "
        f"{TITLES[worst[1]]} ({gaps.loc[worst]:+.1f}).",
        f"- The best of the 14 for each data set, picked in hindsight, averages "
        f"{full.loc[PAPER_METHODS].max().mean():.1f}% here and {printed.max().mean():.1f}% in the paper.",
    ]
    if "auto" in order:
        headline.append(f"- `auto` averages {full.loc['auto'].mean():.1f}%.")
    return {
        "headline": "\n".join(headline),
        "cells": side_by_side(*(table.assign(mean=table.mean(axis=1)) for table in (full, printed))),
        "features": side_by_side(next(means).loc[order], next(means)),
        "ranks": rank_table(comparison),
    } | ({"verdicts": verdict_table()} if VERDICTS.exists() else {})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("methods", nargs="*", default=["auto", *PAPER_METHODS])
    parser.add_argument("--tables", action="store_true")
    options = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("nodewise").setLevel(logging.INFO)
    if not options.tables:
        measure(options.methods)
        if "auto" in options.methods:
            measure_verdicts()
    page = PAGE.read_text()
    for name, table in tables().items():
        print(table, end="\n\n")
        page = re.sub(f"(<!-- {name} -->\n).*?(<!-- end -->)", rf"\1\n{table}\n\n\2", page, flags=re.S)
    PAGE.write_text(page)


if __name__ == "__main__":
    main()
