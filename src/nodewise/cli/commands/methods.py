"""``nodewise methods``"""

import json

import click


@click.command("methods")
@click.option("--json", "as_json", is_flag=True, help="Print the lists for programs.")
def command(as_json: bool) -> None:
    """List every method and strategy, a line each."""
    from nodewise.evaluation.references import SUMMARIES
    from nodewise.methods.registry import METHODS
    from nodewise.strategies.registry import STRATEGIES

    methods = {name: entry.summary for name, entry in METHODS.items()}
    strategies = {name: entry.summary for name, entry in STRATEGIES.items()}
    if as_json:
        click.echo(
            json.dumps({"methods": methods, "references": SUMMARIES, "strategies": strategies}, indent=2)
        )
        return
    for title, lines in (
        ("Methods, which predict labels (--method). All but auto take classes only:", methods),
        ("\nReferences, for compare and simulate:", SUMMARIES),
        ("\nStrategies, which choose nodes to label (--strategy):", strategies),
    ):
        width = max(map(len, lines))
        click.echo("\n  ".join([title, *(f"{name:{width}}  {summary}" for name, summary in lines.items())]))
