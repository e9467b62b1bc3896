"""``nodewise predict``."""

import click

from nodewise.cli.data import Data, data_options
from nodewise.cli.options import Cluster, cluster_option, test_option


@click.command("predict")
@click.argument("model")
@click.option("-o", "--output", required=True, metavar="OUT", help="A table or graph file; `-` prints CSV.")
@click.option("--new-only", is_flag=True, help="Write only the nodes that the model has not seen.")
@test_option
@cluster_option
@data_options
def command(
    data: Data, model: str, output: str, new_only: bool, test: str | None, cluster: Cluster | None
) -> None:
    """Use a saved model on a grown or another network. The data is read as the fit's was."""
    from nodewise.cli.source import deliver, opened

    saved = data.read_for(model)
    every_node = bool(cluster) or not new_only
    with opened(data, output, cluster, partitioned=every_node, test=test) as (network, labels):
        deliver(data, saved.predict(network, labels, new_only=new_only), output)
