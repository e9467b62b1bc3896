"""``nodewise embed``."""

import click

from nodewise.cli.data import Data, data_options


@click.command("embed")
@click.option("-o", "--output", required=True, metavar="OUT", help="A table or graph file; `-` prints CSV.")
@click.option("--width", type=int, default=64, show_default=True, metavar="N", help="The length of a vector.")
@data_options
def command(data: Data, output: str, width: int) -> None:
    """Write one vector a node, from links and features. With labels, it leans to them."""
    import pandas as pd

    from nodewise.api.embed import embed
    from nodewise.io.write.workbook import check_room

    data.check_output(output)
    network, labels = data.load()
    check_room(output, len(network) if network.only is None else int(network.only.sum()), width + 1)
    frame = pd.DataFrame(embed(network, labels, width, data.seed)).add_prefix("embedding_")
    frame.insert(0, "id", network.ids)
    data.write(frame if network.only is None else frame.loc[network.only], output)
    if data.as_json:
        data.finish({"width": width, "labels": len(labels)})
