"""A network as a saved model meets it: which nodes it knows, and which labels count."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nodewise.compute.types import Array
from nodewise.data import Labels, LabelsLike, Network, Tags, Target
from nodewise.data.targets.alike import alike, merged
from nodewise.errors import InputError, option
from nodewise.features.conform import with_encoder
from nodewise.saved import surroundings
from nodewise.saved.contents import Contents
from nodewise.views.steps.step import Supply


class Scene(NamedTuple):
    """A whole network, or the part of one around its new nodes."""

    network: Network
    places: Array
    """Each node's position in the fitted network, or -1."""
    labels: Target
    beyond: Supply | None = None
    """For a part, the blocks that only the whole can give."""

    @property
    def is_new(self) -> Array:
        return self.places < 0


def labels_in(
    contents: Contents, network: Network, places: Array, given: LabelsLike | None
) -> tuple[Target, Array]:
    """The fit's labels and the given ones; and each one's position among the fit's, or -1."""
    fitted, now = contents.labels, np.full(len(contents.roster.ids) + 1, -1)
    now[places] = np.arange(len(places))
    nodes = now[fitted.nodes]
    kept = np.flatnonzero(nodes >= 0)[np.argsort(nodes[nodes >= 0])]
    earlier = replace(fitted[kept], nodes=nodes[kept])
    if given is None:
        return earlier, kept
    later = alike(fitted, network, given, contents.positive)
    if isinstance(later, Labels | Tags) and later.width > fitted.width:
        raise InputError(
            f"A label has {(name := str(later.classes[-1]))!r}, which the model does not know. "
            f"Fit again, or read the data with {option('unlabelled', name)}."
        )
    labels, among = merged(earlier, later)
    return labels, np.r_[kept, -1][among]


def may_look_nearby(contents: Contents, scene: Scene, fitted_as: Array) -> bool:
    """What known nodes pass on was worked out with the fit's labels, and no others."""
    few = 0 < scene.is_new.sum() <= surroundings.MOST_NEW_SHARE * len(scene.places)
    relabelled = (scene.places[scene.labels.nodes[fitted_as < 0]] >= 0).any()
    return bool(
        contents.nearby
        and few
        and scene.network.on_one_machine
        and not (relabelled or contents.biased or contents.unmasked)
    )


def around_new_nodes(contents: Contents, scene: Scene) -> Scene:
    whole, new = scene.network.with_linking(contents.scorer.linking), np.flatnonzero(scene.is_new)
    nodes = np.union1d(new, whole.links[new].indices)
    labels = scene.labels[np.isin(scene.labels.nodes, nodes)]
    return Scene(
        with_encoder(whole.part(nodes), contents.encoder),
        scene.places[nodes],
        replace(labels, nodes=np.searchsorted(nodes, labels.nodes)),
        surroundings.true_degrees(whole, nodes),
    )
