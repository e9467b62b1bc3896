from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from nodewise.cli.data import Data, data_options, report_option
from nodewise.cli.studies import check_table_output, earlier_results, listed, study_name, study_options


@click.command()
@click.option(
    "--strategies",
    "--strategy",
    metavar="NAME,...",
    multiple=True,
    help="Names from `nodewise methods`, `paper` (its 29) or `all`. `random` always runs.  "
    "[default: auto, top-pagerank, top-pagerank-neighbour]",
)
@click.option(
    "--methods", "--method", metavar="NAME,...", multiple=True, help="The classifiers.  [default: auto]"
)
@click.option(
    "--budgets",
    "--budget",
    metavar="N,...",
    multiple=True,
    help="Numbers of labels, or shares such as 0.1.  [default: doubling from two a class]",
)
@click.option(
    "--rounds/--one-batch",
    default=True,
    show_default=True,
    help="Whether each budget adds to the labels of the one before, or starts from none.",
)
@click.option(
    "--repeats", type=click.IntRange(1), default=3, show_default=True, metavar="N", help="Test sets."
)
@click.option(
    "--draws",
    type=click.IntRange(1),
    default=2,
    show_default=True,
    metavar="N",
    help="Random selections a repeat.",
)
@click.option(
    "--test",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=0.3,
    show_default=True,
    metavar="SHARE",
    help="The share of the labels kept back for testing.",
)
@click.option(
    "--reach",
    type=click.FloatRange(0, 1, min_open=True),
    metavar="SCORE",
    help="Give the labels needed for this accuracy, F1 or R², such as 0.8.  "
    "[default: random's at the largest budget]",
)
@study_options
@report_option
@data_options
def command(
    data: Data,
    strategies: tuple[str, ...],
    methods: tuple[str, ...],
    budgets: tuple[str, ...],
    name: str | None,
    include: tuple[Path, ...],
    output: str | None,
    report: str | None,
    **protocol: Any,
) -> None:
    """Measure accuracy against the number of labels, for each way of choosing them."""
    from nodewise.api.simulate import simulate
    from nodewise.evaluation.simulation import Simulation

    check_table_output(data, output, protocol["resume"])
    name, counts = study_name(data, name), [click.FLOAT(budget) for budget in listed(budgets)]
    earlier = earlier_results(Simulation, include, "network", name)
    simulation = simulate(
        {name: data.load()},
        strategies=listed(strategies) or None,
        methods=listed(methods) or None,
        budgets=counts or None,
        seed=data.seed,
        **protocol,
    )
    simulation = Simulation(
        *earlier, simulation.to_frame(), reach=simulation.reach, warnings=simulation.warnings
    )
    if output:
        data.write(simulation.to_frame(), output)
    data.write_report(simulation, report)
    data.finish(simulation)
