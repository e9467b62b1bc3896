"""``nodewise label``."""

from contextlib import closing, suppress
from pathlib import Path

import click

from nodewise.cli.data import Data, data_options


@click.command("label")
@data_options
@click.option(
    "--store",
    type=click.Path(dir_okay=False, path_type=Path),
    default="labels.db",
    show_default=True,
    help="The file that keeps every decision. An existing one is continued.",
)
@click.option("--adopt", is_flag=True, help="The store was begun without a target, and is about this one.")
@click.option(
    "--check",
    type=click.FloatRange(0, 1),
    default=0.2,
    show_default=True,
    help="The share of nodes drawn at random, on which the accuracy estimate rests.",
)
@click.option("--method", default="auto", show_default=True, help="The classifier; see `nodewise methods`.")
@click.option("--strategy", default="auto", show_default=True, help="How nodes are chosen.")
@click.option("--positive", metavar="CLASS", help="A class to find more of.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="The port; any free one by default.")
@click.option("--no-browser", is_flag=True, help="Print the address without opening it.")
def command(
    data: Data,
    store: Path,
    adopt: bool,
    check: float,
    method: str,
    strategy: str,
    positive: str | None,
    port: int,
    no_browser: bool,
) -> None:
    """Label nodes in the browser while the model learns and suggests the next."""
    from nodewise.io.store import Store
    from nodewise.labelling.adviser import Settings
    from nodewise.labelling.server import listen, serve
    from nodewise.labelling.session import Session
    from nodewise.methods.registry import resolve_method
    from nodewise.strategies.registry import resolve_strategy

    def announce(address: str) -> None:
        click.echo(f"Labels are saved in {store} as you go. Stop with Ctrl-C. Open this address:", err=True)
        click.echo(address, err=data.as_json)

    resolve_method(method)
    resolve_strategy(strategy)
    with listen(port) as listener:
        network, labels = data.load()
        with closing(Store(store, labels.name, adopt=adopt)) as opened:
            session = Session(network, labels, opened, Settings(method, strategy, positive, check, data.seed))
            with suppress(KeyboardInterrupt):
                serve(session, listener, announce, browser=not no_browser)
            data.finish(session.ledger)
