import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from scipy.stats import binomtest
from sklearn.metrics import average_precision_score, confusion_matrix, roc_auc_score

from nodewise.data import Labels, Origin
from nodewise.validation.calibration import fit_temperature
from nodewise.validation.estimates.conformal import acceptance_threshold, set_rule
from nodewise.validation.estimates.of_classes import assess
from nodewise.validation.metrics import average_precision, roc_auc, wilson_interval
from nodewise.validation.splitters import AtRandom, ByGroup


def honest_model(count, seed=0, origin=Origin.GIVEN):
    """Labels drawn from known probabilities, with the logits behind them."""
    rng = np.random.default_rng(seed)
    logits = 2 * rng.standard_normal((count, 4))
    codes = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    return Labels(np.arange(count), codes, np.arange(4), origins=np.full(count, origin, np.int8)), logits


def assessed(count, seed=0, origin=Origin.GIVEN, confidence=0.7):
    labels, logits = honest_model(count, seed, origin)
    return assess(labels, softmax(logits, axis=1), confidence, np.full(4, 0.25))


@given(st.lists(st.integers(0, 4), min_size=1, max_size=60), st.integers(2, 10), st.integers(0, 99))
def test_folds_are_balanced_within_each_class(codes, count, seed):
    codes = np.array(codes)
    folds = AtRandom(codes).assign(count, seed)
    assert all(np.ptp(np.bincount(folds[codes == code], minlength=count)) <= 1 for code in set(codes))
    assert sorted(AtRandom(codes).order(seed)) == list(range(len(codes)))


@given(
    st.lists(st.tuples(st.integers(0, 2), st.integers(0, 12)), min_size=1, max_size=60), st.integers(2, 10)
)
def test_a_group_is_never_split(labels, count):
    codes, groups = map(np.array, zip(*labels, strict=True))
    hidden, tested = ByGroup(codes, groups).folds(count, 0)
    assert all(not set(groups[fold]) & set(groups[~fold]) and not fold.all() for fold in hidden.T)
    assert tested.sum(axis=1).tolist() == [len(set(groups)) > 1] * len(codes)
    in_order = groups[ByGroup(codes, groups).order(0)]
    assert np.count_nonzero(np.diff(in_order)) == len(set(groups)) - 1


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5)), max_size=30))
def test_auc_equals_scikit_learns_with_ties(pairs):
    is_positive, scores = map(np.array, zip((True, 2), (False, 3), *pairs, strict=True))
    assert roc_auc(is_positive, scores) == pytest.approx(roc_auc_score(is_positive, scores))


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5)), max_size=30))
def test_average_precision_equals_scikit_learns_with_ties(pairs):
    is_positive, scores = map(np.array, zip((True, 2), *pairs, strict=True))
    assert average_precision(is_positive, scores) == pytest.approx(
        average_precision_score(is_positive, scores)
    )


def test_wilson_interval_equals_scipys():
    np.testing.assert_allclose(wilson_interval(17 / 20, 20), binomtest(17, 20).proportion_ci(0.9, "wilson"))


@pytest.mark.parametrize(
    "distort", [lambda x: 50 * x, lambda x: x / 50 + 3, lambda x: softmax(x / 3, axis=1)]
)
def test_calibration_recovers_the_true_probabilities(distort):
    labels, logits = honest_model(3000)
    found = fit_temperature(distort(logits), labels)(distort(logits))
    assert np.abs(found - softmax(logits, axis=1)).mean() < 0.015


def test_sets_cover_as_promised_and_acceptance_holds():
    fresh, logits = honest_model(20_000, seed=99)
    probabilities = softmax(logits, axis=1)
    covered = [
        set_rule(assessed(100, seed), 0.9)(probabilities)[np.arange(20_000), fresh.codes].mean()
        for seed in range(40)
    ]
    assert 0.89 < np.mean(covered) < 0.92
    cuts = [acceptance_threshold(assessed(2000, seed), 0.9) for seed in range(10)]
    accepted = probabilities.max(axis=1) >= np.array(cuts)[:, None]
    assert accepted.mean() > 0.2
    right = probabilities.argmax(axis=1) == fresh.codes
    assert (right & accepted).sum() / accepted.sum() > 0.9


def test_suggested_labels_carry_no_guarantee():
    picked = assessed(500, origin=Origin.SUGGESTED, confidence=0.9)
    assert "no guarantee" in str(set_rule(picked, 0.9))
    assert "no guarantee" in str(set_rule(assessed(5), 0.9))
    assert acceptance_threshold(picked, 0.8) == np.inf
    assert picked.accuracy == pytest.approx(0.9)
    assert "own confidence" in picked.basis
    assert np.ptp(picked.interval) > 2 * np.ptp(assessed(500).interval)


def test_confusion_and_recall_equal_scikit_learns():
    assessment = assessed(200)
    exact = confusion_matrix(assessment.labels.codes, assessment.probabilities.argmax(axis=1))
    np.testing.assert_array_equal(assessment.confusion, exact)
    np.testing.assert_allclose(list(assessment.recall.values()), exact.diagonal() / exact.sum(axis=1))
