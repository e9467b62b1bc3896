"""Tags, numbers and classes on a scale, from the keys to the files."""

import io

import pandas as pd
import pytest
from browsers import PHONE, overflows
from click.testing import CliRunner
from labeller import answer, choices, download, edit_classes, find, press, shown
from playwright.sync_api import expect

import nodewise as nw
from nodewise import InputError
from nodewise.cli.main import main
from nodewise.data.targets.kinds import any_target
from nodewise.labelling.record.steps import put_in_order

EDGES = pd.DataFrame({"source": list("abcde"), "target": list("bcdef")})


def test_tags_are_ticked_and_then_saved(visit, sitting, stored):
    page = visit(sitting({"n0": ["music", "sport"], "n1": ["news"]}, kind="tags"))
    page.set_viewport_size(PHONE)
    page.keyboard.press("Enter")
    expect(page.locator("#error")).to_contain_text("Tick a tag first")
    first = shown(page)
    page.keyboard.type("122" + "chess, Sport\n\n")
    expect(page.locator("[aria-pressed=true] .class-name")).to_have_text(["music", "sport", "chess"])
    assert not overflows(page)
    find(page, "n0")
    press(page, "#skip")
    expect(page.locator("#node")).to_have_attribute("data-node", first)
    expected = {answer(page, "22", "Enter"): ["chess", "music", "sport"], answer(page, "-"): []}
    assert stored() == expected
    edit_classes(page, sport="music")
    assert stored() == expected | {first: ["chess", "music"], "n0": ["music"]}


def test_numbers_are_typed_and_a_wild_one_is_questioned(visit, sitting, stored):
    page = visit(sitting({f"n{node}": 20.5 + node for node in range(20)}, kind="numbers"))
    page.set_viewport_size(PHONE)
    expect(page.locator("#counts")).to_have_text("From 20.5 to 39.5, with a median of 30.")
    expected = {answer(page, "31.25", "Enter"): 31.25}
    for slip, says in [("3x", "not a number"), ("1,200", "1200 or 1.200")]:
        page.keyboard.type(f"{slip}\n")
        expect(page.locator("#error")).to_contain_text(says)
    page.keyboard.type("3125\n")
    expect(page.locator("#ask")).to_contain_text("far from the labels so far: 20.5 to 39.5")
    assert not overflows(page)
    page.keyboard.press("Enter")
    expect(page.locator("#typed")).to_be_focused()
    page.keyboard.type("-40\n")
    expected[shown(page)] = -40
    page.get_by_role("button", name="Save it as it is").press("Enter")
    expect(page.locator("#saved")).to_contain_text("→ -40")
    assert stored() == expected


def test_a_scale_keeps_its_order_and_takes_no_other_class(visit, sitting):
    put_in_order(sitting({"n0": "high", "n1": "low"}).ledger, ["low", "medium", "high"])
    page = visit(session := sitting({"n0": "high", "n1": "low"}))
    expect(choices(page)).to_have_text(["1", "low", "2", "medium", "3", "high"])
    page.keyboard.type("nother\n")
    expect(page.locator("#ask button")).to_have_text(["Cancel"])
    labels = session.ledger.labels()
    assert (labels.ordered, list(labels.classes)) == (True, ["low", "medium", "high"])
    with pytest.raises(InputError, match="lacks 'low'"):
        put_in_order(session.ledger, ["medium", "high"])


@pytest.mark.parametrize(
    ("kind", "truth", "wrong", "says"),
    [
        ("numbers", lambda node: node % 3 * 10 + node / 90, 45.0, "The model expects about"),
        ("tags", lambda node: [["a"], ["b", "c"], ["c", "d"]][node % 3], ["a", "b", "c"], "guess"),
    ],
    ids=["numbers", "tags"],
)
def test_the_model_guesses_estimates_doubts_and_predicts(visit, sitting, learn, kind, truth, wrong, says):
    given = {f"n{node}": truth(node) for node in range(70)} | {"n0": wrong}
    learn(session := sitting(given, kind=kind, method="auto"))
    page = visit(session)
    expect(page.locator(".answers")).to_contain_text(says)
    expect(page.locator("#estimate")).to_contain_text("90% interval")
    press(page, "#to-doubtful")
    expect(page.locator("#reason")).to_contain_text("but the rest of the data")
    assert "n0" in [session.ledger.id_of(doubt.node) for doubt in session.learner.doubts]
    predicted = pd.read_csv(io.BytesIO(session.download("predictions.csv")))
    assert (predicted["source"] == "given").sum() == 70
    assert b"<html" in session.download("report.html")


@pytest.mark.parametrize(
    ("kind", "cells", "corrected", "added"),
    [
        ("classes", ["x", "y", "x", "y"], "y", "z, or; not"),
        ("tags", ["x;y", "y", "x", "x;y"], [], ["x", "z, or; not"]),
        ("tags", ["x,y", "y", "x", "y,x"], ["y"], ["x"]),
        ("numbers", [1.5, 2.25, 30.5, 4.75], 1.234, -2.0),
    ],
)
def test_the_downloaded_labels_correct_their_target(visit, sitting, tmp_path, kind, cells, corrected, added):
    nodes = pd.DataFrame({"id": list("abcdef"), "it": [*cells, None, None]})
    options = {"target": "it", "as_numbers": kind == "numbers"}
    network, given = nw.read(EDGES, nodes, **options)
    session = sitting(given, network, kind)
    for node, label in [(0, corrected), (4, added)]:
        session.decide("tab", node, label, session.open(node)["card"]["label"], True, "search")
    session.leave("tab")
    (tmp_path / "labels.csv").write_bytes(download(visit(session), "labels.csv").read_bytes())
    expected = any_target(network, given).by_id() | {"a": corrected, "e": added}
    assert any_target(*nw.read(EDGES, nodes, labels=tmp_path / "labels.csv", **options)).by_id() == expected


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Runs the command, and ``act`` on its session in place of serving it."""
    EDGES.to_csv(tmp_path / "edges.csv", index=False)
    (tmp_path / "nodes.csv").write_text("id,plan\na,\nb,\nc,\nd,\ne,\nf,\n")
    monkeypatch.chdir(tmp_path)

    def run(*options, act=lambda session: None):
        monkeypatch.setattr("nodewise.labelling.server.serve", lambda session, *_, **__: act(session))
        return CliRunner().invoke(main, ["label", "edges.csv", "nodes.csv", *options])

    return run


@pytest.mark.parametrize(("flag", "label"), [("--as-numbers", 3.0), ("--multi-label", ["a"])])
def test_a_store_remembers_its_kind(start, stored, flag, label):
    start(flag, act=lambda session: session.decide("tab", 0, label, None, True, "search"))
    start(act=lambda session: session.decide("tab", 1, label, None, True, "search"))
    assert stored() == {"a": label, "b": label}
    assert "takes classes only" in start("--method", "ctk-a").stderr


def test_a_store_begun_without_a_target_is_not_mixed_into_one(start, stored):
    start(act=lambda session: session.decide("tab", 0, "family", None, True, "search"))
    assert "begun without a target" in start("--target", "plan").stderr
    assert start("--target", "plan", "--adopt").exit_code == 0
    assert stored().name == "plan"
