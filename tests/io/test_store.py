import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodewise import InputError
from nodewise.data import Origin
from nodewise.io.store import FORMAT_VERSION, Decision, Store, is_store, read_labels

# Written by the first release. It is never made again: every later release must read it.
VERSION_1 = Path(__file__).parent / "fixtures" / "store-version-1.db"


def label(store, node, name):
    with store.writing():
        return store.append("label", [Decision(node, name, Origin.SUGGESTED, "search")], name)


@pytest.fixture
def path(tmp_path):
    return Path(shutil.copy(VERSION_1, tmp_path / "labels.db"))


def test_a_version_1_store_is_read_without_being_changed(path):
    labels = read_labels(path)
    assert labels == {"ann": "buyer", "007": "lapsed", "Zoë": "buyer", "dee": "lapsed"}
    assert list(labels.origins.values()) == [Origin.SUGGESTED, Origin.CHECK, Origin.SUGGESTED, Origin.GIVEN]
    assert labels.name == "segment"
    assert path.read_bytes() == VERSION_1.read_bytes()
    assert list(path.parent.iterdir()) == [path]


def test_a_version_1_store_can_be_continued(path):
    with closing(Store(path, "segment")) as store:
        label(store, "bob", "buyer")
    assert list(read_labels(path)) == ["ann", "007", "Zoë", "dee", "bob"]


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
        Store(path, "churn")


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
