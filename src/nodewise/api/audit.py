"""Finding wrong labels."""

import numpy as np
import pandas as pd

from nodewise.api.classify import classify
from nodewise.api.prediction import Prediction
from nodewise.data import Labels, LabelsLike, Network
from nodewise.errors import InputError
from nodewise.insight.audit import chance_of_error
from nodewise.methods.base import Method


def audit(
    network: Network,
    labels: LabelsLike,
    method: str | Method = "auto",
    seed: int = 0,
    *,
    prediction: Prediction | None = None,
) -> pd.DataFrame:
    """Every given label, the most doubtful first.

    Each label is judged by a model that has not seen it. The columns are ``id``, ``label``,
    ``likelier`` (the likeliest other class), ``doubt`` (roughly, the chance that the label is
    wrong), ``p_label`` and ``p_likelier``. A class's only label cannot be judged and is left out.
    ``prediction``, ``classify``'s result for these labels, saves fitting again.
    """
    given = Labels.of(network, labels)
    if given.class_count < 2:
        raise InputError(
            "An audit needs labels of at least two classes. Use `suggest` to choose nodes to label."
        )
    if prediction is None or not prediction.given.equals(given):
        prediction = classify(network, given, method, seed)
    held_out = prediction.outcome.fit.hold_out_all()
    judged = np.isfinite(held_out).all(axis=1) & (given.counts[given.codes] > 1)
    if network.only is not None:
        judged &= network.only[given.nodes]
    nodes, codes = given.nodes[judged], given.codes[judged]
    probabilities = prediction.outcome.calibrate(held_out[judged])
    rows = np.arange(len(nodes))
    likelier = np.where(np.arange(given.class_count) == codes[:, None], -1, probabilities).argmax(axis=1)
    frame = pd.DataFrame(
        {
            "id": network.ids[nodes],
            "label": given.classes[codes],
            "likelier": given.classes[likelier],
            "doubt": chance_of_error(probabilities, codes),
            "p_label": probabilities[rows, codes],
            "p_likelier": probabilities[rows, likelier],
        }
    )
    return frame.sort_values("doubt", ascending=False, kind="stable", ignore_index=True)
