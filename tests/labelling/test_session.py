import random
import shutil
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
import scipy.sparse as sp
from graphs import from_edges

from nodewise import InputError, Network
from nodewise.data import Origin
from nodewise.labelling.findings import Doubt, Guesses
from nodewise.labelling.offers import Offer
from nodewise.labelling.record.ledger import ConflictError


def label(session, node, name, was=None, way="search"):
    return session.decide("one", node, name, was, True, way)["step"]


def answer(session, tab="one", name=None):
    card = session.next(tab)["card"]
    return card, label(session, card["node"], name or "abc"[card["node"] % 3], way="next")


def suggest(session, nodes):
    session._offers.replace_suggestions(Offer(node, Origin.SUGGESTED, "suggestion", "why") for node in nodes)


def classes(session):
    return [(each["name"], each["count"]) for each in session.status("one")["status"]["classes"]]


def edit(session, *edits):
    return session.edit_classes(list(map(list, edits)), session.status("one")["status"]["edition"])["step"]


def settled(session):
    deadline = time.monotonic() + 200
    while (status := session.status("one")["status"])["learning"] and time.monotonic() < deadline:
        time.sleep(0.05)
    return status


def test_a_random_node_is_ready_before_the_model_is(sitting, stored):
    card, _ = answer(sitting())
    assert stored().origins == {card["id"]: Origin.CHECK}


@pytest.mark.parametrize(("check", "expected"), [(0, 0), (0.2, 8), (1, 40)])
def test_the_check_share_holds_though_every_refit_replaces_the_suggestions(sitting, stored, check, expected):
    session = sitting(check=check)
    for _ in range(40):
        suggest(session, range(90))
        answer(session)
    assert list(stored().origins.values()).count(Origin.CHECK) == expected


def test_every_allowed_node_is_offered_once(sitting, network):
    session = sitting({"n0": "a"}, Network(network.adjacency, ids=network.ids, only=np.arange(90) < 30))
    offered = [answer(session)[0]["node"] for _ in range(29)]
    assert sorted(offered) == list(range(1, 30))
    assert session.next("one")["card"] is None


def test_a_label_keeps_the_origin_of_its_node(sitting, stored):
    session = sitting({"n1": "a"})
    drawn, _ = answer(session, name="a")
    label(session, drawn["node"], "b", was="a", way="history")
    label(session, 1, "b", was="a", way="audit")
    label(session, 2, "b", way="next")  # the page's claim that it was offered counts for nothing
    edit(session, ("b", "c"))
    assert stored().origins == {drawn["id"]: Origin.CHECK, "n1": Origin.GIVEN, "n2": Origin.SUGGESTED}


def test_the_model_says_nothing_about_check_nodes(sitting):
    session = sitting({"n1": "a"})
    session.learner.guesses = Guesses(["a"], np.zeros((90, 1), int), np.full((90, 1), 0.5))
    drawn = session.next("one")["card"]["node"]
    assert session.open(drawn)["card"]["guess"] is None
    assert session.open(2)["card"]["guess"] == {"classes": [("a", 0.5)]}
    label(session, drawn, "a")
    session.learner.doubts = [Doubt(drawn, "a", "b"), Doubt(1, "a", "b")]
    assert session.next_doubtful([])["card"]["node"] == 1
    label(session, 1, "a", was="a", way="audit")
    assert session.next_doubtful([])["card"] is None


def test_undo_offers_the_node_again_and_then_the_one_that_was_waiting(sitting, stored):
    session = sitting()
    first, step = answer(session, name="typo")
    waiting = session.next("one")["card"]
    assert session.undo("one", step)["card"] == first
    assert (stored(), classes(session)) == ({}, [])
    assert [answer(session)[0]["id"] for _ in range(2)] == [first["id"], waiting["id"]]


def test_a_skipped_node_is_not_offered_again_after_a_restart(sitting, stored):
    session = sitting()
    skipped = session.next("one")["card"]["node"]
    label(session, skipped, None)
    assert sitting().next("one")["card"]["node"] != skipped
    assert stored() == {}


def test_classes_keep_their_keys_through_renaming_merging_and_undoing(sitting, stored):
    session = sitting({"n0": "given"})
    for node, name in enumerate(["zebra", "ant", " ZEBRA  ", "bee"], 1):
        label(session, node, name)
    edit(session, ("zebra", "Zebra"))
    merge = edit(session, ("given", "BEE"))
    assert classes(session) == classes(sitting({"n0": "given"})) == [("Zebra", 2), ("ant", 1), ("bee", 2)]
    assert stored()["n0"] == "bee"
    assert sitting({"n0": "given"}).ledger.added().tolist() == [1, 2, 3, 4]
    session.undo("one", merge)
    assert classes(session) == [("given", 1), ("Zebra", 2), ("ant", 1), ("bee", 1)]


def test_a_class_needs_a_name(sitting):
    with pytest.raises(InputError, match="needs a name"):
        label(sitting(), 0, "  ")


@pytest.mark.parametrize("same_server", [True, False])
def test_two_tabs_never_overwrite_each_other(sitting, stored, same_server):
    one = sitting()
    two = one if same_server else sitting()
    step = label(one, 5, "a")
    for stale in ("b", None):
        with pytest.raises(ConflictError, match="labelled “a”"):
            label(two, 5, stale)
    label(two, 5, "b", was="a")
    with pytest.raises(ConflictError):
        one.undo("one", step)
    edit(two, ("b", "c"))
    with pytest.raises(ConflictError, match="renamed"):
        one.decide("one", 6, "b", None, False, "search")
    assert stored() == {"n5": "c"}


