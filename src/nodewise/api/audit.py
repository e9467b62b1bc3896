"""Finding wrong labels."""

from typing import Any

import numpy as np
import pandas as pd

from nodewise.api.answering import reused
from nodewise.api.predictions.prediction import Prediction
from nodewise.data import LabelsLike, Network
from nodewise.errors import InputError, option
from nodewise.insight.audit import chance_of_error, chance_of_intruder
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

    Each label is judged by a model that has not seen it. The columns are ``id``, ``label``,
    ``likelier`` (the likeliest other class), ``doubt`` (roughly, the chance that the label is
    wrong), ``p_label`` and ``p_likelier``. A class's only label cannot be judged and is left out.

    Args:
        positive: as in ``classify``. With only positive labels, those least like the others come first.
        prediction: ``classify``'s result for this network and these labels, which saves fitting again.
    """
    prediction = reused(prediction, network, labels, method, seed, positive)
    question, given = prediction.question, prediction.given
    if given.class_count < 2:
        raise InputError(
            f"An audit needs labels of at least two classes, or {option('positive')}. "
            "Use `suggest` to choose nodes to label."
        )
    question.log_leaks()
    held_out = prediction.model.held_out(question.network, every=True)
    judged = np.isfinite(held_out).all(axis=1) & (given.counts[given.codes] > 1)
    if network.only is not None:
        judged &= network.only[given.nodes]
    nodes, codes = given.nodes[judged], given.codes[judged]
    probabilities = held_out[judged]
    rows = np.arange(len(nodes))
    likelier = np.where(np.arange(given.class_count) == codes[:, None], -1, probabilities).argmax(axis=1)
    if question.only_positives:
        doubts = chance_of_intruder(probabilities[:, 0], len(given) / len(network))
    else:
        doubts = chance_of_error(probabilities, codes)
    frame = pd.DataFrame(
        {
            "id": network.ids[nodes],
            "label": given.classes[codes],
            "likelier": given.classes[likelier],
            "doubt": doubts,
            "p_label": probabilities[rows, codes],
            "p_likelier": probabilities[rows, likelier],
        }
    )
    return frame.sort_values("doubt", ascending=False, kind="stable", ignore_index=True)
