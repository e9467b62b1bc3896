"""Does the graph or the table carry the signal?"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from nodewise.api.question import Question
from nodewise.compute.types import Array
from nodewise.data import LabelsLike, Network, Origin
from nodewise.data.columns import Role
from nodewise.errors import InputError, did_you_mean
from nodewise.insight.autocorrelation import COLUMNS, autocorrelation
from nodewise.insight.diagnosis import Diagnosis, class_mixing
from nodewise.insight.measures import measures_by_class
from nodewise.insight.verdict import gather_evidence, judge
from nodewise.methods.positive_only import with_stand_ins
from nodewise.methods.registry import resolve_method
from nodewise.views.profile import structural_profile

_MOST_CLASSES, _DEFAULT_COLUMNS = 50, 12
_MANY_EDGES = 1_000_000


def diagnose(
    network: Network,
    labels: "LabelsLike | None" = None,
    *,
    columns: str | Iterable[str] | Mapping[str, Any] | None = None,
    permutations: int | None = None,
    positive: Any = None,
    seed: int = 0,
) -> Diagnosis:
    """Tell from the labels there are whether the links, the features or both predict the classes.

    Args:
        columns: numeric columns of the node table to measure along the links, the first 12 by default.
            Or a dict from a name to values: an array in node order, or a Series or dict by id.
        permutations: for each index's test; 999 by default, and 199 above a million edges.
        positive: as in ``classify``. The verdict is then on telling that class from the rest.
    """
    if permutations is None:
        permutations = 999 if network.edge_count <= _MANY_EDGES else 199
    if permutations < 1:
        raise InputError(f"permutations must be at least 1, not {permutations}.")
    question, numbers = Question.of(network, labels, positive), _numeric_columns(network, columns)
    network, given = question.network, question.target
    if question.only_positives:
        given = with_stand_ins(network, given, seed)[0][0]
    largest = np.sort(np.argsort(-given.counts, kind="stable")[:_MOST_CLASSES])
    classes = {str(given.classes[code]): given.codes == code for code in largest}
    tables = [autocorrelation(network, given.nodes, classes, permutations, seed).assign(kind="class")]
    for name, values in numbers.items():
        known = np.flatnonzero(np.isfinite(values))
        found = autocorrelation(network, known, {name: values[known]}, permutations, seed)
        tables.append(found.assign(kind="column"))
    indices = pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)

    evidence = gather_evidence(network, given, resolve_method("auto"), seed, question.positive)
    verdict, explanation = judge(evidence, given)
    if evidence is not None and (given.origins == Origin.SUGGESTED).any():
        explanation += (
            " Some labels were picked, not drawn at random, so the accuracies hold only for such nodes."
        )
    if question.only_positives:
        explanation += f" Random unlabelled nodes stand in for {given.classes[1]}."
    return Diagnosis(
        verdict,
        explanation,
        pd.DataFrame(columns=["accuracy", "low", "high"]) if evidence is None else evidence.accuracies(),
        indices[[COLUMNS[0], "kind", *COLUMNS[1:]]],
        class_mixing(network, given),
        structural_profile(network),
        measures_by_class(network, given) if len(given) else None,
        question.screening.warnings,
    )


def _numeric_columns(network: Network, columns: Any) -> dict[str, Array]:
    """Each column's values in node order, with NaN where there is none."""
    if isinstance(columns, Mapping | pd.DataFrame):
        return {str(name): _in_node_order(network, name, values) for name, values in columns.items()}
    table = pd.DataFrame() if network.features.table is None else network.features.table
    if columns is None:
        columns = network.features.named(Role.NUMBER)[:_DEFAULT_COLUMNS]
    names = [columns] if isinstance(columns, str) else list(columns)
    if unknown := [name for name in names if name not in table]:
        remedy = did_you_mean(str(unknown[0]), table.columns) if table.shape[1] else "There is no node table."
        raise InputError(f"There is no column {unknown[0]!r}. {remedy}")
    return {name: _in_node_order(network, name, table[name].to_numpy()) for name in names}


def _in_node_order(network: Network, name: Any, values: Any) -> Array:
    series = pd.Series(values)
    try:
        numbers = pd.to_numeric(series).to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError):
        raise InputError(f"The column {name!r} does not hold numbers. Choose a numeric one.") from None
    if isinstance(values, Mapping | pd.Series):
        by_id = np.full(len(network), np.nan)
        by_id[network.positions(series.index)] = numbers
        return by_id
    if len(numbers) != len(network):
        raise InputError(f"The column {name!r} has {len(numbers):,} values for {len(network):,} nodes.")
    return numbers
