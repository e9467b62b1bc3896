"""Many tables and time, beside their peers.

    python -m benchmarks.speed.databases [featuretools] [graphsage] [million]

featuretools needs an environment of its own. ``make bench`` makes one; FEATURETOOLS_PYTHON names another.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from sklearn.metrics import roc_auc_score

import nodewise as nw
from benchmarks.data.shop import TIME, write_shop
from benchmarks.data.tasks import tasks
from benchmarks.harness import isolated, print_table, run_parts, timed
from benchmarks.speed.at_scale import Classes, at_scale, given_and_tested, print_beside_first, scale_row
from benchmarks.speed.classify import MILLION
from benchmarks.speed.side_by_side import beside, measure_peer

FEATURETOOLS_PYTHON = os.environ.get("FEATURETOOLS_PYTHON", ".venv/featuretools/bin/python")


def _measure_featuretools(task):
    command = [FEATURETOOLS_PYTHON, "-m", "benchmarks.peers.deep_features", task.folder]
    return json.loads(subprocess.check_output(command).splitlines()[-1])


def featuretools():
    if not Path(FEATURETOOLS_PYTHON).exists():
        sys.exit("This needs featuretools: run `make .venv/featuretools/.installed`.")
    chosen = tasks(["f1-top3", "dblp-authors"])
    print_table([beside(task, "featuretools, LightGBM", *_measure_featuretools(task)) for task in chosen])


def graphsage():
    from benchmarks.peers.hetero_sage import hetero_sage

    (task,) = tasks(["dblp-authors"])
    print_table([beside(task, "heterogeneous GraphSAGE", *measure_peer(task, hetero_sage))])


def _classify_shop(folder, churned, time, share):
    given, tested = given_and_tested(len(churned), share)
    labels = {int(row): "churned" if churned[row] else "stayed" for row in given}
    prediction, seconds = timed(lambda: nw.classify(nw.read(folder, table="customers", time=time)[0], labels))
    chances = prediction.probabilities[tested, list(prediction.classes).index("churned")]
    return seconds, 100 * roc_auc_score(churned[tested], chances)


def _warm_and_classify_shop(folder, churned, time):
    with tempfile.TemporaryDirectory() as small:
        _classify_shop(small, write_shop(small, 3000, 0), time, 0.1)  # loads the kernels
    return _classify_shop(folder, churned, time, 0.01)


def million(size=MILLION):
    rows = [at_scale(Classes(), size)]
    for busy, device in ((0, ""), (0.5, ", half the orders on one device")):
        with tempfile.TemporaryDirectory() as folder:
            churned, _ = isolated(write_shop, folder, size, busy)
            for time, dated in ((TIME, "with time"), (None, "without time")):
                measured = isolated(_warm_and_classify_shop, folder, churned, time)
                rows.append(scale_row(f"{size:,} customers, {dated}{device}", "auc", *measured))
    print_beside_first(rows)


if __name__ == "__main__":
    run_parts([featuretools, graphsage, million])
