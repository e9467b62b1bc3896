"""The report's parts for one class a node."""

import numpy as np
import pandas as pd

from nodewise.api.predictions.of_classes import ClassPrediction
from nodewise.io.tables.cells import counted
from nodewise.report import plots
from nodewise.report.estimate import to_predict
from nodewise.report.naming import display_names
from nodewise.report.pages.parts import Figure, PageTable, Panel, Swatch
from nodewise.report.pages.predictions.account import Account, Columns, node_table
from nodewise.report.plots.canvas import MOST_ROWS, largest
from nodewise.report.plots.network import colouring
from nodewise.validation.estimates.conformal import percent


def class_account(prediction: ClassPrediction) -> Account:
    facts, nodes, ranking = prediction.summary(), to_predict(prediction), prediction.ranking
    lead, figures, overview, least_sure = "", [], [_classes(prediction)], []
    if acceptance := facts.get("acceptance"):
        meaning = f"can be accepted unchecked at {percent(acceptance['precision'])} precision"
        figures.append(Figure(f"{acceptance['accepted']:,}", meaning))
    if sets := facts.get("sets"):
        meaning = f"classes in an average {percent(sets['coverage'])} set"
        figures.append(Figure(f"{sets['mean_size']:.2f}", meaning))
        lead = f"Each node also has a set of likely classes. {prediction.decisions.sets}"
    if len(nodes) and ranking is None and not prediction.given.is_constant:
        reading = "Those on the left are close to guesses."
        overview.append(Panel("How sure are the predictions?", reading, plots.confidence(prediction)))
        columns: Columns = {
            "Predicted": (prediction.labels, str),
            "Confidence": (prediction.confidence, "{:.0%}".format),
        }
        table = node_table(prediction.network, nodes, prediction.confidence, columns, (0, 1))
        least_sure = [Panel("The least sure predictions", "Do not act on these without a look.", table=table)]

    def doubts(rows: pd.DataFrame) -> Panel:
        names = display_names(prediction.network, prediction.network.positions(rows["id"]))
        return Panel("", "", plots.doubtful(rows.assign(name=names)))

    predictions = counted(len(nodes), "prediction")
    return Account(
        f"About {prediction.assessment.accuracy:.0%} of the {predictions} should be right",
        lead,
        figures,
        "Its colour is its class.",
        overview,
        lambda: _trust(prediction),
        doubts,
        least_sure,
        flagged=facts["predicted_per_class"][str(ranking.positive)] if ranking else 0,
    )


def _classes(prediction: ClassPrediction) -> Panel:
    (codes, colours), classes, given = colouring(prediction), prediction.classes, prediction.given
    sizes = np.bincount(codes, minlength=len(classes))
    predicted = np.bincount(codes[to_predict(prediction)], minlength=len(classes))
    recall = {} if given.is_constant else prediction.assessment.recall
    shown = largest(sizes) if given.ordered else np.argsort(-sizes, kind="stable")[:MOST_ROWS]
    if (sought := prediction.question.positive) is not None:
        shown = np.r_[sought, shown[shown != sought]][:MOST_ROWS] if sought not in shown else shown
    rows: list[list[str | Swatch]] = [
        [
            Swatch(str(classes[code]), colours[code]),
            f"{given.counts[code]:,}",
            f"{predicted[code]:,}",
            f"{recall[classes[code]]:.0%}" if classes[code] in recall else "–",
        ]
        for code in shown
    ]
    reading = (
        "“Found” is the share of a class's labels that the model got right when they were hidden from it."
    )
    reading += f" These are {MOST_ROWS} of {len(classes):,} classes, the largest." * (
        len(classes) > MOST_ROWS
    )
    table = PageTable(["Class", "Given", "Predicted", "Found"], rows)
    return Panel("The classes", reading + _on_flags(prediction), table=table)


def _on_flags(prediction: ClassPrediction) -> str:
    if (ranking := prediction.ranking) is None:
        return ""
    return f" A node counts as {ranking.positive} from a probability of {ranking.threshold:.2g}."


def _trust(prediction: ClassPrediction) -> list[Panel]:
    return [
        Panel(
            "Does the confidence mean what it says?",
            "Near the dashed line, a stated 80% is right 80% of the time. Below it, the model is too sure.",
            plots.reliability(prediction),
        ),
        Panel(
            "Which classes get mixed up?",
            "Each row is a true class. The diagonal is right; other cells are mistakes."
            + _on_flags(prediction),
            plots.confusion(prediction),
        ),
    ]
