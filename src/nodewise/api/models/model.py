"""A fitted model, to save and to use on other nodes."""

import os
from pathlib import Path
from typing import Any

from nodewise.api.models.applying import applied
from nodewise.api.models.reading import read_as_before
from nodewise.data import GivenLabels, Labels, LabelsLike, Network, Tags
from nodewise.errors import InputError
from nodewise.io.tables.cells import counted
from nodewise.saved.contents import Contents
from nodewise.saved.file import check_destination, read_model, write_model


class Model:
    """All that ``auto`` learnt in one fit. Get one from ``prediction.model`` or ``nodewise.load``.

    Example:
        >>> nodewise.classify(network, labels).model.save("churn.nw")
        >>> nodewise.load("churn.nw").predict(grown, new_only=True).to_frame()
    """

    def __init__(self, contents: Contents, inputs: tuple[Path, ...] = ()) -> None:
        self._contents, self._inputs = contents, inputs

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model, whole or not at all. It holds the ids and the labels that it was fitted to."""
        check_destination(path, self._inputs)
        write_model(self._contents, path)

    def read(self, graph: Any, nodes: Any = None, **options: Any) -> tuple[Network, GivenLabels]:
        """``nodewise.read``, with the fit's options, keys and aggregates. The target may be absent."""
        return read_as_before(self._contents, graph, nodes, options)

    def predict(self, network: Network, labels: LabelsLike | None = None, *, new_only: bool = False) -> Any:
        """Predict without fitting again.

        Args:
            network: the fitted network, a grown one, or another with the same columns.
            labels: those known by now. They count as their neighbours' evidence, beside the fit's own.
            new_only: predict only the nodes that the model has not seen. The result's ``network``
                then holds just those.

        Returns:
            A prediction of the fit's kind. Its ``transfer`` says what has changed since the fit.
        """
        if not isinstance(network, Network):
            raise InputError("predict takes a Network. For files or frames, call the model's read first.")
        return applied(self, self._contents, network, labels, new_only)

    def __repr__(self) -> str:
        labels, nodes = self._contents.labels, len(self._contents.roster.ids)
        kind = f"{labels.width:,} {labels.kind}" if isinstance(labels, Labels | Tags) else "a number"
        return (
            f"Model({labels.name}: {kind}, from {counted(len(labels), 'label')} on {counted(nodes, 'node')})"
        )


def load(path: str | os.PathLike[str]) -> Model:
    """Open a saved model. The file is data: loading it runs no code, and needs no network connection."""
    return Model(read_model(path))
