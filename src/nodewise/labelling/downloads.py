"""The files that the page offers, written as the commands write them."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

import nodewise as nw
from nodewise.data import Network, Origin
from nodewise.errors import InputError
from nodewise.io.store import as_text
from nodewise.io.write.tables import write_result
from nodewise.labelling.record.ledger import Ledger

LABELS, PREDICTIONS, REPORT = NAMES = "labels.csv", "predictions.csv", "report.html"


def labels_sheet(ledger: Ledger) -> pd.DataFrame:
    """A sheet that ``--labels`` reads back, with the origins and the given labels that it corrects.

    Tags are JSON lists, which hold any name, and tell a node without tags from one without a label.
    """
    labels = ledger.labels()
    origins = pd.Categorical.from_codes(labels.origins, pd.Index([origin.name.lower() for origin in Origin]))
    values = ledger.values if ledger.store.kind == "numbers" else list(map(as_text, ledger.values))
    cells = pd.Series(values).to_numpy()
    sheet = pd.DataFrame(
        {
            "id": ledger.network.ids[labels.nodes],
            "label": cells[ledger.codes[labels.nodes]],
            "origin": origins,
        }
    )
    corrected = {
        node: as_text(given)
        for node in ledger.decisions
        if (given := ledger.given_label(node)) not in (None, ledger.label(node))
    }
    if corrected:
        sheet["corrects"] = np.asarray(pd.Series(corrected, dtype=object).reindex(labels.nodes))
    return sheet


def labels_file(sheet: pd.DataFrame, network: Network, target: str) -> bytes:
    return _written(LABELS, lambda path: write_result(sheet, path, network, target))


def prediction_file(prediction: Any, name: str) -> bytes:
    if name == REPORT:
        return _written(name, lambda path: nw.report.write_report(prediction, path))
    return _written(name, prediction.write)


def _written(name: str, write: Callable[[Path], object]) -> bytes:
    try:
        with TemporaryDirectory() as folder:
            write(path := Path(folder, name))
            return path.read_bytes()
    except OSError as error:
        raise InputError(
            f"{name} cannot be made: {error.strerror}. Free some space, then try again."
        ) from None
