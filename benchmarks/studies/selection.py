"""Reruns the study of Kajdanowicz, Michalski, Musial and Kazienko, "Learning in unlabeled networks".

    python -m benchmarks.studies.selection [profiles] [paper] [panel]

``paper`` runs its 29 strategies with ``ica`` and ``lbp`` on Yeast and PairsFSG. ``panel`` tests, on
the panel graphs, its claim that neighbour selection wins where clustering is high. Finished runs
are kept in the journal, so an interrupted study goes on where it stopped; delete it to start afresh.
"""

import argparse

import numpy as np
from scipy.stats import spearmanr

import nodewise as nw
from benchmarks import harness
from benchmarks.data import graphs
from nodewise.views.profile import structural_profile

PAPER_ERRORS = {
    ("Yeast", "ica"): (83.2, 76.8, 74.0),
    ("Yeast", "lbp"): (86.3, 80.3, 69.6),
    ("PairsFSG", "ica"): (82.4, 77.7, 30.8),
    ("PairsFSG", "lbp"): (90.8, 86.0, 24.5),
}
"""With random labels, in %, at each of ``BUDGETS``: the paper's Tables 3 and 5."""
BUDGETS = (0.1, 0.2, 0.5)


def show(title, frame):
    print(f"### {title}\n")
    harness.print_table(frame.to_dict("records"))


def paper_networks():
    """Links only, as in the paper. PairsFSG is cut to its nouns, verbs and adjectives."""
    yeast, functions = nw.read(harness.data_folder("selection") / "Yeast.paj", target="PIN_class")
    pairs, parts = nw.read(
        harness.data_folder("selection") / "PairsFSG.net",
        harness.data_folder("selection") / "pofs.clu",
        target="pofs",
    )
    parts = {word: part for word, part in parts.items() if str(part) in ("1", "2", "3")}
    kept = pairs.positions(parts)
    cut = nw.Network(pairs.adjacency[kept][:, kept], ids=list(parts), directed=True)
    return {"Yeast": (yeast.bare, functions), "PairsFSG": (cut, parts)}


def profiles(journal):
    networks = {name: network for name, (network, _) in paper_networks().items()}
    networks |= {
        name: nw.read(harness.data_folder("selection") / name)[0] for name in ("netscience.gml", "CSphd.net")
    }
    harness.print_table(
        [{"network": name, **structural_profile(one).summary()} for name, one in networks.items()]
    )


def paper(journal):
    networks = paper_networks()
    study = nw.simulate(
        networks, None, "paper", ["ica", "lbp"], BUDGETS, rounds=False, repeats=1, draws=14, resume=journal
    )
    curves = study.curves().assign(
        error=lambda table: 100 * table["error"], spread=lambda table: 100 * table["spread"]
    )
    at = ["network", "method", "labels"]
    random = curves.query("strategy == 'random'").sort_values(at)[[*at, "error", "spread"]]
    random["paper's error"] = np.concatenate([PAPER_ERRORS[key] for key in sorted(PAPER_ERRORS)])
    best = curves.loc[curves.groupby(at)["error"].idxmin(), [*at, "strategy", "error"]]
    wins = study.wins(by_budget=True).pivot(index=at, columns="family", values="wins").reset_index()
    show(
        "Errors (%), and wins out of 14", random.merge(wins).merge(best, on=at, suffixes=("", " of the best"))
    )
    show("Wins over random", study.wins().drop(columns=["clustering", "path_length"]))
    ends = study.top_against_bottom().groupby("measure", sort=False)[["top", "bottom", "ties"]].sum()
    show("Top against bottom", ends.reset_index())
    samples = study.to_frame().groupby(["network", "labels", "family"])
    columns = {"divergence": ("divergence", "mean"), "largest": ("divergence", "max")}
    columns |= {
        "fewest classes": ("classes_found", "min"),
        "kept": ("kept", "mean"),
        "least kept": ("kept", "min"),
    }
    show("The samples", samples.agg(**columns).reset_index())


def panel(journal):
    networks = {}
    for name in graphs.panel_names():
        graph = graphs.graph(name)
        networks[name] = nw.Network(graph.adjacency), graph.labels(np.flatnonzero(graph.truth >= 0))
    methods = {"ica": "ica", "lbp": nw.methods.BeliefPropagation(strength=0.5)}
    study = nw.simulate(
        networks, None, "paper", methods, 0.1, rounds=False, repeats=1, draws=6, resume=journal
    )
    wins = study.wins()
    gains = 100 * wins.pivot(index=["clustering", "network"], columns=["method", "family"], values="gain")
    table = gains.round(1).set_axis([" ".join(pair) for pair in gains.columns], axis=1).reset_index()
    table["rule"] = [structural_profile(networks[name][0]).selection for name in table["network"]]
    show("Mean gain over random (points)", table)
    show("Share of wins against structure", study.regression())
    show("Wins over random", wins.groupby(["method", "family"])[["wins", "comparisons"]].sum().reset_index())
    rows = []
    for method in methods:
        lead = gains[method, "neighbour"] - gains[method, "direct"]
        test = spearmanr(table["clustering"], lead)
        rows.append(
            {
                "method": method,
                "neighbour ahead on": f"{(lead > 0).sum()} of {len(lead)}",
                "mean lead": lead.mean(),
                "Spearman with clustering": test.statistic,
                "p": test.pvalue,
            }
        )
    harness.print_table(rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (profiles, paper, panel)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}; all by default")
    parser.add_argument("--journal", default=harness.RESULTS / "selection_study.jsonl")
    arguments = parser.parse_args()
    harness.RESULTS.mkdir(exist_ok=True)
    for part in arguments.parts or parts:
        parts[part](arguments.journal)
