"""Telling a result as it was written from one in which someone has confirmed or corrected labels."""

import numpy as np
import pandas as pd
import pyarrow as pa

from nodewise.errors import InputError
from nodewise.io.options import Options
from nodewise.io.tables.cells import locate
from nodewise.io.tables.names import fold
from nodewise.io.tables.table import Table
from nodewise.io.tables.values import as_numbers

_NEARLY_CERTAIN = 0.9999999
_ROUNDING = 0.01


def with_certainty_reserved(frame: pd.DataFrame) -> pd.DataFrame:
    """Only given labels have a confidence of 1, so that a confirmed prediction can always be told."""
    if not {"source", "confidence"} <= set(frame.columns):
        return frame
    confidence = frame["confidence"]
    return frame.assign(
        confidence=confidence.where(frame["source"] == "given", confidence.clip(upper=_NEARLY_CERTAIN))
    )


def was_edited(result: Table) -> bool:
    """Whether a row's source or label no longer agrees with its probabilities."""
    folded = [fold(name) for name in result.names]
    source = locate(result.text(folded.index("source")), pa.array(["given", "predicted", "prior"]))
    if (source < 0).any() or "confidence" not in folded:
        return bool((source <= 0).any())
    labels = result.text(folded.index("label"))
    chances = [at for at, name in enumerate(result.names) if name.startswith("p_")]
    own = locate(labels, pa.array([result.names[at].removeprefix("p_") for at in chances], pa.string()))
    try:
        confidence = as_numbers(result, folded.index("confidence"), Options())
        for number, at in enumerate(chances):
            if (np.abs(as_numbers(result, at, Options()) - confidence)[own == number] > _ROUNDING).any():
                return True
    except InputError:
        return True
    return bool((confidence[source == 0] != 1).any())
