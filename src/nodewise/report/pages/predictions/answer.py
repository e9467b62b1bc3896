"""The first screen of a prediction's report."""

import numpy as np

from nodewise.io.tables.cells import counted
from nodewise.report.estimate import AnyPrediction, Estimate, ranking_of, to_predict
from nodewise.report.pages.parts import Figure, Page
from nodewise.report.pages.predictions.account import Account


def answer_page(prediction: AnyPrediction, account: Account, estimate: Estimate) -> Page:
    name, count, ranking = prediction.given.name, len(to_predict(prediction)), ranking_of(prediction)
    lead, figures, metric = [], [], estimate.metric
    if ranking is not None:
        lead.append(ranking.expectation * (ranking.beats_chance is not False))
        shares = [(f"the first {k:,}", share) for k, share in ranking.expected_at.items()][-1:]
        shares += [("the flagged", share) for share in [ranking.expected_of_flagged] if share is not None]
        figures += [Figure(f"{share:.0%}", f"expected precision of {which}") for which, share in shares]
        if ranking.average_precision is not None:
            meaning = f"average precision on held-out labels (by chance, {metric.rounded(estimate.baseline)})"
            figures.append(Figure(metric.rounded(ranking.average_precision), meaning))
            lead += str(ranking).splitlines()[2:]
    elif not prediction.given.is_constant and np.isfinite(estimate.score).all():
        lead.append(f"The estimate rests on {prediction.assessment.basis}.")
        likely = f"{metric.rounded(estimate.score.low)} to {metric.rounded(estimate.score.high)}"
        figures.append(Figure(likely, f"likely range of the {metric.name} (90% interval)"))
        if metric.is_share:
            figures.append(Figure(metric.rounded(estimate.baseline), f"from {estimate.baseline_name}"))
    counts = Figure(f"{len(prediction.given):,}", "labels given"), Figure(f"{count:,}", "labels filled in")
    return Page(
        "Predictions" if name == "label" else f"Predictions of {name}",
        _headline(prediction, account, estimate),
        " ".join(filter(None, [*lead, account.lead])),
        [*_on_test_labels(prediction, estimate), *figures, *account.figures, *counts],
        prediction.cautions,
        network=prediction.network,
    )


def _on_test_labels(prediction: AnyPrediction, estimate: Estimate) -> list[Figure]:
    reading = prediction.network.reading
    if reading is None or reading.test_labels is None:
        return []
    if estimate.measure not in (score := prediction.score(reading.test_labels)):
        return []
    meaning = f"{estimate.metric.name} on {counted(score.count, 'test label')}"
    return [Figure(estimate.metric.rounded(score[estimate.measure]), meaning)]


def _headline(prediction: AnyPrediction, account: Account, estimate: Estimate) -> str:
    ranking, count = ranking_of(prediction), len(to_predict(prediction))
    if not len(prediction.given):
        return "These predictions rest on the classes' names, and their accuracy is unknown"
    if prediction.given.is_constant and ranking is None:
        return f"Every label is {prediction.given[:1].as_given()[0]}, so every node gets that answer"
    if prediction.question.screening.leaks.likely:
        return f"The {'ranking' if ranking else f'estimate of {estimate.shown}'} may come from a leak"
    if ranking is not None and count:
        if ranking.beats_chance is False:
            return ranking.expectation.removesuffix(".")
        verb = "is" if account.flagged == 1 else "are"
        return (
            f"{account.flagged:,} of {counted(count, 'unlabelled node')} {verb} flagged as {ranking.positive}"
        )
    if not np.isfinite(estimate.score).all():
        return "There are too few labels to tell how good the predictions are"
    if not estimate.beats_baseline:
        return f"On this evidence, the model is no better than {estimate.baseline_name}"
    if not count:
        return f"Every node has a label. The model's {estimate.metric.name} on them is about {estimate.shown}"
    return account.headline
