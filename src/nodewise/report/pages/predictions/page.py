"""What every prediction's report has: the answer first, then its grounds, then what to do."""

import numpy as np

from nodewise.api.audit import audit
from nodewise.api.diagnose import diagnose
from nodewise.api.predictions.of_classes import ClassPrediction
from nodewise.api.predictions.of_tags import TagPrediction
from nodewise.data import Origin
from nodewise.evaluation.references import has_links
from nodewise.insight.diagnosis import Diagnosis
from nodewise.insight.evidence import FEWEST_LABELS
from nodewise.methods.registry import METHODS
from nodewise.report import layout, plots
from nodewise.report.doubts import worth_a_look
from nodewise.report.estimate import AnyPrediction, Estimate, curve_of, ranking_of, to_predict
from nodewise.report.pages.diagnosis import signal_section
from nodewise.report.pages.parts import Page, PageTable, Panel, Section
from nodewise.report.pages.predictions.account import Account, node_table
from nodewise.report.pages.predictions.answer import answer_page
from nodewise.report.pages.predictions.next_step import next_step
from nodewise.report.pages.predictions.of_classes import class_account
from nodewise.report.pages.predictions.of_numbers import number_account
from nodewise.report.pages.predictions.of_tags import tag_account
from nodewise.report.plots.prediction import drawn_curve
from nodewise.validation.estimates.ranking import Ranking

_DOUBTS_LISTED = _PATHS_LISTED = 8
_FEWEST_HELD_OUT = 10


def prediction_page(prediction: AnyPrediction) -> Page:
    account, estimate, given = account_of(prediction), Estimate.of(prediction), prediction.given
    page, ranking = answer_page(prediction, account, estimate), ranking_of(prediction)
    page.sections.append(Section("", [*_picture(prediction, account), *account.overview]))
    if ranking is not None and ranking.beats_chance is not False and len(to_predict(prediction)):
        page.sections.append(Section("Where to look first", [_top_of_ranking(prediction, ranking)]))
    steps, curve, wrong = [], None, 0
    if _is_tested(prediction, estimate):
        page.sections.append(_trust(prediction, account))
        if len(given) >= FEWEST_LABELS:
            found = diagnose(
                prediction.network, given, columns=(), permutations=1, tables=False, prediction=prediction
            )
            signal = signal_section(found, _on_signal(prediction, found, estimate))
            page.sections.append(signal._replace(panels=[*signal.panels, *_paths(prediction)]))
        doubts = worth_a_look(audit(prediction.network, given, prediction=prediction))
        wrong = int((doubts["doubt"] > 0.5).sum())
        if len(doubts):
            reading = "The rest of the data points elsewhere for these. “nodewise audit” lists them all."
            listed = account.doubts(doubts.head(_DOUBTS_LISTED))
            steps.append(listed._replace(title="Given labels that look wrong", reading=reading))
        steps += account.least_sure
        curve = curve_of(prediction) if prediction.method in METHODS else None
        if curve is not None and len(curve.points) > 1:
            reading = (
                "The same method with fewer labels. If the line still rises at its end, more should help."
            )
            steps.append(Panel("Would more labels help?", reading, drawn_curve(curve, estimate)))
    page.advice = next_step(prediction, estimate, curve, wrong)
    page.sections.append(Section("What to do next", steps))
    return page


def account_of(prediction: AnyPrediction) -> Account:
    if isinstance(prediction, ClassPrediction):
        return class_account(prediction)
    return tag_account(prediction) if isinstance(prediction, TagPrediction) else number_account(prediction)


def _is_tested(prediction: AnyPrediction, estimate: Estimate) -> bool:
    enough = len(prediction.assessment.labels) >= _FEWEST_HELD_OUT
    return enough and not prediction.given.is_constant and bool(np.isfinite(estimate.score).all())


def _picture(prediction: AnyPrediction, account: Account) -> list[Panel]:
    if not has_links(prediction.network):
        return []
    size = len(prediction.network)
    reading = f"Each dot is a node, placed near those it links to. {account.colours}"
    reading += f" This is a linked part: {layout.MOST_NODES:,} of the {size:,} nodes." * (
        size > layout.MOST_NODES
    )
    return [
        Panel(
            "The network",
            f"{reading} Given labels have a dark ring.",
            plots.network(prediction, legend=prediction.given.kind == "numbers"),
        )
    ]


def _top_of_ranking(prediction: AnyPrediction, ranking: Ranking) -> Panel:
    nodes = to_predict(prediction)
    chances = prediction.answers.values[:, prediction.question.positive]
    table = node_table(prediction.network, nodes, -chances, {"Probability": (chances, "{:.0%}".format)})
    reading = f"The unlabelled nodes that are likeliest to be {ranking.positive}. {ranking.expectation}"
    return Panel("The top of the ranking", reading, table=table)


def _trust(prediction: AnyPrediction, account: Account) -> Section:
    lead = "Labels were hidden from the model in turn, and its answers compared with them."
    if Origin.SUGGESTED in prediction.assessment.labels.origins:
        lead += " Some were suggested for being hard, which makes these pictures look worse."
    return Section("How far to trust it", account.trust(), lead)


def _paths(prediction: AnyPrediction) -> list[Panel]:
    paths = prediction.estimator.predictor.paths
    rows = [(path, f"{share:.0%}") for path, share in paths.items() if share][:_PATHS_LISTED]
    reading = (
        "What each path to other tables weighs in the model. “nodewise diagnose” tests which tables help."
    )
    return [Panel("Which paths count?", reading, table=PageTable(["Path", "Weight"], rows))] * bool(rows)


def _on_signal(prediction: AnyPrediction, diagnosis: Diagnosis, estimate: Estimate) -> str:
    """The verdict, and why its score is not the one at the top."""
    if not len(diagnosis.accuracies):
        return diagnosis.explanation
    whole = estimate.metric.rounded(diagnosis.accuracies.iloc[:, 0].iloc[-1])
    if prediction.method != "auto":
        why = f"The {whole} here is that of auto; the {estimate.shown} at the top is of {prediction.method}."
    elif whole == estimate.shown:
        why = ""
    else:
        why = (
            f"The {whole} here is measured on the labelled nodes. The {estimate.shown} at the top is "
            "estimated for the others, and allows for how they differ."
        )
    return f"{diagnosis.explanation} {why}".strip()
