"""``nodewise classify``."""

from pathlib import Path

import click

from nodewise.cli.data import Data, data_options, report_option
from nodewise.cli.options import (
    SHARE,
    Cluster,
    classes_option,
    cluster_option,
    method_option,
    positive_option,
    save_model_option,
    test_option,
)


@click.command("classify")
@click.option("-o", "--output", required=True, metavar="OUT", help="A table or graph file; `-` prints CSV.")
@method_option
@classes_option
@positive_option
@click.option("--coverage", type=SHARE, metavar="SHARE", help="Add sets that hold the true class this often.")
@click.option("--precision", type=SHARE, metavar="SHARE", help="Mark what can be accepted at this precision.")
@click.option("--order", metavar="LOW,...,HIGH", help="The classes in order, if they are steps of a scale.")
@click.option(
    "--candidates", metavar="FILE", help="With tags: also write each tag's likeliest missing nodes."
)
@test_option
@save_model_option
@report_option
@cluster_option
@data_options
def command(
    data: Data,
    output: str,
    method: str,
    classes: str | None,
    positive: str | None,
    coverage: float | None,
    precision: float | None,
    order: str | None,
    candidates: str | None,
    test: str | None,
    save_model: str | None,
    report: str | None,
    cluster: Cluster | None,
) -> None:
    """Fill in the missing labels, and say how far to trust them."""
    from nodewise.api.classify import classify
    from nodewise.cli.source import deliver, opened
    from nodewise.data import Tags
    from nodewise.data.targets.kinds import classes_or_tags
    from nodewise.methods.registry import resolve_method

    resolve_method(method)
    if save_model and method.casefold() != "auto":
        raise click.UsageError("--save-model keeps what auto has learnt. Leave out --method.")
    if candidates and Path(candidates).resolve() == Path(output).resolve():
        raise click.UsageError("--candidates and -o name the same output. Give each its own.")
    if candidates and cluster:
        raise click.UsageError("--candidates ranks all the nodes, so it runs on one machine: drop --cluster.")
    described = data.read_classes(classes)
    data.check_output(candidates)
    with opened(data, output, cluster, partitioned=True, report=report, test=test, model=save_model) as (
        network,
        labels,
    ):
        if candidates and not isinstance(classes_or_tags(network, labels), Tags):
            raise click.UsageError(
                "--candidates is for tags. To rank the nodes by one class, pass --positive."
            )
        prediction = classify(
            network,
            labels,
            method,
            data.seed,
            classes=described,
            positive=positive,
            coverage=coverage,
            precision=precision,
            order=order,
        )
        if candidates:
            data.write(prediction.candidates(), candidates)
        deliver(data, prediction, output, report, save_model)
