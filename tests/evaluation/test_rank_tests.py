import numpy as np
import pandas as pd
import pytest
from scipy import stats

from nodewise.evaluation.rank_tests import RankTest


def scores(gaps, blocks=14, noise=1.0):
    values = np.random.default_rng(0).normal(gaps, noise, (blocks, len(gaps))).round(1)
    return pd.DataFrame(values, columns=list("abcdefghij"[: len(gaps)]))


def test_friedman_agrees_with_scipy_under_ties():
    table = scores([0, 0.1, 0.2, 0.3], noise=0.15)
    test, expected = RankTest.of(table), stats.friedmanchisquare(*table.to_numpy().T)
    assert (test.statistic, test.p_value) == pytest.approx(tuple(expected))


@pytest.mark.parametrize(("methods", "q"), [(2, 1.960), (4, 2.569), (10, 3.164)])
def test_the_critical_difference_follows_the_table_of_q(methods, q):
    expected = q * np.sqrt(methods * (methods + 1) / (6 * 14))
    assert RankTest.of(scores(range(methods))).critical_difference == pytest.approx(expected, abs=2e-3)


def test_groups_are_the_longest_runs_within_the_critical_difference():
    test = RankTest.of(scores([3, 2, 1, 0], noise=0.01))
    assert test.groups == [("a", "b"), ("b", "c"), ("c", "d")]
    assert test.pairs().loc["a", "c"] < 0.05 < test.pairs().loc["a", "b"]
    assert "a ranks first, but cannot be told from b" in str(test)


def test_equal_methods_are_one_group():
    test = RankTest.of(scores([1, 1, 1], noise=0))
    assert (test.p_value, test.groups) == (1, [("a", "b", "c")])
