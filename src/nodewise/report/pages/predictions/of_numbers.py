"""The report's parts for a number."""

import numpy as np
import pandas as pd

from nodewise.api.predictions.of_numbers import NumberPrediction
from nodewise.io.tables.cells import counted
from nodewise.report import plots
from nodewise.report.estimate import to_predict
from nodewise.report.pages.parts import Figure, PageTable, Panel
from nodewise.report.pages.predictions.account import Account, Columns, audit_table, node_table
from nodewise.validation.estimates.conformal import percent
from nodewise.validation.estimates.of_numbers import amount

_LABELS_A_RANGE, _MOST_RANGES = 20, 5


def number_account(prediction: NumberPrediction) -> Account:
    assessment, nodes, varies = (
        prediction.assessment,
        to_predict(prediction),
        not prediction.given.is_constant,
    )
    error, figures, overview, least_sure = amount(assessment.mean_absolute_error), [], [], []
    if varies and np.isfinite(assessment.interval).all():
        meaning = f"mean error; {amount(assessment.baseline)} from always answering the mean"
        figures.append(Figure(error, meaning))
    if varies and len(nodes):
        reading = (
            "Predictions spread less than true values do: where little is known, they stay near the mean."
        )
        overview = [Panel("The values", reading, plots.values(prediction))]
        columns: Columns = {
            heading: (values, amount)
            for heading, values in (
                ("Value", prediction.values),
                ("Low", prediction.low),
                ("High", prediction.high),
            )
        }
        table = node_table(prediction.network, nodes, prediction.low - prediction.high, columns)
        least_sure = [Panel("The least sure predictions", "These have the widest intervals.", table=table)]

    def doubts(rows: pd.DataFrame) -> Panel:
        columns = {"Given": rows["label"].map(amount), "Expected": rows["likelier"].map(amount)}
        return audit_table(prediction.network, rows, columns, (0,))

    return Account(
        f"The {counted(len(nodes), 'prediction')} should be off by about {error} on average, "
        f"with an R² of {assessment.r2:.2f}",
        f"R² is the share of the variance that is explained. {prediction.promise}".strip() * varies,
        figures,
        "The darker it is, the higher its value.",
        overview,
        lambda: _trust(prediction),
        doubts,
        least_sure,
    )


def _trust(prediction: NumberPrediction) -> list[Panel]:
    truth, (values, low, high) = prediction.assessment.labels.values, prediction.assessment.answers.T
    count = int(np.clip(len(truth) // _LABELS_A_RANGE, 1, _MOST_RANGES))
    rows = [
        [
            f"{amount(values[part].min())} to {amount(values[part].max())}",
            f"{len(part):,}",
            amount(np.abs(values - truth)[part].mean()),
            f"{np.mean(((low <= truth) & (truth <= high))[part]):.0%}",
        ]
        for part in np.array_split(np.argsort(values, kind="stable"), count)
    ]
    return [
        Panel(
            "How close are the predictions?",
            "Each dot is a label. On the dashed line, the model got it exactly.",
            plots.errors(prediction),
        ),
        Panel(
            "Do the intervals hold?",
            f"By the predicted value. About {percent(prediction.coverage)} should hold the true one.",
            table=PageTable(["Predicted", "Labels", "Mean error", "Held"], rows),
        ),
    ]
