"""The report's parts for several tags a node."""

import numpy as np
import pandas as pd

from nodewise.api.predictions.of_tags import TagPrediction
from nodewise.io.tables.cells import counted
from nodewise.report import plots
from nodewise.report.estimate import to_predict
from nodewise.report.pages.parts import PageTable, Panel, Swatch
from nodewise.report.pages.predictions.account import Account, Columns, audit_table, node_table
from nodewise.report.plots.canvas import MOST_ROWS
from nodewise.report.plots.network import colouring


def tag_account(prediction: TagPrediction) -> Account:
    assessment, nodes, sought = prediction.assessment, to_predict(prediction), prediction.question.positive
    chances, least_sure = prediction.probabilities, []
    chosen = assessment.chosen(chances[nodes])
    if len(nodes) and sought is None:
        likeliest, best = prediction.classes[chances.argmax(axis=1)], chances.max(axis=1)
        slips = np.zeros(len(chances))
        slips[nodes] = np.where(chosen, 1 - chances[nodes], chances[nodes]).sum(axis=1)
        columns: Columns = {"Likeliest tag": (likeliest, str), "Probability": (best, "{:.0%}".format)}
        table = node_table(prediction.network, nodes, -slips, columns, (0, 1))
        reading = "These are expected to have the most tags wrong or missing."
        least_sure = [Panel("The least sure predictions", reading, table=table)]

    def doubts(rows: pd.DataFrame) -> Panel:
        lacks = rows["likelier"].str.len() > rows["label"].str.len()
        changes = [
            f"{'lacks' if lack else 'has'} {tag}" for lack, tag in zip(lacks, rows["tag"], strict=True)
        ]
        return audit_table(prediction.network, rows, {"What looks wrong": changes}, (0, 1))

    return Account(
        f"The tags of {counted(len(nodes), 'more node')} should have an F1 of about {assessment.f1:.0%}",
        "F1 is 100% when every tag is found and none is wrong. " * (sought is None) + prediction.rule,
        [],
        "Its colour is its likeliest tag.",
        [_tags(prediction, chosen.sum(axis=0))],
        lambda: _trust(prediction),
        doubts,
        least_sure,
        flagged=0 if sought is None else int(chosen[:, sought].sum()),
    )


def _tags(prediction: TagPrediction, predicted: np.ndarray) -> Panel:
    given, colours = prediction.given, colouring(prediction)[1]
    by_tag = prediction.assessment.by_tag
    scores = dict(zip(by_tag["tag"], by_tag["f1"].map("{:.0%}".format), strict=True))
    rows: list[list[str | Swatch]] = [
        [
            Swatch(str(given.classes[code]), colours[code]),
            f"{given.counts[code]:,}",
            f"{predicted[code]:,}",
            scores.get(given.classes[code], "–"),
        ]
        for code in np.argsort(-given.counts, kind="stable")[:MOST_ROWS]
    ]
    reading = "F1 is measured on labels that were hidden from the model."
    reading += f" These are {MOST_ROWS} of {given.width:,} tags, the commonest." * (given.width > MOST_ROWS)
    return Panel("The tags", reading, table=PageTable(["Tag", "Given", "Predicted", "F1"], rows))


def _trust(prediction: TagPrediction) -> list[Panel]:
    return [
        Panel(
            "Does a probability mean what it says?",
            "Near the dashed line, 80% of the tags with a probability of 80% are true.",
            plots.reliability(prediction),
        ),
        Panel(
            "Which tags can be predicted?",
            "The longer the line, the better a tag's ranking of the nodes is than a random order.",
            plots.tag_precisions(prediction),
        ),
    ]
