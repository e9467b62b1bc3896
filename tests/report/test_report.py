"""Each kind of report, opened in a real browser."""

import base64
import html
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from browsers import HOSTILE, LAPTOP, PHONE, browser, overflows, spills, watched_page  # noqa: F401
from graphs import from_edges, planted, some_labels

import nodewise as nw
from nodewise.report import write_report

CLASSES = np.array([HOSTILE, "$\\frac{$ \x07", "_客户 Telecommunicationsdepartment"], object)


@pytest.fixture(scope="module")
def data():
    adjacency, features, truth = planted(120)
    network = nw.Network(adjacency, features, ids=[f"{HOSTILE}{node}" for node in range(120)])
    return network, {network.ids[node]: CLASSES[code] for node, code in some_labels(truth, 70).items()}


def as_tags(labels):
    return {
        node: [name, "Telecommunications"][: 1 + at % 2] for at, (node, name) in enumerate(labels.items())
    }


def as_numbers(labels):
    return {
        node: 1e6 * (list(CLASSES).index(name) + at / 71) for at, (node, name) in enumerate(labels.items())
    }


RESULTS = {
    "tags": lambda network, labels: nw.classify(network, as_tags(labels)),
    "regress": lambda network, labels: nw.regress(network, as_numbers(labels)),
    "diagnose tags": lambda network, labels: nw.diagnose(network, as_tags(labels), permutations=19),
    "classify": lambda *data: nw.classify(*data, "ctk-a", coverage=0.9, precision=0.8),
    "diagnose": lambda *data: nw.diagnose(*data, permutations=19),
    "compare": lambda *data: nw.compare(
        {HOSTILE: data}, None, {HOSTILE: "ctk-a", "x": "svm-x"}, runs=1, folds=3
    ),
    "simulate": lambda *data: nw.simulate(
        data[0], data[1], {HOSTILE: "top-pagerank"}, "ctk-a", [6, 12], repeats=1
    ),
}


@pytest.mark.parametrize("kind", RESULTS)
def test_a_report_works_offline_and_shows_text_as_text(browser, tmp_path, data, kind):  # noqa: F811
    path = tmp_path / "report.html"
    write_report(RESULTS[kind](*data), path)
    page = watched_page(browser)
    page.goto(path.as_uri())
    assert page.errors == []
    assert [url for url in page.requests if not url.startswith("data:")] == [path.as_uri()]
    assert HOSTILE in page.inner_text("main")
    assert page.evaluate("window.hacked") is None
    assert page.locator("script").count() == 0
    assert page.evaluate(
        "document.images.length > 0 && [...document.images].every((image) => image.naturalWidth)"
    )
    for media, size in (("screen", LAPTOP), ("screen", PHONE), ("print", {"width": 700, "height": 1000})):
        page.emulate_media(media=media)
        page.set_viewport_size(size)
        assert (overflows(page), spills(page)) == (False, [])
        assert page.locator("pre").is_visible()


def written(result, folder):
    """The headline and the whole text, once the pictures are known to be well-formed."""
    write_report(result, folder / "report.html")
    text = (folder / "report.html").read_text("utf-8")
    for picture in re.findall(r"base64,([^\"]+)", text):
        ElementTree.fromstring(base64.b64decode(picture))
    assert not re.search(r"\bnan\b", re.sub(r'base64,[^"]+', "", text))
    return html.unescape(re.search("<h1>(.*)</h1>", text)[1]), text


def test_the_answer_comes_first_and_is_the_same_each_time(tmp_path, data):
    prediction = nw.classify(*data, "ctk-a")
    headline, text = written(prediction, tmp_path)
    assert headline == f"About {prediction.estimated_accuracy:.0%} of the 50 predictions should be right"
    assert written(prediction, tmp_path)[1] == text


def test_a_useless_model_is_called_so(tmp_path):
    adjacency, _, truth = planted(120, alike=1 / 3)
    labels = some_labels(np.random.default_rng(3).permutation(truth), 60)
    assert "no better than" in written(nw.classify(nw.Network(adjacency), labels, "ctk-a"), tmp_path)[0]


@pytest.mark.parametrize(
    ("labels", "options", "expected"),
    [
        ({"a": "red", "c": "blue"}, {}, "Nothing is known about 3 nodes"),
        ({"a": "red"}, {}, "Every label is red"),
        ({"a": "red", "c": "red"}, {"positive": "red"}, "flagged as red"),
        ({"a": "red", "c": "blue"}, {"positive": "red"}, "The top of the ranking"),
        (dict(zip("abcdxyz", [0, 0, 1, 1, 0, 0, 1], strict=True)), {}, "labels filled in</dt><dd>0<"),
    ],
)
def test_tiny_and_odd_predictions(tmp_path, labels, options, expected):
    network = from_edges(["ab", "cd", "xy"], lone="z")
    assert expected in written(nw.classify(network, labels, "ctk-a", **options), tmp_path)[1]


@pytest.mark.parametrize("edges", [["ab", "bc"], []])
def test_a_diagnosis_needs_no_labels(tmp_path, edges):
    headline, text = written(nw.diagnose(from_edges(edges, lone="z")), tmp_path)
    assert "too early" in headline
    assert ("The shape of the network" in text) == bool(edges)


def test_a_report_never_replaces_another_kind_of_file(tmp_path, data):
    (sheet := tmp_path / "labels.csv").write_text("mine")
    with pytest.raises(nw.InputError, match=r"ends in \.html"):
        write_report(nw.classify(*data, "ctk-a"), sheet)
    with pytest.raises(nw.InputError, match="not Network"):
        write_report(data[0], tmp_path / "report.html")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
