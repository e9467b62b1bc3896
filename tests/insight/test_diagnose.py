import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from graphs import from_edges, planted, some_labels

import nodewise as nw
from nodewise.cli.main import main


@pytest.mark.parametrize(
    ("verdict", "options"),
    [
        ("graph", {"alike": 0.9, "signal": 0}),
        ("graph", {"alike": 0, "signal": 0, "degree": 16}),
        ("features", {"alike": 1 / 3, "signal": 2}),
        ("both", {"alike": 0.65, "signal": 1.2}),
        ("neither", {"alike": 1 / 3, "signal": 0}),
    ],
)
def test_the_verdict_finds_the_planted_signal(verdict, options):
    adjacency, features, truth = planted(360, **options)
    diagnosis = nw.diagnose(nw.Network(adjacency, features), some_labels(truth, 180), permutations=19)
    assert diagnosis.verdict == verdict
    assert list(diagnosis.accuracies.index) == ["baseline", "graph", "features", "both"]


@pytest.mark.parametrize("count", [0, 1, 12])
def test_too_few_labels_leave_it_unsure(count):
    adjacency, features, truth = planted(signal=5)
    diagnosis = nw.diagnose(nw.Network(adjacency, features), some_labels(truth, count))
    assert (
        diagnosis.verdict
        == json.loads(json.dumps(diagnosis.summary(), allow_nan=False))["verdict"]
        == "unsure"
    )
    assert "suggest" in str(diagnosis)
    assert "mean degree" in str(diagnosis)


def test_an_absent_source_is_not_tried():
    adjacency, features, truth = planted(90, signal=3)
    for network, source in (
        (nw.Network(adjacency), "graph"),
        (nw.Network(0 * adjacency, features), "features"),
    ):
        diagnosis = nw.diagnose(network, some_labels(truth, 45))
        assert (diagnosis.verdict, list(diagnosis.accuracies.index)) == (source, ["baseline", source])


def test_mixing_follows_arcs_and_weights():
    network = from_edges([("a", "b", 3), ("a", "c", 1), ("a", "x", 9)], directed=True)
    mixing = nw.diagnose(network, {"a": "red", "b": "red", "c": "blue"}).mixing
    assert mixing.loc["red"].to_dict() == pytest.approx({"blue": 0.25, "red": 0.75})
    assert mixing.loc["blue"].isna().all()


def test_numeric_columns_by_name_or_by_id_with_gaps():
    adjacency, features, _ = planted(signal=3)
    table = pd.DataFrame({"spend": features[:, 0], "noise": features[:, 5], "city": "Oslo"})
    table.loc[::7, "spend"] = np.nan
    network = nw.Network(adjacency, table)
    moran = nw.diagnose(network).indices.query("index == 'moran'").set_index("variable")
    assert moran.loc["spend", "p_value"] < 0.01 < moran.loc["noise", "p_value"]
    by_id = nw.diagnose(network, columns={"mine": table["spend"][::-1]}).indices
    assert by_id["value"][0] == moran.loc["spend", "value"]
    for name, message in (("city", "does not hold numbers"), ("spent", "Did you mean 'spend'")):
        with pytest.raises(nw.InputError, match=message):
            nw.diagnose(network, columns=name)


def test_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    adjacency, _, truth = planted(90)
    pd.DataFrame(np.transpose(adjacency.nonzero()), columns=["source", "target"]).to_csv(
        "edges.csv", index=False
    )
    pd.DataFrame({"kind": truth}).to_csv("nodes.csv", index_label="id")
    result = CliRunner().invoke(
        main, "diagnose edges.csv nodes.csv --target kind -o out.csv --report out.html"
    )
    assert "Verdict: graph" in result.stderr
    assert len(pd.read_csv("out.csv")) == 9
    assert json.loads(CliRunner().invoke(main, "diagnose edges.csv --json").stdout)["verdict"] == "unsure"
