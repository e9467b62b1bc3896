"""What every prediction has, whatever its kind of target."""

import html
import logging
import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeAlias

import numpy as np
import pandas as pd

from nodewise.api.predictions.score import Score
from nodewise.api.question import Kind, Question
from nodewise.compute.types import Array
from nodewise.data import Labels, LabelsLike, Network, Numbers, Tags
from nodewise.data.spelling import MISSING
from nodewise.data.targets.alike import alike
from nodewise.data.targets.kinds import any_target
from nodewise.errors import InputError, option
from nodewise.io.tables.cells import counted
from nodewise.io.write.tables import write_result
from nodewise.methods.estimator import Answers, Estimator, Source
from nodewise.saved.transfer import Transfer

if TYPE_CHECKING:
    from nodewise.api.models import model as saved

SOURCE_NAMES = np.array([source.shown for source in Source], object)
MOST_PROBABILITY_COLUMNS = 30
_PATHS_NAMED = 4
Tabulate: TypeAlias = Callable[[Any, Array, Array], pd.DataFrame]
"""From some nodes' ids, answers and sources to their rows of the table."""


@dataclass(frozen=True, eq=False, repr=False)
class Prediction(ABC, Generic[Kind]):
    """Every node's answer, and how far to trust it. Arrays are in node order."""

    network: Network
    question: Question[Kind]
    method: str
    estimator: Estimator
    answers: Answers
    _: KW_ONLY
    seed: int = 0
    transfer: Transfer | None = None
    """If a saved model made it: what has changed since the fit."""

    @property
    @abstractmethod
    def _table(self) -> Tabulate:
        """It may travel to a cluster's workers, so it must not hold the prediction."""

    @abstractmethod
    def _findings(self) -> list[str]:
        """The lines of the summary that depend on the kind of target."""

    @abstractmethod
    def _score(self, truth: Kind) -> Score: ...

    @cached_property
    def model(self) -> "saved.Model":
        """What was learnt, to save and to use on other nodes. With links, this takes a second fit."""
        from nodewise.api.models import model as saved
        from nodewise.api.models.freezing import frozen

        if self.transfer is not None:
            return self.transfer.model  # type: ignore[no-any-return]
        return saved.Model(frozen(self), self.network.reading.inputs if self.network.reading else ())

    def score(self, labels: LabelsLike) -> Score:
        """The usual measures for this kind of target, with 90% intervals, on labels that it never saw."""
        truth = self._truth(labels)
        if (seen := self._at(truth.nodes).sources == Source.GIVEN).all():
            cause = "The model was given all of these labels" if len(truth) else "There is no label"
            raise InputError(f"{cause}, so nothing can be tested. Score it on labels that it has not seen.")
        if seen.any():
            note = "Note: the score leaves out %s that the model was given."
            logging.getLogger("nodewise").warning(note, counted(int(seen.sum()), "label"))
        return self._score(truth[~seen])

    def _truth(self, labels: LabelsLike) -> Kind:
        whole = self.network if self.transfer is None else self.transfer.network
        truth = alike(self.given, whole, labels, self.question.positive)
        if len(whole) > len(self.network) and len(truth):  # only the new nodes were kept
            nodes = self.network.find(whole.ids[truth.nodes])
            if (nodes < 0).all():
                raise InputError("No test label is of a new node, and only those were predicted.")
            if left_out := int(np.sum(nodes < 0)):
                note = "Note: the score leaves out %s of nodes that are not new."
                logging.getLogger("nodewise").warning(note, counted(left_out, "label"))
            truth = replace(truth[nodes >= 0], nodes=nodes[nodes >= 0])
        fitted = self.given.width
        if truth.width > fitted > 1 and not (self.question.only_positives or truth.matrix[:, :fitted].any()):
            assert isinstance(truth, Labels | Tags)
            raise InputError(
                f"The test labels have {str(truth.classes[-1])!r}, and none has one of the model's "
                f"{truth.kind}, such as {str(truth.classes[0])!r}. Write them in the same way."
            )
        return truth

    @property
    def is_vouched_for(self) -> bool:
        """Whether the estimate and the guarantees apply. A saved model's may not."""
        return self.transfer is None or not self.transfer.withdrawn

    @property
    def given(self) -> Kind:
        return self.question.target

    @property
    def warnings(self) -> list[str]:
        """What is amiss with the labels: leaks, duplicates, and how they differ from the other nodes."""
        return self.question.screening.warnings

    @property
    def cautions(self) -> list[str]:
        """``warnings``, and all else in the summary that limits the use of the answers."""
        usual = {"classes": "class frequencies", "tags": "tags' frequencies", "numbers": "mean"}
        prior = self._counts[1]
        unknown = (
            f"Nothing is known about {counted(prior, 'node')}: no label can be reached from there, and no "
            f"column helps. Such nodes get the {usual[self.given.kind]}."
        )
        if not len(self.given) and self.given.phrases:
            unknown = f"No text was found for {counted(prior, 'node')}. Such nodes get even chances."
        changes = [] if self.transfer is None else self.transfer.cautions
        return [*changes, *self.warnings, *[unknown] * bool(prior), *self._cautions()]

    def _cautions(self) -> list[str]:
        """Those that depend on the kind of target."""
        return []

    @cached_property
    def sources(self) -> Array:
        """``given``, ``predicted`` or ``prior`` for each node."""
        sources: Array = SOURCE_NAMES[self.answers.sources]
        return sources

    @property
    def parameters(self) -> dict[str, Any]:
        """What the method chose."""
        return self.estimator.predictor.parameters

    def is_for(self, network: Network, labels: LabelsLike | None, positive: Any = None) -> bool:
        """Whether this was made on that very network, from those labels."""
        if network is not self.network or self.transfer is not None:
            return False
        given = (
            Numbers.of(network, labels) if isinstance(self.given, Numbers) else any_target(network, labels)
        )
        if not self.given.equals(given):
            return False
        return positive is None or (
            isinstance(self.given, Labels | Tags) and self.given.code_of(positive) == self.question.positive
        )

    def to_frame(self) -> pd.DataFrame:
        """One row a node, in node order, or ranked by the positive class if there is one."""
        values, order = self._local, self._order()
        frame = self._table(self.network.ids, values, self.answers.sources)
        return frame if order is None else frame.iloc[order].reset_index(drop=True)

    def _order(self) -> Array | None:
        """The table's nodes, unless those are all of them in node order."""
        only, rows = self.network.only, self.network.rows
        if self.question.positive is None:
            return None if only is None else np.flatnonzero(only)
        chances, sources = (
            rows.column(self.answers.values, self.question.positive),
            rows.column(self.answers.sources),
        )
        order = np.lexsort((-chances, sources == Source.GIVEN))  # what the user does not know yet is first
        return order if only is None else order[only[order]]

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the table in the format of the extension; on a cluster, as a folder of Parquet files."""
        if self.network.on_one_machine:
            write_result(self.to_frame(), path, self.network, self.given.name)
            return
        from nodewise.cluster.writing import write_folder

        network: Any = self.network
        write_folder(network, path, self._table, *self.answers, order=self._order())

    def to_networkx(self, graph: Any) -> Any:
        """Return the NetworkX graph with the results as node attributes, such as ``<target>_predicted``."""
        from nodewise.io.write.graphs.results import set_attributes

        set_attributes(graph, self.to_frame(), self.given.name)
        return graph

    def summary(self) -> dict[str, Any]:
        """The printed summary as plain data."""
        predicted, prior = self._counts
        return {
            "method": self.method,
            "parameters": self.parameters,
            "given": len(self.given),
            "predicted": predicted,
            "prior": prior,
            "warnings": self.warnings,
            "paths": self.estimator.predictor.paths,
        } | ({} if self.transfer is None else {"transfer": self.transfer.summary()})

    def _at(self, nodes: Array) -> Answers:
        return Answers(*(self.network.rows.take(block, nodes) for block in self.answers))

    @property
    def _local(self) -> Array:
        if not self.network.on_one_machine:
            raise InputError("The predictions are on the cluster's workers. Save them with write(folder).")
        return np.asarray(self.answers.values)

    @cached_property
    def _counts(self) -> tuple[int, int]:
        """Of the nodes asked for: those predicted, and those that nothing is known about."""

        def count(span: range, sources: Array, wanted: Array | bool = True) -> Array:
            return np.bincount(sources[(sources != Source.GIVEN) & wanted], minlength=len(Source))

        scope = () if self.network.only is None else (self.network.only,)
        counts = self.network.rows.sum(count, self.answers.sources, *scope)
        return int(counts.sum() - counts[Source.PRIOR]), int(counts[Source.PRIOR])

    def __repr__(self) -> str:
        predicted, prior = self._counts
        if not predicted + prior:
            return "\n".join([*self._on_nothing_to_predict(), *self.warnings])
        chosen = ", ".join(f"{name} {_short(value)}" for name, value in self.parameters.items())
        basis = counted(len(self.given), "label") if len(self.given) else "the classes' names alone"
        opening = (
            f"Predicted {counted(predicted, 'node')} from {self.transfer.basis if self.transfer else basis}"
        )
        lines = [f"{opening} with {self.method}" + (f" ({chosen})." if chosen else ".")]
        lines += [str(self.transfer)] * bool(self.transfer) + self.cautions
        if paths := list(self.estimator.predictor.paths.items())[:_PATHS_NAMED]:
            listed = "; ".join(f"{path} {share:.0%}" for path, share in paths)
            lines.append(f"Paths with the most weight: {listed}. `diagnose` tests which tables help.")
        return "\n".join([*lines, *self._findings()])

    def _on_nothing_to_predict(self) -> list[str]:
        if self.transfer is not None and not self.transfer.wanted:
            return ["There is nothing to predict: no node that was asked for is new to the model."]
        lines = ["There is nothing to predict: every node that was asked for has a label."]
        names = map(str, self.given.classes) if isinstance(self.given, Labels | Tags) else ()
        if marker := next((name for name in names if name.lower() in MISSING), None):
            lines.append(f"If {marker} means no label, pass {option('unlabelled', marker)}.")
        return [
            *lines,
            "`audit` looks for wrong labels, and `compare` measures how well they can be predicted.",
        ]

    def _repr_html_(self) -> str:
        text = f"<p>{html.escape(repr(self))}</p>".replace("\n", "<br>")
        if not self.network.on_one_machine:
            return text
        head = self._table(self.network.ids[:5], self._local[:5], self.answers.sources[:5])
        return text + head.to_html(index=False, float_format="{:.3f}".format)


def _short(value: Any) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value)
