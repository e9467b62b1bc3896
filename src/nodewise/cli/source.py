"""DATA, read on this machine or on a cluster's workers."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from nodewise.api.predictions.prediction import Prediction
from nodewise.cli.data import Data
from nodewise.data import GivenLabels, Network
from nodewise.errors import InputError
from nodewise.io.databases.address import Address
from nodewise.io.write.workbook import check_room


@contextmanager
def opened(
    data: Data,
    output: str,
    cluster: str | None,
    partitioned: bool = False,
    report: str | None = None,
    test: str | None = None,
    model: str | None = None,
) -> Iterator[tuple[Network, GivenLabels]]:
    """The network and labels, once it is clear that ``output`` can be written.

    With ``partitioned``, the output has a row a node, which a cluster's workers write themselves.
    """
    data.set_aside(test)
    if model is not None:
        from nodewise.saved.file import check_destination

        if cluster or Path(model).resolve() in {
            Path(other).resolve() for other in (output, report or output)
        }:
            raise click.UsageError("--save-model needs a file of its own, and a fit on one machine.")
        check_destination(model, data.inputs)
    if cluster and report:
        raise click.UsageError("--report draws the whole network, so it runs on one machine: drop --cluster.")
    if cluster and Address.of(output) is not None:
        raise InputError("A cluster writes to files, not to a database. Name another output.")
    if cluster and partitioned:
        from nodewise.cluster.writing import check_folder

        check_folder(Path(output), data.inputs)
    else:
        data.check_output(output)
    if cluster is None:
        network, labels = data.load()
        if partitioned:
            check_room(output, len(network) if network.only is None else int(network.only.sum()))
        yield network, labels
        return
    from nodewise.cluster.connection import connect

    with connect(cluster) as client:
        data.options |= {"cluster": client, "scratch": Path(output).resolve().parent}
        yield data.load()


def deliver(
    data: Data, prediction: Prediction[Any], output: str, report: str | None = None, model: str | None = None
) -> None:
    """Write a prediction, its report and its model, and print its summary."""
    reading = prediction.network.reading
    score = None if reading.test_labels is None else prediction.score(reading.test_labels)
    if prediction.network.on_one_machine:
        data.write(prediction.to_frame(), output)
    else:
        prediction.write(output)
        data.say_written(len(prediction.network), output)
    data.write_report(prediction, report)
    if model is not None:
        prediction.model.save(model)
        data.say(f"Wrote the model to {model}.")
    data.finish(prediction, score)
