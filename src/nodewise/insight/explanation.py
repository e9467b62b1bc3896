"""Why a node got its label: the labels, neighbours and columns that moved the model's answer."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from nodewise.compute.rows.rowwise import unit_rows
from nodewise.compute.types import Array
from nodewise.data import Network, Target
from nodewise.data.relations import LINKS, Arcs, Relation
from nodewise.features.encoding import encoded
from nodewise.insight.focus import Focus
from nodewise.insight.hiding import answers_without, is_large
from nodewise.insight.sources import rows_noun
from nodewise.methods.auto.plan import resolution_for
from nodewise.methods.estimator import Answers, Estimator, Source
from nodewise.validation.estimates.of_numbers import amount
from nodewise.views.kernels.of_features import principal_components
from nodewise.views.walks import Diffusion

_LABELS_TRIED = 24
_LABELS_TRIED_WHEN_LARGE = 9
_LISTED = 5
_LEAST_SHOWN = 0.005
_MOST_TIES = 50


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """Each frame is ranked by ``effect``: positive speaks for ``label``, negative against.

    For tags, ``label`` is one tag. For numbers it is the value, and effects are in its unit.
    """

    node: Any
    label: Any
    """The model's answer. For a labelled node, its answer with that label hidden."""
    confidence: float | None
    runner_up: Any
    source: str
    given: Any
    labels: pd.DataFrame
    """``id``, ``label``, ``effect``: the log odds lost when that label is hidden, and ``without``,
    the confidence that is then left."""
    neighbours: pd.DataFrame
    """``id``, ``label``, ``confidence``, ``effect``: the neighbour's share of the node's links times
    how much more than chance it believes in ``label``."""
    columns: pd.DataFrame
    """``column``, ``own``, ``nearby``, ``effect``: what it adds to the lead over the runner-up,
    through the node's own value and through those of the nodes around it."""
    shared: pd.DataFrame
    """``via``: a shared value or a kind of link; ``labelled``, how many labels it leads to; ``finding``,
    what they say; and ``effect``, how far they lean from all labels. It is evidence, not the model's sum."""
    interval: tuple[float, float] | None = None
    """A number's."""
    sought: str = ""
    """How the node relates to a ``label`` that is a tag or was looked for, and is not simply the answer."""
    warnings: list[str] = field(default_factory=list)

    def to_frame(self) -> pd.DataFrame:
        parts = {"label": self.labels, "neighbour": self.neighbours, "column": self.columns}
        parts["shared"] = self.shared.rename(columns={"via": "name", "finding": "label"})
        named = [
            frame.rename(columns={"id": "name", "column": "name"}).assign(kind=kind)
            for kind, frame in parts.items()
            if len(frame) or kind == "label"
        ]
        return pd.concat(named, ignore_index=True)[["kind", "name", "label", "effect"]]

    def summary(self) -> dict[str, Any]:
        return {k: v.to_dict("records") if isinstance(v, pd.DataFrame) else v for k, v in vars(self).items()}

    def __repr__(self) -> str:
        answer, given, titles = self._answer(), self.given, self._titles()
        if self.source == "prior":
            return f"Nothing is known about {self.node}: no label can be reached from it. It gets {answer}."
        lead, hidden = ("has", "it has") if self.sought else ("is predicted as", "the model says")
        if given is not None:
            given = amount(given) if self.interval else _spelt(given)
            lead = f"is labelled {given}. Without that label, {hidden}"
        sections = ["\n".join([f"{self.node} {lead} {answer}.", *self.warnings])]
        if len(self.shared):
            sections.append("\n".join(f"{finding}." for finding in _strongest(self.shared)["finding"]))
        for title, frame in zip(titles, (self.labels, self.neighbours, self.columns), strict=True):
            if self._shows(frame):
                shown = _strongest(frame).to_string(
                    index=False, float_format=amount if self.interval else "{:.2f}".format
                )
                sections.append(f"{title}:\n{shown}")
        return "\n\n".join(sections)

    def _shows(self, frame: pd.DataFrame) -> bool:
        """Effects that print as nothing explain nothing."""
        least = _LEAST_SHOWN * (self.interval[1] - self.interval[0] if self.interval else 1)
        return bool(frame["effect"].abs().max() >= least)

    def _answer(self) -> str:
        if self.interval:
            return f"{amount(self.label)} ({amount(self.interval[0])} to {amount(self.interval[1])})"
        if self.sought:
            return f"a chance of {self.confidence:.2g} of {self.sought} {self.label}"
        return f"{self.label} ({self.confidence:.0%})" + f", ahead of {self.runner_up}" * (
            self.runner_up is not None
        )

    def _titles(self) -> tuple[str, str, str]:
        if self.interval:
            return (
                "Labels that moved it (effect: on the value; without: the value if hidden)",
                "Neighbours (effect: how far above the mean they are, by share of its links)",
                "Columns and words (effect: on the value, roughly)",
            )
        lead = f"the odds of {self.label}" if self.runner_up is None else f"the lead over {self.runner_up}"
        return (
            f"Labels that moved it (effect: log odds of {self.label}; without: confidence if hidden)",
            f"Neighbours (effect: their lean towards {self.label}, by share of its links)",
            f"Columns and words (effect: on {lead})",
        )


