"""``nodewise explain``."""

import click

from nodewise.cli.data import Data, data_options
from nodewise.cli.options import method_option, positive_option


@click.command("explain")
@click.option("--node", required=True, metavar="ID", help="The node to explain.")
@click.option("-o", "--output", metavar="OUT", help="Also write every effect to a table.")
@method_option
@positive_option
@data_options
def command(data: Data, node: str, output: str | None, method: str, positive: str | None) -> None:
    """Show the labels, neighbours and columns behind one node's prediction."""
    from nodewise.api.explain import explain

    data.check_output(output)
    explanation = explain(*data.load(), node.strip(), method, data.seed, positive=positive)
    if output:
        data.write(explanation.to_frame(), output)
    data.finish(explanation)
