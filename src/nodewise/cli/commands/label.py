"""``nodewise label``."""

from contextlib import closing, suppress
from pathlib import Path

import click

from nodewise.cli.data import Data, data_options
from nodewise.cli.options import classes_option

_READ_AS = {"tags": "multi_label", "numbers": "as_numbers"}


@click.command("label")
@data_options
@click.option(
    "--store",
    type=click.Path(dir_okay=False, path_type=Path),
    default="labels.db",
    show_default=True,
    help="The file that keeps every decision. An existing one is continued.",
)
@click.option("--adopt", is_flag=True, help="The store's labels are for this target and table.")
@click.option(
    "--check",
    type=click.FloatRange(0, 1),
    default=0.2,
    show_default=True,
    help="The share of nodes drawn at random, on which the accuracy estimate rests.",
)
@click.option("--method", default="auto", show_default=True, help="The classifier; see `nodewise methods`.")
@click.option("--strategy", default="auto", show_default=True, help="How nodes are chosen.")
@click.option("--positive", metavar="CLASS", help="A class or tag to find more of.")
@classes_option
@click.option("--order", metavar="LOW,...,HIGH", help="The classes in order, if they are steps of a scale.")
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
    classes: str | None,
    order: str | None,
    port: int,
    no_browser: bool,
) -> None:
    """Label nodes in the browser while the model learns and suggests the next."""
    from nodewise.data import Labels, Numbers, Tags
    from nodewise.io.class_list import listed
    from nodewise.io.store import Store, kind_of
    from nodewise.labelling.adviser import Settings
    from nodewise.labelling.record.steps import describe, put_in_order
    from nodewise.labelling.record.values import kind_given
    from nodewise.labelling.server import listen, serve
    from nodewise.labelling.session import Session
    from nodewise.methods.registry import resolve_method
    from nodewise.strategies.registry import resolve_strategy

    def announce(address: str) -> None:
        click.echo(f"Labels are saved in {store} as you go. Stop with Ctrl-C. Open this address:", err=True)
        click.echo(address, err=data.as_json)

    classifier = resolve_method(method)
    resolve_strategy(strategy)
    described = data.read_classes(classes)
    if (stored := kind_of(store)) in _READ_AS and not any(map(data.options.get, _READ_AS.values())):
        data.options[_READ_AS[stored]] = True
    with listen(port) as listener:
        network, labels = data.load()
        kind = kind_given(network, labels, data.options["multi_label"])
        if stored == "classes" and not any(map(data.options.get, _READ_AS.values())):
            kind = stored
        if kind != "classes" and order:
            raise click.UsageError(f"--order is for classes, and these labels are {kind}.")
        if kind == "numbers" and (flag := "--positive" if positive else classes and "--classes"):
            raise click.UsageError(f"{flag} is for classes or tags, and these labels are numbers.")
        if not issubclass({each.kind: each for each in (Labels, Tags, Numbers)}[kind], classifier.targets):
            raise click.UsageError(f"The method {method} takes classes only, and these labels are {kind}.")
        with closing(Store(store, labels.name, kind, adopt, network.reading.facts["table"])) as opened:
            session = Session(network, labels, opened, Settings(method, strategy, positive, check, data.seed))
            if order:
                put_in_order(session.ledger, listed(order))
            if described:
                describe(session.ledger, described)
            if session.starts_from_names and not data.as_json:
                click.echo("Making the first guesses from the classes' names...", err=True)
            with suppress(KeyboardInterrupt):
                serve(session, listener, announce, browser=not no_browser)
            data.finish(session.ledger)
