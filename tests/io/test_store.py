import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nodewise as nw
from nodewise import InputError
from nodewise.data import Origin
from nodewise.data.targets.kinds import any_target
from nodewise.io import store_format
from nodewise.io.store import ClassChange, Decision, Store, is_store, read_labels
from nodewise.io.store_format import FORMAT_VERSION, version_of

# Each was written when its format was new, and is never made again: every later release must read it.
VERSION_1 = Path(__file__).parent / "fixtures" / "store-version-1.db"
VERSION_2 = VERSION_1.with_name("store-version-2.db")
EDGES = pd.DataFrame({"source": ["ann", "007", "Zoë", "dee"], "target": ["007", "Zoë", "dee", "bob"]})


def label(store, node, name):
    with store.writing():
        return store.append("label", [Decision(node, name, Origin.SUGGESTED, "search")])


@pytest.fixture
def path(tmp_path):
    return Path(shutil.copy(VERSION_1, tmp_path / "labels.db"))


def test_a_version_1_store_is_read_without_being_changed(path):
    labels = read_labels(path)
    assert labels == {"ann": "buyer", "007": "lapsed", "Zoë": "buyer", "dee": "lapsed"}
    assert list(labels.origins.values()) == [Origin.SUGGESTED, Origin.CHECK, Origin.SUGGESTED, Origin.GIVEN]
    assert labels.name == "segment"
    assert nw.read(EDGES, labels=path)[1] == labels
    assert path.read_bytes() == VERSION_1.read_bytes()
    assert list(path.parent.iterdir()) == [path]


def test_a_version_1_store_can_be_continued(path):
    with closing(Store(path, "segment")) as store:
        label(store, "bob", "buyer")
    assert list(read_labels(path)) == ["ann", "007", "Zoë", "dee", "bob"]


def record(path):
    with closing(sqlite3.connect(path)) as db:
        return [db.execute(f"SELECT * FROM {table}").fetchall() for table in ("steps", "decisions", "latest")]


def test_migration_keeps_every_row_and_finds_the_classes(path):
    before = record(path)
    with closing(Store(path, "segment")) as store:
        changes = {step: [change[:2] for change in each] for step, each in store.class_changes().items()}
    assert (version_of(path), record(path)) == (2, before)
    assert changes == {
        1: [("buyer", None)],
        2: [("lapsed", None)],
        3: [("byer", None)],
        7: [("buyer", "byer")],
        8: [("lapsed", None)],
        11: [("-1", None)],
    }


@pytest.mark.parametrize("done", range(len(store_format.MIGRATIONS[1]) + 1))
def test_a_migration_that_fails_at_any_point_changes_nothing(path, monkeypatch, done):
    first, second = store_format.MIGRATIONS
    monkeypatch.setattr("nodewise.io.store.MIGRATIONS", [first, [*second[:done], "SELECT * FROM nothing"]])
    with pytest.raises(InputError, match="cannot be written"):
        Store(path, "segment")
    assert path.read_bytes() == VERSION_1.read_bytes()


def test_a_migration_that_is_killed_half_written_loses_nothing(path):
    script = """if True:
        import os, sys
        from nodewise.io import store
        store.MIGRATIONS[1].append("CREATE TABLE ballast AS SELECT zeroblob(5000000)")  # spills the cache
        store.require_target = lambda *_: os._exit(9)
        store.Store(sys.argv[1], "segment")"""
    assert subprocess.run([sys.executable, "-c", script, path], check=False).returncode == 9
    assert path.read_bytes() != VERSION_1.read_bytes()
    assert read_labels(path) == read_labels(VERSION_1)
    Store(path, "segment").close()
    assert (version_of(path), record(path)) == (2, record(VERSION_1))


def test_a_version_2_store_is_read_whole(tmp_path):
    path = shutil.copy(VERSION_2, tmp_path)
    assert read_labels(path) == {"ann": ["music", "sport"], "007": [], "Zoë": ["a;b"]}
    with closing(Store(path, "interests", "tags")) as store:
        assert store.about("title") == "name"
        assert store.class_changes() == {
            1: [ClassChange("sprot"), ClassChange("music"), ClassChange("chess", phrase="plays in a club")],
            4: [ClassChange("a;b")],
            5: [ClassChange("sport", "sprot")],
        }


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("classes", ["a;b", "a", "b"]),
        ("classes", ["0.5", "1.25", "2.75", "3.5", "4.5"]),
        ("tags", [("a",), ("b;c",), ("a",)]),
        ("tags", [("a", "b"), (), ("1",)]),
        ("numbers", [0.0, 1.0, 1.0, 0.0, 1.0]),
        ("numbers", [1.234, -2e-7, 0.1 + 0.2, 1e22]),
    ],
)
def test_every_command_gets_the_stores_own_kind_and_values(tmp_path, kind, values):
    given = dict(zip(["ann", "007", "Zoë", "dee", "bob"], values, strict=False))
    with closing(Store(tmp_path / "new.db", "label", kind)) as store:
        for node, value in given.items():
            label(store, node, value)
    target = any_target(*nw.read(EDGES, labels=tmp_path / "new.db"))
    assert target.kind == kind
    assert target.by_id() == {node: list(v) if kind == "tags" else v for node, v in given.items()}


