import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from graphs import planted, some_labels

import nodewise as nw
from nodewise.saved import surroundings

NEW = range(500, 600)


def reloaded(prediction, folder):
    prediction.model.save(folder / "model.nw")
    return nw.load(folder / "model.nw")


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("classes", {"positive": "red", "coverage": 0.8, "precision": 0.9}),
        ("classes", {"order": ["red", "green", "blue"]}),
        ("tags", {}),
        ("numbers", {"coverage": 0.8}),
    ],
)
def test_on_its_own_network_a_model_gives_the_fits_answers_in_any_order(world, tmp_path, kind, options):
    fit = world.fit(kind, **options)
    model, expected = reloaded(fit, tmp_path), fit.to_frame().set_index("id")
    # In another order, rounding may take a node down another branch of a tree.
    for nodes, slack in ((slice(None), 1e-4), (np.random.default_rng(0).permutation(600), 0.02)):
        again = model.predict(world.network(nodes))
        pd.testing.assert_frame_equal(
            again.to_frame().set_index("id").loc[expected.index], expected, atol=slack
        )
        assert again.assessment.interval == pytest.approx(fit.assessment.interval, abs=1e-4)
        assert again.cautions == fit.cautions


def test_positives_alone_and_biased_labels_give_the_fits_answers_too(world, tmp_path):
    network, hubs = world.network(), np.argsort(-np.diff(world.adjacency.indptr))[:100]
    positives = [node for node, label in world.labels().items() if label == "red"]
    for fit in (nw.classify(network, positives), nw.classify(network, world.labels(nodes=hubs))):
        again = reloaded(fit, tmp_path).predict(world.network())
        np.testing.assert_allclose(again.probabilities, fit.probabilities, atol=1e-4)
        assert (again.labels == fit.labels).all()
    assert "no random sample" in str(again)


def test_newcomers_fare_as_well_as_under_a_new_fit(world, model):
    truth, new = world.labels(nodes=NEW), model.predict(world.network(), new_only=True)
    assert new.to_frame()["id"].tolist() == list(truth) == new.network.ids.tolist()
    assert new.score(truth)["accuracy"] > world.fit().score(truth)["accuracy"] - 0.03
    assert abs(new.estimated_accuracy - new.score(truth)["accuracy"]) < 0.07
    np.testing.assert_array_equal(new.probabilities, model.predict(world.network()).probabilities[500:])
    assert model.predict(world.network(slice(500)), new_only=True).to_frame().empty


def test_thresholds_stay_where_the_fit_set_them(world):
    fit = world.fit(count=400, positive="red")
    assert fit.model.predict(world.network()).ranking.threshold == fit.ranking.threshold


def test_later_labels_count_as_evidence_and_correct_earlier_ones():
    adjacency, _, truth = planted(nodes=900, alike=0.65)
    network, later = nw.Network(adjacency), some_labels(truth, 500)
    model, rest = nw.classify(network, some_labels(truth, 60)).model, np.setdiff1d(range(900), list(later))
    before, after = (np.mean(model.predict(network, x).labels[rest] == truth[rest]) for x in (None, later))
    assert after > before + 0.05
    node = next(iter(later))
    assert model.predict(network, {node: (truth[node] + 1) % 3}).labels[node] != truth[node]
    with pytest.raises(nw.InputError, match="'7', which the model does not know"):
        model.predict(network, {node: 7})


def test_ids_that_only_coincide_are_other_nodes(model, elsewhere):
    found = model.predict(elsewhere.network())
    assert set(found.sources) == {"predicted"}
    assert found.transfer.coincidences == 500
    assert "layout" in str(found)
    assert "Estimated" not in str(found)
    assert np.isnan(found.estimated_accuracy)
    assert not found.to_frame()["accepted"].any()
    truth = elsewhere.labels(nodes=range(300, 600))
    assert found.score(truth)["accuracy"] > 0.85
    helped = model.predict(elsewhere.network(), elsewhere.labels(nodes=range(300)))
    assert helped.score(truth)["average_precision"] > found.score(truth)["average_precision"]


def test_without_features_the_links_tell_whether_it_is_the_same_network():
    adjacency, _, truth = planted()
    model = nw.classify(nw.Network(adjacency), some_labels(truth, 60)).model
    assert model.predict(nw.Network(adjacency[:200][:, :200])).transfer.known == 200
    assert set(model.predict(nw.Network(planted(seed=1)[0])).sources) == {"prior"}


