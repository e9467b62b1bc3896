import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.svm import LinearSVC

from nodewise import ConvergenceWarning
from nodewise.methods.published.fusion import support_vectors
from nodewise.methods.published.fusion.support_vectors import Tournament
from nodewise.views.design import Design


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    codes = np.sort(rng.integers(4, size=160))
    dense = (np.eye(4, 5)[codes] + 0.5 * rng.standard_normal((160, 5))).astype(np.float32)
    return Design(dense, sp.random_array((160, 30), density=0.1, format="csr", dtype="f4", rng=rng)), codes


@pytest.mark.parametrize("gram_rows", [0, 1000], ids=["weights", "gram"])
@pytest.mark.parametrize("paired_classes", [3, 4], ids=["against the rest", "pairs"])
def test_warm_started_solutions_agree_with_liblinear(data, monkeypatch, gram_rows, paired_classes):
    monkeypatch.setattr(support_vectors, "MOST_GRAM_ROWS", gram_rows)
    monkeypatch.setattr(support_vectors, "MOST_PAIRED_CLASSES", paired_classes)
    (design, codes), costs = data, (0.3, 3, 0.05)
    tournament = Tournament(codes)
    for cost, (weights, biases) in zip(costs, tournament.weights(design, costs), strict=True):
        rows = np.isin(codes, (1, 3) if tournament.paired else codes)
        expected = LinearSVC(C=cost, tol=1e-8).fit(design.matrix()[rows], codes[rows] == 1)
        contest = 4 if tournament.paired else 1
        np.testing.assert_allclose(weights[:, contest], expected.coef_[0], atol=0.03)
        assert biases[contest] == pytest.approx(expected.intercept_[0], abs=0.03)


def test_it_says_when_it_has_not_converged():
    noise = np.random.default_rng(0).standard_normal((60, 2), np.float32)
    with pytest.warns(ConvergenceWarning, match="C=1e"):
        list(Tournament(np.arange(60) // 30).weights(Design(noise), [1e6]))
