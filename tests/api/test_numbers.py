"""``regress``, against hidden values and scikit-learn's measures."""

import pickle

import numpy as np
import pandas as pd
import pytest
from graphs import planted
from scipy.stats import norm
from sklearn.metrics import mean_absolute_error, r2_score

import nodewise as nw

NODES, GIVEN = 1500, 400
ADJACENCY, FEATURES, COMMUNITY = planted(NODES)
EXPECTED = 0.8 * (FEATURES[:, 3] + COMMUNITY - 1)
NOISE = np.random.default_rng(1).standard_normal(NODES)
LATENT = EXPECTED + 0.6 * NOISE


@pytest.fixture(scope="module")
def network():
    return nw.Network(ADJACENCY, FEATURES)


def regress(network, truth, given=GIVEN, **options):
    return nw.regress(network, dict(enumerate(truth[:given])), **options)


def held(prediction, truth):
    return (prediction.low <= truth) & (truth <= prediction.high)


def test_the_estimates_match_the_hidden_values(network):
    prediction = regress(network, LATENT)
    truth, values, estimate = LATENT[GIVEN:], prediction.values[GIVEN:], prediction.assessment
    assert r2_score(truth, values) > r2_score(truth, EXPECTED[GIVEN:]) - 0.1
    assert estimate.r2 == pytest.approx(r2_score(truth, values), abs=0.07)
    assert estimate.mean_absolute_error == pytest.approx(mean_absolute_error(truth, values), rel=0.1)
    assert estimate.r2 == pytest.approx(r2_score(estimate.labels.values, estimate.answers[:, 0]))
    given = prediction.to_frame()[:GIVEN]
    assert list(given) == ["id", "value", "source", "low", "high"]
    assert (given[["value", "low", "high"]].to_numpy() == LATENT[:GIVEN, None]).all()


@pytest.mark.parametrize(
    ("shape", "coverage"),
    [(np.exp, 0.5), (np.exp, 0.9), (np.tanh, 0.9), (lambda latent: np.round(4 * latent), 0.9)],
)
def test_intervals_hold_as_often_as_asked(network, shape, coverage):
    shares = []
    for seed in range(8):  # one sample of labels is good to about two points
        truth = shape(EXPECTED + 0.6 * np.random.default_rng(seed).standard_normal(NODES))
        shares.append(held(regress(network, truth, coverage=coverage), truth)[GIVEN:].mean())
    assert np.mean(shares) == pytest.approx(coverage, abs=0.025)


def test_labels_from_one_community_do_not_vouch_for_the_others(network):
    prediction = nw.regress(network, {node: LATENT[node] for node in range(0, 900, 3)})
    hidden, (low, high) = prediction.sources != "given", prediction.assessment.interval
    assert "no random sample" in str(prediction)
    assert low < r2_score(LATENT[hidden], prediction.values[hidden]) < high


def test_intervals_are_wider_where_the_noise_is(network):
    prediction = regress(network, EXPECTED + 0.4 * np.exp(EXPECTED / 2) * NOISE)
    widths, expected = (prediction.high - prediction.low)[GIVEN:], EXPECTED[GIVEN:]
    assert np.median(widths[expected > 1]) > 1.5 * np.median(widths[expected < -1])


SHARE = 1 / (1 + np.exp(-2 * LATENT))
BOUNDED = {
    "skewed": (np.exp(1.3 * LATENT + 3), 0, np.inf),
    "debts": (-np.exp(LATENT), -np.inf, 0),
    "counts": (np.random.default_rng(2).poisson(np.exp(EXPECTED)), 0, np.inf),
    "mostly nothing": (np.where(LATENT > 0.5, np.exp(LATENT + 3), 0), 0, np.inf),
    "shares": (SHARE, 0, 1),
    "percentages": (100 * SHARE, 0, 100),
    "marks out of ten": (10 * SHARE, 0, 10),
    "correlations": (np.tanh(LATENT), -1, 1),
    "stars": (np.clip(np.round(3.5 + LATENT), 1, 5), 1, 5),
    "capped": (np.minimum(LATENT, 1.3), -np.inf, 1.3),
}