@given(st.lists(st.tuples(st.sampled_from(["a", "b", "1", "01"]), st.text(min_size=1), st.booleans())))
def test_the_last_decision_that_was_not_undone_stands(tmp_path_factory, moves):
    path = tmp_path_factory.mktemp("store") / "labels.db"
    followed, seen = {}, 0
    with closing(Store(path, "label")) as store:
        for node, name, undone in moves:
            step = label(store, node, name)
            if undone:
                with store.writing():
                    store.append("undo", undoes=step)
            followed |= store.changes(seen)
            seen = store.last_step()
    expected = {node: name for node, name, undone in moves if not undone}
    assert read_labels(path) == expected
    assert {node: decision.label for node, decision in followed.items() if decision} == expected


@pytest.mark.parametrize("statement", ["DELETE FROM decisions", "UPDATE steps SET time = ''"])
def test_the_record_is_append_only(path, statement):
    with closing(sqlite3.connect(path)) as db, pytest.raises(sqlite3.IntegrityError, match="append-only"):
        db.execute(statement)


def run_sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute(statement)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_text("id,label\nann,buyer\n"), "not a labelling store"),
        (lambda path: run_sql(path, "PRAGMA application_id = 0"), "not a labelling store"),
        (lambda path: run_sql(path, f"PRAGMA user_version = {FORMAT_VERSION + 1}"), "Upgrade nodewise"),
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "restore it from a copy"),
    ],
    ids=["text", "another database", "newer", "truncated"],
)
def test_other_files_are_refused_untouched(path, spoil, message):
    spoil(path)
    before = path.read_bytes()
    for use in (read_labels, lambda path: Store(path, "segment")):
        with pytest.raises(InputError, match=message):
            use(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_a_store_is_not_opened_for_another_target(path):
    with pytest.raises(InputError, match="'segment', not for 'churn'"):
        Store(path, "churn", adopt=True)
    with pytest.raises(InputError, match="holds classes, not numbers"):
        Store(path, "segment", "numbers")
    assert path.read_bytes() == VERSION_1.read_bytes()


def test_a_store_begun_without_a_target_joins_one_only_when_told_to(tmp_path):
    path = tmp_path / "new.db"
    nodes = pd.DataFrame({"id": ["ann", "007", "Zoë", "dee", "bob"], "plan": ["free", *[None] * 4]})
    with closing(Store(path, "label")) as store:
        label(store, "bob", "family")
    for use in (lambda: Store(path, "plan"), lambda: nw.read(EDGES, nodes, target="plan", labels=path)):
        with pytest.raises(InputError, match=r"begun without a target.*--adopt"):
            use()
    Store(path, "plan", adopt=True).close()
    assert nw.read(EDGES, nodes, target="plan", labels=path)[1] == {"ann": "free", "bob": "family"}


def test_a_store_with_nothing_in_it_serves_any_target(tmp_path):
    with closing(Store(tmp_path / "new.db", "plan")) as first:
        Store(tmp_path / "new.db", "age", "numbers").close()
        with pytest.raises(InputError, match="another target"):
            label(first, "ann", "free")


def test_a_store_is_known_by_its_content(path):
    sheet = path.with_name("sheet.db")
    sheet.write_text("id,label\n")
    assert [is_store(file) for file in (path, sheet, path.parent)] == [True, False, False]


def test_a_full_disk_loses_nothing_and_work_goes_on_afterwards(path):
    before = read_labels(path)
    with closing(Store(path, "segment")) as store:
        store._db.execute("PRAGMA max_page_count = 1")  # SQLite then fails as it does on a full disk
        with pytest.raises(InputError, match="Free some space"):
            label(store, "bob", "long " * 5000)
        assert read_labels(path) == before
        store._db.execute("PRAGMA max_page_count = 1000")
        label(store, "bob", "buyer")
    assert read_labels(path) == before | {"bob": "buyer"}


def test_the_labels_of_one_table_do_not_pass_for_anothers(tmp_path):
    path, rows = tmp_path / "new.db", pd.DataFrame({"id": [1, 2, 3], "size": [4.5, 5.5, 6.5]})
    orders = pd.DataFrame({"customer_id": [1, 2, 3, 3], "product_id": [3, 1, 2, 2]})
    shop = {"customers": rows, "products": rows, "orders": orders}
    with closing(Store(path, "label", table="customers")) as store:
        label(store, "2", "loyal")
    assert nw.read(shop, table="customers", labels=path)[1] == {2: "loyal"}
    for use in (
        lambda: Store(path, "label", table="products"),
        lambda: nw.read(shop, table="products", labels=path),
    ):
        with pytest.raises(InputError, match="rows of 'customers', not of 'products'"):
            use()
    Store(path, "label", adopt=True, table="products").close()
    assert nw.read(shop, table="products", labels=path)[1] == {2: "loyal"}
