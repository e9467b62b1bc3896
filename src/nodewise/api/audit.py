"""Finding wrong labels."""

from typing import Any

import pandas as pd

from nodewise.api.answering import reused
from nodewise.api.predictions.prediction import Prediction
from nodewise.data import LabelsLike, Network
from nodewise.errors import InputError, option
from nodewise.insight.audit import can_be_judged, doubts
from nodewise.methods.base import Method


def audit(
    network: Network,
    labels: LabelsLike,
    method: str | Method = "auto",
    seed: int = 0,
    *,
    positive: Any = None,
    prediction: Prediction[Any] | None = None,
) -> pd.DataFrame:
    """Every given label, the most doubtful first.

    Each label is judged by a model that has not seen it. The columns are ``id``, ``label``, ``likelier``
    and ``doubt``, which is roughly the chance that the label is wrong; and then:

    - for classes, ``p_label`` and ``p_likelier``. ``likelier`` is the likeliest other class. A class's
      only label cannot be judged and is left out.
    - for tags, the node's most doubtful ``tag``, and the same two probabilities. ``likelier`` is the
      label with that tag removed or added.
    - for numbers, the interval from ``low`` to ``high``. ``likelier`` is the expected value.

    Args:
        positive: as in ``classify``. With only positive labels, those least like the others come first.
        prediction: what ``classify`` or ``regress`` made of these labels, which saves fitting again.
    """
    network.require_one_machine("audit")
    prediction = reused(prediction, network, labels, method, seed, positive)
    question, given = prediction.question, prediction.estimator.target
    if given.is_constant:
        raise InputError(
            f"An audit needs labels of at least two classes or values, or {option('positive')}. "
            "Use `suggest` to choose nodes to label."
        )
    question.log_leaks()
    held_out = prediction.estimator.held_out(question.network, every=True)
    judged = can_be_judged(given, held_out)
    if network.only is not None:
        judged &= network.only[given.nodes]
    rate = len(given) / len(network) if question.only_positives else None
    frame = pd.DataFrame(
        {"id": network.ids[given.nodes[judged]]} | doubts(given[judged], held_out[judged], rate)
    )
    return frame.sort_values("doubt", ascending=False, kind="stable", ignore_index=True)
