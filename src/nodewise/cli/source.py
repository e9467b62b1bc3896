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
    data: Data, output: str, cluster: str | None, partitioned: bool = False, report: str | None = None
) -> Iterator[tuple[Network, GivenLabels]]:
    """The network and labels, once it is clear that ``output`` can be written.

    With ``partitioned``, the output has a row a node, which a cluster's workers write themselves.
    """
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


def deliver(data: Data, prediction: Prediction[Any], output: str, report: str | None) -> None:
    """Write a prediction and its report, and print its summary."""
    if prediction.network.on_one_machine:
        data.write(prediction.to_frame(), output)
    else:
        prediction.write(output)
        data.say_written(len(prediction.network), output)
    data.write_report(prediction, report)
    data.finish(prediction)