def test_two_tabs_get_different_nodes_and_a_closed_tab_hands_its_node_back(sitting):
    session = sitting()
    first, second = (session.next(tab)["card"]["node"] for tab in ("one", "two"))
    session.leave("one")
    assert session.next("three")["card"]["node"] == first != second


def test_reopening_follows_ids_when_nodes_come_and_go(sitting, stored):
    before, after = from_edges(["ab", "bc"]), from_edges(["dc", "cb"])
    session = sitting(network=before)
    label(session, 0, "red")
    label(session, 2, "red")
    session = sitting(network=after)
    assert [session.open(node)["card"]["label"] for node in range(3)] == [None, "red", None]
    assert session.status("one")["status"]["absent"] == 1
    edit(session, ("red", "rose"))
    assert stored() == {"a": "rose", "c": "rose"}


def test_a_hub_shows_its_classes_in_proportion(sitting):
    size = 50_000
    star = sp.coo_array((np.ones(size - 1), (np.zeros(size - 1, int), np.arange(1, size))), (size, size))
    given = {node: "a" if node % 5 else "b" for node in range(1, 1001)}
    around = sitting(given, Network(star, directed=True)).open(0)["card"]["around"]
    assert (around["count"], around["classes"]) == (size - 1, [("a", 800), ("b", 200)])
    assert [each["label"] for each in around["neighbours"]] == ["a"] * 8 + ["b"] * 2 + [None] * 2
    assert all(each["out"] and not each["in"] for each in around["neighbours"])


def test_a_card_shows_names_columns_and_labels_two_steps_away(sitting):
    table = pd.DataFrame(
        {"name": ["Ann", "Bob", None], "age": [31.0, np.nan, 2.5], "tags": [["x", "y"], [], []]}
    )
    card = sitting({"c": "red"}, from_edges(["ab", "bc"], features=table)).open(0)["card"]
    assert (card["name"], card["fields"]) == ("Ann", [("age", "31"), ("tags", "x, y")])
    assert [(each["name"], each["beyond"]["classes"]) for each in card["around"]["neighbours"]] == [
        ("Bob", [("red", 1)])
    ]


def test_search_puts_the_exact_id_first_and_takes_text_literally(sitting):
    table = pd.DataFrame({"note": ["c++ (old)", None, "see N1"]})
    session = sitting(network=from_edges([("n10", "n1"), ("n1", "x")], features=table))
    assert [row["id"] for row in session.find(" N1")["rows"]] == ["n1", "n10", "x"]
    assert [row["id"] for row in session.find("++ (")["rows"]] == ["n10"]


def test_the_model_learns_in_the_background_and_outlives_its_process(sitting):
    session = sitting({"n0": "b"}, strategy="top-pagerank")  # n0 is really an a
    for node in range(1, 45):
        label(session, node, "abc"[node % 3])
    session.learner.start()
    estimate = settled(session)["estimate"]
    assert [stage[0] for stage in estimate["curve"]] == [15, 30, 45]
    assert "last 15 labels" in estimate["trend"]["evidence"]
    assert session.next_doubtful([])["card"]["id"] == "n0"
    card = session.next("two")["card"]
    assert (card["check"], card["guess"]["classes"][0][0]) == (False, "abc"[card["node"] % 3])

    worker = session.learner.worker._process
    assert worker.pid != psutil.Process().pid
    worker.kill()
    worker.join()
    answer(session)
    status = settled(session)
    assert (status["failure"], status["estimate"]["curve"][-1][0]) == (None, 46)


@pytest.mark.parametrize("kind", ["classes", "tags"])
@pytest.mark.parametrize("seed", range(3))
def test_after_any_steps_of_two_people_the_store_gives_what_both_see(sitting, stored, network, kind, seed):
    rng, names = random.Random(seed), ["a", "b", "A", "1", "2", "c"]
    given = {"n0": "a", "n1": "b"} if kind == "classes" else {"n0": ["a", "b"], "n1": ["b"]}
    people = [(sitting(given, kind=kind), []) for _ in range(2)]
    for _ in range(60):
        (session, steps), node = rng.choice(people), rng.randrange(5)
        known = [name for name, _ in classes(session)]
        with suppress(InputError):
            if (move := rng.random()) < 0.4:
                name = rng.choice([*names, None]) if kind == "classes" else rng.sample(names, 2)
                steps.append(label(session, node, name, session.open(node)["card"]["label"]))
            elif move < 0.65:
                formers = rng.sample([*known, None], rng.randint(1, 2)) if known else [None]
                steps.append(edit(session, *((former, rng.choice([*names, None])) for former in formers)))
            elif steps:
                session.undo("one", steps.pop())
        seen = [(classes(each), each.ledger.catalogue.keys) for each, _ in people]
        labels = session.ledger.labels()
        assert seen[0] == seen[1]
        assert len(set(seen[0][1].values())) == len(seen[0][1])
        assert {network.ids[node]: v for node, v in zip(labels.nodes, labels.as_given(), strict=True)} == (
            given | stored()
        )
    assert classes(sitting(given, kind=kind)) == classes(session)


def test_a_version_1_store_goes_on_with_its_classes_and_history(sitting, stored, tmp_path):
    shutil.copy(Path(__file__).parents[1] / "io/fixtures/store-version-1.db", tmp_path / "labels.db")
    before = stored()
    session = sitting(network=from_edges([("ann", "007"), ("Zoë", "dee"), ("dee", "new")]))
    assert classes(session)[:2] == [("buyer", 2), ("lapsed", 2)]
    assert {row["id"]: row["label"] for row in session.history(0)["rows"]} == before
    label(session, 4, "Buyer")
    assert stored() == before | {"new": "buyer"}
