"""The views' parts of the process's scores, and how a new node gets those that belong to one network."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from nodewise.compute.types import Array
from nodewise.data import Network
from nodewise.views.samples import sample_of
from nodewise.views.steps.operations import DEGREE, KNOWN, Placed, Spread, formula
from nodewise.views.steps.step import Step, Workspace
from nodewise.views.walks import Mean

_RIDGE = 1e-3


class Term(NamedTuple):
    """A step's block or, with ``slopes``, that less its ``mean`` and times them."""

    step: Step
    slopes: Array | None = None
    mean: Array | None = None


def sum_of(terms: Sequence[Term], offset: Array) -> Step:
    """``offset`` is folds x columns."""
    parts, values = [], dict[str, Any]()
    for at, (step, slopes, mean) in enumerate(terms):
        parts.append(f"x{at}" if slopes is None else f"x{at} @ slopes{at}")
        values |= {f"x{at}": step, f"slopes{at}": slopes}
        if slopes is not None and mean is not None:
            offset = offset - np.tensordot(mean, slopes, 1)
    text = " + ".join([*(parts or ["0 * degree"]), "offset"])
    return formula(text, offset=offset[None].astype(np.float32), degree=DEGREE, **values)


def remembered(network: Network, terms: Sequence[Term], labelled: Array) -> Step:
    """The terms' sum for each node of this network. A new node gets the mean of what its neighbours tell.

    What they tell is fitted so that it gives the unlabelled nodes their own sums. A plain mean of the sums
    would be too flat, and of the wrong sign where linked nodes differ.
    """
    work, mean = Workspace(network), Spread(Mean())
    sample = np.setdiff1d(sample_of(network), labelled)
    sample = sample if len(sample) > len(sample_of(network)) / 4 else sample_of(network)
    sums, told = [], []
    for term in terms:
        block = work[term.step].reshape(len(network), -1)
        centre = 0 if term.mean is None else term.mean
        sums.append(block[:, None] if term.slopes is None else np.tensordot(block - centre, term.slopes, 1))
        around = (mean(network, block)[sample] - centre).astype(np.float64)
        gram = around.T @ around
        gram += (_RIDGE * np.trace(gram) / len(gram) + 1e-12) * np.eye(len(gram))
        slopes = np.linalg.solve(gram, around.T @ sums[-1][sample, 0])
        told.append((block - centre) @ slopes.astype(np.float32))
    nodes = np.arange(len(network))
    return formula(
        "own + (1 - known) * told / max(share, 1e-6)",
        own=Step(Placed(nodes, np.sum(sums, axis=0).astype(np.float32))),
        told=Step(Placed(nodes, np.sum(told, axis=0).astype(np.float16))).then(mean),
        known=KNOWN,
        share=KNOWN.then(mean),
    )
