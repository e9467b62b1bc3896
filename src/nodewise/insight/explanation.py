"""Why a node got its label: the labels, neighbours and columns that moved the model's answer."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from nodewise.compute.rows.rowwise import unit_rows
from nodewise.compute.types import Array
from nodewise.data import Labels, Network
from nodewise.features.encoding import encoded
from nodewise.methods.auto.plan import resolution_for
from nodewise.methods.model import Answers, Model, Source
from nodewise.views.kernels.of_features import principal_components
from nodewise.views.walks import Diffusion

_LABELS_TRIED = 24
_LABELS_TRIED_WHEN_LARGE = 9
_LARGE = 1_000_000
"""Nodes times classes."""
_LISTED = 5


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """Each frame is ranked by ``effect``: positive speaks for ``label``, negative against."""

    node: Any
    label: Any
    """The model's answer. For a labelled node, its answer with that label hidden."""
    confidence: float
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
    sought: bool = False
    """Whether ``label`` is the class that was looked for, and not necessarily the likeliest."""
    warnings: list[str] = field(default_factory=list)

    def to_frame(self) -> pd.DataFrame:
        parts = {"label": self.labels, "neighbour": self.neighbours, "column": self.columns}
        named = [
            frame.rename(columns={"id": "name", "column": "name"}).assign(kind=kind)
            for kind, frame in parts.items()
        ]
        return pd.concat(named, ignore_index=True)[["kind", "name", "label", "effect"]]

    def summary(self) -> dict[str, Any]:
        return {k: v.to_dict("records") if isinstance(v, pd.DataFrame) else v for k, v in vars(self).items()}

    def __repr__(self) -> str:
        answer = f"{self.label} ({self.confidence:.0%})" + (
            "" if self.runner_up is None else f", ahead of {self.runner_up}"
        )
        if self.sought:
            answer = f"a chance of {self.confidence:.2g} of being {self.label}"
        if self.source == "prior":
            return f"Nothing is known about {self.node}: no label can be reached from it. It gets {answer}."
        lead, hidden = ("has", "it has") if self.sought else ("is predicted as", "the model says")
        lead = lead if self.given is None else f"is labelled {self.given}. Without that label, {hidden}"
        sections = [f"{self.node} {lead} {answer}.", *self.warnings]
        for title, frame in (
            (
                f"Labels that moved it (effect: log odds of {self.label}; without: confidence if hidden)",
                self.labels,
            ),
            (f"Neighbours (effect: their lean towards {self.label}, by share of its links)", self.neighbours),
            (f"Columns and words (effect: on the lead over {self.runner_up})", self.columns),
        ):
            if len(frame):
                strongest = frame.loc[frame.effect.abs().nlargest(_LISTED).index.sort_values()]
                sections.append(f"{title}:\n{strongest.to_string(index=False, float_format='{:.2f}'.format)}")
        return "\n\n".join(sections)


def explain_node(
    network: Network, model: Model, predicted: Answers, node: int, positive: int | None = None
) -> Explanation:
    labels = model.target
    assert isinstance(labels, Labels)
    source, is_own = Source(predicted.sources[node]), labels.nodes == node
    suspects = np.empty(0, int) if source == Source.PRIOR else _suspects(network, labels, node)
    answers = predicted.values[[node]]
    if len(suspects) or source == Source.GIVEN:
        hidden = [np.array([node]), *(np.array([node, other]) for other in labels.nodes[suspects])]
        if (rerun := model.predict_without(network, hidden, node)) is None:
            suspects = suspects[:0]
        else:
            # What was done to the answer since, such as doubt far from the labels, is done to these too.
            answers = rerun if source == Source.GIVEN else rerun * (answers + 1e-9) / (rerun[:1] + 1e-9)
            answers /= answers.sum(axis=1, keepdims=True)
    ranked = np.argsort(-answers[0], kind="stable")
    best, *others = ranked if positive is None else [positive, *ranked[ranked != positive]]
    chance = np.clip(answers[:, best], 1e-12, 1 - 1e-12)
    log_odds = np.log(chance / (1 - chance))
    moved = {
        "id": network.ids[labels.nodes[suspects]],
        "label": labels.classes[labels.codes[suspects]],
        "effect": log_odds[0] - log_odds[1:],
        "without": answers[1:, best],
    }
    classes = labels.classes.tolist()
    return Explanation(
        node=network.ids[[node]].tolist()[0],
        label=classes[best],
        confidence=float(answers[0, best]),
        runner_up=classes[others[0]] if others else None,
        source=source.shown,
        given=classes[labels.codes[is_own][0]] if is_own.any() else None,
        labels=_ranked(moved),
        neighbours=_neighbours(network, labels, predicted.values, node, best),
        columns=_columns(network, model, node, best, others[0] if others else best),
        sought=positive is not None,
    )


def _suspects(network: Network, labels: Labels, node: int) -> Array:
    """Indices of the labels worth hiding: by turns the nearest by links and the most alike in features."""
    start = np.zeros((len(network), 1), np.float32)
    start[node] = 1
    nearness = Diffusion(0.85, 10)(network, start)[labels.nodes, 0]
    places = np.argsort(np.argsort(-nearness, kind="stable")) + np.where(nearness > 0, 0, len(labels))
    if encoded(network).names:
        components = principal_components(network, resolution_for(len(network)).rank).block(network)
        likeness = unit_rows(components[labels.nodes]) @ components[node]
        places = np.minimum(places, 2 * np.argsort(np.argsort(-likeness, kind="stable")) + 1)
    order = np.argsort(places, kind="stable")
    large = len(network) * labels.class_count > _LARGE
    others: Array = order[labels.nodes[order] != node][: _LABELS_TRIED_WHEN_LARGE if large else _LABELS_TRIED]
    # Something must be left to learn from once the node's own label and one more are hidden.
    return others if len(others) > 1 else others[:0]


def _neighbours(network: Network, labels: Labels, probabilities: Array, node: int, best: int) -> pd.DataFrame:
    links = network.links[[node]]
    beliefs = probabilities[links.indices]
    return _ranked(
        {
            "id": network.ids[links.indices],
            "label": labels.classes[beliefs.argmax(axis=1)],
            "confidence": beliefs.max(axis=1),
            "effect": links.data / links.data.sum() * (beliefs[:, best] - probabilities[:, best].mean()),
        }
    )


def _columns(network: Network, model: Model, node: int, best: int, second: int) -> pd.DataFrame:
    names: tuple[str, ...] = ()
    own = nearby = np.empty(0)
    if encoded(network).names and (effects := model.predictor.column_effects(network, node)):
        names = encoded(network).names
        own, nearby = (part[:, best] - part[:, second] for part in effects)
    frame = _ranked({"column": list(names), "own": own, "nearby": nearby, "effect": own + nearby})
    sizes = frame["effect"].abs()
    noticeable: pd.DataFrame = frame.loc[sizes > 1e-3 * sizes.max()]
    return noticeable.reset_index(drop=True)


def _ranked(columns: dict[str, Any]) -> pd.DataFrame:
    return pd.DataFrame(columns).sort_values("effect", ascending=False, kind="stable", ignore_index=True)
