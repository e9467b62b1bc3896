"""A result to one HTML file that needs nothing else."""

import base64
from importlib.metadata import version
from os import PathLike
from pathlib import Path

import jinja2

from nodewise.errors import InputError
from nodewise.evaluation.comparison import Comparison
from nodewise.evaluation.simulation import Simulation
from nodewise.insight.diagnosis import Diagnosis
from nodewise.io.write.atomic import atomic_path
from nodewise.report.estimate import AnyPrediction
from nodewise.report.pages.comparison import comparison_page
from nodewise.report.pages.diagnosis import diagnosis_page
from nodewise.report.pages.parts import Page, is_unbroken
from nodewise.report.pages.predictions.page import prediction_page
from nodewise.report.pages.simulation import simulation_page
from nodewise.report.plots.canvas import Plot


def write_report(
    result: AnyPrediction | Diagnosis | Comparison | Simulation, path: str | PathLike[str]
) -> None:
    """Write what ``classify``, ``regress``, ``diagnose``, ``compare`` or ``simulate`` gave as a web page."""
    if Path(path).suffix.casefold() not in (".html", ".htm"):
        raise InputError(f"{path}: a report is a web page. Give it a name that ends in .html.")
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("nodewise.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["image"] = _image
    templates.tests["unbroken"] = is_unbroken
    text = templates.get_template("report.html").render(
        page=_page(result), summary=str(result), version=version("nodewise")
    )
    with atomic_path(Path(path)) as draft:
        draft.write_text(text, "utf-8")


def _page(result: object) -> Page:
    if isinstance(result, AnyPrediction):
        if result.transfer is not None:
            raise InputError("A report is about a fit. Print a saved model's prediction for its summary.")
        return prediction_page(result)
    match result:
        case Diagnosis():
            return diagnosis_page(result)
        case Comparison():
            return comparison_page(result)
        case Simulation():
            return simulation_page(result)
    raise InputError(
        f"A report needs the result of classify, regress, diagnose, compare or simulate, "
        f"not {type(result).__name__}."
    )


def _image(plot: Plot) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(plot._repr_svg_().encode()).decode()
