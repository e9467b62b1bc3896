"""The files that the page offers, written as the commands write them."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import nodewise as nw
from nodewise.data import Labels, Network, Origin
from nodewise.io.write.tables import write_result

LABELS, PREDICTIONS, REPORT = NAMES = "labels.csv", "predictions.csv", "report.html"


def labels_file(network: Network, labels: Labels) -> bytes:
    """A sheet that ``--labels`` reads back, with the origins."""
    origins = pd.Categorical.from_codes(labels.origins, pd.Index([origin.name.lower() for origin in Origin]))
    frame = pd.DataFrame(
        {"id": network.ids[labels.nodes], "label": labels.classes[labels.codes], "origin": origins}
    )
    return _written(LABELS, lambda path: write_result(frame, path, network, labels.name))


def prediction_file(prediction: "nw.ClassPrediction", name: str) -> bytes:
    if name == REPORT:
        return _written(name, lambda path: nw.report.write_report(prediction, path))
    frame = prediction.to_frame()
    return _written(name, lambda path: write_result(frame, path, prediction.network, prediction.given.name))


def _written(name: str, write: Callable[[Path], object]) -> bytes:
    with TemporaryDirectory() as folder:
        write(path := Path(folder, name))
        return path.read_bytes()
