"""A model from one machine, used on a cluster."""

import json

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from click.testing import CliRunner
from graphs import planted

import nodewise as nw
from nodewise.api.read import read_with
from nodewise.cli.main import main

ADJACENCY, FEATURES, TRUTH = planted(nodes=500, classes=3, degree=8, alike=0.8, signal=1.0, columns=3)
ORDER = np.random.default_rng(0).permutation(len(TRUTH))


def saved(folder, count):
    """The first so many nodes, of which 60 have a label."""
    arcs, nodes = sp.triu(ADJACENCY).tocoo(), ORDER[:count]
    edges = pd.DataFrame({"source": arcs.row, "target": arcs.col, "km": 1 + (arcs.row + arcs.col) % 3})
    table = (
        pd.DataFrame(FEATURES[nodes])
        .add_prefix("x")
        .assign(id=nodes, town=np.array(["Ayr", "Ely"])[nodes % 2])
    )
    files = str(folder / f"edges{count}.parquet"), str(folder / f"nodes{count}.parquet")
    edges[edges.source.isin(nodes) & edges.target.isin(nodes)].to_parquet(files[0], index=False)
    table.assign(kind=np.where(np.arange(count) < 60, TRUTH[nodes], np.nan)).to_parquet(files[1])
    return files


def test_predict_gives_one_machines_answers(client, tmp_path):
    model, test = str(tmp_path / "model.nw"), str(tmp_path / "test.csv")
    nw.classify(*nw.read(*saved(tmp_path, 400), target="kind", weight="km")).model.save(model)
    pd.DataFrame({"id": ORDER[400:], "kind": TRUTH[ORDER[400:]]}).to_csv(test, index=False)
    command, said, found = (
        ["predict", model, *saved(tmp_path, 500), "--new-only", "--json", "--test", test],
        [],
        [],
    )
    for name, more in (("one", []), ("many", ["--cluster", client.scheduler.address])):
        result = CliRunner().invoke(main, [*command, "-o", str(out := tmp_path / f"{name}.parquet"), *more])
        assert result.exit_code == 0, result.output
        said.append(json.loads(result.stdout))
        found.append(pd.read_parquet(out).set_index("id").sort_index())
    assert said[0]["transfer"] == said[1]["transfer"]
    assert said[0]["test"]["accuracy"] == pytest.approx(said[1]["test"]["accuracy"], abs=0.02)
    assert list(found[1].index) == sorted(ORDER[400:])
    # New nodes draw their random sketches in node order, which differs.
    assert (found[0].filter(like="p_") - found[1].filter(like="p_")).abs().mean(axis=None) < 0.02

    network, _ = nw.read(command[2], cluster=client, scratch=tmp_path)
    with pytest.raises(nw.InputError, match="lacks the columns"):
        nw.load(model).predict(network)


def test_a_model_of_aggregates_says_that_it_needs_one_machine(client, tmp_path):
    files = saved(tmp_path, 80)
    recipe = nw.read(*files)[0].reading.recipe
    with pytest.raises(nw.InputError, match="one machine"):
        read_with(recipe, *files, cluster=client, scratch=tmp_path)
