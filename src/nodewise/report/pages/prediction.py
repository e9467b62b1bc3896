"""The report of ``classify``."""

import numpy as np

from nodewise.api.audit import audit
from nodewise.api.diagnose import diagnose
from nodewise.api.predictions.of_classes import ClassPrediction
from nodewise.data import Origin
from nodewise.methods.registry import METHODS
from nodewise.report import layout, plots
from nodewise.report.doubts import worth_a_look
from nodewise.report.naming import display_names, shortened
from nodewise.report.pages.diagnosis import signal_section
from nodewise.report.pages.parts import Figure, Page, PageTable, Panel, Section, Swatch, counted
from nodewise.report.plots.canvas import MOST_ROWS, class_colours
from nodewise.report.plots.prediction import to_predict

_NODES_LISTED = 10
_FEWEST_HELD_OUT = 10


def prediction_page(prediction: ClassPrediction) -> Page:
    page, opening = _answer(prediction), [_picture(prediction), _classes(prediction)]
    page.sections.append(Section("", opening))
    if prediction.ranking is not None:
        page.sections.append(Section("Where to look first", [_top_of_ranking(prediction)]))
    if np.count_nonzero(prediction.given.counts) < 2 or np.isnan(prediction.estimated_accuracy):
        return page
    if len(to_predict(prediction)):
        reading = "Those on the left are close to guesses."
        opening.append(Panel("How sure are the predictions?", reading, plots.confidence(prediction)))
    next_steps = _doubts(prediction)
    if len(prediction.assessment.labels) >= _FEWEST_HELD_OUT:
        diagnosis = diagnose(prediction.question.network, prediction.given, columns=(), permutations=1)
        whose = " These accuracies are those of the auto method." * (prediction.method != "auto")
        page.sections += [_trust(prediction), signal_section(diagnosis, diagnosis.explanation + whose)]
        if prediction.method in METHODS:
            reading = (
                "The same method with fewer labels. If the line still rises at its end, more should help."
            )
            next_steps.append(Panel("Would more labels help?", reading, plots.learning_curve(prediction)))
    page.sections.append(Section("What to do next", next_steps))
    return page


def _answer(prediction: ClassPrediction) -> Page:
    facts, assessment, name = prediction.summary(), prediction.assessment, prediction.given.name
    count = facts["predicted"] + facts["prior"]
    page = Page("Predictions" if name == "label" else f"Predictions of {name}", "", "")
    if (ranking := prediction.ranking) is not None:
        flagged = facts["predicted_per_class"][str(ranking.positive)]
        page.headline = (
            f"{flagged:,} of {counted(count, 'unlabelled node')} are flagged as {ranking.positive}"
        )
        page.lead = str(ranking)
        if ranking.average_precision is not None:
            meaning = f"average precision (a random order gets {ranking.chance:.2g})"
            page.figures.append(Figure(f"{ranking.average_precision:.2f}", meaning))
    elif not len(prediction.given):
        page.headline = "These predictions rest on the classes' names, and their accuracy is unknown"
        page.lead = "Label some nodes, with a random check sample among them, to find out how good they are."
    elif len(prediction.classes) == 1:
        page.headline = f"Every label is {prediction.classes[0]}, so every node gets that class"
        page.lead = (
            "Label a second class, or name this one as positive to rank the nodes by their likeness to it."
        )
    else:
        low, high = assessment.interval
        if prediction.question.screening.leaks.likely:
            page.headline = f"The estimate of {assessment.accuracy:.0%} may come from a leak"
        elif not assessment.beats_baseline:
            page.headline = (
                "On this evidence, the model is no better than always answering the commonest class"
            )
        elif count:
            page.headline = (
                f"About {assessment.accuracy:.0%} of the {counted(count, 'prediction')} should be right"
            )
        else:
            page.headline = (
                f"Every node has a label. The model gets about {assessment.accuracy:.0%} of them right"
            )
        page.lead = f"The estimate rests on {assessment.basis}."
        page.figures += [
            Figure(f"{low:.0%}–{high:.0%}", "likely range of the accuracy (90% interval)"),
            Figure(f"{assessment.baseline:.0%}", "from always answering the commonest class"),
        ]
    page.figures += [Figure(f"{facts['given']:,}", "labels given"), Figure(f"{count:,}", "labels filled in")]
    if acceptance := facts.get("acceptance"):
        meaning = f"can be accepted unchecked at {acceptance['precision']:.0%} precision"
        page.figures.append(Figure(f"{acceptance['accepted']:,}", meaning))
    if sets := facts.get("sets"):
        page.figures.append(
            Figure(f"{sets['mean_size']:.2f}", f"classes in an average {sets['coverage']:.0%} set")
        )
        page.lead += f" Each node also has a set of likely classes. {prediction.decisions.sets}"
    page.warnings += prediction.warnings
    if facts["prior"]:
        page.warnings.append(
            f"Nothing is known about {counted(facts['prior'], 'node')}: no label can be reached from there, "
            "and no column helps. The commonest class stands in."
        )
    return page