def _strongest(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.loc[frame["effect"].abs().nlargest(_LISTED).index.sort_values()]


def _spelt(label: Any) -> Any:
    return ";".join(map(str, label)) or "with no tag" if isinstance(label, list) else label


def explain_node(
    network: Network, model: Estimator, predicted: Answers, node: int, positive: int | None = None
) -> Explanation:
    labels, source, ties = model.target, Source(predicted.sources[node]), _ties(network, node)
    suspects = np.empty(0, int) if source == Source.PRIOR else _suspects(network, labels, node, ties)
    answers = answers_without(network, model, predicted, node, labels.nodes[suspects], positive)
    suspects = suspects[: len(answers) - 1]
    focus = Focus.of(labels, answers[0], positive)
    strength = focus.strength(answers)
    moved = {
        "id": network.ids[labels.nodes[suspects]],
        "label": list(map(_spelt, labels[suspects].as_given())),
        "effect": strength[0] - strength[1:],
        "without": answers[1:, focus.column],
    }
    beliefs = predicted.values[ties.index]
    lean = beliefs[:, focus.column] - predicted.values[:, focus.column].mean()
    around = {"id": network.ids[ties.index], **focus.described(beliefs), "effect": ties.to_numpy() * lean}
    return Explanation(
        node=network.ids[[node]].tolist()[0],
        source=source.shown,
        given=next(iter(labels[labels.nodes == node].as_given()), None),
        labels=_ranked(moved),
        neighbours=_ranked(around),
        columns=_columns(network, model, node, focus),
        shared=_shared(network, node, focus),
        sought="having the tag" if labels.kind == "tags" else "being" * (positive is not None),
        **focus.headline(answers[0]),
    )


def _ties(network: Network, node: int) -> "pd.Series[float]":
    """Each neighbour's share of the node's links. Direct links and each shared column count alike."""
    relations: list[Relation] = [network.relations[LINKS]]
    relations += [
        r for r in network.other_relations.values() if not (network.edge_count and isinstance(r, Arcs))
    ]
    nodes, shares = [np.empty(0, np.intp)], [np.empty(0)]
    for groups in (relation.neighbours(node) for relation in relations):
        total = sum(group.weights.sum() for group in groups) or 1
        nodes += [group.nodes for group in groups]
        shares += [group.weights / total for group in groups]
    ties = pd.Series(np.concatenate(shares)).groupby(np.concatenate(nodes)).sum()
    return ties / (ties.sum() or 1)


def _shared(network: Network, node: int, focus: Focus) -> pd.DataFrame:
    (nodes, observed), noun, rows = focus.observations(len(network)), rows_noun(network), []
    linked = [group.nodes for group in network.relations[LINKS].neighbours(node)]
    for name, relation in network.other_relations.items():
        for group in relation.neighbours(node)[:_MOST_TIES]:
            known = observed[np.isin(nodes, group.nodes)]
            if len(known) and (group.via or not any(np.array_equal(group.nodes, each) for each in linked)):
                tie = f"that share its {group.via}" if group.via else f"linked to it by {name}"
                lean = (known - observed.mean()).sum() / (len(known) + 2)
                rows.append(
                    (
                        group.via or name,
                        len(known),
                        focus.tally(known, f"{noun} {tie}", observed.mean()),
                        lean,
                    )
                )
    # Two paths may lead to one value. The shorter comes first.
    return _ranked(
        pd.DataFrame(rows, columns=["via", "labelled", "finding", "effect"]).drop_duplicates("via")
    )


def _suspects(network: Network, labels: Target, node: int, ties: "pd.Series[float]") -> Array:
    """Indices of the labels worth hiding: by turns the nearest by links and the most alike in features."""
    start = np.zeros((len(network), 1), np.float32)
    start[node] = 1
    nearness = Diffusion(0.85, 10)(network, start)[labels.nodes, 0]
    if network.other_relations:
        nearness = nearness + ties.reindex(labels.nodes, fill_value=0).to_numpy()
    places = np.argsort(np.argsort(-nearness, kind="stable")) + np.where(nearness > 0, 0, len(labels))
    if encoded(network).names:
        components = principal_components(network, resolution_for(len(network)).rank).block(network)
        likeness = unit_rows(components[labels.nodes]) @ components[node]
        places = np.minimum(places, 2 * np.argsort(np.argsort(-likeness, kind="stable")) + 1)
    order = np.argsort(places, kind="stable")
    large = is_large(network, labels)
    others: Array = order[labels.nodes[order] != node][: _LABELS_TRIED_WHEN_LARGE if large else _LABELS_TRIED]
    # Something must be left to learn from once the node's own label and one more are hidden.
    return others if len(others) > 1 else others[:0]


def _columns(network: Network, model: Estimator, node: int, focus: Focus) -> pd.DataFrame:
    names: list[str] = []
    own = nearby = np.empty(0)
    if encoded(network).names and (effects := model.predictor.column_effects(network, node)):
        names = list(encoded(network).names)
        for block in (block for block in encoded(network).blocks if block.text):
            names[block.numbers.start : block.numbers.stop] = [block.name] * len(block.numbers)
        own, nearby = map(focus.lead, effects)
    parts = pd.DataFrame({"column": names, "own": own, "nearby": nearby, "effect": own + nearby})
    frame = _ranked(parts.groupby("column", sort=False, as_index=False).sum())  # a text's meaning is one row
    sizes = frame["effect"].abs()
    noticeable: pd.DataFrame = frame.loc[sizes > 1e-3 * sizes.max()]
    return noticeable.reset_index(drop=True)


def _ranked(columns: dict[str, Any] | pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(columns).sort_values("effect", ascending=False, kind="stable", ignore_index=True)
