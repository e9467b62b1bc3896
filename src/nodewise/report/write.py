"""A result to one HTML file that needs nothing else."""

import base64
from importlib.metadata import version
from os import PathLike
from pathlib import Path

import jinja2

from nodewise.api.predictions.of_classes import ClassPrediction
from nodewise.errors import InputError
from nodewise.evaluation.comparison import Comparison
from nodewise.evaluation.simulation import Simulation
from nodewise.insight.diagnosis import Diagnosis
from nodewise.io.write.atomic import atomic_path
from nodewise.report.pages.comparison import comparison_page
from nodewise.report.pages.diagnosis import diagnosis_page
from nodewise.report.pages.parts import Page
from nodewise.report.pages.prediction import prediction_page
from nodewise.report.pages.simulation import simulation_page
from nodewise.report.plots.canvas import Plot


def write_report(
    result: ClassPrediction | Diagnosis | Comparison | Simulation, path: str | PathLike[str]
) -> None:
    """Write the result of ``classify``, ``diagnose``, ``compare`` or ``simulate`` as an HTML page."""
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
    text = templates.get_template("report.html").render(
        page=_page(result), summary=str(result), version=version("nodewise")
    )
    with atomic_path(Path(path)) as draft:
        draft.write_text(text, "utf-8")


def _page(result: object) -> Page:
    match result:
        case ClassPrediction():
            return prediction_page(result)
        case Diagnosis():
            return diagnosis_page(result)
        case Comparison():
            return comparison_page(result)
        case Simulation():
            return simulation_page(result)
    raise InputError(
        f"A report needs the result of classify, diagnose, compare or simulate, not {type(result).__name__}."
    )


def _image(plot: Plot) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(plot._repr_svg_().encode()).decode()