@pytest.mark.parametrize("given", [40, GIVEN])
@pytest.mark.parametrize("name", BOUNDED)
def test_no_value_is_impossible(network, name, given):
    truth, lowest, highest = BOUNDED[name]
    prediction = regress(network, truth, given)
    low, values, high = prediction.low, prediction.values, prediction.high
    assert ((lowest <= low) & (low <= values) & (values <= high) & (high <= highest)).all()
    assert np.corrcoef(truth[given:], values[given:])[0, 1] > 0.3
    if name in ("counts", "stars"):
        assert not np.any(np.r_[low, high] % 1)


def test_the_unit_changes_nothing(network):
    small, large = (regress(network, LATENT * unit, 100).values / unit for unit in (1e-9, 1e9))
    assert small == pytest.approx(large, abs=0.01)


def test_it_says_when_nothing_was_learnt(network):
    assert "no better than always answering the mean" in str(regress(network, NOISE))


def test_one_wild_label_is_named_and_kept_in_bounds(network):
    truth = np.where(np.arange(NODES) == 5, 99_999, 50 + 10 * LATENT)
    prediction = regress(network, truth, 30)
    assert "99,999 at node 5" in str(prediction)
    assert prediction.high.max() < 2 * 99_999
    assert "One label" not in str(regress(network, LATENT, 30))


def test_a_node_that_nothing_reaches_gets_the_mean_and_an_interval_that_holds():
    apart, rng = nw.Network(np.eye(12, k=1) * (np.arange(12) < 11)), np.random.default_rng(0)
    shares = []
    for values in rng.normal(10, 1, (30, 5)):
        last = regress(apart, values).to_frame().iloc[-1]
        assert (last["source"], last["value"]) == ("prior", pytest.approx(values.mean()))
        shares.append(norm.cdf(last["high"], 10) - norm.cdf(last["low"], 10))
    assert np.mean(shares) > 0.8


def test_a_high_coverage_is_not_rounded_to_certainty(network):
    assert "99.9% of the intervals" in str(regress(network, LATENT, 50, coverage=0.999))


def test_bare_values_are_not_taken_for_ids(network):
    with pytest.raises(nw.InputError, match="dict or Series"):
        nw.regress(network, LATENT[:100])


def test_the_estimate_is_for_the_nodes_asked_for():
    calm = COMMUNITY == 0
    truth = EXPECTED + np.where(calm, 0.2, 2) * NOISE
    prediction = regress(nw.Network(ADJACENCY, FEATURES, only=calm), truth)
    hidden = calm & (prediction.sources != "given")
    error = mean_absolute_error(truth[hidden], prediction.values[hidden])
    assert prediction.assessment.mean_absolute_error == pytest.approx(error, rel=0.25)


@pytest.mark.parametrize(
    "labels",
    [{0: "red", 1: "blue", 2: "red"}, {0: ["a"], 1: ["a", "b"]}, [0, 3, 6], {n: n % 2 for n in range(20)}],
)
def test_regress_points_to_classify(network, labels):
    with pytest.raises(nw.InputError, match="classify"):
        nw.regress(network, labels)


@pytest.mark.parametrize("truth", [LATENT, np.round(np.clip(45 + 15 * LATENT, 18, 90)).astype(int)])
def test_classify_points_to_regress(network, truth):
    with pytest.raises(nw.InputError, match="regress"):
        nw.classify(network, dict(enumerate(truth[:GIVEN])))


def test_numbers_may_be_spelt_but_a_stray_word_is_named(network):
    labels = {0: "$1,200.50", 1: "NA", 2: 7, 3: "12"} | dict.fromkeys(range(5, 20))
    assert nw.regress(network, labels).given.by_id() == {0: 1200.5, 2: 7, 3: 12}
    with pytest.raises(nw.InputError, match=r"Node '4'.*'lots'"):
        nw.regress(network, labels | {4: "lots"})


def test_a_table_alone_in_any_column_order():
    table = pd.DataFrame(FEATURES[:600], columns=list("uvwxyz")).assign(
        region=np.array(["north", "south", "west"])[COMMUNITY[:600]]
    )
    one, other = (
        regress(nw.read(None, columns)[0], LATENT, 300).values for columns in (table, table.iloc[:, ::-1])
    )
    assert np.array_equal(one, other)
    assert r2_score(LATENT[300:600], one[300:]) > 0.65


def test_a_prediction_can_be_pickled(network):
    prediction = regress(network, LATENT, 50)
    copy = pickle.loads(pickle.dumps(prediction))
    assert copy.to_frame().equals(prediction.to_frame())
    assert str(copy) == str(prediction)
