"""``nodewise classify``."""

import click

from nodewise.cli.data import Data, data_options, report_option
from nodewise.cli.options import SHARE, cluster_option, method_option, positive_option


@click.command("classify")
@click.option("-o", "--output", required=True, metavar="OUT", help="A table or graph file; `-` prints CSV.")
@method_option
@positive_option
@click.option("--coverage", type=SHARE, metavar="SHARE", help="Add sets that hold the true class this often.")
@click.option("--precision", type=SHARE, metavar="SHARE", help="Mark what can be accepted at this precision.")
@report_option
@cluster_option
@data_options
def command(
    data: Data,
    output: str,
    method: str,
    positive: str | None,
    coverage: float | None,
    precision: float | None,
    report: str | None,
    cluster: str | None,
) -> None:
    """Fill in the missing labels, and say how far to trust them."""
    from nodewise.api.classify import classify
    from nodewise.cli.source import opened
    from nodewise.methods.registry import resolve_method

    resolve_method(method)
    if cluster and report:
        raise click.UsageError("--report draws the whole network, so it runs on one machine: drop --cluster.")
    with opened(data, output, cluster, partitioned=True) as (network, labels):
        prediction = classify(
            network, labels, method, data.seed, positive=positive, coverage=coverage, precision=precision
        )
        if cluster:
            prediction.write(output)
            data.say_written(len(network), output)
        else:
            data.write(prediction.to_frame(), output)
        data.write_report(prediction, report)
        data.finish(prediction)
