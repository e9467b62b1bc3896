"""Leaked, duplicated and grouped labels, through a ``Network`` and a dict."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from graphs import planted, some_labels
from hypothesis import given
from hypothesis import strategies as st

import nodewise as nw
from nodewise.data import Labels
from nodewise.report import write_report
from nodewise.validation.screening.screen import screen

ADJACENCY, FEATURES, TRUTH = planted(nodes=1500, alike=0.55, signal=0.8)
TABLE, LABELS = pd.DataFrame(FEATURES).add_prefix("x"), some_labels(TRUTH, 240, 1)
KNOWN = np.isin(np.arange(1500), list(LABELS))
RNG = np.random.default_rng(1)
WORDS = [" ".join(row) for row in RNG.choice(["late", "call", "refund", "order", "ship", "box"], (1500, 5))]
DAY = pd.Timestamp("2024-01-01")


def true_accuracy(prediction, truth=TRUTH):
    return np.mean((prediction.labels == truth)[prediction.sources != "given"])


def stray(shown):
    """A mask that also holds two unlabelled rows."""
    return shown | np.isin(np.arange(1500), np.flatnonzero(~shown)[:2])


def columns_that_tell(shown):
    return {
        "code": {"status": np.where(shown, TRUTH + 1, 0)},
        "blank": {"status": np.where(shown, TRUTH + RNG.random(1500), np.nan)},
        "category": {"status": np.where(shown, np.array(["won", "lost", "held"])[TRUTH], "open")},
        "date": {
            "status": DAY
            + pd.to_timedelta(np.where(shown, 400 + 30 * TRUTH, 0) + RNG.integers(25, size=1500), "D")
        },
        "word": {
            "status": [
                f"{text} kind{c}" if s else text for text, c, s in zip(WORDS, TRUTH, shown, strict=True)
            ]
        },
        "tokens": {
            "status": [["a", "b", f"t{c}"] if s else ["a"] for c, s in zip(TRUTH, shown, strict=True)]
        },
        "one-hot": {f"status_{c}": (shown & (c == TRUTH)).astype(int) for c in range(3)},
    }


@pytest.mark.parametrize("kind", columns_that_tell(KNOWN))
def test_what_only_labelled_rows_have_is_not_used(kind):
    prediction = nw.classify(
        nw.Network(ADJACENCY, TABLE.assign(**columns_that_tell(stray(KNOWN))[kind])), LABELS
    )
    clean = nw.classify(nw.Network(ADJACENCY, TABLE), LABELS)
    assert true_accuracy(prediction) > true_accuracy(clean) - 0.025
    assert prediction.estimated_accuracy < true_accuracy(prediction) + 0.08
    assert "Not used" in prediction.warnings[0]
    assert "status" in prediction.warnings[0]
    assert prediction.warnings[0] in repr(prediction)


@pytest.mark.parametrize("kind", ["code", "category", "date", "word", "tokens", "one-hot"])
def test_a_leak_that_every_row_has_is_named(kind):
    network = nw.Network(ADJACENCY, TABLE.assign(**columns_that_tell(np.ones(1500, bool))[kind]))
    (warning,) = nw.classify(network, LABELS).warnings
    assert warning.startswith("Likely leak")
    assert "status" in warning
    assert "x0" not in warning


def test_a_leak_in_a_bare_matrix_is_not_used():
    words = RNG.random((1500, 80)) < 0.1
    network = nw.Network(ADJACENCY, sp.csr_array(np.c_[words, np.eye(3)[TRUTH] * KNOWN[:, None]]))
    prediction = nw.classify(network, LABELS)
    assert "feature 80" in prediction.warnings[0]
    assert abs(prediction.estimated_accuracy - true_accuracy(prediction)) < 0.1


def test_one_range_of_an_honest_column_is_redrawn():
    table = TABLE.assign(x1=np.where(KNOWN & (TRUTH == 0), 99, TABLE.x1))
    prediction = nw.classify(nw.Network(ADJACENCY, table), LABELS)
    assert "a range in x1" in prediction.warnings[0]
    assert prediction.assessment.recall[0] < 0.9


@given(st.integers(0, 10_000), st.integers(10, 1400))
def test_random_labels_are_left_alone(seed, count):
    found = screen(HONEST, Labels.of(HONEST, some_labels(TRUTH, count, seed)))
    assert (found.warnings, found.network) == ([], HONEST)


HONEST = nw.Network(
    ADJACENCY, TABLE.assign(note=WORDS, town=RNG.choice(list("abcdefgh"), 1500), paid=RNG.poisson(0.2, 1500))
)


def test_every_command_works_without_the_leak_and_says_so(tmp_path, caplog):
    network = nw.Network(ADJACENCY, TABLE.assign(status=np.where(KNOWN, TRUTH + 1, 0)))
    prediction, diagnosis = nw.classify(network, LABELS), nw.diagnose(network, LABELS, permutations=9)
    comparison = nw.compare(network, LABELS, "svm-x", runs=1)
    simulation = nw.simulate(network, LABELS, "random", "svm-x", [60], repeats=1, draws=1)
    explanation = nw.explain(network, LABELS, int(np.flatnonzero(~KNOWN)[0]), prediction=prediction)
    assert diagnosis.accuracies.accuracy.max() < 0.9
    assert comparison.to_frame().accuracy.mean() < 0.8 > simulation.to_frame().accuracy.max()
    assert "status" not in set(explanation.columns.column)
    for result in (prediction, diagnosis, comparison, simulation):
        write_report(result, tmp_path / "report.html")
        assert "status" in (tmp_path / "report.html").read_text().partition("</header>")[0]
    assert all("Not used" in repr(result) for result in (diagnosis, comparison, simulation, explanation))
    caplog.clear()
    assert nw.audit(network, LABELS, prediction=prediction).p_label.mean() < 0.8
    nw.suggest(network, 3, LABELS)
    assert caplog.text.count("Not used") == 2


@pytest.mark.parametrize(("jitter", "same_links"), [(0, True), (0.05, False), (None, True)])
def test_copies_stay_in_one_fold(jitter, same_links):
    rows = np.r_[np.arange(1500), np.flatnonzero(KNOWN)]
    links = ADJACENCY[rows][:, rows] if same_links else sp.block_diag([ADJACENCY, sp.csr_array((240, 240))])
    features = None if jitter is None else FEATURES[rows] + jitter * RNG.standard_normal((1740, 6))
    labels = LABELS | {node: TRUTH[rows[node]] for node in range(1500, 1740)}
    prediction = nw.classify(nw.Network(links, features), labels, precision=0.9)
    low, high = prediction.assessment.interval
    assert low - 0.03 < true_accuracy(prediction, TRUTH[rows]) < high + 0.03
    assert high - low > 0.08
    assert "copies" in prediction.warnings[0]
    groups = prediction.given.groups
    assert np.mean(groups[:240] == groups[240:]) > 0.9


def test_rows_of_a_common_kind_are_no_copies():
    table = pd.DataFrame({"plan": RNG.choice(list("abcd"), 1500), "town": RNG.choice(list("uvwxyz"), 1500)})
    network, truth = nw.Network(sp.csr_array((1500, 1500)), table), table.plan.to_numpy()
    for labels in (some_labels(truth, 200), dict(enumerate(truth))):
        assert screen(network, Labels.of(network, labels)).duplicates == 0


def test_a_group_is_validated_whole():
    home = np.arange(1500) // 5
    truth = RNG.integers(2, size=300)[home]
    table = pd.DataFrame(RNG.standard_normal((300, 8))[home] + 0.5 * RNG.standard_normal((1500, 8)))
    network = nw.Network(sp.csr_array((1500, 1500)), table.assign(household=[f"h{n}" for n in home]))
    labels = {node: truth[node] for node in range(1500) if home[node] % 4 == 0}
    assert nw.classify(network, labels).assessment.hits.mean() > 0.72
    grouped = nw.classify(network, labels, group="Household")
    assert grouped.assessment.hits.mean() < 0.65
    assert not grouped.assessment.beats_baseline
    with pytest.raises(nw.InputError, match="same household"):
        nw.classify(network, {0: "a", 1: "b"}, group="household")