def _picture(prediction: ClassPrediction) -> Panel:
    size = len(prediction.network)
    part = f" This is a linked part: {layout.MOST_NODES:,} of the {size:,} nodes." * (
        size > layout.MOST_NODES
    )
    reading = f"Each dot is a node, placed near those it links to. Given labels have a dark ring.{part}"
    return Panel("The network", reading, plots.network(prediction, legend=False))


def _classes(prediction: ClassPrediction) -> Panel:
    codes, classes = prediction.decisions.codes(prediction.probabilities), prediction.classes
    sizes = np.bincount(codes, minlength=len(classes))
    predicted = np.bincount(codes[to_predict(prediction)], minlength=len(classes))
    recall = (
        {} if np.isnan(prediction.estimated_accuracy) or len(classes) == 1 else prediction.assessment.recall
    )
    colours, given = class_colours(sizes), prediction.given.counts
    rows: list[list[str | Swatch]] = [
        [
            Swatch(str(classes[code]), colours[code]),
            f"{given[code]:,}",
            f"{predicted[code]:,}",
            f"{recall[classes[code]]:.0%}" if classes[code] in recall else "–",
        ]
        for code in np.argsort(-sizes, kind="stable")[:MOST_ROWS]
    ]
    reading = (
        "“Found” is the share of a class's labels that the model got right when they were hidden from it."
    )
    return Panel(
        "The classes",
        reading + _cut(prediction),
        table=PageTable(["Class", "Given", "Predicted", "Found"], rows),
    )


def _cut(prediction: ClassPrediction) -> str:
    count = len(prediction.classes)
    return f" These are the {MOST_ROWS} largest of {count:,} classes." * (count > MOST_ROWS)


def _trust(prediction: ClassPrediction) -> Section:
    panels = [
        Panel(
            "Does the confidence mean what it says?",
            "Near the dashed line, a stated 80% is right 80% of the time. Below it, the model is too sure.",
            plots.reliability(prediction),
        ),
        Panel(
            "Which classes get mixed up?",
            "Each row is a true class. The diagonal is right; other cells are mistakes." + _cut(prediction),
            plots.confusion(prediction),
        ),
    ]
    lead = "Labels were hidden from the model in turn, and its answers compared with them."
    if Origin.SUGGESTED in prediction.assessment.labels.origins:
        lead += " Some were suggested for being hard, which makes these pictures look worse."
    return Section("How far to trust it", panels, lead)


def _doubts(prediction: ClassPrediction) -> list[Panel]:
    method = prediction.method if prediction.method in METHODS else "auto"
    found = audit(prediction.network, prediction.given, method, prediction=prediction)
    found = worth_a_look(found).head(_NODES_LISTED - 2)
    panels = []
    if len(found):
        found["name"] = display_names(prediction.network, prediction.network.positions(found["id"]))
        reading = "The rest of the data points to another class for these. “nodewise audit” lists them all."
        panels.append(Panel("Given labels that look wrong", reading, plots.doubtful(found)))
    if len(nodes := to_predict(prediction)):
        nodes = nodes[np.argsort(prediction.confidence[nodes], kind="stable")[:_NODES_LISTED]]
        table = _node_table(prediction, nodes, "Confidence", prediction.confidence[nodes])
        panels.append(Panel("The least sure predictions", "Do not act on these without a look.", table=table))
    return panels


def _top_of_ranking(prediction: ClassPrediction) -> Panel:
    nodes = to_predict(prediction)
    chances = prediction.probabilities[nodes, prediction.decisions.positive]
    top = np.argsort(-chances, kind="stable")[:_NODES_LISTED]
    table = _node_table(prediction, nodes[top], "Probability", chances[top])
    return Panel(
        "The top of the ranking", "The unlabelled nodes that are likeliest to be positive.", table=table
    )


def _node_table(
    prediction: ClassPrediction, nodes: np.ndarray, heading: str, shares: np.ndarray
) -> PageTable:
    ids, names = map(str, prediction.network.ids[nodes]), display_names(prediction.network, nodes)
    rows = [
        [id_ if name == id_ else f"{shortened(name, 40)} ({id_})", str(label), f"{share:.0%}"]
        for id_, name, label, share in zip(ids, names, prediction.labels[nodes], shares, strict=True)
    ]
    return PageTable(["Node", "Predicted", heading], rows, text_columns=(0, 1))
