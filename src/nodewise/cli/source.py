"""DATA, read on this machine or on a cluster's workers."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import click
import pandas as pd

from nodewise.api.predictions.prediction import Prediction
from nodewise.cli.data import Data
from nodewise.cli.options import Cluster
from nodewise.data import GivenLabels, Network
from nodewise.errors import InputError
from nodewise.io.databases.address import Address
from nodewise.io.object_stores import ObjectUrl
from nodewise.io.write.tables import write_result
from nodewise.io.write.workbook import check_room

_LOCAL_WORKERS = 2
"""They share the cores as threads. More of them would only add traffic."""


@contextmanager
def opened(
    data: Data,
    output: str,
    cluster: Cluster | None,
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
    if cluster is None:
        data.check_output(output)
        network, labels = data.load()
        if partitioned:
            check_room(output, len(network) if network.only is None else int(network.only.sum()))
        yield network, labels
        return
    if report:
        raise click.UsageError("--report draws the whole network, so it runs on one machine: drop --cluster.")
    if not ObjectUrl.of(output) and Address.of(output) is not None:
        raise InputError("A cluster writes to files, not to a database. Name another output.")
    from nodewise.cluster.connection import connect
    from nodewise.cluster.outputs import check_file, check_folder
    from nodewise.cluster.storage import Location, Scratch

    sources = data.graph, data.nodes, test, *data.options["labels"]
    stored = [given for given in sources if given and ObjectUrl.of(given)]
    inputs = [*map(Location.of, stored), *map(Location.of, data.inputs)]
    if partitioned:
        check_folder(Location.of(output), inputs)
    elif ObjectUrl.of(output):
        check_file(Location.of(output), inputs)
    else:
        data.check_output(output)
    parent = Location.of(cluster.scratch) if cluster.scratch else Location.of(output).parent
    with closing(Scratch(parent)) as scratch, connect(cluster.address, _LOCAL_WORKERS) as client:
        data.options |= {"cluster": client, "scratch": scratch.folder}
        yield data.load()


def write_sheet(data: Data, sheet: pd.DataFrame, output: str) -> None:
    if not ObjectUrl.of(output):
        data.write(sheet, output)
        return
    from nodewise.cluster.outputs import uploaded
    from nodewise.cluster.storage import Location

    with uploaded(Location.of(output)) as file:
        write_result(sheet, file)
    data.say_written(len(sheet), output)


def deliver(
    data: Data, prediction: Prediction[Any], output: str, report: str | None = None, model: str | None = None
) -> None:
    """Write a prediction, its report and its model, and print its summary."""
    reading = prediction.network.reading
    score = None if reading.test_labels is None else prediction.score(reading.test_labels)
    if (network := prediction.network).on_one_machine:
        data.write(prediction.to_frame(), output)
    else:
        prediction.write(output)
        data.say_written(len(network) if network.only is None else int(network.only.sum()), output)
    data.write_report(prediction, report)
    if model is not None:
        prediction.model.save(model)
        data.say(f"Wrote the model to {model}.")
    data.finish(prediction, score)
