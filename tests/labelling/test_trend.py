import numpy as np
import pytest

from nodewise.insight.learning import Stage, trend

UNLABELLED = np.arange(200) < 100


def stage(labels, accuracy, changed=0, beats_baseline=True):
    answers = (np.arange(200) < changed) | (~UNLABELLED & (changed > 0))
    return Stage(labels, accuracy, (0, 1), beats_baseline, answers)


@pytest.mark.parametrize(
    ("now", "verdict"),
    [
        (stage(100, 0.8, changed=12), "still help"),
        (stage(100, 0.7, changed=12), "no clear gain"),
        (stage(100, 0.8, changed=1), "settled"),
        (stage(100, 0.8, changed=1, beats_baseline=False), "no better"),
    ],
)
def test_the_trend_looks_back_a_quarter_of_the_labels(now, verdict):
    found = trend([stage(50, 0.1), stage(75, 0.7), stage(90, 0.9), now], 100, UNLABELLED)
    assert verdict in found.verdict
    assert f"last 25 labels changed {now.answers[UNLABELLED].mean():.1%}" in found.evidence


def test_there_is_no_trend_from_a_few_labels():
    assert trend([stage(2, 0.5), stage(10, 0.9, changed=50)], 10, UNLABELLED) is None
