"""Classes that are known before any label."""

import pandas as pd
import pytest
from labeller import answer, choices
from playwright.sync_api import expect

import nodewise as nw
from nodewise import InputError
from nodewise.labelling.record.steps import describe, put_in_order

TEXTS = {
    "sport": ["football match", "tennis final", "marathon race", "rugby league", "basketball coach"],
    "cooking": ["pasta recipe", "baking bread", "tomato soup", "roast chicken", "chocolate cake"],
}


def test_listed_classes_have_their_buttons_before_any_label(visit, sitting, learn, stored):
    describe((session := sitting(method="auto")).ledger, {"sport": "games and races", "cooking": ""})
    learn(session)
    page = visit(session)
    expect(choices(page)).to_have_text(["1", "sport", "2", "cooking"])
    expect(page.locator("#choices .class-name").first).to_have_attribute("title", "games and races")
    assert {answer(page, "2"): "cooking"} == stored()
    learn(session)
    assert (session.learner.failure, session.learner.guesses) == (None, None)


def test_with_a_text_model_the_first_node_has_a_guess(visit, sitting, learn, text_model):
    rows = [(name, f"news of the {text} {day}") for name in TEXTS for text in TEXTS[name] for day in "ABCD"]
    table = pd.DataFrame({"id": range(len(rows)), "note": [text for _, text in rows]})
    network, _ = nw.read(table, roles="note=text", text_model=True)
    describe((session := sitting(network=network, method="auto")).ledger, dict.fromkeys(TEXTS, ""))
    assert session.starts_from_names
    learn(session)
    page = visit(session)
    for _ in range(2):  # with no label, and with one
        truth = rows[int(page.locator("#node").get_attribute("data-node"))][0]
        expect(page.locator("#choices .noted .class-name")).to_have_text(truth)
        expect(page.locator("#estimate")).to_contain_text("rest on the classes’ names")
        assert b"predicted" in session.download("predictions.csv")
        answer(page, truth, "Enter")
        learn(session)


def test_the_same_command_resumes_without_undoing_edits(sitting):
    def start():
        ledger = (session := sitting()).ledger
        put_in_order(ledger, ["low", "high"])
        describe(ledger, {"low": "little", "high": ""})
        return session

    first = start()
    first.edit_classes([["low", "small"]], first.ledger.catalogue.edition)
    again = start().ledger
    assert (again.catalogue.phrases, again.revision) == ({"small": "little", "high": ""}, 3)


def test_a_deleted_class_stays_away_and_none_is_listed_twice(sitting):
    describe((session := sitting({"n0": "B"})).ledger, dict.fromkeys("abc", ""))
    session.edit_classes([["c", None]], session.ledger.catalogue.edition)
    describe(session.ledger, dict.fromkeys("abcd", ""))
    assert session.ledger.catalogue.names == ["B", "a", "d"]
    with pytest.raises(InputError, match="twice"):
        describe(session.ledger, {"new": "", "New": ""})
