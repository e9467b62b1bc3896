"""Numbers, tags, a sought class and the checks on the labels, beside one machine."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from graphs import planted
from sklearn.metrics import roc_auc_score

import nodewise as nw
from nodewise.evaluation.unvalidated import Unvalidated
from nodewise.methods.auto import plan

ADJACENCY, FEATURES, TRUTH = planted(nodes=700, classes=3, degree=8, alike=0.8, signal=1.0)
COUNT, RNG = len(TRUTH), np.random.default_rng(0)
GIVEN = np.flatnonzero(RNG.random(COUNT) < 0.1)
OTHERS = np.setdiff1d(np.arange(COUNT), GIVEN)


@pytest.fixture(scope="module")
def networks(client, tmp_path_factory):
    """On the cluster, and on one machine."""
    folder, arcs = tmp_path_factory.mktemp("targets"), sp.triu(ADJACENCY).tocoo()
    pd.DataFrame({"source": arcs.row, "target": arcs.col}).to_parquet(folder / "edges.parquet")
    nodes = pd.DataFrame(FEATURES).add_prefix("x").assign(id=range(COUNT), site=RNG.integers(9, size=COUNT))
    nodes.assign(reviewed=np.where(nodes.id.isin(GIVEN), TRUTH, np.nan)).to_parquet(folder / "nodes.parquet")
    files = folder / "edges.parquet", folder / "nodes.parquet"
    return [nw.read(*files, group="site", **more)[0] for more in ({"cluster": client, "scratch": folder}, {})]


def tables(networks, folder, predict):
    spread_out, local = map(predict, networks)
    spread_out.write(folder / "out")
    found, expected = pd.read_parquet(folder / "out"), local.to_frame()
    assert spread_out.warnings == local.warnings
    assert "reviewed" in local.warnings[0]
    assert list(found.columns) == list(expected.columns)
    assert found.id.dtype == expected.id.dtype
    return found, expected


def test_numbers(networks, tmp_path, monkeypatch):
    monkeypatch.setattr(plan, "_ENTRIES_TO_DIFFUSE", 0)  # as in a large network
    values = 10 * TRUTH + FEATURES[:, 0] + RNG.normal(size=COUNT)
    found, expected = tables(
        networks, tmp_path, lambda n: nw.regress(n, dict(zip(GIVEN, values[GIVEN], strict=True)))
    )
    found = found.set_index("id").sort_index()
    assert np.corrcoef(found.value, expected.value)[0, 1] > 0.97
    assert np.mean(((found.low <= values) & (values <= found.high))[OTHERS]) > 0.8


def test_tags_ranked_by_one(networks, tmp_path):
    tags = {node: ["abc"[TRUTH[node]], *["x"] * bool(FEATURES[node, 0] > 0)] for node in GIVEN}
    found, expected = tables(networks, tmp_path, lambda network: nw.classify(network, tags, positive="b"))
    assert found.p_b[: len(OTHERS)].is_monotonic_decreasing
    assert set(found.source[len(OTHERS) :]) == {"given"}
    scores = [roc_auc_score(TRUTH[table.id] == 1, table.p_b) for table in (found, expected)]
    assert scores[0] == pytest.approx(scores[1], abs=0.02)


def test_only_positive_examples(networks, tmp_path):
    positives, method = (
        GIVEN[TRUTH[GIVEN] == 1].tolist(),
        Unvalidated(nw.methods.CommuteTimeKernel(alpha=0.5)),
    )
    method.runs_on_cluster = True
    prediction = nw.classify(networks[0], positives, method)
    prediction.write(tmp_path / "out")
    ranked = pd.read_parquet(tmp_path / "out")
    assert sorted(ranked.id) == list(range(COUNT))
    assert np.mean(TRUTH[ranked.id[:50]] == 1) > 0.8


def test_what_needs_one_machine_says_so(networks):
    labels = dict(zip(GIVEN, TRUTH[GIVEN], strict=True))
    for work in (
        lambda network: nw.explain(network, labels, 3),
        lambda network: nw.audit(network, labels),
        lambda network: nw.diagnose(network, labels),
        lambda network: nw.embed(network),
        lambda network: nw.compare(network, labels),
        lambda network: nw.simulate(network, labels),
    ):
        with pytest.raises(nw.InputError, match="one machine"):
            work(networks[0])
