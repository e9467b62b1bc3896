"""What users run on one machine, each beside its yardstick and its target, in one table.

python -m benchmarks.speed.everyday [PART...]
"""

import functools
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from scipy.stats import gmean

import nodewise as nw
from benchmarks.data.graphs import graph, synthetic
from benchmarks.harness import DATA, isolated, print_table, run_parts, timed
from benchmarks.speed import classify, insight, shapes
from benchmarks.speed.classify import MILLION
from nodewise.api.answering import updated
from nodewise.data import Labels

BARE_IMPORTS = "import scipy.sparse, numba, pandas, pyarrow"


def row(work, ours, yardstick, theirs, unit="s", at_most=None, faster=None, note=""):
    """Ours may be ``at_most`` so many times theirs, or else must be so many times ``faster``."""
    ratio = theirs / ours if faster else ours / theirs
    found = {
        "work": work,
        "nodewise": f"{ours:.3g} {unit}",
        "beside": f"{yardstick}: {theirs:.3g} {unit}",
        "ratio": f"{ratio:.3g}x{' faster' if faster else ''}",
        "target": f"{faster}x faster" if faster else f"at most {at_most}x",
        "met": "yes" if (ratio >= faster if faster else ratio <= at_most) else "no",
        "note": note,
    }
    print(*found.values(), sep=" | ", file=sys.stderr, flush=True)
    return found


@functools.cache
def _numeric(nodes):
    """The seconds, peak GB and accuracy of ``classify`` on a synthetic network in memory."""
    return classify.within_limits(nodes, "")[0]


def csv_files():
    plain, report, diagnose = "classify -o out.csv", "classify -o out.csv --report out.html", "diagnose"
    with tempfile.TemporaryDirectory() as folder:
        insight.write_customers(Path(folder), 200_000)
        peak = isolated(insight.peak_of, folder, plain)[0]  # this also leaves the kernels compiled
        seconds = {
            command: timed(functools.partial(insight.run_command, folder, command), 2)[1]
            for command in (plain, report, diagnose)
        }
    work = "`classify`, CSV files of 200,000 nodes with text"
    return [
        row(work, seconds[plain], "the numeric million", _numeric(MILLION)["s"], at_most=0.6),
        row("its peak memory", peak, "the limit", 1.2, "GB", at_most=1),
        row("the same with `--report`", seconds[report], "`classify`", seconds[plain], at_most=1.6),
        row("`diagnose`", seconds[diagnose], "`classify`", seconds[plain], at_most=1.6),
    ]


def demo():
    with tempfile.TemporaryDirectory() as folder:
        # As after an install, both sides' modules are compiled once, whatever the environment says.
        python = [sys.executable, "-X", f"pycache_prefix={folder}/compiled"]
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}

        def seconds(*arguments):
            command = [*python, *arguments]
            return timed(
                lambda: subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
            )[1]

        seconds("-m", "nodewise", "demo", ".")
        ours = ["-m", "nodewise", "classify", "edges.csv", "nodes.csv", "--target", "segment", "-o"]
        turns = [(seconds(*ours, f"{turn}.csv"), seconds("-c", BARE_IMPORTS)) for turn in range(7)]
    ours, bare = map(min, zip(*turns, strict=True))
    return [row("`classify` on the demo, whole process", ours, "the bare imports", bare, at_most=1.7)]


def real_networks():
    if not (DATA / "panel").is_dir():
        print(f"The real networks are not in {DATA}, so their row is left out.", file=sys.stderr)
        return []
    from benchmarks.peers import gcn

    classify.warm_up()
    found = [
        classify.beside_gcn(gcn, graph(name), "many", with_sparse=False) for name in classify.REAL_NETWORKS
    ]
    ours, theirs = (gmean([each[f"{side} s"] for each in found]) for side in ("nodewise", "dense GCN"))
    note = ", ".join(f"{each['nodewise %']:.1f}% to {each['dense GCN %']:.1f}%" for each in found)
    return [row("Cora, PubMed, Photo, Facebook pages", ours, "a GCN", theirs, faster=25, note=note)]


def million():
    ours, theirs = _numeric(MILLION), isolated(classify.gcn_at_scale)[0]
    return [
        row("the million nodes", ours["s"], "that GCN", theirs, faster=250, note=f"{ours['%']}%; wanted 87%")
    ]


def _refit(data, given):
    """Seconds for a whole fit, and for its update by ten more labels."""
    before, after = data.labels(given[10:]), data.labels(given)
    earlier, whole = timed(lambda: nw.classify(data.network(), before))
    return whole, timed(
        lambda: updated(earlier, earlier.network, Labels.of(earlier.network, after)).labels, 2
    )[1]


def refit():
    classify.warm_up()
    real = [(graph(name), "many") for name in ("cora", "facebook_pages") if (DATA / "panel").is_dir()]
    rows = []
    for data, split in [*real, (synthetic(200_000), "few")]:
        whole, quick = _refit(data, data.runs(split)[0][0])
        rows.append(row(f"ten more labels, {data.name}", quick, "a whole fit", whole, at_most=0.25))
    return rows


def commute_time():
    (ours, accuracy), (theirs, their_accuracy) = isolated(classify.commute_time_beside_diffusion)[0]
    work, note = "`ctk-a` at a fixed alpha, 1M", f"{accuracy}% to {their_accuracy}%"
    return [row(work, ours, "scikit-network", theirs, faster=4, note=note)]


def many_classes():
    found = isolated(shapes.measure, shapes.many_classes, 100_000, ["ctk-a", "explain"])[0]
    return [
        row(f"`{work}`, 1,000 classes, 25,000 nodes", found[work], "`classify`", found["classify"], at_most=1)
        for work in ("ctk-a", "explain")
    ]


def _a_node(nodes, found):
    """Time and memory a node beside the million's. Memory is what a process gains over one that is idle."""

    def costs(nodes, found):
        return 1e6 * found["s"] / nodes, 1e6 * (found["GB"] - _idle_peak()) / nodes

    pairs = zip(costs(nodes, found), costs(MILLION, _numeric(MILLION)), strict=True)
    return [
        row(f"{what} a node, {nodes:,} nodes", ours, "of a million", theirs, unit, at_most=2)
        for (what, unit), (ours, theirs) in zip([("time", "µs"), ("memory", "kB")], pairs, strict=True)
    ]


@functools.cache
def _idle_peak():
    return isolated(classify.warm_up)[1]


def by_size():
    return [each for nodes in (20_000, 200_000) for each in _a_node(nodes, _numeric(nodes))]


def ten_million():
    free, limited = classify.within_limits(10 * MILLION, "", "8GB")
    return [
        *_a_node(10 * MILLION, free),
        row("10 million nodes, with blocks on disk", limited["s"], "in memory", free["s"], at_most=1.5),
        row("its peak memory", limited["GB"], "the limit", 8, "GB", at_most=1),
    ]


if __name__ == "__main__":
    parts = [csv_files, demo, real_networks, million, refit, commute_time, many_classes, by_size]
    if rows := [each for part in run_parts(parts, on_request=[ten_million]) for each in part]:
        print_table(rows)