def test_tomorrows_rows_of_a_table_keep_the_estimate_until_they_drift(world, elsewhere):
    def alone(table):
        return nw.Network(sp.csr_array((len(table), len(table))), table)

    model = nw.classify(alone(world.table), dict(enumerate(world.truth["classes"][:300]))).model
    same = model.predict(alone(elsewhere.table))
    assert (same.transfer.known, same.transfer.changes) == (0, [])
    assert abs(same.estimated_accuracy - np.mean(same.labels == elsewhere.truth["classes"])) < 0.06
    moved = model.predict(alone(elsewhere.table.assign(spend=elsewhere.table["spend"] + 2)))
    assert "standard deviations: spend (+1." in str(moved)
    assert moved.summary()["estimated_accuracy"] is None
    assert model.predict(alone(elsewhere.table[:1])).labels[0] == same.labels[0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.rename(columns={"spend": "spent"}), "lacks the column spend.*Did you mean 'spent'"),
        (lambda t: t.assign(age="old"), "age held numbers when the model was fitted, and now has 'old'"),
        (lambda t: t.assign(plan=1.5), "plan held categories"),
        (lambda t: t.assign(age=pd.Timestamp("2020-01-01")), "age held numbers"),
    ],
)
def test_a_missing_or_retyped_column_is_named(world, model, change, message):
    with pytest.raises(nw.InputError, match=message):
        model.predict(world.network(table=change(world.table)))


def test_new_values_more_columns_and_another_order_are_fine(world, model):
    usual, table = model.predict(world.network()), world.table.iloc[:, ::-1].assign(extra=range(600))
    table = table.assign(note=table["note"] + " unheard").rename(columns={"age": "Age"})
    np.testing.assert_allclose(model.predict(world.network(table=table)).probabilities, usual.probabilities)
    table.loc[590:, "plan"] = "gold"
    assert np.mean(model.predict(world.network(table=table)).labels == usual.labels) > 0.99


@pytest.mark.parametrize("directed", [False, True])
def test_a_few_newcomers_are_scored_from_their_surroundings(monkeypatch, directed):
    monkeypatch.setattr(surroundings, "FEWEST_NODES", 0)
    monkeypatch.setattr(surroundings, "MOST_NEW_SHARE", 0.02)
    adjacency, features, truth = planted(nodes=3000, alike=0.65)
    adjacency = sp.triu(adjacency, format="csr")
    adjacency.data = np.random.default_rng(0).uniform(1, 3, adjacency.nnz)
    earlier = nw.Network(adjacency[:2960][:, :2960], features[:2960], directed=directed)
    model, grown = (
        nw.classify(earlier, some_labels(truth[:2960], 300)).model,
        nw.Network(adjacency, features, directed=directed),
    )
    exact = model.predict(grown).probabilities[2960:]
    features[np.setdiff1d(range(2960), (adjacency + adjacency.T)[2960:].indices)[::4]] += 50
    nearby = model.predict(nw.Network(adjacency, features, directed=directed), new_only=True)
    assert np.abs(nearby.probabilities - exact).mean() < 0.02


def test_only_auto_is_saved(world):
    with pytest.raises(nw.InputError, match="Only what auto has learnt"):
        _ = world.fit(method="ctk-a").model


def test_columns_that_the_few_unlabelled_rows_lacked_serve_new_rows_that_have_them(world, elsewhere):
    table = world.table.assign(note="").assign(age=lambda t: t["age"][:560], spend=lambda t: t["spend"][:560])
    fit = nw.classify(world.network(table=table), world.labels(nodes=range(560)))
    assert "Not used" in str(fit)
    filled, blank = (
        fit.model.predict(elsewhere.network(table=rows))
        for rows in (elsewhere.table, elsewhere.table.assign(age=np.nan, spend=np.nan))
    )
    assert not filled.estimator.mask
    assert blank.estimator.mask == fit.estimator.mask
    truth = elsewhere.labels(nodes=range(600))
    assert filled.score(truth)["accuracy"] > blank.score(truth)["accuracy"] + 0.05


def test_new_nodes_are_scored_on_their_share_of_the_test_labels(world, model, caplog):
    new = model.predict(world.network(), new_only=True)
    assert new.score(world.labels(nodes=range(200, 600))) == new.score(world.labels(nodes=NEW))
    assert "leaves out 300 labels of nodes that are not new" in caplog.text
    with pytest.raises(nw.InputError, match="No test label is of a new node"):
        new.score(world.labels(nodes=range(200, 300)))


def test_the_summary_names_no_option_that_predict_lacks(world, model):
    said = str(model.predict(world.network(slice(501)), new_only=True))
    assert "1 is new" in said
    assert "positive" not in said
