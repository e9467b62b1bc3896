"""Models that earlier releases wrote. A failure here calls for a migration, never for a new fixture."""

import io
import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import nodewise as nw
from nodewise.saved import file, surroundings
from nodewise.saved.vocabulary import RECORDS

FOLDER = Path(__file__).parent / "fixtures" / f"format-{file.VERSION}"
CASES = sorted(path.parent for path in FOLDER.parent.glob("format-*/*/model.nw"))


def sources_in(folder):
    """A graph and its nodes, one table, or a folder of tables."""
    return [path for name in ("edges", "nodes") if (path := folder / f"{name}.csv").exists()] or [folder]


def answers_of(case, **options):
    model = nw.load(case / "model.nw")
    frame = model.predict(*model.read(*sources_in(case / "data")), **options).to_frame()
    return pd.read_csv(io.StringIO(frame.to_csv(index=False)), index_col="id").sort_index()


def stored(case):
    return pd.read_csv(case / "answers.csv", index_col="id").sort_index()


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.name}")
def test_a_stored_model_gives_its_stored_answers(case):
    pd.testing.assert_frame_equal(answers_of(case), stored(case), check_dtype=False, atol=0.002)


@pytest.mark.parametrize("case", [case for case in CASES if case.name == "classes"])
def test_its_steps_for_a_few_newcomers_still_work(case, monkeypatch):
    monkeypatch.setattr(surroundings, "MOST_NEW_SHARE", 1)
    nearby = answers_of(case, new_only=True).filter(like="p_")
    assert 0 < (nearby - stored(case).loc[nearby.index, nearby.columns]).abs().mean(axis=None) < 0.05


def test_the_current_formats_fixtures_hold_the_kinds_of_record():
    held = set()
    for path in FOLDER.glob("*/model.nw"):
        with zipfile.ZipFile(path) as archive:
            held |= {record["kind"] for record in json.loads(archive.read("records.json"))}
    assert set(RECORDS) - held == {"text model", "meaning"}  # such a model alone takes 400 KB
