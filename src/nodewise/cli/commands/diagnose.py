import click

from nodewise.cli.data import Data, data_options, report_option
from nodewise.cli.options import positive_option


@click.command()
@click.option(
    "--column",
    "columns",
    metavar="COLUMN",
    multiple=True,
    help="A numeric column to measure along the links. Repeatable.  [default: the first 12]",
)
@click.option(
    "--permutations",
    type=click.IntRange(1),
    metavar="N",
    help="For each index's test.  [default: 999; 199 above 100,000 edges]",
)
@click.option("-o", "--output", metavar="OUT", help="Write the table of indices.")
@click.option("--order", metavar="LOW,...,HIGH", help="The classes in order, if they are steps of a scale.")
@positive_option
@report_option
@data_options
def command(
    data: Data,
    columns: tuple[str, ...],
    permutations: int | None,
    positive: str | None,
    order: str | None,
    output: str | None,
    report: str | None,
) -> None:
    """Tell whether the links or the features carry the signal."""
    from nodewise.api.diagnose import diagnose

    data.check_output(output)
    diagnosis = diagnose(
        *data.load(),
        columns=columns or None,
        permutations=permutations,
        positive=positive,
        order=order,
        seed=data.seed,
    )
    if output:
        data.write(diagnosis.to_frame(), output)
    data.write_report(diagnosis, report)
    data.finish(diagnosis)
