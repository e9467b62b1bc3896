"""What each part of ``auto`` adds: the change in accuracy and time on the panel when it is left out.

python -m benchmarks.studies.ablation [GRAPH ...]
"""

import sys
import time
from dataclasses import dataclass, replace
from functools import partial

import pandas as pd
from tqdm import tqdm

import nodewise as nw
from benchmarks.data.graphs import graph, panel_names
from benchmarks.harness import print_table, timed
from nodewise.data import Labels
from nodewise.methods.auto.method import Auto
from nodewise.views.kernels.view import Family

RUNS = {"many": 1, "few": 3}
NOTHING = "nothing"


def kind_of(expert):
    """Experts that differ only in their relation are left out together."""
    return expert.name.partition(":")[0]


@dataclass(frozen=True)
class WithoutExpert(Auto):
    kind: str

    def panel(self, network, target, plan):
        whole = super().panel(network, target, plan)
        return whole._replace(experts=[expert for expert in whole.experts if kind_of(expert) != self.kind])


class WithoutMessages(Auto):
    def panel(self, network, target, plan):
        return super().panel(network, target, plan)._replace(message=None)


@dataclass(frozen=True)
class WithoutViews(Auto):
    family: Family

    def views(self, network, plan):
        return [view for view in super().views(network, plan) if view.family != self.family]


class WithoutTrees(Auto):
    def plan(self, network, target):
        return replace(super().plan(network, target), trees=False)


def ablations(network, target):
    """By name, a method without each part that the default uses here."""
    plan = Auto().plan(network, target)
    panel, families = Auto().panel(network, target, plan), {v.family for v in Auto().views(network, plan)}
    methods = {f"expert: {kind}": WithoutExpert(kind) for kind in map(kind_of, panel.experts)}
    if panel.message:
        methods["rounds of belief passing"] = WithoutMessages()
    if len(families) > 1:  # the process needs a view
        methods |= {f"views: {family}": WithoutViews(family) for family in Family if family in families}
    return methods | ({"trees": WithoutTrees()} if plan.trees else {})


def answers(network, labels, method, seed):
    return nw.classify(network, labels, method, seed).labels


def measurements(data):
    network = data.network()
    for split, count in RUNS.items():
        for seed, (given, tested) in enumerate(data.runs(split)[:count]):
            labels = data.labels(given)
            if not seed:
                answers(network, labels, Auto(), seed)  # computes the views, which every method then shares
            for part, method in ({NOTHING: Auto()} | ablations(network, Labels.of(network, labels))).items():
                found, seconds = timed(
                    partial(answers, network, labels, method, seed), clock=time.process_time
                )
                case = {"graph": data.name, "split": split, "seed": seed, "part": part}
                yield case | {"accuracy": data.accuracy(found, tested), "seconds": seconds}


def summary(records):
    """A row a part. Where the default does not use a part, leaving it out changes nothing."""
    table = pd.DataFrame(records).pivot(index=["graph", "split", "seed"], columns="part")
    accuracy, seconds = (
        table[name].sub(table[name, NOTHING], axis=0).drop(columns=NOTHING).fillna(0)
        for name in ("accuracy", "seconds")
    )
    return [
        {
            "without": part,
            "20% labelled": f"{change[:, 'many'].mean():+.2f}",
            "few labels": f"{change[:, 'few'].mean():+.2f}",
            "largest loss": f"{change.min():+.1f} {change.idxmin()[0]}" if change.min() < 0 else "",
            "time": f"{seconds[part].sum() / table['seconds', NOTHING].sum():+.0%}",
        }
        for part, change in accuracy.groupby(["graph", "split"]).mean().items()
    ]


if __name__ == "__main__":
    names = tqdm(sys.argv[1:] or panel_names(), leave=False, disable=None)
    print_table(summary([record for name in names for record in measurements(graph(name))]))
