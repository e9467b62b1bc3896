"""Whether the links, the features or both tell the classes, from held-out predictions."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy.sparse as sp

from nodewise.compute.types import Array
from nodewise.data import Labels, Network
from nodewise.methods.base import Method
from nodewise.methods.model import Model
from nodewise.progress import silence, track
from nodewise.validation.metrics import wilson_interval
from nodewise.validation.splitters import Splitter

FEWEST_LABELS = 20
FEWEST_TO_RULE_OUT = 100
_FOLDS = 5
_STANDARD_ERRORS = 2.33
"""One-sided, at 1%, because a verdict rests on several comparisons."""
_WORTHWHILE = 0.02
"""The smallest gain that counts, as a share of the baseline's Brier score."""
_NEARLY = 0.8
_SUBJECTS = {"graph": "the links", "features": "the features"}


@dataclass(frozen=True, eq=False)
class Evidence:
    """A row for each tested label. The columns: baseline and, where they exist, graph, features and both."""

    hits: pd.DataFrame
    losses: pd.DataFrame
    """Brier scores, which tell models apart with far fewer labels than hits do."""

    def accuracies(self) -> pd.DataFrame:
        accuracy = self.hits.mean()
        low, high = wilson_interval(accuracy.to_numpy(), len(self.hits))
        return pd.DataFrame({"accuracy": accuracy, "low": low, "high": high})

    def gain(self, source: str) -> float:
        return float((self.losses["baseline"] - self.losses[source]).mean())

    def beats(self, one: str, other: str) -> bool:
        gains = (self.losses[other] - self.losses[one]).to_numpy()
        noise = _STANDARD_ERRORS * gains.std(ddof=1) / np.sqrt(len(gains))
        return bool(gains.mean() > max(noise, _WORTHWHILE * self.losses["baseline"].mean()))


def gather_evidence(
    network: Network, labels: Labels, method: Method, seed: int, positive: int | None = None
) -> Evidence | None:
    """Refit ``method`` without each fold, on each source. None if the labels are too few to try.

    With a ``positive`` class, the answers are judged on that class against the rest.
    """
    if len(labels) < FEWEST_LABELS or np.sum(labels.counts >= 3) < 2:
        return None
    sources = {}
    if network.edge_count:
        sources["graph"] = network.bare
    if network.features:
        sources["features"] = Network(sp.csr_array(network.adjacency.shape), network.features).with_mask(
            network.mask
        )
    if len(sources) == 2:
        sources["both"] = network
    folds = Splitter.of(labels).folds(_FOLDS, seed)
    tried = range(folds.enough(labels))
    hits: dict[str, list[Array]] = {name: [] for name in ["baseline", *sources]}
    losses: dict[str, list[Array]] = {name: [] for name in hits}
    for name, fold in track([(name, fold) for name in hits for fold in tried], "Cross-validating"):
        known, tested = labels[~folds.hidden[:, fold]], labels[folds.tested[:, fold]]
        answers = np.tile(known.frequencies, (len(tested), 1))
        if name in sources:
            with silence():
                model = Model.fit(method, sources[name], known, seed)
                answers = model.predict(sources[name]).values[tested.nodes]
        truth = tested.matrix
        if positive is not None:
            answers, truth = (np.c_[1 - part[:, positive], part[:, positive]] for part in (answers, truth))
        hits[name].append(answers.argmax(axis=1) == truth.argmax(axis=1))
        losses[name].append(np.square(answers - truth).sum(axis=1))
    return Evidence(
        *(pd.DataFrame({k: np.concatenate(v) for k, v in found.items()}) for found in (hits, losses))
    )


def judge(evidence: Evidence | None, labels: Labels) -> tuple[str, str]:
    """The verdict, and its reason in plain words."""
    if evidence is None:
        return "unsure", (
            f"It takes at least {FEWEST_LABELS} labels, with 3 in each of two classes, to tell what the "
            f"classes depend on, and there are {len(labels):,}. Use `suggest` to choose nodes to label."
        )
    present = [name for name in _SUBJECTS if name in evidence.losses]
    telling = [name for name in present if evidence.beats(name, "baseline")]
    if len(present) == 2 and all(evidence.beats("both", name) for name in ["baseline", *present]):
        return (
            "both",
            "The links and the features together predict the classes better than either does alone.",
        )
    if len(telling) == 2:
        best, other = sorted(telling, key=evidence.gain, reverse=True)
        if evidence.gain(other) > _NEARLY * evidence.gain(best) and not evidence.beats(best, other):
            return "both", "The links and the features each predict the classes, and about equally well."
        return best, (
            f"{_SUBJECTS[best].capitalize()} predict the classes best. {_SUBJECTS[other].capitalize()} "
            "carry some signal too, but add nothing clear to them."
        )
    if telling:
        (other,) = set(_SUBJECTS) - set(telling)
        rest = "do no clearly better than guessing" if other in present else "are absent"
        return telling[
            0
        ], f"{_SUBJECTS[telling[0]].capitalize()} predict the classes; {_SUBJECTS[other]} {rest}."
    if len(labels) < FEWEST_TO_RULE_OUT or ("both" in evidence.losses and evidence.beats("both", "baseline")):
        return "unsure", (
            "Neither the links nor the features alone do clearly better than guessing, but "
            f"{len(labels):,} labels could miss a signal. Label more nodes."
        )
    return (
        "neither",
        "Neither the links nor the features predict the classes better than their frequencies do.",
    )
