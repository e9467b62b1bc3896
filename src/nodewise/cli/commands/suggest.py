"""``nodewise suggest``."""

import click

from nodewise.cli.data import Data, data_options
from nodewise.cli.options import Cluster, classes_option, cluster_option, positive_option
from nodewise.io.databases.address import shown


@click.command("suggest")
@click.option(
    "-n", "count", type=click.IntRange(1), default=50, show_default=True, metavar="N", help="How many nodes."
)
@click.option("-o", "--output", required=True, metavar="OUT", help="The sheet to fill in; `-` prints CSV.")
@click.option(
    "--strategy", default="auto", show_default=True, metavar="NAME", help="From `nodewise methods`."
)
@click.option(
    "--check",
    type=click.FloatRange(0, 1),
    default=0.0,
    metavar="SHARE",
    help="Draw this share at random, so that the accuracy can be checked.",
)
@classes_option
@positive_option
@cluster_option
@data_options
def command(
    data: Data,
    count: int,
    output: str,
    strategy: str,
    check: float,
    classes: str | None,
    positive: str | None,
    cluster: Cluster | None,
) -> None:
    """Choose the nodes to label next. It works with no labels at all."""
    from nodewise.api.suggest import suggest
    from nodewise.cli.source import opened, write_sheet
    from nodewise.strategies.registry import resolve_strategy

    resolve_strategy(strategy)
    described = data.read_classes(classes)
    with opened(data, output, cluster) as (network, labels):
        suggestions = suggest(
            network,
            count,
            labels,
            strategy,
            seed=data.seed,
            check=check,
            classes=described,
            positive=positive,
        )
    write_sheet(data, suggestions.to_frame(), output)
    sheet = "SHEET" if output == "-" else shown(output)
    advice = (
        "Fill in the label column with a class, tags such as a;b, or a number.\n"
        f"Then add `--labels {sheet}` to `classify` or `regress`, or to `suggest` for more."
    )
    data.finish(suggestions if data.as_json else advice)
