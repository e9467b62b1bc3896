"""``nodewise audit``."""

import click

from nodewise.cli.data import Data, data_options
from nodewise.cli.options import method_option, positive_option

_LISTED = 5


@click.command("audit")
@click.option("-o", "--output", required=True, metavar="OUT", help="The ranked labels; `-` prints CSV.")
@method_option
@positive_option
@data_options
def command(data: Data, output: str, method: str, positive: str | None) -> None:
    """Rank the given labels by how much the rest of the data contradicts them."""
    from nodewise.api.audit import audit

    data.check_output(output)
    ranked = audit(*data.load(), method, data.seed, positive=positive)
    data.write(ranked, output)
    doubtful = ranked[ranked.doubt > 0.5]
    text = f"{len(doubtful):,} of {len(ranked):,} labels are more likely wrong than right."
    if len(ranked):
        first = ranked.head(_LISTED).to_string(index=False, float_format="{:.2f}".format)
        text += f" The most doubtful:\n{first}"
    else:
        text = "No label could be judged: that takes at least two labels of a class, or a few numbers."
    data.finish({"judged": len(ranked), "doubtful": len(doubtful)} if data.as_json else text)
