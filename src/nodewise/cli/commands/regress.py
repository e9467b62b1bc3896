"""``nodewise regress``."""

import click

from nodewise.cli.data import Data, data_options, report_option
from nodewise.cli.options import SHARE, Cluster, cluster_option, save_model_option, test_option


@click.command("regress")
@click.option("-o", "--output", required=True, metavar="OUT", help="A table or graph file; `-` prints CSV.")
@click.option(
    "--coverage",
    type=SHARE,
    default=0.9,
    show_default=True,
    metavar="SHARE",
    help="How often an interval holds the true value.",
)
@test_option
@save_model_option
@report_option
@cluster_option
@data_options
def command(
    data: Data,
    output: str,
    coverage: float,
    test: str | None,
    save_model: str | None,
    report: str | None,
    cluster: Cluster | None,
) -> None:
    """Fill in a missing number, with an interval for each node."""
    from nodewise.api.regress import regress
    from nodewise.cli.source import deliver, opened

    with opened(data, output, cluster, partitioned=True, report=report, test=test, model=save_model) as (
        network,
        labels,
    ):
        deliver(data, regress(network, labels, seed=data.seed, coverage=coverage), output, report, save_model)
